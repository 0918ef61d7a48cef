"""Aim a protocol's limits at a rollout, however its file spells them.

A record shows a signal such as the error per frame only through a verdict. So the limits are put
just beyond what the rollout measures, or just short of it.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from pytest_arthoi.conformance.cases import Config
from pytest_arthoi.conformance.generate.examples import Example, is_distance
from pytest_arthoi.conformance.generate.recipe import pick
from pytest_arthoi.engine import Protocol, load_protocol
from pytest_arthoi.engine.gates import Gate
from pytest_arthoi.engine.limit_keys import (
    Key,
    KeyPath,
    Place,
    leaves,
    limit_keys,
    with_value,
    with_values,
)
from pytest_arthoi.engine.measurements import Measurements
from pytest_arthoi.engine.verdicts import judge
from pytest_arthoi.metric import evaluate
from pytest_arthoi.metrics.utils.runs import run_lengths


def scaled(config: Config, factor: float, *names: str) -> Config:
    """Return the protocol with the settings of these names, wherever they stand, multiplied."""
    found = {key: value for key, value in leaves(config).items() if set(key) & set(names)}
    return with_values(config, {key: v * factor for key, v in found.items() if v is not False})


class _Source(NamedTuple):
    """The key that a limit comes from, and the largest value that it may have."""

    key: Key
    largest: float

    def setting(self, limit: float) -> float:
        return min(max(0.0, self.key.value_for(limit)), self.largest)


@lru_cache(maxsize=8)
def sources(protocol: Protocol) -> dict[Place, _Source]:
    """Return the source of each limit. A key that refuses the value 2 is a share."""
    return {
        place: _Source(key, np.inf if with_value(protocol, key.path, 2.0) else 1.0)
        for place, key in limit_keys(protocol).items()
    }


def _gates(protocol: Protocol) -> Iterator[tuple[str, int, Gate]]:
    for name, gates in protocol.verdicts.items():
        for index, gate in enumerate(gates or ()):
            yield name, index, gate


def _margin(value: float) -> float:
    """Far more than rounding, also in float32."""
    return 3e-5 + 1e-4 * abs(value)


def aimed(example: Example, protocol: Protocol) -> list[Config]:
    """Return settings under which every gate just passes, then those under which one just fails.

    The example's settings are those of `protocol`, but for some that are no limits. Only gates on
    signals are made to fail, as the record shows the figures themselves.
    """
    measured, loaded = example.measured(), load_protocol(example.protocol)
    kind = measured.motion_type or "revolute"
    source_of = {
        (place.verdict, place.gate, place.per_frame): source
        for place, source in sources(protocol).items()
        if place.motion_type in (None, kind)
    }
    marks = {}
    for name, index, gate in _gates(loaded):
        source = source_of.get((name, index, True))
        signal = measured.value(gate.signal) if source else None
        if source and gate.frames and not gate.frames.is_upper and signal is not None:
            runs = run_lengths(gate.frames.holds(signal, kind))
            if len(runs) and (length := runs.max()):
                least = float(signal[runs.argmax() + 1 - length : runs.argmax() + 1].min())
                marks[source.key.path] = source.setting(least - _margin(least))
    config = with_values(example.protocol, marks)
    results = evaluate(example.rollout, config)["gates"]

    passing: dict[KeyPath, float] = {}
    failing: dict[str, list[tuple[KeyPath, float]]] = {}
    for name, index, gate in _gates(loaded):
        source, value = source_of.get((name, index, False)), results[name][index]["value"]
        if source is None or value is None or abs(value) > 1e30:
            continue
        is_run = str(gate.reduce).endswith("run_seconds")
        room = (0.5 / measured.rollout.fps if is_run else _margin(value)) * (
            1 if gate.is_upper else -1
        )
        loosest = max if room * source.key.slope > 0 else min
        setting = source.setting(value + room)
        passing[source.key.path] = loosest(setting, passing.get(source.key.path, setting))
        if gate.reduce:
            failing.setdefault(name, []).append((source.key.path, source.setting(value - room)))
    steps = (dict(filter(None, step)) for step in zip_longest(*failing.values()))
    return [with_values(config, passing | step) for step in ({}, *steps)]


def near_limits(measured: Measurements, protocol: Protocol, rng: Generator) -> dict[KeyPath, float]:
    """Return values that put each limit at random on, just inside or just outside a rollout."""
    values = {}
    places = list(sources(protocol).items()) if measured.frames else []
    for index in rng.permutation(len(places)):  # Of the limits that share a key, any may set it.
        place, source = places[index]
        gate = (protocol.verdicts[place.verdict] or [])[place.gate]
        if place.motion_type not in (None, measured.motion_type):
            continue
        if place.per_frame:
            signal = measured.value(gate.signal)
            value = None if signal is None else rng.choice(signal, 3).max()
        elif gate.frames and gate.frames.equals is None:
            continue  # What it counts depends on another limit.
        else:
            value = judge([gate], measured).gates[0]["value"]
        if value is not None:
            can_tie = not is_distance(gate) and abs(round(value, 5) - value) < 1e-12
            room = pick(rng, (1, 1, 1, -1, *[0 if can_tie else 1] * 3)) * 1e-3
            limit = round(float(value) + (-room if gate.is_lower else room), 5)
            values[source.key.path] = source.setting(limit)
    return values
