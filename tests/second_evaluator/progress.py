"""Progress (F5, L1), the idle baseline (F6) and hold (F7)."""

import math

from .conventions import clip, median, span


def phase_value(q, r, a, b, settings):
    """How far q gets along the phase's travel. `q` holds valid frames only."""
    w = (settings.final_window_frames - 1) // 2
    window = [t for t in span(b - w, b + w) if 0 <= t < len(q)]
    if not window:
        return 0.0
    fractions = [(q[t] - r[a]) / (r[b] - r[a]) for t in window]
    return clip(max(fractions) if settings.window_value == "max" else median(fractions))


def phase_rows(joint, q, settings):
    return [
        {
            "joint": joint.name,
            "start": a,
            "end": b,
            "frames": b - a + 1,
            "value": phase_value(q, joint.r, a, b, settings),
        }
        for a, b in joint.phases
    ]


def overall(rows, settings):
    weights = [row["frames"] if settings.phase_weight == "frames" else 1 for row in rows]
    total = sum(weight * row["value"] for weight, row in zip(weights, rows, strict=True))
    return total / sum(weights)


def hold_window(rollout, joint, index, settings):
    b = joint.phases[index][1]
    is_last = index == len(joint.phases) - 1
    e = rollout.T - 1 if is_last else max(joint.phases[index + 1][0] - 1, b)
    m = max(1, math.floor(settings.hold_seconds * rollout.fps + 0.5 + 1e-9))
    return span(max(b, e - m + 1), e)


def phase_hold(rollout, joint, index, settings):
    window = hold_window(rollout, joint, index, settings)
    if window[-1] >= rollout.n:
        return 0.0
    a, b = joint.phases[index]
    travel = joint.r[b] - joint.r[a]
    return clip(1 + median((joint.q[t] - joint.r[t]) / travel for t in window))


def progress(rollout, active, settings):
    rows, idle_rows, holds = [], [], []
    for joint in active:
        rows += phase_rows(joint, joint.q, settings)
        idle_rows += phase_rows(joint, [joint.r[0]] * rollout.T, settings)
        holds += [phase_hold(rollout, joint, i, settings) for i in range(len(joint.phases))]
    return {
        "value": overall(rows, settings),
        "hold": min(holds),
        "idle_baseline": overall(idle_rows, settings),
        "phases": rows,
    }
