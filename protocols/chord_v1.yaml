# CHORD's object-centric termination. It watches every link of the object.
metrics:
  schema_version: 1
  protocol: chord_v1
  status: published
  evidence:
    level: code
    code: [nvidia-isaac/video_to_data@71e4a33]
    signature: "9142afc96ec9"
  report: [survival.seconds, survival.ratio, object_root, link_error]
  primary: tracked
  verdicts:
    tracked:
      - {name: position, clause: CH1, signal: link_error.worst_m, reduce: largest, at_most: 0.15}
      - &rotation {name: rotation, clause: CH1, signal: link_error.worst_rad, reduce: largest, at_most: 0.7}
    training_limits:
      - {name: position, clause: CH3, signal: link_error.worst_m, reduce: largest, at_most: 0.2}
      - *rotation
    base_only:
      - {name: position, clause: CH4, signal: object_root.error_m, reduce: largest, at_most: 0.15}
      - {name: rotation, clause: CH4, signal: object_root.error_rad, reduce: largest, at_most: 0.6981317007977318}  # 40°
  clauses:
    CH1: The rollout ends at the first frame in which any link's position or rotation error is past its limit.
    CH2: The time survived is that before the rollout ends, and its ratio is to the scheduled time.
    CH3: The released training configuration allows a larger position error than the paper.
    CH4: The paper's text speaks of the object's pose, which may be read as that of its base alone.
  paper:
    figures:
      - {name: task_success, figure: success, better: higher, unit: task, ratio_above: 0.7}
      - {name: completion_ratio, figure: success, better: higher, unit: task}
  aggregation:
    interval: jackknife
    confidence: 0.95
    margin: 0.05
