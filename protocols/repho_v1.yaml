# RePHO's SR-B and SR-F. A failure is an early termination of its released tracker in test mode.
# That code has none of the other figures, so they contain guesses.
metrics:
  schema_version: 1
  protocol: repho_v1
  status: published
  evidence:
    level: guesses
    code: [AntonioMacaronio/RePHO@04b5bc9]
    signature: "e2733924f9a3"
  settings:
    key_bodies:
      skeletons:
        - [L_Hip, L_Knee, L_Ankle, L_Toe, R_Hip, R_Knee, R_Ankle, R_Toe, Torso, Spine, Chest, Neck, Head,
           L_Thorax, L_Shoulder, L_Elbow, L_Wrist, R_Thorax, R_Shoulder, R_Elbow, R_Wrist]
    hand_contact: {min_force_n: 0.1}
    contact_gap: {near_m: 0.01}
    touch: {min_force_n: 1.0}
  report: [survival.longest_share, survival.longest_seconds, key_bodies]
  diagnostics:
    - contact_gap.recall
    - contact_gap.mean_mm
    - penetration
    - support
    - control.object_jerk
    - chamfer
  primary: sr_b
  verdicts:
    sr_b:
      - {name: fall, clause: RP1, signal: posture.root_height_m, reduce: smallest, at_least: 0.3, spare_first: 2, spare_last: 1}
      - {name: human, clause: RP1, signal: key_bodies.error_m, reduce: largest, at_most: 0.5, spare_first: 2, spare_last: 1}
      - {name: object, clause: RP1, signal: object_points.error_m, reduce: largest, at_most: 0.5, spare_first: 2, spare_last: 1}
      - {name: contact, clause: RP5, signal: hand_contact.total_lost_seconds, reduce: largest, at_most: 0.3333333333, spare_last: 1, if_null: skip}  # 10 steps at 30 Hz
  clauses:
    RP1: SR-B needs the root high enough, and the key bodies and the object's points within their limits, from the third frame to the last but one.
    RP2: SR-F is the longest stretch of frames with no failure, as a share of the scheduled length.
    RP3: Contact recall is the share of required frames on which a required pair is near enough.
    RP4: Penetration, float and jerk are those of the diagnostics, and the Chamfer distance is aligned.
    RP5: SR-B also fails when a palm and the fingers of a hand have each lacked their contact for too long, in all.
  paper:
    duration: survival.longest_seconds
    figures:
      - {name: sr_b, figure: success, better: higher}
      - {name: sr_f, figure: survival.longest_share, better: higher, if_missing: 0, min_seconds: 2}
      - {name: contact_recall, figure: contact_gap.recall, better: higher, keep: common_successes}
      - {name: contact_distance, figure: contact_gap.mean_mm, better: lower, keep: common_successes}
      - {name: penetration, figure: penetration.mean_depth_mm, better: lower, keep: common_successes}
      - {name: float, figure: support.float_share, better: lower, keep: common_successes}
      - {name: jerk, figure: control.object_jerk, better: lower, keep: common_successes}
      - {name: human_chamfer, figure: chamfer.human_mm, better: lower, keep: common_successes}
      - {name: object_chamfer, figure: chamfer.object_mm, better: lower, keep: common_successes}
  aggregation:
    interval: jackknife
    confidence: 0.95
    margin: 0.05
