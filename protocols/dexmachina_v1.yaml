# DexMachina's ADD-AUC and task reward. It has no verdict. The β are the defaults of
# MandiZhao/dexmachina at 8fb84de; the grid, in metres, is a guess.
metrics:
  schema_version: 1
  protocol: dexmachina_v1
  status: published
  settings:
    sweep: {signal: link_tracking.add_m, grid: [0.01, 0.02, 0.04, 0.06, 0.08, 0.1]}
    task_reward: {beta_position: 10, beta_rotation: 1, beta_joint: 5}
  report: [task_reward]
  diagnostics: [sweep, link_tracking.add_mm]
  clauses:
    DX1: ADD is each link's mean point error, averaged with the same weight for every link.
    DX2: ADD-AUC is the area under the share of scheduled frames with ADD below each limit of the grid.
    DX3: The reward is exp(−β_p d_p − β_R d_R − β_q d_q), averaged over the scheduled frames.
  paper:
    figures:
      - {name: add_auc, figure: sweep.auc, better: higher, if_missing: 0, unit: task}
      - {name: task_reward, figure: task_reward.mean, better: higher, if_missing: 0, unit: task}
  aggregation:
    interval: jackknife
    confidence: 0.95
    margin: 0.05
    sweeps:
      hold: [0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
      displacement: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.02, 0.05, 0.1, 0.15, 0.2]}
      endpoint_error: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.01, 0.02, 0.05, 0.08, 0.1]}
