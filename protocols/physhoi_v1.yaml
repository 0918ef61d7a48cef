# PhysHOI's success per frame: `survival.good_share`. A rollout succeeds if all its frames do.
# The force that counts as contact is that of wyhuai/PhysHOI at 6095c60.
metrics:
  schema_version: 1
  protocol: physhoi_v1
  status: published
  evidence:
    level: guesses
    code: [wyhuai/PhysHOI@6095c60]
    signature: "169a06a22914"
  settings:
    touch: {min_force_n: 0.1}
  report:
    - survival.good_share
    - human.mpjpe_global_mm
    - object_root.translation_mm
    - contact_graph.error
  primary: every_frame
  verdicts:
    every_frame:
      - {name: object, clause: PH1, signal: object_root.error_m, reduce: largest, below: 0.2}
      - {name: human, clause: PH1, signal: human.error_m, reduce: largest, below: 0.1}
      - {name: contact, clause: PH1, signal: contact_graph.wrong, reduce: ever, equals: false}
  clauses:
    PH1: A frame succeeds if object and body are within their limits and every contact edge is right.
    PH2: The success rate is the share of the scheduled frames that succeed.
    PH3: The contact graph's error is the share of edges that differ from the reference.
  paper:
    figures:
      - {name: frame_success, figure: survival.good_share, better: higher, if_missing: 0, unit: frame, frames: completion.scheduled_frames}
      - {name: human_mpjpe, figure: human.mpjpe_global_mm, better: lower, unit: frame}
      - {name: object_mpjpe, figure: object_root.translation_mm, better: lower, unit: frame}
      - {name: contact_graph_mse, figure: contact_graph.error, better: lower, unit: frame}
  aggregation:
    interval: jackknife
    confidence: 0.95
    margin: 0.05
    sweeps:
      hold: [0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
      displacement: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.02, 0.05, 0.1, 0.15, 0.2]}
      endpoint_error: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.01, 0.02, 0.05, 0.08, 0.1]}
