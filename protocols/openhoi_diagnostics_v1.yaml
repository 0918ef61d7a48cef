# OpenHOI's errors and intersection volume. It has no verdict, and no threshold.
metrics:
  schema_version: 1
  protocol: openhoi_diagnostics_v1
  status: published
  evidence:
    level: guesses
    signature: "7e867ea9f098"
  report: [object_tracking.final_position_mm]
  diagnostics: [body_groups.hand_mpjpe_mm, mesh_penetration.mean_volume_cm3]
  clauses:
    OH1: Hand MPJPE is the global MPJPE over the hands' bodies.
    OH2: The final location error is from the object at the last valid frame to the reference's end.
    OH3: The intersection volume is the mean volume inside both the human and the object.
  paper:
    figures:
      - {name: hand_mpjpe, figure: body_groups.hand_mpjpe_mm, better: lower}
      - {name: fol, figure: object_tracking.final_position_mm, better: lower}
      - {name: iv, figure: mesh_penetration.mean_volume_cm3, better: lower}
  aggregation:
    interval: jackknife
    confidence: 0.95
    margin: 0.05
    sweeps:
      hold: [0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
      displacement: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.02, 0.05, 0.1, 0.15, 0.2]}
      endpoint_error: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.01, 0.02, 0.05, 0.08, 0.1]}
