# Mutants that cannot change a value in a record, by the reason why.
A joint's series has one axis, and np.unwrap leaves a step of exactly π alone:
- 'unwrap: if np.count_nonzero(np.abs(angles[1:] - angles[:-1]) >= math.pi):'
- 'unwrap: return np.unwrap(angles, )'
A phase of one frame has no travel, and the next test refuses it:
- 'Phases._frozen: if not (0 <= column < len(joints) and 0 <= a <= b < scheduled):'
Both lists are always equally long:
- 'Progress._weighted_mean: return sum(w * value for w, value in zip(weights, values, strict=None)) / sum(weights)'
- 'Progress._weighted_mean: return sum(w * value for w, value in zip(weights, values, )) / sum(weights)'
- 'Progress._weighted_mean: return sum(w * value for w, value in zip(weights, values, strict=False)) / sum(weights)'
- 'ObjectMotion.idle_ratio: for active, figures in zip(self._active, self._tracked, strict=None)'
- 'ObjectMotion.idle_ratio: for active, figures in zip(self._active, self._tracked, )'
- 'ObjectMotion.idle_ratio: for active, figures in zip(self._active, self._tracked, strict=False)'
- 'ObjectMotion.per_joint: tracked = dict(zip((a.joint.name for a in self._active), self._tracked, strict=None))'
- 'ObjectMotion.per_joint: tracked = dict(zip((a.joint.name for a in self._active), self._tracked, ))'
- 'ObjectMotion.per_joint: tracked = dict(zip((a.joint.name for a in self._active), self._tracked, strict=False))'
Equal weights cancel:
- 'Progress._weighted_mean: weights = [phase.end - phase.start + 1 if by_frames else 2 for _, phase in self._phases]'
NumPy's default type is float64:
- 'Joints.prepare: q: Floats = simulated[:, column].astype(None)'
- 'Joints.prepare: r: Floats = reference[:, column].astype(None)'
Only the sign of a zero changes:
- 'ObjectMotion._displacements: return median(map(abs, moved)), math.copysign(1, first.travel) * median(moved) - 0.0'
Only the words of a refusal change:
- 'Phases._frozen: travel = None'
- 'Phases._frozen: travel = f"{abs(joint.r[b] + joint.r[a]):.4g} {UNIT_OF[joint.motion_type]}"'
- 'Phases._frozen: problem = "XXit overlaps the phase before it, and may share an end frame at mostXX"'
- 'Phases._frozen: problem = "IT OVERLAPS THE PHASE BEFORE IT, AND MAY SHARE AN END FRAME AT MOST"'
- 'Phases._motion_type: listed = None'
- 'Phases._motion_type: listed = "XX, XX".join(f"{joint.name} ({joint.motion_type})" for joint in joints)'
- 'Contact.prepare: self.targets = sorted(self.rollout.index("link_names", n, None) for n in moved)'
- 'Contact.prepare: self.targets = sorted(self.rollout.index("link_names", n, "XXjoint_linksXX") for n in moved)'
- 'Contact.prepare: self.targets = sorted(self.rollout.index("link_names", n, "JOINT_LINKS") for n in moved)'
That value is never read:
- 'Phases._activate: for (a, b), (next_start, _) in pairwise([*spans, (self.rollout.scheduled_frames, 1)]):'
The new value is false too:
- 'Phases._frozen: problem = ""'
- 'Shortcuts.prepare: self._stray.put(reference.ravel().nonzero()[0] % self._stray.size, None)'
