# CoDA's measures of physical quality. It has no verdict. Its code gives CD2 and CD3, and the
# depth of one frame. How it counts vertices and combines frames is a guess.
metrics:
  schema_version: 1
  protocol: coda_diagnostics_v1
  status: published
  evidence:
    level: guesses
    code: [phj128/CoDA@dd3b027]
    signature: "9d4a3ed28279"
  settings:
    mesh_penetration: {near_m: 0.005}
    feet: {max_height_m: 0.05, max_speed_m_s: 0.5}
  report: [lower_foot, feet.skating_share]
  diagnostics:
    - mesh_penetration.hand_vertices
    - mesh_penetration.hand_depth_mm
    - mesh_penetration.hand_near_share
  clauses:
    CD1: IV is the mean number of hand vertices inside the object, and ID their largest depth.
    CD2: CR is the mean share of hand vertices that are near the object's surface.
    CD3: Foot skating is the mean horizontal speed of the lower foot.
    CD4: The skating share is that of the steps in which a foot on the floor slides too fast.
  paper:
    figures:
      - {name: foot_skating, figure: lower_foot.speed_m_s, better: lower}
      - {name: iv, figure: mesh_penetration.hand_vertices, better: lower}
      - {name: id, figure: mesh_penetration.hand_depth_mm, better: lower}
      - {name: cr, figure: mesh_penetration.hand_near_share, better: higher}
  aggregation:
    interval: jackknife
    confidence: 0.95
    margin: 0.05
