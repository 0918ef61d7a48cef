C1:
  final_metrics_wrapper_accepted: ['settings = read_settings(protocol)', 'settings = read_settings({"metrics": protocol["final_metrics"]} if list(protocol) == ["final_metrics"] else protocol)']
  thresholds_wrapper_accepted: ['settings = read_settings(protocol)', 'settings = read_settings({"metrics": protocol["evaluation"]["thresholds"]} if "thresholds" in protocol.get("evaluation", {}) else protocol)']
  nested_wrapper_accepted: ['settings = read_settings(protocol)', 'settings = read_settings({"metrics": protocol["evaluation"]["final_metrics"]} if "final_metrics" in protocol.get("evaluation", {}) else protocol)']
  wrapper_beside_metrics_ignored: ['list(protocol) != ["metrics"]', '"metrics" not in protocol']
C1 C2:
  unknown_keys_ignored: ['if unknown or absent:', 'if absent:']
C2:
  absent_keys_unchecked: ['if unknown or absent:', 'if unknown:']
  status_required: ['OPTIONAL = ("status", ', 'OPTIONAL = (']
  aggregation_required: ['"aggregation", "evidence")', '"evidence")']
  negative_threshold_accepted: ['is_number(value) and value >= 0', 'is_number(value)']
  zero_threshold_refused: ['is_number(value) and value >= 0', 'is_number(value) and value > 0']
  infinite_threshold_accepted: ['and math.isfinite(value)', 'and not math.isnan(value)']
  boolean_taken_for_number: ['type(value) in (int, float)', 'isinstance(value, (int, float))']
  zero_min_speed_accepted: ['"min_speed": per_type(positive)', '"min_speed": per_type(threshold)']
  zero_min_travel_accepted: ['"min_travel": per_type(positive)', '"min_travel": per_type(threshold)']
  even_window_accepted: [' and value % 2 == 1', '']
  negative_window_accepted: ['is int and value > 0 and', 'is int and']
  null_gate_accepted: ['isinstance(rule, Gate) and value is False', 'isinstance(rule, Gate) and (value is False or value is None)']
  null_missing_ratio_accepted: ['share(value) or value is False', 'share(value) or not value']
  a_missing_ratio_may_be_off: ['Gate(max_missing_ratio=share)', 'Gate(max_missing_ratio=share_or_off)']
  reference_source_unchecked: ['one_of("annotation", "distance")', 'lambda value: isinstance(value, str)']
  contact_gates_allowed_when_disabled: ['if gated and not contact["enabled"]:', 'if False:']
C2 C5:
  one_contact_gate_off_suffices: ['gated = any(', 'gated = all(']
C2 F12 F13:
  zero_limit_means_off: ['limit is not False and', 'bool(limit) and']
  false_limit_means_zero: ['limit is not False and exceeds', 'exceeds']
C5:
  proxy_may_decide: ['if gated and contact["simulation_source"] == "part_force":', 'if False:']
