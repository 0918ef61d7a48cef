"""A generated rollout with the protocol that it is scored under."""

from typing import NamedTuple

import numpy as np

from pytest_arthoi.conformance.cases import Config
from pytest_arthoi.conformance.sketch import Arrays
from pytest_arthoi.engine import load_protocol
from pytest_arthoi.engine.gates import Gate
from pytest_arthoi.engine.measurements import Measurements
from pytest_arthoi.engine.verdicts import judge
from pytest_arthoi.metric import measure
from pytest_arthoi.rollout.reader import read_rollout

_TOO_NEAR = 1e-5


class Example(NamedTuple):
    """The two arguments of `evaluate`: a rollout's arrays, and a protocol as plain data."""

    rollout: Arrays
    protocol: Config

    def measured(self) -> Measurements:
        """Return the engine's atomic results."""
        return measure(read_rollout(self.rollout), load_protocol(self.protocol))


def is_mended(arrays: Arrays) -> bool:
    """Return whether the engine mends the file, which no other evaluator has to do.

    Raises `RolloutError` if it refuses the file.
    """
    read, stated = read_rollout(arrays), int(arrays.get("valid_frames", -1))
    bodies = len(read["body_names"]) if "body_names" in read else 0
    whole = read.valid_frames == (read.simulated_frames if stated < 0 else stated)
    return not whole or bodies != len(arrays.get("body_names", ()))


def is_distance(gate: Gate) -> bool:
    """Return whether a gate reads distances, which an evaluator may take in float32."""
    return gate.signal.startswith(("human.", "object_root."))


def rounding_could_decide(candidate: Example) -> bool:
    """Return whether float32 distances or a rounded figure could turn a verdict.

    Raises `RolloutError` if the protocol refuses the rollout.
    """
    protocol, measured = load_protocol(candidate.protocol), candidate.measured()
    for metric in protocol.report:
        measured.get(metric)
    for gates in filter(None, protocol.verdicts.values()):
        for gate, result in zip(gates, judge(gates, measured).gates, strict=True):
            values, limit = result["value"], result["limit"]
            if gate.frames and is_distance(gate):
                values, limit = measured.value(gate.signal), gate.frames.limit(None)
            elif gate.frames or isinstance(limit, bool):
                continue
            if values is None or limit is None:
                continue
            gaps = np.abs(np.atleast_1d(values) - limit)
            exact = limit == 0 if is_distance(gate) else round(limit, 6) == limit
            if ((gaps < _TOO_NEAR) & ~(exact & (gaps < 1e-12))).any():
                return True
    return False
