C2:
  share_above_one_accepted: ['threshold(value) and value <= 1', 'threshold(value)']
F8:
  inactive_drifts_mix_units: ['if u == unit and x is not None', 'if x is not None']
F16 F17 F18:
  range_is_the_longest_travel: ['extent=max(r) - min(r)', 'extent=max((abs(r[b] - r[a]) for a, b in phases), default=0)']
  range_is_the_net_travel: ['extent=max(r) - min(r)', 'extent=abs(r[-1] - r[0]) or 1']
  shares_in_radians: ['joint.r[t]) / joint.extent', 'joint.r[t])']
F16:
  final_error_one_sided: ['abs(ahead(joint, -1, joint.phases[-1]))', 'max(0.0, -ahead(joint, -1, joint.phases[-1]))']
  final_error_of_the_best_joint: ['max(abs(ahead(joint, -1', 'min(abs(ahead(joint, -1']
  final_error_of_a_cut_run: ['if len(active[0].q) == rollout.T:', 'if rollout.n:']
  final_shortfall_unbounded: ['min(shortfalls(rollout, active)[-1], 1.0)', 'shortfalls(rollout, active)[-1]']
  goals_on_the_way_at_any_time: ['phase[0] : deadline + 1', 'phase[0] :']
F16 F12 F13:
  goals_on_the_way_ignored: ['ends.get("midway_shortfall")', 'None']
  final_position_gate_ignored: ['ends.get("final_error")', 'None']
F16 F14:
  outcome_ignores_the_last_frame: ['kept or not rules["final_position"]', 'True']
  outcome_always_reads_the_last_frame: [' or not rules["final_position"]', '']
  outcome_fails_an_overshoot: ['1 - metrics["endpoints"]["final_shortfall"]', '1 - metrics["endpoints"]["final_error"]']
F17 F13:
  rest_position_gate_ignored: ['("rest_position", falls_back)', '("rest_position", False)']
  rest_starts_with_its_phase: ['resting = phase[1], ', 'resting = phase[0], ']
  every_rest_lasts_to_the_end: ['max(phase[1], next_start - 1)', 'rollout.T - 1']
F18:
  head_start_either_way: ['(ahead(joint, 0, joint.phases[0]) for', '(abs(ahead(joint, 0, joint.phases[0])) for']
  head_start_along_the_last_phase: ['ahead(joint, 0, joint.phases[0])', 'ahead(joint, 0, joint.phases[-1])']
F18 F12 F13 F14:
  head_start_gate_ignored: ['ends.get("head_start")', 'None']
  outcome_ignores_a_head_start: ['past_share(rules, "head_start", metrics["endpoints"]["head_start"])', 'False']
F19:
  a_brake_helps: ['exceeds(sign * effort, 0.001)', 'exceeds(abs(effort), 0.001)']
  help_is_always_positive: ['exceeds(sign * effort, 0.001)', 'exceeds(effort, 0.001)']
  noise_helps: ['effort, 0.001)', 'effort, 0)']
  a_damper_helps: [' and not goes_back', '']
  help_of_the_least_joint: ['max(parts, default=None)', 'min(parts, default=None)']
F19 F12 F13:
  motor_gate_ignored: ['helped.get("help_share")', 'None']
  unknown_motor_fails: ['helped.get("help_share")', 'helped.get("help_share", 2)']
F20 F12 F13:
  base_height_ignored: ['[math.dist(*pair) for pair in', '[math.dist(pair[0][:2], pair[1][:2]) for pair in']
  base_gate_ignored: ['("object_root", dragged)', '("object_root", False)']
  base_mean_in_millimetres: ['root["translation_mm"] / 1000', 'root["translation_mm"]']
F20 F17 F13:
  added_runs_summed: ['longest_run(bad)', 'sum(bad)']
F21:
  arrival_ends_all_stalls: ['not has_arrived(joint, phase, joint.q[t])', 'not any(has_arrived(joint, phase, x) for x in joint.q[phase[0] : t + 1])']
  each_joint_stalls_alone: ['stalled.update(stalls(rollout, joint, missed, settings))', 'stalled = max(stalled, set(stalls(rollout, joint, missed, settings)), key=lambda s: longest_run(t in s for t in range(rollout.n)))']
  coverage_counts_rests: ['[needed.intersection(joint.moving)]', '[needed]']
  coverage_of_the_best_joint: ['min(found, default=overall_coverage)', 'max(found, default=overall_coverage)']
  no_coverage_without_movement: ['default=overall_coverage', 'default=overall_coverage and 1.0']
  joints_share_their_links: ['if not any(k in links for pairs in frames.wanted for _, k in pairs):', 'if True:']
  phases_are_pooled: ['groups.append(within)', 'pass']
  every_phase_is_long: ['settings.handling["long_phase_seconds"]', '0']
  speed_share_hard_coded: ['settings.handling["min_speed_share"]', '0.25']
  coasting_is_timed: ['exceeds(least * asked, made)', 'True']
  stall_by_the_plain_speed: [', way * rate(smooth_q, t, fps))', ', 1e300)']
  stall_by_the_smoothed_speed: ['min(way * rate(joint.q, t, fps), ', 'min(1e300, ']
  arrived_door_stalls: ['lags and not has_arrived(joint, phase, joint.q[t])', 'lags']
  stall_while_the_reference_pauses: ['exceeds(asked, 0) and ', '']
F21 F13:
  b_keeps_the_contact_gate_of_version_1: ['handled := metrics.get("handling")', 'handled := None']
F22 F10 F11 F21:
  parents_must_come_first: ['if parent == carrier]', 'if parent == carrier and (carrier == link or k > carrier)]']
  tree_ignored: ['if settings.second and "link_parents" in rollout:', 'if False:']
  only_one_link_deep: ['for carrier in found:', 'for carrier in found[:1]:']
  handle_does_not_stand_for_its_door: ['for k in riders(rollout, link, sources)', 'for k in [link]']
  handle_is_a_wrong_link: [' - akin', '']
F23 F10:
  near_never_meets: ['if ever_pressed and any(left):', 'if False:']
  hovering_meets: ['if ever_pressed and any(left):', 'if any(left):']
  near_meets_an_annotation: [' and settings.reference_source == "distance":', ' and "contact_distance" in rollout:']
F24 F21:
  arrival_needs_the_whole_travel: ['(goal - origin), 0.9)', '(goal - origin), 1)']
F24:
  arrivals_in_any_order: ['t = max(t, phase[0])', 't = phase[0]']
  any_delay_is_late: ['t > phase_end', 't > planned']
  delay_from_the_end_of_the_phase: ['(t - planned)', '(t - phase_end)']
