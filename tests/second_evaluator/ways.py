"""Where the joints end, rest and start (F16 to F18), motors (F19), and arrival (F24)."""

from itertools import pairwise

from .conventions import at_least, exceeds, mean


def direction(joint, phase):
    return 1 if joint.r[phase[1]] > joint.r[phase[0]] else -1


def valid_frames_of(rollout, phase):
    return range(phase[0], min(phase[1] + 1, rollout.n))


def has_arrived(joint, phase, position):
    origin, goal = joint.r[phase[0]], joint.r[phase[1]]
    return at_least((position - origin) / (goal - origin), 0.9)


def ahead(joint, t, phase):
    """q − r along a phase, as a share of the reference's range."""
    return direction(joint, phase) * (joint.q[t] - joint.r[t]) / joint.extent


def shortfalls(rollout, active):
    short = [0.0] * rollout.n
    for joint in active:
        starts = [first for first, _ in joint.phases[1:]] + [rollout.T]
        for phase, next_start in zip(joint.phases, starts, strict=True):
            resting = phase[1], max(phase[1], next_start - 1)
            for t in valid_frames_of(rollout, resting):
                short[t] = max(short[t], -ahead(joint, t, phase))
    return short


def short_on_the_way(joint):
    for phase, (_, deadline) in pairwise(joint.phases):
        seen = joint.q[phase[0] : deadline + 1]
        yield min(direction(joint, phase) * (joint.r[phase[1]] - x) for x in seen) / joint.extent


def endpoints(rollout, active):
    found = dict.fromkeys(("head_start", "final_error", "final_shortfall", "midway_shortfall"))
    if rollout.n:
        found["head_start"] = max(0.0, *(ahead(joint, 0, joint.phases[0]) for joint in active))
    if len(active[0].q) == rollout.T:
        found["final_error"] = max(abs(ahead(joint, -1, joint.phases[-1])) for joint in active)
        found["final_shortfall"] = min(shortfalls(rollout, active)[-1], 1.0)
        found["midway_shortfall"] = max([0.0, *(x for j in active for x in short_on_the_way(j))])
    return found


def helped_frames(rollout, joint):
    for phase in joint.phases:
        sign = direction(joint, phase)
        for t in valid_frames_of(rollout, phase):
            steps = [joint.q[k] - joint.q[k - 1] for k in (t, t + 1) if 0 < k < rollout.n]
            goes_back = any(exceeds(-sign * step, 0) for step in steps)
            effort = rollout["object_actuation"][t][joint.column]
            if exceeds(sign * effort, 0.001) and not goes_back:
                yield t


def motor(rollout, active):
    if not rollout.keys() >= {"object_actuation"}:
        return None
    helps = [(set(helped_frames(rollout, joint)), joint.moving) for joint in active]
    parts = [mean(t in helped for t in judged) for helped, judged in helps if judged]
    return {"help_share": max(parts, default=None)}


def arrivals(joint, positions):
    """The frame of each phase's arrival, up to the first phase without one."""
    t = 0
    for phase in joint.phases:
        t = max(t, phase[0])
        while t < len(positions) and not has_arrived(joint, phase, positions[t]):
            t += 1
        if t >= len(positions):
            return
        yield t


def arrival(rollout, active):
    delays, late = [], False
    for joint in active:
        actual, due = list(arrivals(joint, joint.q)), arrivals(joint, joint.r)
        if len(actual) < len(joint.phases):
            return {"reached": False, "late": False, "delay_seconds": None}
        for t, planned, (_, phase_end) in zip(actual, due, joint.phases, strict=True):
            delays.append((t - planned) / rollout.fps)
            late = late or t > phase_end
    return {"reached": True, "late": late, "delay_seconds": max(delays)}


def inactive_joints(per_joint):
    drifts = [(own["unit"], own.get("drift")) for own in per_joint.values()]
    return {
        f"drift_{unit}": max((x for u, x in drifts if u == unit and x is not None), default=None)
        for unit in ("rad", "m")
    }
