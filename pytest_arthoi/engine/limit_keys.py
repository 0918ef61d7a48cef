"""Find the key of a protocol's file that sets each limit.

A file may have a spelling of its own: `max_missing_ratio: 0.1` is the limit `coverage ≥ 0.9`. So
each number of the file is moved a little, and the limits that move with it are its limits.
"""

import copy
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

from pytest_arthoi.engine.loading import load_protocol
from pytest_arthoi.engine.protocol import Protocol
from pytest_arthoi.errors import ProtocolError
from pytest_arthoi.metric_base.settings import MotionType

KeyPath: TypeAlias = tuple[str | int, ...]
"""The place of a value in a protocol's file, below `metrics`."""

_NO_SETTINGS = ("schema_version", "aggregation", "paper", "clauses", "evidence")
"""No figure or verdict of a record depends on these."""


class Place(NamedTuple):
    """One limit of a protocol."""

    verdict: str
    gate: int
    per_frame: bool
    """Whether it marks frames, and does not limit the gate's value."""
    motion_type: MotionType | None


class Key(NamedTuple):
    """One number of a protocol's file, and how a limit depends on it."""

    path: KeyPath
    value: float
    limit: float
    slope: float

    @property
    def name(self) -> str:
        """The path as text: `metrics.verdicts.task[0].below`."""
        return "metrics" + "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in self.path)

    def value_for(self, limit: float) -> float:
        """Return the value of the key that gives this limit."""
        if limit == self.limit:
            return self.value
        return round(self.value + (limit - self.limit) / self.slope, 9) + 0.0


def limit_keys(protocol: Protocol) -> dict[Place, Key]:
    """Return each limit that the file states, with its key, the primary verdict's first."""
    limits, keys = _limits(protocol), dict[Place, Key]()
    for path, value in leaves(protocol.config).items():
        if type(value) not in (int, float):
            continue
        step = -value / 8 or 0.125
        if (moved := with_value(protocol, path, value + step)) is None:
            continue
        for place, limit in _limits(moved).items():
            if limit != limits.get(place, limit):
                slope = round((limit - limits[place]) / step, 9)
                keys.setdefault(place, Key(path, value, limits[place], slope))
    return {place: keys[place] for place in limits if place in keys}


def with_value(protocol: Protocol, path: KeyPath, value: float) -> Protocol | None:
    """Return the protocol with one number changed, or None if its file may not have that value."""
    try:
        return load_protocol(with_values(protocol.config, {path: value}))
    except ProtocolError:
        return None


def leaves(config: dict[str, Any]) -> dict[KeyPath, Any]:
    """Return each setting of a protocol by its place."""

    def below(value: Any, key: KeyPath) -> Iterator[tuple[KeyPath, Any]]:
        if isinstance(value, dict | list):
            for name, entry in value.items() if isinstance(value, dict) else enumerate(value):
                if key or name not in _NO_SETTINGS:
                    yield from below(entry, (*key, name))
        else:
            yield key, value

    return dict(below(config["metrics"], ()))


def with_values(config: dict[str, Any], values: Mapping[KeyPath, Any]) -> dict[str, Any]:
    """Return a copy of the protocol with these values."""
    config = copy.deepcopy(config)
    for (*parents, last), value in values.items():
        section = config["metrics"]
        for parent in parents:
            section = section[parent]
        section[last] = value
    return config


def _limits(protocol: Protocol) -> dict[Place, float]:
    found = {}
    types: list[MotionType | None] = ["revolute", "prismatic"]
    for verdict in sorted(protocol.verdicts, key=lambda name: name != protocol.primary):
        for index, gate in enumerate(protocol.verdicts[verdict] or ()):
            for condition in filter(None, (gate.frames, gate)):
                for kind in types if condition.per_type else [None]:
                    place = Place(verdict, index, condition is not gate, kind)
                    found[place] = condition.limit(kind)
    return found
