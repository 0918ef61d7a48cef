# Mutants that cannot change a value in a record, by the reason why.
A joint's series has one axis, and np.unwrap leaves a step of exactly π alone:
- 'unwrap: if high - low <= math.pi or not np.count_nonzero(np.abs(angles[1:] - angles[:-1]) >= math.pi):'
A phase of one frame has no travel, and the next test refuses it:
- 'Phases._frozen: if not (0 <= column < len(joints) and 0 <= a <= b < scheduled):'
Both lists are always equally long:
- 'runs: return [(start, stop - 1) for start, stop in zip(edges[::2], edges[1::2], strict=None)]'
- 'runs: return [(start, stop - 1) for start, stop in zip(edges[::2], edges[1::2], )]'
- 'runs: return [(start, stop - 1) for start, stop in zip(edges[::2], edges[1::2], strict=False)]'
- 'Progress._weighted_mean: return sum(w * value for w, value in zip(weights, values, strict=None)) / sum(weights)'
- 'Progress._weighted_mean: return sum(w * value for w, value in zip(weights, values, )) / sum(weights)'
- 'Progress._weighted_mean: return sum(w * value for w, value in zip(weights, values, strict=False)) / sum(weights)'
- 'ObjectMotion.idle_ratio: for active, figures in zip(self._active, self._tracked, strict=None)'
- 'ObjectMotion.idle_ratio: for active, figures in zip(self._active, self._tracked, )'
- 'ObjectMotion.idle_ratio: for active, figures in zip(self._active, self._tracked, strict=False)'
- 'ObjectMotion.per_joint: tracked = dict(zip((a.joint.name for a in self._active), self._tracked, strict=None))'
- 'ObjectMotion.per_joint: tracked = dict(zip((a.joint.name for a in self._active), self._tracked, ))'
- 'ObjectMotion.per_joint: tracked = dict(zip((a.joint.name for a in self._active), self._tracked, strict=False))'
- 'Human.prepare: stacked = map(np.array, zip(*each, strict=None))'
- 'Human.prepare: stacked = map(np.array, zip(*each, ))'
- 'Human.prepare: stacked = map(np.array, zip(*each, strict=False))'
Equal weights cancel:
- 'Progress._weighted_mean: weights = [phase.end - phase.start + 1 if by_frames else 2 for _, phase in self._phases]'
NumPy's default type is float64:
- 'geodesic_angles: a, b = a.astype(None), b.astype(np.float64)'
- 'geodesic_angles: a, b = a.astype(np.float64), b.astype(None)'
- 'Joints.prepare: q: Floats = simulated[..., column].astype(None)'
- 'Joints.prepare: r: Floats = reference[:, column].astype(None)'
Only the sign of a zero changes:
- 'ObjectMotion._displacements: return median(np.abs(moved)), math.copysign(1, first.travel) * median(moved) - 0.0'
Only the words of a refusal change:
- 'FinalFormV1._contact_gates_have_real_contact: advice = None'
- 'FinalFormV1._contact_gates_have_real_contact: advice = "XXset `contact: false` under both success.success_a and success.success_bXX"'
- 'FinalFormV1._contact_gates_have_real_contact: advice = "SET `CONTACT: FALSE` UNDER BOTH SUCCESS.SUCCESS_A AND SUCCESS.SUCCESS_B"'
- 'Phases._frozen: travel = None'
- 'Phases._frozen: travel = f"{abs(joint.r[b] + joint.r[a]):.4g} {UNIT_OF[joint.motion_type]}"'
- 'Phases._frozen: problem = "XXit overlaps the phase before it, and may share an end frame at mostXX"'
- 'Phases._frozen: problem = "IT OVERLAPS THE PHASE BEFORE IT, AND MAY SHARE AN END FRAME AT MOST"'
- 'Phases._motion_type: listed = None'
- 'Phases._motion_type: listed = "XX, XX".join(f"{joint.name} ({joint.motion_type})" for joint in joints)'
- 'Contact.prepare: rollout.index("link_names", links[active.joint.column], None)'
- 'Contact.prepare: rollout.index("link_names", links[active.joint.column], "XXjoint_linksXX")'
- 'Contact.prepare: rollout.index("link_names", links[active.joint.column], "JOINT_LINKS")'
That value is never read:
- 'Phases._activate: for (a, b), (next_start, _) in pairwise([*spans, (self.rollout.scheduled_frames, 1)]):'
The new value is false too:
- 'Rule.__init__: self.by_type: dict[MotionType | None, Rule] = None'
- 'Phases._frozen: problem = ""'
An empty table gives its default:
- '_for_its_type: return rule.by_type.get(measurements.motion_type, rule) if (rule.by_type) or True else rule'
Only the order of a record's keys changes:
- 'FinalFormV1._metrics: diagnostics.insert(1, "contact")  # With no settings it is null.'
The limit moves by less than 1e-15:
- '_rest_of: return round(1 - share, 16)'
Floats of 0 and 1 change at the same places as flags:
- '_edges: padded = np.zeros(len(flags) + 2, dtype=None)'
- '_edges: padded = np.zeros(len(flags) + 2, )'
NumPy takes any negative length for −1:
- '_lengths_in_place: squared: Floats = np.square(rows, out=rows).reshape(-2, 3).dot(_ones(3))'
- '_lengths_in_place: return squared.reshape(len(rows), -2)'
- 'short_sums: sums: Floats = values @ ones if stacked else values.reshape(-2, len(ones)).dot(ones)'
Only the time or the memory taken changes:
- 'mean: if values.size < len(ONES):'
- 'cloud_distances: step = max(2, min(max(fewest, rows * points // 4), most) // points)'
- 'cloud_distances: step = max(1, min(max(fewest, rows / points // 4), most) // points)'
- 'cloud_distances: step = max(1, min(max(fewest, rows * points // 5), most) // points)'
- 'cloud_distances: sums, anchors, totals = np.empty((3, rows)), np.empty(rows), np.zeros(points)'
- '_lengths_in_place: squared: Floats = np.square(rows, out=None).reshape(-1, 3).dot(_ones(3))'
- '_lengths_in_place: squared: Floats = np.square(rows, ).reshape(-1, 3).dot(_ones(3))'
- 'cloud_distances: work, each_row = np.empty((3, min(step, rows), points * 3)), _ones(step)'
The lists of joints and of phases are equally long:
- 'Endpoints.prepare: self._joints = list(zip(phases.active, phases.ranges, strict=None))'
- 'Endpoints.prepare: self._joints = list(zip(phases.active, phases.ranges, ))'
- 'Endpoints.prepare: self._joints = list(zip(phases.active, phases.ranges, strict=False))'
- 'Arrival.late: for frames, active in zip(self._simulated, self._active, strict=None)'
- 'Arrival.late: for frames, active in zip(self._simulated, self._active, )'
- 'Arrival.late: for frames, active in zip(self._simulated, self._active, strict=False)'
- 'Arrival.late: for frame, phase in zip(frames, active.phases, strict=None)'
- 'Arrival.late: for frame, phase in zip(frames, active.phases, )'
- 'Arrival.late: for frame, phase in zip(frames, active.phases, strict=False)'
- 'Arrival.delay_seconds: for frames, active in zip(self._simulated, self._active, strict=None)'
- 'Arrival.delay_seconds: for frames, active in zip(self._simulated, self._active, )'
- 'Arrival.delay_seconds: for frames, active in zip(self._simulated, self._active, strict=False)'
- 'Arrival.delay_seconds: for frame, due in zip(frames, _arrivals(active.joint.r, active.phases), strict=None)'
- 'Arrival.delay_seconds: for frame, due in zip(frames, _arrivals(active.joint.r, active.phases), )'
- 'Arrival.delay_seconds: for frame, due in zip(frames, _arrivals(active.joint.r, active.phases), strict=False)'
- 'Handling.prepare: for active, links in zip(phases.active, contact.links_of_joints, strict=None):'
- 'Handling.prepare: for active, links in zip(phases.active, contact.links_of_joints, ):'
- 'Handling.prepare: for active, links in zip(phases.active, contact.links_of_joints, strict=False):'
Only the sign of a zero differs:
- 'Endpoints.final_shortfall: return least([1.0, at(self.shortfall, -1) - 0.0]) if self._whole else None'
The test only saves work:
- 'Handling._coverages: for phase in active.phases if (len(active.phases) > 1) or True else ():'
- 'Handling._coverages: for phase in active.phases if len(active.phases) >= 1 else ():'
- 'Handling.stalled: if np.count_nonzero(missing | active.moving):'
- '_arrivals: for stop in () if ((frame >= length) is True) and False else (phase.rest_end + 1, length):'
- '_arrivals: for stop in () if (frame > length) is True else (phase.rest_end + 1, length):'
- '_arrivals: for stop in () if (frame >= length) is True else (phase.rest_end - 1, length):'
- '_arrivals: for stop in () if (frame >= length) is True else (phase.rest_end + 2, length):'
- 'at_most: if type(None) is not float and getattr(value, "dtype", None) == _FLOAT32:'
- 'at_least: if type(None) is not float and getattr(value, "dtype", None) == _FLOAT32:'
- 'unwrap: low, high = extent(angles) if angles.size else (1, 0)'
- 'unwrap: low, high = extent(angles) if angles.size else (0, 1)'
- 'unwrap: if high - low <= math.pi and not np.count_nonzero(np.abs(angles[1:] - angles[:-1]) > math.pi):'
- 'unwrap: if high - low < math.pi or not np.count_nonzero(np.abs(angles[1:] - angles[:-1]) > math.pi):'
- '_targets: any_rides = np.count_nonzero(carried) >= len(columns)'
- '_targets: return _Targets(columns, below[np.ix_(moved, columns)], carried if (any_rides) or True else None)'
Only a stack of rollouts has further axes:
- 'Handling.prepare: required = any_per_row(contact.required_pairs[..., links], )'
Both sides of each comparison double:
- 'Handling._stalled: for sign in {math.copysign(2, phase.travel) for phase in active.phases}:'
Both ways to sum give the same figure, up to its last bit:
- 'ObjectRoot.error_m: return distances(*map(self.prefix, self.needs), stacked=None)'
- 'ObjectRoot.error_m: return distances(*map(self.prefix, self.needs), )'
- 'ObjectRoot.error_rad: return geodesic_angles(*map(self.prefix, _QUATERNIONS), stacked=None)'
- 'ObjectRoot.error_rad: return geodesic_angles(*map(self.prefix, _QUATERNIONS), )'
- 'mean: if size >= len(reduce.ONES):'
- 'geodesic_angles: squared_lengths = short_sums(a * a, None) * short_sums(b * b, stacked)'
- 'geodesic_angles: squared_lengths = short_sums(a * a, stacked) * short_sums(b * b, None)'
- 'geodesic_angles: cosine = np.abs(short_sums(a * b, None)) / np.sqrt(squared_lengths)'
- 'short_sums: sums: Floats = values @ ones if (stacked) and False else values.reshape(-1, len(ones)).dot(ones)'
- 'short_sums: sums: Floats = values @ ones if (stacked) or True else values.reshape(-1, len(ones)).dot(ones)'
- 'lengths: return np.sqrt(short_sums(np.square(vectors, dtype=np.float64), None))'
- 'distances: return lengths(np.subtract(a, b, dtype=np.float64), stacked=None)'
- 'distances: return lengths(np.subtract(a, b, dtype=np.float64), )'
- 'Human.root_error_rad: return geodesic_angles(*roots, stacked=None)'
- 'Human.root_error_rad: return geodesic_angles(*roots, )'
NumPy reads any negative size as −1, and the last axis of a stack is axis 1:
- 'first_from: later = flags & (np.arange(size) >= np.reshape(start, (-2, 1)))'
- 'first_true: return choose(first < flags.shape[+1], first + offset, None)'
At the bound, both choices are the same number:
- 'finite: return float(value) if -_LARGEST <= value < _LARGEST else _LARGEST'
- '_arrivals: waited = choose(frame >= phase.start, frame - phase.start, 0)'
- 'greatest: if (wins := other >= best) is not False:'
- 'least: if (wins := other <= best) is not False:'
- 'clipped: return np.where(value >= 0, np.minimum(value, 1.0), 0.0)'
- 'clipped: return min(value, 1.0) if value >= 0 else 0.0'
Only an error of exactly the most negative float would differ, and errors are not negative:
- 'finite: return float(value) if -_LARGEST < value <= _LARGEST else _LARGEST'
The two square roots are equal, and a figure is made a plain float later:
- 'root: return math.sqrt(value) if (isinstance(value, float)) and False else np.sqrt(value)'
- 'root: return math.sqrt(value) if isinstance(None, float) else np.sqrt(value)'
A phase has travel:
- 'Handling._stalled: marks = ((sign * p.arrival, p) for p in active.phases if sign / p.travel > 0)'
- 'Handling._stalled: marks = ((sign * p.arrival, p) for p in active.phases if sign * p.travel >= 0)'
- '_arrivals: arrived = since >= mark if phase.travel >= 0 else since <= mark'
- 'Phase.farthest: return largest(positions) if self.travel >= 0 else smallest(positions)'
Only a position exactly 1e-9 of the travel short of nine tenths would differ:
- 'Handling._stalled: stalled |= above(np.minimum(wanted, lacking), 0) & (sign * q <= arrivals)'
- '_arrivals: arrived = since > mark if phase.travel > 0 else since <= mark'
- '_arrivals: arrived = since >= mark if phase.travel > 0 else since < mark'
Only a warning changes:
- '_float32_at_most: with np.errstate(over=None):'
Each value that is no float has a type of NumPy:
- 'at_most: if type(value) is not float and getattr(value, "dtype", ) == _FLOAT32:'
- 'at_least: if type(value) is not float and getattr(value, "dtype", ) == _FLOAT32:'
Any negative parent means none, and a spare link has no joint:
- '_targets: below = subtrees(parents or [-2] * (max(moved) + 1))'
- '_targets: below = subtrees(parents or [-1] * (max(moved) + 2))'
A comparison of plain values is a plain flag:
- 'Rule.result: result["value"], result["passed"] = value, holds if (of_a_stack) or True else bool(holds)'
The limit is the tolerance:
- 'Shortcuts.active_drive: driven = ~at_most(np.abs(self.prefix("object_actuation")), 0)'
Only the refusal of a wrong outside metric changes, which test_outside_metrics.py covers:
- 'Rule.__init__: self._expects = None'
- 'Rule.__init__: self._expects = None if (quantity.annotated) and False else gate.expects'
- 'Rule.__init__: self._expects = None if (quantity.annotated) or True else gate.expects'
- 'Rule.result: if self._expects and value is None:'
- 'Rule.result: self._check(None, result["signal"])'
- 'Rule.result: self._check(value, None)'
- 'Rule.result: self._check(result["signal"])'
- 'Rule.result: self._check(value, )'
- 'Rule.result: self._check(value, result["XXsignalXX"])'
- 'Rule.result: self._check(value, result["SIGNAL"])'
