"""Aim a protocol's limits at a rollout, however its file spells them.

A record shows a signal such as the error per frame only through a verdict. So the limits are put
just beyond what the rollout measures, and then one after another just short of it.
"""

import copy
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import zip_longest
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from pytest_arthoi.conformance.cases import Config
from pytest_arthoi.conformance.generate.examples import Example
from pytest_arthoi.engine import Protocol, load_protocol
from pytest_arthoi.engine.gates import Condition, Gate
from pytest_arthoi.errors import ProtocolError
from pytest_arthoi.metric import evaluate
from pytest_arthoi.metric_base.settings import MotionType
from pytest_arthoi.metrics.utils.runs import run_lengths

Key: TypeAlias = tuple[str | int, ...]
"""The place of a value in a protocol's file, below `metrics`."""
Slot: TypeAlias = tuple[str, int, bool]
"""A verdict, one of its gates, and whether the limit is that which marks the gate's frames."""

_NOT_THE_EVALUATORS = ("schema_version", "aggregation", "paper", "clauses", "evidence")


def leaves(config: Config) -> dict[Key, Any]:
    """Return each setting of a protocol by its place."""

    def below(value: Any, key: Key) -> Iterator[tuple[Key, Any]]:
        if isinstance(value, dict | list):
            for name, entry in value.items() if isinstance(value, dict) else enumerate(value):
                if key or name not in _NOT_THE_EVALUATORS:
                    yield from below(entry, (*key, name))
        else:
            yield key, value

    return dict(below(config["metrics"], ()))


def with_values(config: Config, values: Mapping[Key, Any]) -> Config:
    """Return a copy of the protocol with these values."""
    config = copy.deepcopy(config)
    for (*parents, last), value in values.items():
        section = config["metrics"]
        for parent in parents:
            section = section[parent]
        section[last] = value
    return config


def scaled(config: Config, factor: float, *names: str) -> Config:
    """Return the protocol with the settings of these names, wherever they stand, multiplied."""
    found = {key: value for key, value in leaves(config).items() if set(key) & set(names)}
    return with_values(config, {key: v * factor for key, v in found.items() if v is not False})


class _Source(NamedTuple):
    """The setting that a limit comes from: limit = offset + slope × setting."""

    key: Key
    slope: float
    offset: float
    largest: float

    def setting(self, limit: float) -> float:
        return min(max(0.0, round((limit - self.offset) / self.slope, 9)), self.largest)


def _gates(protocol: Protocol) -> Iterator[tuple[str, int, Gate]]:
    for name, gates in protocol.verdicts.items():
        for index, gate in enumerate(gates or ()):
            yield name, index, gate


def _limits(protocol: Protocol, kind: MotionType) -> dict[Slot, Any]:
    return {
        (name, index, condition is not gate): condition.limit(kind)
        for name, index, gate in _gates(protocol)
        for condition in filter(None, (gate, gate.frames))
    }


@lru_cache(maxsize=8)
def sources(protocol: Protocol, kind: MotionType) -> dict[Slot, _Source]:
    """Find which setting gives which limit, by changing each and reading the gates again."""
    config, limits, found = protocol.config, _limits(protocol, kind), {}
    for key, value in leaves(config).items():
        if type(value) not in (int, float):
            continue
        with suppress(ProtocolError):
            other = value / 2 + 0.0123
            changed = _limits(load_protocol(with_values(config, {key: other})), kind)
            slots = [slot for slot in limits if changed.get(slot) != limits[slot]]
            for slot in slots:
                slope = round((changed[slot] - limits[slot]) / (other - value), 6)
                found[slot] = _Source(key, slope, limits[slot] - slope * value, 1.0)
            if slots:
                load_protocol(with_values(config, {key: 2.0}))  # A share is refused here.
                found |= {slot: found[slot]._replace(largest=np.inf) for slot in slots}
    return found


def _margin(value: float) -> float:
    """Far more than rounding, also in float32."""
    return 3e-5 + 1e-4 * abs(value)


def _is_upper(condition: Condition) -> bool:
    return condition.comparison in ("at_most", "below")


def aimed(example: Example, protocol: Protocol) -> list[Config]:
    """Return settings under which every gate just passes, then those under which one just fails.

    The example's settings are those of `protocol`, but for some that are no limits. Only gates on
    signals are made to fail, as the record shows the figures themselves.
    """
    measured, loaded = example.measured(), load_protocol(example.protocol)
    kind = measured.motion_type or "revolute"
    source_of, marks = sources(protocol, kind), {}
    for name, index, gate in _gates(loaded):
        source = source_of.get((name, index, True))
        signal = measured.value(gate.signal) if source else None
        if source and gate.frames and not _is_upper(gate.frames) and signal is not None:
            runs = run_lengths(gate.frames.holds(signal, kind))
            if len(runs) and (length := runs.max()):
                least = float(signal[runs.argmax() + 1 - length : runs.argmax() + 1].min())
                marks[source.key] = source.setting(least - _margin(least))
    config = with_values(example.protocol, marks)
    results = evaluate(example.rollout, config)["gates"]

    passing: dict[Key, float] = {}
    failing: dict[str, list[tuple[Key, float]]] = {}
    for name, index, gate in _gates(loaded):
        source, value = source_of.get((name, index, False)), results[name][index]["value"]
        if source is None or value is None or abs(value) > 1e30:
            continue
        is_run = str(gate.reduce).endswith("run_seconds")
        room = (0.5 / measured.rollout.fps if is_run else _margin(value)) * (
            1 if _is_upper(gate) else -1
        )
        loosest = max if room * source.slope > 0 else min
        setting = source.setting(value + room)
        passing[source.key] = loosest(setting, passing.get(source.key, setting))
        if gate.reduce:
            failing.setdefault(name, []).append((source.key, source.setting(value - room)))
    steps = (dict(filter(None, step)) for step in zip_longest(*failing.values()))
    return [with_values(config, passing | step) for step in ({}, *steps)]
