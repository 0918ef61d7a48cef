schema_version: 2
description: >-
  The door is opened in 36 frames, and then closed only halfway in 16. Progress weighs phases by
  their frames: (36 + 16 / 2) / 52.
seconds: 4
scene: {kind: door}
reference:
  motion: {door_deg: {0.8: 0, 2.2: 60, 2.6: 60, 3.2: 0}}
  frozen_phases: true
performance:
  motion: {door_deg: {0.8: 0, 2.2: 60, 2.6: 60, 3.2: 30}}
premises:
  - {measure: peak, of: door_deg, equals: 60, within: 1}
  - {measure: final, of: door_deg, equals: 30, within: 1}
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, equals: 0.846, within: 0.02}
    - {clause: F7, field: metrics.progress.hold, equals: 0.5, within: 0.02}
    - {clause: F14, field: metrics.success.outcome.passed, equals: false}
    - {clause: F4, field: metrics.progress.phases.1.frames, equals: 16}
    - {clause: F5, field: metrics.progress.phases.1.value, equals: 0.5, within: 0.02}
    - {clause: F16, field: metrics.success.success_a.failure_reason, equals: final_position}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: object_joint}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: object_joint}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, equals: 0.75, within: 0.02}
    - {clause: L3, field: success, equals: true}
    - {clause: L3, field: failure_reason, equals: null}
