# HDMI's terminations, checked against LeCAR-Lab/HDMI at dbfa4a9. 0.5 s is 25 steps at 50 Hz.
# The object's rotation limit is the paper's; the released configuration has 0.8 rad.
metrics:
  schema_version: 1
  protocol: hdmi_v1
  status: published
  settings:
    touch: {min_force_n: 1.0}
    grip: {max_distance_m: 0.2}
  report: [survival.seconds, survival.ratio]
  primary: tracked
  verdicts:
    tracked:
      - {name: robot_position, clause: HD1, signal: posture.torso_error_m, frames: {at_least: 0.5}, reduce: longest_run_seconds, below: 0.5}
      - {name: robot_rotation, clause: HD1, signal: posture.torso_error_rad, frames: {at_least: 1.2}, reduce: longest_run_seconds, below: 0.5}
      - {name: body_position, clause: HD2, signal: posture.local_error_m, frames: {at_least: 0.5}, reduce: longest_run_seconds, below: 0.5}
      - {name: body_rotation, clause: HD2, signal: posture.local_error_rad, frames: {at_least: 1.2}, reduce: longest_run_seconds, below: 0.5}
      - {name: object_position, clause: HD3, signal: object_root.error_m, frames: {at_least: 0.5}, reduce: longest_run_seconds, below: 0.5}
      - {name: object_rotation, clause: HD3, signal: object_root.error_rad, frames: {at_least: 1.2}, reduce: longest_run_seconds, below: 0.5}
      - {name: contact, clause: HD4, signal: grip.lost, frames: {equals: true}, reduce: longest_run_seconds, below: 0.5}
  clauses:
    HD1: The rollout ends when the torso's position or rotation has been off for too long in a row.
    HD2: It ends when the worst body, seen from the robot's own heading frame, has been so.
    HD3: It ends when the position or rotation of the object's base has been so.
    HD4: It ends when a required contact has been too weak, or too far from its target, for too long.
    HD5: The time survived is that before the frame with which a run becomes too long.
  paper:
    figures:
      - {name: success_rate, figure: success, better: higher, deviation: true}
  aggregation:
    interval: jackknife
    confidence: 0.95
    margin: 0.05
    sweeps:
      hold: [0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
      displacement: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.02, 0.05, 0.1, 0.15, 0.2]}
      endpoint_error: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.01, 0.02, 0.05, 0.08, 0.1]}
