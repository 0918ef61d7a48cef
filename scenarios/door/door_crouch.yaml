schema_version: 2
description: The pelvis dips 0.2 m below the reference while the door is opened, which is no fall.
scene: {kind: door}
reference:
  motion: {door_deg: {0.8: 0, 2.2: 45}}
performance:
  pelvis: {up_m: {0.8: 0, 1.5: -0.2, 2.2: 0}}
premises:
  - {measure: lowest_m, of: pelvis, equals: 0.72, within: 0.02}
  - {measure: final, of: door_deg, equals: 45, within: 1}
expect:
  final_metrics_v1:
    - {clause: F1, field: metrics.completion.termination, equals: completed}
    - {clause: F5, field: metrics.progress.value, min: 0.97}
    - {clause: F7, field: metrics.progress.hold, min: 0.97}
    - {clause: F10, field: metrics.contact.coverage, min: 0.9}
    - {clause: F9, field: metrics.human.root_translation_mm, equals: 46, within: 6}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: null}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: null}
    - {clause: F15, field: success, equals: true}
    - {clause: F15, field: failure_reason, equals: null}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.97}
    - {clause: L3, field: success, equals: true}
    - {clause: L3, field: failure_reason, equals: null}
