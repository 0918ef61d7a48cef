# The migration gate. `arthoi gate` shows its eight conditions and the next step.
# `arthoi gate set` changes the keys below, and other commands add approvals at the end.
# Commit this file and its lock. Paths start from this file's folder. Your comments are kept.
schema_version: 2
manifest: "manifest.csv"
protocol: "lab.yaml"
layout:
seeds:  # as for `arthoi study --seeds`

# What production calls for each rollout. It is given the rollout's path and no protocol.
backend:
  function: "none"
  command:

# Your own code that computes the protocol. Blank: the built-in engine.
evaluator:
  function:
  command:
  sources: []

# Your own code that turns records into a table. Blank: `arthoi study`.
aggregator:
  function:
  command:
  sources: []

# How you choose the checkpoint that is evaluated.
checkpoint_rule: "The last checkpoint of each run."

# One reference, replayed with the hand on the object and with the hand's collisions disabled.
contact_replays:
  positive: ["precise/locker/common_rollout.npz"]
  negative: ["no_contact/locker/common_rollout.npz"]

# The old verdicts: `stored` (the evaluation.json beside each rollout), or module:function.
audit:
  old: "stored"
accepted:
  - cause: "pass_fail:object_joint"
    reason: "It lags."
    rollouts:
      clumsy, dresser, seed 0: "h116e838ca5f42b73"
      clumsy, locker, seed 0: "hb48b73951d64e602"
approvals:
  - condition: "G1"
    by: "Your Name"
    date: "2027-01-04"
    values:
      schema_version: 2
      protocol: "final_metrics_v1"
      aggregation.margin: 0.05
      completion.fall_drop_m: 0.3
      contact.reference_source: "annotation"
      contact.simulation_source: "pairwise_force"
      contact.min_force_n: 1.0
      contact.max_distance_m: 0.01
      contact.enabled: true
      success.primary: "success_b"
      success.success_a.human.max_mean_m: 0.2
      success.success_a.object_joint.max_mean.revolute: 0.2
      success.success_a.object_joint.max_mean.prismatic: 0.05
      success.success_a.object_joint.max_idle_ratio: 0.5
      success.success_a.contact.max_missing_ratio: 0.5
      success.success_a.final_position.max_share: 0.3
      success.success_a.head_start.max_share: 0.3
      success.success_a.motor.max_share: 0.1
      success.success_a.object_root.max_mean_m: 0.15
      success.success_b.human.max_error_m: 0.5
      success.success_b.human.max_seconds: 0.5
      success.success_b.object_joint.max_error.revolute: 0.3
      success.success_b.object_joint.max_error.prismatic: 0.08
      success.success_b.object_joint.max_seconds: 0.5
      success.success_b.object_joint.max_idle_ratio: 0.5
      success.success_b.contact.max_seconds: 0.5
      success.success_b.contact.max_missing_ratio: 0.75
      success.success_b.final_position.max_share: 0.3
      success.success_b.rest_position.max_share: 0.5
      success.success_b.rest_position.max_seconds: 0.5
      success.success_b.head_start.max_share: 0.3
      success.success_b.motor.max_share: 0.1
      success.success_b.object_root.max_error_m: 0.15
      success.success_b.object_root.max_seconds: 0.5
      success.outcome.min_hold: 0.7
      success.outcome.final_position: true
      success.outcome.head_start.max_share: 0.3
      success.contact_qualified.min_coverage: 0.5
      handling.min_speed_share: 0.25
      handling.long_phase_seconds: 0.5
    hash: "hd42646fab07d0214"
  - condition: "G2"
    by: "Your Name"
    date: "2027-01-04"
    values:
      aggregation.interval: "jackknife"
      aggregation.confidence: 0.95
      aggregation.sweeps.hold: [0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
      aggregation.sweeps.displacement.revolute: [0.1, 0.2, 0.3, 0.4, 0.5]
      aggregation.sweeps.displacement.prismatic: [0.02, 0.05, 0.1, 0.15, 0.2]
      aggregation.sweeps.endpoint_error.revolute: [0.1, 0.2, 0.3, 0.4, 0.5]
      aggregation.sweeps.endpoint_error.prismatic: [0.01, 0.02, 0.05, 0.08, 0.1]
      object_motion.type: "auto"
      object_motion.phase_progress.final_window_frames: 5
      object_motion.phase_progress.hold_seconds: 0.5
      object_motion.phase_progress.smooth_seconds: 0.2
      object_motion.phase_progress.max_gap_seconds: 0.3
      object_motion.phase_progress.min_speed.revolute: 0.05
      object_motion.phase_progress.min_speed.prismatic: 0.01
      object_motion.phase_progress.min_travel.revolute: 0.15
      object_motion.phase_progress.min_travel.prismatic: 0.03
      checkpoint_rule: "The last checkpoint of each run."
    hash: "hfe5cd7b5aa982dba"
unsealed:
  date: "2027-01-04 11:54 UTC"
  lock: "hcd03688f42d2597a"
