schema_version: 2
description: The hand opens the drawer by a handle that is a link of its own, fixed to the front.
scene: {kind: drawer, handle: fixed}
reference:
  motion: {drawer_m: {0.8: 0, 2.2: 0.3}}
goal: {drawer_m: 0.25}
premises:
  - {measure: touch_s, of: right_hand, against: handle, min: 2.1}
  - {measure: touch_s, of: right_hand, against: drawer, equals: 0}
  - {measure: final, of: drawer_m, equals: 0.3, within: 0.004}
expect:
  final_metrics_v1:
    - {clause: F22, field: metrics.contact.required_frames, equals: 58}
    - {clause: F22, field: metrics.contact.coverage, min: 0.9}
    - {clause: F22, field: metrics.shortcuts.wrong_link, equals: 0}
    - {clause: F22, field: success, equals: true}
  goal_outcome_v1:
    - {clause: GO3, field: success, equals: true}
    - {clause: GO4, field: metrics.success.held.passed, equals: true}
    - {clause: GO5, field: metrics.success.by_contact.passed, equals: true}
refused:
  legacy_contact_actuation_v1: F10
