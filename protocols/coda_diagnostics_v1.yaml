# CoDA's measures of physical quality. It has no verdict. The limits of skating are a guess.
metrics:
  schema_version: 1
  protocol: coda_diagnostics_v1
  status: published
  settings:
    mesh_penetration: {near_m: 0.005}
    feet: {max_height_m: 0.05, max_speed_m_s: 0.5}
  report: [feet.skating_share]
  diagnostics:
    - mesh_penetration.hand_vertices
    - mesh_penetration.hand_depth_mm
    - mesh_penetration.hand_near_share
  clauses:
    CD1: IV is the mean number of hand vertices inside the object, and ID their largest depth.
    CD2: CR is the mean share of hand vertices that are near the object's surface.
    CD3: Foot skating is the share of steps in which a foot on the floor slides too fast.
  paper:
    figures:
      - {name: foot_skating, figure: feet.skating_share, better: lower}
      - {name: iv, figure: mesh_penetration.hand_vertices, better: lower}
      - {name: id, figure: mesh_penetration.hand_depth_mm, better: lower}
      - {name: cr, figure: mesh_penetration.hand_near_share, better: higher}
  aggregation:
    interval: jackknife
    confidence: 0.95
    margin: 0.05
    sweeps:
      hold: [0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
      displacement: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.02, 0.05, 0.1, 0.15, 0.2]}
      endpoint_error: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.01, 0.02, 0.05, 0.08, 0.1]}
