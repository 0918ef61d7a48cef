# DexMachina's ADD-AUC and task reward. It has no verdict. The code of the AUC is in a fork.
metrics:
  schema_version: 1
  protocol: dexmachina_v1
  status: published
  evidence:
    level: code
    code: [MandiZhao/dexmachina@8fb84de, zixiliu/dexmachina-sharpa@6dc99ad]
    signature: "f4259f6bd652"
  settings:
    sweep:
      signal: link_tracking.add_m
      per_link: true
      grid: [0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.08, 0.09]
    task_reward: {beta_position: 10, beta_rotation: 1, beta_joint: 5, joint_error: half_square}
  report: [task_reward]
  diagnostics: [sweep, link_tracking.add_mm]
  clauses:
    DX1: ADD is each link's mean point error, averaged with the same weight for every link.
    DX2: A link's AUC is the area under its share of scheduled frames with ADD below each limit of the grid. ADD-AUC is the mean over the links.
    DX3: The reward is exp(−β_p d_p − β_R d_R − β_q Δq² / 2), averaged over the scheduled frames.
  paper:
    figures:
      - {name: add_auc, figure: sweep.auc, better: higher, if_missing: 0, unit: task}
      - {name: task_reward, figure: task_reward.mean, better: higher, if_missing: 0, unit: task}
  aggregation:
    interval: jackknife
    confidence: 0.95
    margin: 0.05
