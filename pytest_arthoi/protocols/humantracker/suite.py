"""The suites of `humantracker_v1` and `sonic_v1`: worked cases, frozen rollouts and laws."""

import json

from pytest_arthoi.conformance.cases import Case
from pytest_arthoi.conformance.contract import Suite
from pytest_arthoi.engine import Protocol, load_protocol
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.protocols.humantracker import released_cases, sonic_cases
from pytest_arthoi.protocols.humantracker.laws import EXEMPT, laws_of, wandering
from pytest_arthoi.rollout.archive import load_arrays
from pytest_arthoi.storage.files import shipped

GOLDENS = ("steady", "sinking", "leaning", "turning", "offset")
"""Rollouts of a generated robot. Their values come from a loop over frames, not from the engine."""

_SUITES = {
    "humantracker_v1": (released_cases.cases, "drift", "H15"),
    "sonic_v1": (sonic_cases.cases, "sonic", "H18"),
}


def suite(protocol: Protocol) -> Suite:
    """Cases and goldens run under the shipped numbers, and laws under the protocol's own."""
    cases, section, clause = _SUITES[protocol.name]
    shipped_one = load_protocol(protocol.name)
    return Suite(
        cases=lambda: [
            *cases(shipped_one.config),
            *(_golden(name, clause, shipped_one) for name in GOLDENS),
        ],
        core_cases=False,
        laws=laws_of(section, clause),
        exempt=EXEMPT,
        rollout=wandering,
        searched=60,
    )


def _golden(name: str, clause: str, protocol: Protocol) -> Case:
    path = shipped("golden") / "humantracker" / f"{name}.json"
    try:
        golden = json.loads(path.read_bytes())
        version, expected = golden["schema_version"], golden[protocol.name]
    except (OSError, KeyError, TypeError, ValueError):
        raise ArthoiError(f"the golden {path} is missing or damaged; restore it") from None
    if version != 1:
        raise ArthoiError(f"the golden {path} is of a newer format; upgrade pytest-arthoi")
    rollout = load_arrays(path.with_suffix(".npz"))
    return Case(f"{clause} P7", f"golden {name}", rollout, protocol.config, expected)
