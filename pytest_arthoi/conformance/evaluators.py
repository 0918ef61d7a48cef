"""The evaluator under test: the built-in engine, a Python function or a program (P11)."""

import copy
import hashlib
import io
import json
import os
import tempfile
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pytest_arthoi.conformance import calling
from pytest_arthoi.conformance.calling import EvaluatorError, Hung, Refused
from pytest_arthoi.conformance.cases import Config
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.metric import Record, evaluate
from pytest_arthoi.rollout.reader import RolloutSource

__all__ = [
    "BUILT_IN", "TIME_LIMIT_S", "Config", "Evaluator", "EvaluatorError", "Hung", "Refused",
    "from_function", "load_command", "load_function", "npz_bytes",
]  # fmt: skip

TIME_LIMIT_S = 30.0
_HANGS_BEFORE_GIVING_UP = 3


def npz_bytes(rollout: RolloutSource) -> bytes:
    """Return the content of a rollout's file."""
    if not isinstance(rollout, Mapping):
        return Path(rollout).read_bytes()
    stream = io.BytesIO()
    np.savez(stream, **rollout)
    return stream.getvalue()


class Evaluator:
    """The built-in engine, and the base of every other evaluator."""

    label = "built-in"
    built_in = True
    is_command = False

    def __call__(self, rollout: RolloutSource, config: Config) -> Record:
        """Return the record, or raise `Refused`, `Hung` or another `EvaluatorError`."""
        try:
            return evaluate(rollout, config)
        except ArthoiError as error:
            raise Refused(str(error)) from error


BUILT_IN = Evaluator()


class _Foreign(Evaluator):
    """Works on a copy of the rollout in a folder of its own, so it can damage nothing."""

    built_in = False

    def __init__(
        self,
        label: str,
        call: Callable[[Path, Config, float], object],
        time_limit_s: float,
        *,
        is_command: bool = False,
    ) -> None:
        self.label, self.is_command = label, is_command
        self._call, self._time_limit_s = call, time_limit_s
        self._hangs, self._slowest_s = 0, 0.0
        self._records: dict[bytes, Record] = {}

    def __call__(self, rollout: RolloutSource, config: Config) -> Record:
        content = npz_bytes(rollout)
        key = hashlib.sha256(content + json.dumps(config).encode()).digest()
        if key not in self._records:
            with tempfile.TemporaryDirectory(prefix="arthoi-", ignore_cleanup_errors=True) as home:
                path = Path(home, "common_rollout.npz")
                path.write_bytes(content)
                answer = self._timed(path, copy.deepcopy(config))
                if not path.is_file() or path.read_bytes() != content:
                    raise EvaluatorError("changed its input file")
            if not isinstance(answer, Mapping):
                raise EvaluatorError(f"returned no record, but {answer!r:.200}")
            self._records[key] = _plain(answer)
        record: Record = _plain(self._records[key])
        return record

    def _timed(self, path: Path, config: Config) -> object:
        """After one hang the limit follows the evaluator's own pace, so the run still ends soon."""
        limit_s = self._time_limit_s
        if self._hangs >= _HANGS_BEFORE_GIVING_UP and not self._slowest_s:
            raise Hung(f"hung on each of its first {self._hangs} calls, and was not called again")
        if self._hangs:
            limit_s = min(limit_s, max(2.0, 5 * self._slowest_s))
        start = time.monotonic()
        try:
            answer = self._call(path, config, limit_s)
        except Hung:
            self._hangs += 1
            raise
        self._slowest_s = max(self._slowest_s, time.monotonic() - start, 1e-9)
        return answer


def _plain(value: Any, depth: int = 8) -> Any:
    """Return a copy in Python's own types. No core field lies deeper than `depth`."""
    if not depth or type(value) in (float, int, str, bool, type(None)):
        return value
    if isinstance(value, Mapping):
        return {key: _plain(entry, depth - 1) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(entry, depth - 1) for entry in value]
    return _plain(value.tolist(), depth - 1) if hasattr(type(value), "tolist") else value


def from_function(
    function: Callable[[str, Config], object], label: str = "", time_limit_s: float = TIME_LIMIT_S
) -> Evaluator:
    """Return the evaluator that calls `function(path, protocol)`."""

    def call(path: Path, config: Config, limit_s: float) -> object:
        return calling.call_function(partial(function, os.fspath(path), config), limit_s)

    return _Foreign(label or getattr(function, "__name__", "function"), call, time_limit_s)


def load_function(spec: str, time_limit_s: float = TIME_LIMIT_S) -> Evaluator:
    """Return the evaluator for `module:function` or `file.py:function`, or raise `ArthoiError`."""
    return from_function(calling.import_function(spec), spec, time_limit_s)


def load_command(line: str, time_limit_s: float = TIME_LIMIT_S) -> Evaluator:
    """Return the evaluator for `prog {rollout} {protocol}`, or raise `ArthoiError`."""
    call = partial(calling.call_command, calling.split_command(line), Path.cwd())
    return _Foreign(line, call, time_limit_s, is_command=True)
