"""The live simulation shows what it claims, and stays near the frozen rollout."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.conformance.check import CheckFailed
from pytest_arthoi.conformance.scenarios.expectations import judge
from pytest_arthoi.conformance.scenarios.library import Entry
from pytest_arthoi.conformance.scenarios.live import Live
from pytest_arthoi.conformance.scenarios.steps import Bench
from pytest_arthoi.engine import Protocol

Arrays = Mapping[str, NDArray[Any]]

TOLERANCE = {
    "object_joint_pos": (0.01, "rad or m"),
    "object_root_pos": (0.01, "m"),
    "link_pos": (0.01, "m"),
    "body_pos": (0.02, "m"),
}
"""How far a live value, or its reference twin, may be from the frozen one.

A position may also be off by the farthest that the frozen one moves in a frame.
"""
CONTACT_TOLERANCE = 0.15
"""The share of frames on which the set of touching pairs may differ."""
_TOUCH_N = 1.0


def check_premises(live: Live, protocol: Protocol) -> None:
    """Fail unless the simulator did what the scenario's name says."""
    lines = [f"{p['text']}: measured {p['measured']:.6g}" for p in live.premises if not p["holds"]]
    if lines:
        raise CheckFailed(["P5"], "\n".join(lines), protocol)


def check_drift(entry: Entry, live: Live, protocols: Sequence[Protocol], bench: Bench) -> None:
    """Fail on physics drift. An expectation that the frozen rollout breaks too is no such drift."""
    frozen = bench.frozen(entry)
    if live.arrays.keys() == frozen.keys() and all(
        live.arrays[name].tobytes() == frozen[name].tobytes() for name in frozen
    ):
        return
    lines = list(_departures(live.arrays, frozen))
    for protocol in protocols:
        known = bench.judged(entry, protocol).broken
        for each in judge(entry.scenario, live.arrays, protocol).broken:
            if each.field not in [other.field for other in known]:
                lines.append(f"{each.field} ({each.clause}, {protocol.name}): {each.problem}")
    if lines:
        heading = f"Physics drift: the live simulation has left the frozen rollout {entry.frozen}"
        advice = "If the scenario or the simulator changed on purpose, pass --arthoi-freeze."
        raise CheckFailed(["P7"], "\n".join([heading, *lines, advice]), protocols[0])


def _departures(live: Arrays, frozen: Arrays) -> Iterator[str]:
    for name, expected in frozen.items():
        actual = live.get(name)
        if actual is None or actual.shape != expected.shape:
            found = "no such array" if actual is None else actual.shape
            yield f"{name}: expected the shape {expected.shape}, got {found}"
        elif expected.dtype.kind != "f" or not expected.ndim:
            if not np.array_equal(actual, expected):
                yield f"{name}: differs from the frozen array"
        elif name == "contact_force" and expected.size:
            differs = ((actual >= _TOUCH_N) != (expected >= _TOUCH_N)).any(axis=(1, 2))
            if (share := differs.mean()) > CONTACT_TOLERANCE:
                allowed = f"{CONTACT_TOLERANCE:.0%} of the frames"
                yield f"{name}: expected other contacts on at most {allowed}, got {share:.0%}"
        elif name.removeprefix("ref_") in TOLERANCE and expected.size:
            limit, unit = TOLERANCE[name.removeprefix("ref_")]
            gap = np.abs(actual - expected)
            if name.endswith("joint_pos"):
                gap = np.minimum(gap, np.abs(gap - math.tau))  # A wrapped angle may flip its sign.
            else:  # A falling thing may land a frame early or late under another MuJoCo.
                limit += float(np.nanmax(np.abs(np.diff(expected, axis=0)), initial=0))
            gap = np.where(np.isnan(actual) & np.isnan(expected), 0, gap)
            if not (largest := gap.max()) <= limit:
                yield f"{name}: expected a gap ≤ {limit:.3g} {unit}, got {largest:.4g} {unit}"
