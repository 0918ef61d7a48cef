# For tasks that have a goal and no reference: doors, drawers and windows as benchmarks pose them.
metrics:
  schema_version: 1
  protocol: goal_outcome_v1
  status: provisional
  evidence: {level: own}
  settings:
    completion: {success_completes: true}
    touch: {min_force_n: 0.01}  # A light drawer moves under far less than 1 N.
  report: [goal]
  diagnostics: [goal_causes]
  primary: at_end
  verdicts:
    at_end:
      - &reached {name: not_reached, clause: GO2, signal: goal.at_goal, reduce: ever, equals: true}
      - &at_end {name: fell_back, clause: GO3, signal: goal.at_goal, reduce: last, equals: true}
    reached:
      - *reached
    held:
      - *reached
      - *at_end
      - {name: not_held, clause: GO4, signal: goal.held_seconds, at_least: 0.5}
    by_contact:
      - *reached
      - *at_end
      - {name: contact, clause: GO5, signal: goal_causes.contact_share, at_least: 0.25, if_null: undecided}
    unassisted:
      - *reached
      - *at_end
      - {name: motor, clause: GO6, signal: goal_causes.motor_share, at_most: 0.1, if_null: undecided}
      - {name: environment, clause: GO6, signal: goal_causes.environment_share, at_most: 0.75, if_null: skip}
  clauses:
    GO1: Each task joint must get to its goal, or past it, from its first position. A joint that starts there is refused.
    GO2: The goal is reached if all task joints are at their goals in the same frame.
    GO3: The task succeeds if all task joints are at their goals in the last valid frame.
    GO4: The goal is held if the task joints stay there for the stated time, up to the last valid frame.
    GO5: A success is by contact if each task joint makes enough of its way while the robot touches its link.
    GO6: A success is unassisted if no motor of the object, and nothing in the environment, moves a task joint.
    GO7: Progress is the share of the way to the goal, and the time to the goal is that of the first frame there.
    GO8: An episode may end early with the termination `success`. Its joints are judged all the same.
  aggregation:
    interval: jackknife
    confidence: 0.95
    margin: 0.05
