# InterMimic's early termination. The floor is at height 0. No rule looks at the first two frames,
# and a rollout that gets to its last frame has succeeded.
metrics:
  schema_version: 1
  protocol: intermimic_v1
  status: published
  evidence:
    level: code
    code: [Sirui-Xu/InterMimic@c067809]
    signature: "a51d3f14118e"
  settings:
    key_bodies:
      skeletons:
        - [L_Hip, L_Knee, L_Ankle, L_Toe, R_Hip, R_Knee, R_Ankle, R_Toe, Torso, Spine, Chest, Neck, Head,
           L_Thorax, L_Shoulder, L_Elbow, L_Wrist, R_Thorax, R_Shoulder, R_Elbow, R_Wrist]
        - ["*_hip_yaw_link", "*_knee_link", "*_ankle_roll_link", torso_link, mid360_link,
           "*_shoulder_yaw_link", "*_elbow_link", "*_wrist_yaw_link", "*_hand_*_tip_link"]
    hand_contact: {min_force_n: 0.1}
    interaction_graph: {max_ratio: 2, min_length_m: 0.5}
    survival: {count_steps: true}
  report:
    - survival.seconds
    - survival.human_error_mm
    - survival.base_error_mm
    - survival.point_error_mm
    - key_bodies
  primary: tracked
  verdicts:
    tracked:
      - {name: fall, clause: IM1, signal: posture.root_height_m, reduce: smallest, at_least: 0.3, spare_first: 2, spare_last: 1}
      - {name: human, clause: IM1, signal: key_bodies.error_m, reduce: largest, at_most: 0.5, spare_first: 2, spare_last: 1}
      - {name: object, clause: IM1, signal: object_points.error_m, reduce: largest, at_most: 0.5, spare_first: 2, spare_last: 1}
      - {name: contact, clause: IM2, signal: hand_contact.lost_seconds, reduce: largest, at_most: 0.3333333333, spare_last: 1}  # 10 steps at 30 Hz
      - {name: interaction, clause: IM4, signal: interaction_graph.broken, reduce: ever, equals: false, spare_first: 2, spare_last: 1}
  clauses:
    IM1: The rollout ends when the root is too low, or the key bodies or the object's points are too far off.
    IM2: It also ends when a hand that should touch the object has touched nothing for too long.
    IM3: The duration is the time of the frame that ends it, and the errors are means over the frames between that and the first.
    IM4: It also ends when a key body, seen from a point of the object, is too far from where the reference has it.
  paper:
    duration: survival.seconds
    tie_break: [survival.human_error_mm, survival.point_error_mm]
    figures:
      - {name: success_rate, figure: success, better: higher, keep: any_trial, unit: task}
      - {name: duration, figure: survival.seconds, better: higher, if_missing: 0, keep: best_trial, unit: task}
      - {name: human_error, figure: survival.human_error_mm, better: lower, keep: best_trial, unit: task}
      - {name: object_error, figure: survival.point_error_mm, better: lower, keep: best_trial, unit: task}
  aggregation:
    interval: jackknife
    confidence: 0.95
    margin: 0.05
