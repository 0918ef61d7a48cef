"""The profile `sources`: ask only what the sources fix, and none of the † rules (P16)."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np

from pytest_arthoi.conformance.clauses import FINAL, OPEN_RULES
from pytest_arthoi.conformance.differences import Difference
from pytest_arthoi.conformance.evaluators import Config
from pytest_arthoi.engine import load_protocol
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.metric import measure
from pytest_arthoi.metrics.contact import Contact
from pytest_arthoi.metrics.phases import Phases
from pytest_arthoi.rollout.reader import read_rollout

NO_FALL_M = 1000.0
"""`fall_drop_m` cannot be `false`, so it is put out of reach."""

_OPEN_LIMITS = (
    ("success_a", "object_joint", "max_idle_ratio"),
    ("success_b", "object_joint", "max_idle_ratio"),
    ("success_b", "contact", "max_missing_ratio"),
)
# The displacements are taken over the hold window, which is a † rule.
_OPEN_FIGURES = {"idle_ratio", "displacement", "directed_displacement"}


def without_open_limits(config: Config) -> Config:
    """Return the protocol with its † limits switched off."""
    config = copy.deepcopy(config)
    metrics = config["metrics"]
    if metrics["protocol"] == FINAL:
        metrics["completion"]["fall_drop_m"] = NO_FALL_M
        for verdict, gate, limit in _OPEN_LIMITS:
            if section := metrics["success"][verdict][gate]:
                section[limit] = False
    return config


def with_phases(arrays: Mapping[str, Any], config: Config) -> Mapping[str, Any]:
    """Return the rollout with the engine's movement phases as `ref_phases`, if it has any."""
    if "ref_phases" in arrays:
        return arrays
    try:
        phases = measure(read_rollout(arrays), load_protocol(config)).get(Phases)
    except ArthoiError:
        return arrays
    if phases is None:
        return arrays
    rows = [(a.joint.column, p.start, p.end) for a in phases.active for p in a.phases]
    return {**arrays, "ref_phases": np.array(rows)}


def requires_several_pairs(arrays: Mapping[str, Any], config: Config) -> bool:
    """Return whether the † rule of F10, that every required pair must be met, comes into play."""
    contact = measure(read_rollout(arrays), load_protocol(config)).get(Contact)
    return contact is not None and bool((contact.required_pairs.sum(axis=(1, 2)) > 1).any())


def excused(found: list[Difference], *, several_pairs: bool) -> list[Difference]:
    """Return the differences on † rules, and those on the verdicts that such a figure feeds."""
    if any(each.field[-1] == "termination" and each.actual == "fall" for each in found):
        return found  # Its own rule for a fall cut the prefix, on which everything rests.
    fed = set()
    if several_pairs:
        fed |= {"contact", "success_a", "success_b", "contact_qualified"}
    for leaf in (each.field[-1] for each in found):
        if leaf == "hold":
            fed |= {"outcome", "full_horizon", "contact_qualified"}
        elif leaf in ("active_drive", "shortcuts"):
            fed.add("full_horizon")
    return [
        each
        for each in found
        if OPEN_RULES.issuperset(each.clauses)
        or each.field[-1] in _OPEN_FIGURES
        or (several_pairs and len(each.field) == 1)
        or (fed.intersection(each.field[1:3]) and each.field[-1] != "required_frames")
    ]
