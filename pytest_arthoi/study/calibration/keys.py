"""Find the key of a protocol's file that sets each limit, and write a change to it as YAML.

A file may have a spelling of its own: `max_missing_ratio: 0.1` is the limit `coverage ≥ 0.9`. So
each number of the file is moved a little, and the limits that move with it are its limits.
"""

from collections.abc import Iterator
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple, TypeAlias

import yaml

from pytest_arthoi.engine import Protocol, load_protocol
from pytest_arthoi.errors import ProtocolError
from pytest_arthoi.metric_base.settings import MotionType

KeyPath: TypeAlias = tuple[str | int, ...]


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
        return "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in self.path)[1:]

    def value_for(self, limit: float) -> float:
        """Return the value of the key that gives this limit."""
        if limit == self.limit:
            return self.value
        return round(self.value + (limit - self.limit) / self.slope, 9) + 0.0


def limit_keys(protocol: Protocol) -> dict[Place, Key]:
    """Return each limit that the file states, with its key, the primary verdict's first."""
    limits, keys = _limits(protocol), dict[Place, Key]()
    for path, value in _numbers(protocol.config):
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
        return load_protocol(_changed(protocol.config, path, value))
    except ProtocolError:
        return None


def as_yaml(protocol: Protocol, path: KeyPath, value: float) -> str:
    """Return the changed part of the file. Its last key is whole, so it can replace the old one."""
    lists = [depth for depth, part in enumerate(path) if isinstance(part, int)]
    above = path[: lists[0] if lists else -1]
    content = reduce(getitem, above, _changed(protocol.config, path, value))
    for key in reversed(above):
        content = {key: content}
    return yaml.safe_dump(content, sort_keys=False, default_flow_style=None, width=200)


def _changed(config: Any, path: KeyPath, value: float) -> Any:
    reduce(getitem, path[:-1], config)[path[-1]] = value
    return config


def _numbers(content: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, float]]:
    if isinstance(content, dict | list):
        for key, inner in content.items() if isinstance(content, dict) else enumerate(content):
            if key != "aggregation":  # It has many numbers, and no verdict reads them.
                yield from _numbers(inner, (*path, key))
    elif isinstance(content, int | float) and not isinstance(content, bool):
        yield path, content


def _limits(protocol: Protocol) -> dict[Place, float]:
    found = {}
    types: list[MotionType | None] = ["revolute", "prismatic"]
    for verdict in sorted(protocol.verdicts, key=lambda name: name != protocol.primary):
        for index, gate in enumerate(protocol.verdicts[verdict] or ()):
            for condition in filter(None, (gate.frames, gate)):
                for kind in types if condition.per_type else [None]:
                    found[Place(verdict, index, condition is not gate, kind)] = condition.limit(
                        kind
                    )
    return found
