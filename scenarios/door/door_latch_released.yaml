schema_version: 2
description: >-
  The hand turns a lever, opens the door, and lets the lever spring back, which the reference keeps
  turned. Only the hinge is active, so the lever is a handle and its angle has no say.
seconds: 4
scene: {kind: door, handle: lever}
reference:
  motion: {handle_deg: {0.8: 0, 1.4: 25}, door_deg: {1.5: 0, 2.7: 45}}
  active: [door_deg]
performance:
  motion: {handle_deg: {0.8: 0, 1.4: 25, 2.7: 25, 3.2: 0}}
goal: {door_deg: 35}
premises:
  - {measure: peak, of: handle_deg, min: 20}
  - {measure: final, of: handle_deg, max: 6}
  - {measure: final, of: door_deg, equals: 45, within: 3}
  - {measure: touch_s, of: right_hand, against: door, equals: 0}
expect:
  final_metrics_v1:
    - {clause: F8, field: metrics.inactive_joints.drift_rad, min: 0.35}
    - {clause: F22, field: metrics.handling.coverage, min: 0.9}
    - {clause: F22, field: success, equals: true}
  goal_outcome_v1:
    - {clause: GO3, field: success, equals: true}
    - {clause: GO5, field: metrics.success.by_contact.passed, equals: true}
refused:
  legacy_contact_actuation_v1: F10
