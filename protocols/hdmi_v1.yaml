# HDMI's terminations. 0.5 s is 25 steps at 50 Hz. Its tasks switch the two object rules off
# for every object that has a joint; its base configuration has them on.
metrics:
  schema_version: 1
  protocol: hdmi_v1
  status: published
  evidence:
    level: code
    code: [LeCAR-Lab/HDMI@dbfa4a9]
    signature: "6f7173700907"
  settings:
    touch: {min_force_n: 1.0}
    grip: {max_distance_m: 0.2}
    posture:
      keypoints: ["*_hip_pitch_link", "*_hip_yaw_link", "*_knee_link", "*_ankle_roll_link", pelvis, torso_link,
                  "*_shoulder_pitch_link", "*_elbow_link", "*_wrist_yaw_link"]
  report: [survival.seconds, survival.ratio]
  primary: tracked
  verdicts:
    tracked:
      - &robot_position {name: robot_position, clause: HD1, signal: posture.torso_error_m, frames: {at_least: 0.5}, reduce: longest_run_seconds, below: 0.5}
      - &robot_rotation {name: robot_rotation, clause: HD1, signal: posture.torso_error_rad, frames: {at_least: 1.2}, reduce: longest_run_seconds, below: 0.5}
      - &body_position {name: body_position, clause: HD2, signal: posture.local_error_m, frames: {at_least: 0.5}, reduce: longest_run_seconds, below: 0.5}
      - &body_rotation {name: body_rotation, clause: HD2, signal: posture.local_error_rad, frames: {at_least: 1.2}, reduce: longest_run_seconds, below: 0.5}
      - {name: object_position, clause: HD3, signal: rigid_object.error_m, frames: {at_least: 0.5}, reduce: longest_run_seconds, below: 0.5}
      - {name: object_rotation, clause: HD3, signal: rigid_object.error_rad, frames: {at_least: 0.8}, reduce: longest_run_seconds, below: 0.5}
      - &contact {name: contact, clause: HD4, signal: grip.lost, frames: {equals: true}, reduce: longest_run_seconds, below: 0.5}
    base_config:
      - *robot_position
      - *robot_rotation
      - *body_position
      - *body_rotation
      - &object_position {name: object_position, clause: HD6, signal: object_root.error_m, frames: {at_least: 0.5}, reduce: longest_run_seconds, below: 0.5}
      - {name: object_rotation, clause: HD6, signal: object_root.error_rad, frames: {at_least: 0.8}, reduce: longest_run_seconds, below: 0.5}
      - *contact
    paper_text:
      - *robot_position
      - *robot_rotation
      - *body_position
      - *body_rotation
      - *object_position
      - {name: object_rotation, clause: HD6, signal: object_root.error_rad, frames: {at_least: 1.2}, reduce: longest_run_seconds, below: 0.5}
      - *contact
  clauses:
    HD1: The rollout ends when the torso's position or rotation has been off for too long in a row.
    HD2: It ends when the worst keypoint, seen from the robot's own heading frame, has been so.
    HD3: It ends when the position or rotation of a rigid object has been so. An object with a joint is not watched.
    HD4: It ends when a required contact has been too weak, or too far from its target, for too long.
    HD5: The time survived is that before the frame with which a run becomes too long.
    HD6: The base configuration and the paper's text watch every object, each with its own rotation limit.
  paper:
    figures:
      - {name: success_rate, figure: success, better: higher, deviation: true}
  aggregation:
    interval: jackknife
    confidence: 0.95
    margin: 0.05
