schema_version: 1
description: The right hand pulls the door open by 60° and holds it there.
scene: {kind: door}
reference:
  motion: {door_deg: {0.8: 0, 2.2: 60}}
premises:
  - {measure: final, of: door_deg, equals: 60, within: 1.5}
  - {measure: touch_s, of: right_hand, against: door, min: 2.1}
expect:
  final_metrics_v1:
    - {clause: F15, field: success, equals: true}
    - {clause: F5, field: metrics.progress.value, min: 0.97}
  legacy_contact_actuation_v1:
    - {clause: L3, field: success, equals: true}
