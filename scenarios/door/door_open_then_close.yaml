schema_version: 2
description: >-
  The door is opened, held, and closed again: two phases of one length.
seconds: 4
scene: {kind: door}
reference:
  motion: {door_deg: {0.8: 0, 1.8: 60, 2.4: 60, 3.4: 0}}
premises:
  - {measure: peak, of: door_deg, equals: 60, within: 1}
  - {measure: final, of: door_deg, equals: 0, within: 1}
  - {measure: touch_s, of: right_hand, against: door, min: 3}
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, min: 0.97}
    - {clause: F7, field: metrics.progress.hold, min: 0.97}
    - {clause: F10, field: metrics.contact.coverage, min: 0.9}
    - {clause: F6, field: metrics.progress.idle_baseline, equals: 0.5, within: 0.02}
    - {clause: F8, field: metrics.object_motion.displacement, max: 0.017}
    - {clause: F4, field: metrics.progress.phases.1.start, equals: 60, within: 2}
    - {clause: F4, field: metrics.progress.phases.1.end, equals: 85, within: 2}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: null}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: null}
    - {clause: F15, field: success, equals: true}
    - {clause: F15, field: failure_reason, equals: null}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.97}
    - {clause: L3, field: success, equals: true}
    - {clause: L3, field: failure_reason, equals: null}
