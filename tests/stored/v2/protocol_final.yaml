metrics:
  schema_version: 2
  protocol: final_metrics_v1
  status: provisional
  evidence: {level: own}
  completion:
    fall_drop_m: 0.3
  object_motion:
    type: auto
    phase_progress:
      final_window_frames: 5
      hold_seconds: 0.5
      smooth_seconds: 0.2
      max_gap_seconds: 0.3
      min_speed: {revolute: 0.05, prismatic: 0.01}
      min_travel: {revolute: 0.15, prismatic: 0.03}
    tracking: {}
  human: {}
  contact:
    enabled: true
    reference_source: annotation
    simulation_source: pairwise_force
    min_force_n: 1.0
    max_distance_m: 0.01
  handling: {min_speed_share: 0.25, long_phase_seconds: 0.5}
  object_root: {}
  success:
    primary: success_b
    success_a:
      human: {max_mean_m: 0.2}
      object_joint: {max_mean: {revolute: 0.2, prismatic: 0.05}, max_idle_ratio: 0.5}
      contact: {max_missing_ratio: 0.5}
      final_position: {max_share: 0.3}
      head_start: {max_share: 0.3}
      motor: {max_share: 0.1}
      object_root: {max_mean_m: 0.15}
    success_b:
      human: {max_error_m: 0.5, max_seconds: 0.5}
      object_joint: {max_error: {revolute: 0.3, prismatic: 0.08}, max_seconds: 0.5, max_idle_ratio: 0.5}
      contact: {max_seconds: 0.5, max_missing_ratio: 0.75}
      final_position: {max_share: 0.3}
      rest_position: {max_share: 0.5, max_seconds: 0.5}
      head_start: {max_share: 0.3}
      motor: {max_share: 0.1}
      object_root: {max_error_m: 0.15, max_seconds: 0.5}
    outcome:
      min_hold: 0.7
      final_position: true
      head_start: {max_share: 0.3}
    contact_qualified: {min_coverage: 0.5}
  aggregation:
    interval: jackknife
    confidence: 0.95
    margin: 0.05
    sweeps:
      hold: [0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
      displacement: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.02, 0.05, 0.1, 0.15, 0.2]}
      endpoint_error: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.01, 0.02, 0.05, 0.08, 0.1]}
