schema_version: 2
description: The hand pulls a slider.
scene: {kind: slider, friction_n: 3}
reference:
  motion: {slider_m: {0.8: 0, 2.2: 0.2}}
premises:
  - {measure: final, of: slider_m, equals: 0.2, within: 0.01}
expect:
  gentle_v1:
    - {clause: PK2, field: success, equals: true}
