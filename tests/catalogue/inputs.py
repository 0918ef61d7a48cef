"""Generated inputs for evaluators, and the comparison of their answers."""

import copy
import math
import random
from functools import cache, reduce
from pathlib import Path

import numpy as np
import yaml

from tests.catalogue.random_rollouts import random_rollout

FINAL, LEGACY = "final_metrics_v1", "legacy_contact_actuation_v1"
PROTOCOLS = Path(__file__).parents[2] / "protocols"
REFUSED = "refused"
ABSENT = "absent"
CHOICES = {
    "type": ["auto"] * 12 + ["revolute", "prismatic"],
    "final_window_frames": [1, 3, 7, 11],
    "hold_seconds": [0, 0.1, 0.25, 0.29, 0.25 - 1e-12, 0.45, 1.0],
    "smooth_seconds": [0, 0, 0, 0.1, 0.3, 0.4 - 1e-12, 0.6],
    "max_gap_seconds": [0, 0.1, 0.2, 0.5],
    "max_seconds": [0, 0.1, 0.2, 0.3, 1.0],
    "reference_source": ["distance"],
    "simulation_source": ["pairwise_force", "distance", "part_force"],
    "enabled": [True, True, False],
    "primary": ["success_a"],
    "max_idle_ratio": [False, False, 0, 0.3, 1],
    "max_share": [0, 0.1, 0.25, 0.5, 1],
    "long_phase_seconds": [0, 0.1, 0.2],
    "min_force_n": [0, 0.5, 2, 2],
    "max_distance_m": [0, 0.02],
}
EXACT = ("schema_version", "min_force_n", "max_distance_m", "aggregation", "verdicts")
SHARES = ("max_share", "max_missing_ratio", "min_hold", "min_coverage", "at_least")


@cache
def _shipped(name):
    return yaml.safe_load((PROTOCOLS / f"{name}.yaml").read_bytes())


def shipped(name):
    return copy.deepcopy(_shipped(name))


def vary(rng, section, share):
    """Change a share of the settings, and move some by a hair, to either side of the tolerance."""
    for key, value in section.items():
        if isinstance(value, dict) and key not in EXACT:
            vary(rng, value, share)
        elif key in CHOICES and rng.random() < share:
            section[key] = rng.choice(CHOICES[key])
        elif isinstance(value, float) and key not in EXACT and rng.random() < share:
            section[key] = value * rng.choice([0.4, 0.5, 2, 10 if value <= 0.05 else 1.5])
        if isinstance(section[key], float) and key not in EXACT and "smooth" not in key:
            hair = rng.choice([0, 0, 0, 0, 4e-10, -4e-10, 4e-7, -4e-7])
            section[key] += hair if key != "hold_seconds" else 0
            section[key] = min(section[key], 1.0) if key in SHARES else section[key]


def random_protocol(rng, name):
    protocol = shipped(name)
    metrics, share = protocol["metrics"], rng.choice([0, 0.3, 0.6])
    if name == LEGACY:
        for section in (metrics["settings"], *metrics["verdicts"]["legacy"]):
            vary(rng, section, share)
        metrics["settings"]["contact"]["simulation_source"] = "part_force"
        return protocol
    vary(rng, metrics, share)
    contact, success = metrics["contact"], metrics["success"]
    if rng.random() < share:
        success["success_b"]["contact"]["max_missing_ratio"] = False
    ungated = not contact["enabled"] or contact["simulation_source"] == "part_force"
    for verdict in (success["success_a"], success["success_b"]):
        for gate in verdict:
            if rng.random() < (0.95 if ungated and gate == "contact" else share / 2):
                verdict[gate] = False
    for gate in ("final_position", "head_start"):
        if rng.random() < share / 2:
            success["outcome"][gate] = False
    return protocol


def random_input(seed, name, folder):
    """The path of a generated rollout, and the protocol `name` with its settings varied."""
    rng = random.Random(seed)
    path = folder / f"{seed}.npz"
    np.savez(path, **random_rollout(rng))
    return path, random_protocol(rng, name)


def key_paths(section):
    for key, value in section.items():
        yield (key,)
        if isinstance(value, dict) and key not in ("aggregation", "evidence"):
            yield from ((key, *rest) for rest in key_paths(value))


def edited_protocols():
    """By label, the shipped final protocol wrapped, or with one key given an odd value."""
    metrics = shipped(FINAL)["metrics"]
    protocols = {
        "evaluation.thresholds": {"evaluation": {"thresholds": metrics}},
        "final_metrics": {"final_metrics": metrics},
        "evaluation.final_metrics": {"evaluation": {"final_metrics": metrics}},
        "two top-level keys": {"metrics": metrics, "final_metrics": metrics},
    }
    odd = [ABSENT, None, False, True, 0, -1, 2, 2.5, 5.0, math.inf, math.nan, "0.5", "final"]
    for *parents, key in [*key_paths(metrics), ("typo",), ("contact", "typo")]:
        for value in [*odd, "part_force"] if key == "simulation_source" else odd:
            protocol = shipped(FINAL)
            section = reduce(dict.get, parents, protocol["metrics"])
            section[key] = value
            if value == ABSENT:
                del section[key]
            protocols[f"{'.'.join([*parents, key])}={value!r}"] = protocol
    return protocols


def answer(evaluate, path, protocol, refusal=ValueError):
    try:
        return evaluate(path, protocol)
    except refusal:
        return REFUSED


def differences(expected, found, where="record"):
    """Where `found` differs: by over 1e-6 + 1e-5 relative, or 0.05°. It may have further keys."""
    if isinstance(expected, dict) and isinstance(found, dict):
        pairs = [(key, value, found.get(key, ABSENT)) for key, value in expected.items()]
    elif isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        pairs = list(zip(range(len(found)), expected, found, strict=True))
    else:
        same = type(expected) is type(found) and expected == found
        if {type(expected), type(found)} <= {int, float}:
            room = 0.05 if where.endswith("_deg") else 1e-6
            same = abs(expected - found) <= room + 1e-5 * abs(expected)
        return [] if same else [f"{where}: {expected!r:.60} against {found!r:.60}"]
    return [line for key, one, other in pairs for line in differences(one, other, f"{where}.{key}")]
