"""Worked cases: a small rollout, its own settings, and values that were worked out by hand."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

Config: TypeAlias = dict[str, Any]
"""A protocol as plain data: `{"metrics": …}`."""
Expect: TypeAlias = dict[str, Any]
"""Expected values by field, as in `{"progress.value": 0.5}`. Join several with `|`."""

ABSENT: Any = object()
"""As a value in `edited`, it removes the key."""


def edited(config: Config, changes: Mapping[str, Any]) -> Config:
    """Return a protocol with other values at dotted paths under `metrics`.

    Only the sections on those paths are copied, so treat both protocols as read-only.
    """
    config = {**config, "metrics": dict(config["metrics"])}
    for path, value in changes.items():
        *parents, key = path.split(".")
        section = config["metrics"]
        for parent in parents:
            section[parent] = section[parent].copy()
            section = section[parent]
        if value is ABSENT:
            del section[key]
        else:
            section[key] = value
    return config


@dataclass(frozen=True)
class Case:
    """One rollout under one protocol, and what the record must say."""

    clauses: str
    """Separated by spaces. The first is the one that the case is about."""
    name: str
    """What the case shows, in a few words. It becomes the test's name."""
    rollout: Mapping[str, Any]
    """Arrays by name. `sketch` builds them from a few series."""
    config: Config
    """The whole protocol, so that no case depends on a user's own thresholds."""
    expect: Mapping[str, Any] | None
    """Values by field, as in `{"progress.value": 0.5}`; None if the input must be refused."""
    sections: str = ""
    """An evaluator must refuse it only if it claims one of these. Empty means every evaluator."""
    open_rule: bool = False
    """It depends on a † rule, so the profile `sources` reports it without failing."""
    built_in_only: bool = False
    """Only the built-in engine has to pass it."""
    needs_extra: str = ""
    """An extra of this package that is not installed. The case is then skipped."""
    variant: str = ""
    """Tells apart cases of one name, which run as one test."""
    control: tuple[Mapping[str, Any], Config] | None = None
    """The same input without the special part. If that fails too, this clause is not named."""

    @property
    def test_name(self) -> str:
        """Its first clause and its name, as one word."""
        return "-".join([self.clauses.split()[0], *re.findall(r"\w+", self.name)])


PASSES: Expect = {"success": True, "failure_reason": None}
"""The record's own verdict, if it passes."""


def fails(reason: str) -> Expect:
    """Return the record's own verdict, if it fails."""
    return {"success": False, "failure_reason": reason}


def under(section: str, **values: Any) -> Expect:
    """Return expected values, all in one section."""
    return {f"{section}.{name}": value for name, value in values.items()}


def passed(name: str, outcome: bool | None) -> Expect:
    """Return whether the verdict of this name passes."""
    return under(f"success.{name}", passed=outcome)


def verdict(name: str, failure_reason: str | None) -> Expect:
    """Return both fields of a verdict, which passes if it has no reason to fail."""
    return under(f"success.{name}", passed=failure_reason is None, failure_reason=failure_reason)
