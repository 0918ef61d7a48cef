"""The settings that the cases of version 2 start from, and the cases that both versions share."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from pytest_arthoi.conformance.cases import Case, Config, edited
from pytest_arthoi.conformance.sketch import Arrays
from pytest_arthoi.engine import load_protocol
from pytest_arthoi.protocols.final import NAME
from pytest_arthoi.protocols.final.cases.common import BASE, at_limit, case
from pytest_arthoi.protocols.final.keys import ADDED_GATES, by_path, is_share, limits_of


def _upgraded(config: Config) -> Config:
    """Return a file of version 1 as one of version 2, with the added gates off."""
    handling = {"min_speed_share": 0.5, "long_phase_seconds": 0.35}
    off = dict.fromkeys(ADDED_GATES, False)
    return edited(config, {"schema_version": 2, "handling": handling, **off})


RAMP = "0 .25 .5 .75 1"
"""Five frames that are all one phase."""
BASE_2 = _upgraded(BASE)


def changed(changes: Mapping[str, Any]) -> Config:
    """Return `BASE_2` with other values at dotted paths. A verdict's path needs no `success.`."""
    known = BASE_2["metrics"]["success"]
    paths = {key: f"success.{key}" if key.partition(".")[0] in known else key for key in changes}
    return edited(BASE_2, {paths[key]: value for key, value in changes.items()})


def every_gate_on() -> Config:
    """Return `BASE_2` with the added gates of the shipped file, each with wide limits."""
    shipped = load_protocol(NAME).config
    gates = {path: gate for path, gate in by_path(shipped["metrics"]) if path in ADDED_GATES}
    wide = {path: 0.5 if is_share(path) else 9.0 for path in limits_of(shipped, *ADDED_GATES)}
    return edited(BASE_2, gates | wide)


def added(
    clauses: str,
    name: str,
    rollout: Arrays,
    expect: Mapping[str, Any] | None,
    changes: Mapping[str, Any] | None = None,
    **options: Any,
) -> Case:
    """Return a case of a clause that version 2 adds. All of these are † rules."""
    return case(clauses, name, rollout, expect, changed(changes or {}), open_rule=True, **options)


added_limit = partial(at_limit, build=changed, open_rule=True)
"""Yields such cases with a setting at, and just past, the rollout's value."""


def _turns_on_contact_in_b(old: Case) -> bool:
    expect, primary = old.expect or {}, old.config["metrics"]["success"]["primary"]
    published = expect.get("failure_reason") if primary == "success_b" else None
    reason = expect.get("success.success_b.failure_reason", published)
    return reason == "contact" or (old.clauses, old.name) == ("F13", "the missing ratio")


def carried_over(cases: Iterable[Case]) -> Iterator[Case]:
    """Yield the cases of version 1 that still hold: F21 replaces Success B's contact gate."""
    for old in cases:
        if not _turns_on_contact_in_b(old):
            control = old.control and (old.control[0], _upgraded(old.control[1]))
            yield replace(old, config=_upgraded(old.config), control=control)
