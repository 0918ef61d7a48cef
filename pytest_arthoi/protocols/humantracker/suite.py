"""The suites of `humantracker_v1` and `sonic_v1`: worked cases, frozen rollouts and laws."""

import json
from collections.abc import Iterator
from functools import partial

from pytest_arthoi.conformance.check import Check, Trial
from pytest_arthoi.conformance.diagnosis import agree
from pytest_arthoi.engine import Protocol, load_protocol
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.protocols.humantracker import released_cases, sonic_cases
from pytest_arthoi.protocols.humantracker.laws import laws
from pytest_arthoi.rollout.reader import read_rollout
from pytest_arthoi.storage.files import shipped

GOLDENS = ("steady", "sinking", "leaning", "turning", "offset")
"""Rollouts of a generated robot. Their values come from a loop over frames, not from the engine."""

_SUITES = {
    "humantracker_v1": (released_cases.cases, "drift", "H15"),
    "sonic_v1": (sonic_cases.cases, "sonic", "H18"),
}


def checks(protocol: Protocol) -> Iterator[Check]:
    """Cases and goldens run under the shipped numbers, and laws under the protocol's own (P3)."""
    if protocol.name not in _SUITES:
        return
    cases, section, clause = _SUITES[protocol.name]
    yield from (case.check() for case in cases(load_protocol(protocol.name).config))
    for name in GOLDENS:
        yield Check(f"golden-{name}", ("P7", clause), partial(_golden, name), "case")
    yield from laws(section, clause)


def _golden(name: str, trial: Trial) -> None:
    path = shipped("golden") / "humantracker" / f"{name}.json"
    try:
        golden = json.loads(path.read_bytes())
        version, expected = golden["schema_version"], golden[trial.protocol.name]
    except (OSError, KeyError, TypeError, ValueError):
        raise ArthoiError(f"the golden {path} is missing or damaged; restore it") from None
    if version != 1:
        raise ArthoiError(f"the golden {path} is of a newer format; upgrade pytest-arthoi")
    rollout = path.with_suffix(".npz")
    read_rollout(rollout)  # a damaged file is no fault of the evaluator
    agree(trial, rollout, load_protocol(trial.protocol.name).config, expected)
