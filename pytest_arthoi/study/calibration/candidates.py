"""Other values for each limit, and the same rollout at half its frame rate."""

from collections.abc import Iterator
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple

import numpy as np
import yaml

from pytest_arthoi.engine import Protocol
from pytest_arthoi.engine.limit_keys import Key, KeyPath, Place, limit_keys, with_value, with_values
from pytest_arthoi.engine.quantities import quantity_named
from pytest_arthoi.metric_base.settings import resolved
from pytest_arthoi.rollout.axes import rows_of
from pytest_arthoi.rollout.validated import Rollout

_FACTORS = (0.25, 0.5, 0.75, 1.5, 2, 3, 4)
_SHARES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_GATHERED = ("contact_force", "part_force", "environment_force")


class Threshold(NamedTuple):
    """One limit of one verdict, and the key of the file that sets it."""

    about: dict[str, Any]
    place: Place
    key: Key
    candidates: dict[float, Protocol]
    """For each value of the limit, the protocol that a user gets by editing the key."""


def thresholds(protocol: Protocol) -> Iterator[Threshold]:
    """Yield each limit above zero once, the primary verdict's first. One moves at a time."""
    seen: set[object] = set()
    for place, key in limit_keys(protocol).items():
        gate = (protocol.verdicts[place.verdict] or [])[place.gate]
        names = {key.path, (gate.model_dump_json(), place.per_frame, place.motion_type)}
        if not key.limit or names & seen:
            continue
        seen |= names
        condition = gate.frames if gate.frames and place.per_frame else gate
        unit = resolved(quantity_named(gate.signal)[1].unit, place.motion_type)
        if gate.frames and not place.per_frame:
            unit = "" if gate.reduce == "share" else "s"
        scaled = [float(f"{key.limit * factor:.3g}") for factor in _FACTORS]
        values = sorted({key.limit, *(_SHARES if not unit and key.limit <= 1 else scaled)})
        edited = {value: with_value(protocol, key.path, key.value_for(value)) for value in values}
        about = {
            "verdict": place.verdict,
            "gate": gate.name,
            "signal": gate.signal,
            "reduce": "each frame" if place.per_frame else gate.reduce,
            "comparison": condition.comparison,
            "motion_type": place.motion_type or "all",
            "unit": unit,
            "current": key.limit,
            "key": key.name,
            "current_setting": key.value,
        }
        yield Threshold(about, place, key, {v: each for v, each in edited.items() if each})


def as_yaml(protocol: Protocol, path: KeyPath, value: float) -> str:
    """Return the changed part of the file. Its last key is whole, so it can replace the old one."""
    lists = [depth for depth, part in enumerate(path) if isinstance(part, int)]
    above = ("metrics", *path[: lists[0] if lists else -1])
    content: Any = with_values(protocol.config, {path: value})
    content = reduce(getitem, above, content)
    for key in reversed(above):
        content = {key: content}
    return yaml.safe_dump(content, sort_keys=False, default_flow_style=None, width=200)


def at_half_rate(rollout: Rollout) -> dict[str, Any]:
    """Return the arrays that a recorder would have saved at half the rate: the even frames.

    A force is the largest over a frame's physics steps, so it takes in the dropped frame before it.
    """
    arrays = rollout.held()
    for name, array in arrays.items():
        if rows_of(name):
            arrays[name] = array[::2].copy()
        if name in _GATHERED:
            arrays[name][1:] = np.maximum(array[2::2], array[1:-1:2])
    if "ref_phases" in arrays:
        arrays["ref_phases"] = arrays["ref_phases"] // [1, 2, 2]
    # A rollout that is one frame short must not become whole.
    short = rollout.valid_frames < rollout.scheduled_frames and rollout.termination == "completed"
    return arrays | {
        "fps": rollout.fps / 2,
        "skip_checks": ["all"],  # The whole rollout has passed them.
        "valid_frames": (rollout.valid_frames + 1) // 2,
        "termination": "early_termination" if short else rollout.termination,
    }
