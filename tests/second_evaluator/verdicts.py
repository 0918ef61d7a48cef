"""Success A (F12), Success B (F13), outcome and its wrappers (F14), and the legacy verdict (L3).

Each `*_failure` names the first gate that a completed rollout fails, or gives None.
"""

import math

from .bodies import frame_pairs
from .conventions import at_least, exceeds, longest_run
from .ways import shortfalls


def over(value, limit):
    """Whether a limit is broken. One that is switched off never is."""
    return limit is not False and exceeds(value, limit)


def past_share(gates, name, value):
    """Whether a gate of version 2 fails. Without a value it is skipped."""
    return bool(gates.get(name)) and value is not None and over(value, gates[name]["max_share"])


def added_failure(metrics, gates, falls_back, dragged):
    """F16 to F20, which come after the gates of version 1."""
    ends, helped = metrics.get("endpoints", {}), metrics.get("motor") or {}
    failures = [
        ("final_position", past_share(gates, "final_position", ends.get("final_error"))),
        ("final_position", past_share(gates, "final_position", ends.get("midway_shortfall"))),
        ("rest_position", falls_back),
        ("head_start", past_share(gates, "head_start", ends.get("head_start"))),
        ("motor", past_share(gates, "motor", helped.get("help_share"))),
        ("object_root", dragged),
    ]
    return next((name for name, fails in failures if fails), None)


def persists(rollout, values, gate, key):
    bad = [exceeds(value, gate[key]) for value in values]
    return over(longest_run(bad) / rollout.fps, gate["max_seconds"])


def success_a_failure(metrics, a):
    motion, contact = metrics["object_motion"], metrics["contact"]
    if a["human"]:
        mpjpe_m = metrics["human"]["mpjpe_global_mm"] / 1000
        if over(mpjpe_m, a["human"]["max_mean_m"]):
            return "human"
    if a["object_joint"]:
        max_mean = a["object_joint"]["max_mean"][motion["motion_type"]]
        inexact = over(motion["active_position_mae"], max_mean)
        if inexact or over(motion["idle_ratio"], a["object_joint"]["max_idle_ratio"]):
            return "object_joint"
    if a["contact"] and over(1 - contact["coverage"], a["contact"]["max_missing_ratio"]):
        return "contact"
    gate, root = a.get("object_root"), metrics["object_root"]
    moved = gate and root and over(root["translation_mm"] / 1000, gate["max_mean_m"])
    return added_failure(metrics, a, False, moved)


def success_b_failure(metrics, b, rollout, active, body_errors_m):
    motion, contact = metrics["object_motion"], metrics["contact"]
    if b["human"]:
        astray = [exceeds(error, b["human"]["max_error_m"]) for error in body_errors_m]
        if over(longest_run(astray) / rollout.fps, b["human"]["max_seconds"]):
            return "human"
    if b["object_joint"]:
        max_error = b["object_joint"]["max_error"][motion["motion_type"]]
        worst = [max(abs(j.q[t] - j.r[t]) for j in active) for t in range(rollout.n)]
        off_seconds = longest_run(exceeds(error, max_error) for error in worst) / rollout.fps
        too_long = over(off_seconds, b["object_joint"]["max_seconds"])
        if too_long or over(motion["idle_ratio"], b["object_joint"]["max_idle_ratio"]):
            return "object_joint"
    if b["contact"]:
        gap_seconds, covered = contact["longest_missing_seconds"], contact["coverage"]
        if handled := metrics.get("handling"):
            gap_seconds, covered = handled["longest_stall_seconds"], handled["coverage"]
        let_go = over(gap_seconds, b["contact"]["max_seconds"])
        if let_go or over(1 - covered, b["contact"]["max_missing_ratio"]):
            return "contact"
    rest, gate = b.get("rest_position"), metrics["object_root"] and b.get("object_root")
    falls_back = rest and persists(rollout, shortfalls(rollout, active), rest, "max_share")
    offsets = gate and [math.dist(*pair) for pair in frame_pairs(rollout, "object_root_pos")]
    dragged = gate and persists(rollout, offsets, gate, "max_error_m")
    return added_failure(metrics, b, falls_back, dragged)


def legacy_failure(metrics, gates):
    if not at_least(metrics["progress"]["value"], gates["progress"]["at_least"]):
        return "progress"
    if not at_least(metrics["contact"]["coverage"], gates["contact"]["at_least"]):
        return "contact"
    if exceeds(metrics["human"]["mpjpe_global_mm"] / 1000, gates["human"]["at_most"]):
        return "human"
    base = metrics["object_root"]
    if base and exceeds(base["translation_mm"] / 1000, gates["object_root"]["at_most"]):
        return "object_root"
    return None


def verdict(metrics, failure, *arguments):
    ending = metrics["completion"]
    reason = failure(metrics, *arguments) if ending["completed"] else ending["termination"]
    return {"passed": reason is None, "failure_reason": reason}


def outcomes(metrics, success):
    held = at_least(metrics["progress"]["hold"], success["outcome"]["min_hold"])
    outcome = metrics["completion"]["completed"] and held
    rules = success["outcome"]
    if outcome and "endpoints" in metrics:
        kept = at_least(1 - metrics["endpoints"]["final_shortfall"], rules["min_hold"])
        outcome = kept or not rules["final_position"]
        outcome &= not past_share(rules, "head_start", metrics["endpoints"]["head_start"])
    driven = metrics["shortcuts"]["active_drive"]
    full_horizon = None if driven is None else outcome and not driven
    contact, qualified = metrics["contact"], None
    if contact and contact["pairwise"]:
        shares = [contact["coverage"], contact["movement_coverage"]]
        least = success["contact_qualified"]["min_coverage"]
        qualified = outcome and all(at_least(x, least) for x in shares if x is not None)
    return {
        "outcome": {"passed": outcome},
        "full_horizon": {"passed": full_horizon},
        "contact_qualified": {"passed": qualified},
    }


def final_verdicts(metrics, success, rollout, active, body_errors_m):
    a, b = success["success_a"], success["success_b"]
    return {
        "success_a": verdict(metrics, success_a_failure, a),
        "success_b": verdict(metrics, success_b_failure, b, rollout, active, body_errors_m),
        **outcomes(metrics, success),
    }


def legacy_verdicts(metrics, gates):
    return {"legacy": verdict(metrics, legacy_failure, gates)}
