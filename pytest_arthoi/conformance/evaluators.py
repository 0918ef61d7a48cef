"""The evaluator under test: the built-in engine, a Python function or a program."""

import hashlib
import io
import json
import os
import shutil
import tempfile
import time
import typing
import weakref
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pytest_arthoi.calling import CallFailed, FunctionWorker, Hung, Refused
from pytest_arthoi.calling.function import TIME_LIMIT_S
from pytest_arthoi.conformance.cases import Config
from pytest_arthoi.conformance.programs import Command
from pytest_arthoi.engine.record import AnyRecord
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.metric import evaluate
from pytest_arthoi.rollout.format import ROLLOUT_FILE
from pytest_arthoi.rollout.reader import RolloutSource

_HANGS_BEFORE_GIVING_UP = 3


def npz_bytes(rollout: RolloutSource) -> bytes:
    """Return the content of a rollout's file."""
    if not isinstance(rollout, Mapping):
        return Path(rollout).read_bytes()
    stream = io.BytesIO()
    np.savez(stream, **rollout)
    return stream.getvalue()


def _digest(rollout: RolloutSource, config: Config) -> bytes:
    """It takes a tenth of the time that `npz_bytes` takes."""
    digest = hashlib.sha256(json.dumps(config).encode())
    arrays = rollout if isinstance(rollout, Mapping) else {"": Path(rollout).read_bytes()}
    for name, array in zip(arrays, map(np.asarray, arrays.values()), strict=True):
        digest.update(f"{name} {array.dtype.str} {array.shape}".encode() + array.tobytes())
    return digest.digest()


class Evaluator:
    """The built-in engine, and the base of every other evaluator."""

    label = "built-in"
    built_in = True
    starts_anew = False
    """Whether each call starts a program, which costs as much as fifty calls of a function."""
    file: Path | None = None
    """The file that a function's module was imported from."""

    def __call__(self, rollout: RolloutSource, config: Config) -> AnyRecord:
        """Return the record, or raise `Refused`, `Hung` or another `CallFailed`."""
        try:
            return evaluate(rollout, config)
        except ArthoiError as error:
            raise Refused(str(error)) from error


BUILT_IN = Evaluator()


class _Code(typing.Protocol):
    def __call__(self, path: str, config: Config, /, *, limit_s: float) -> Any: ...
    def close(self) -> None: ...


class Foreign(Evaluator):
    """Someone else's code. It gets a copy of the rollout in a new folder, so it can damage nothing.

    Its answers are remembered, as several checks may ask the same question.
    """

    built_in = False

    def __init__(self, label: str, load: Callable[[], _Code], time_limit_s: float) -> None:
        self.label, self._load, self._time_limit_s = label, load, time_limit_s
        self._code = code = load()
        self.starts_anew = isinstance(code, Command) and not code.long_lived
        self.file = code.file if isinstance(code, FunctionWorker) else None
        self.hangs, self._slowest_s = 0, 0.0
        self.found_alike = 0
        """How often a failure was repeated in a new process, and came out the same."""
        self._home, self._calls = tempfile.mkdtemp(prefix="arthoi-"), 0
        weakref.finalize(self, shutil.rmtree, self._home, ignore_errors=True)
        self._answers: dict[bytes, str | Refused] = {}

    def __call__(self, rollout: RolloutSource, config: Config) -> AnyRecord:
        if (key := _digest(rollout, config)) not in self._answers:
            content = npz_bytes(rollout)
            try:
                self._answers[key] = json.dumps(self.ask(self._new_folder(), content, config))
            except Refused as refusal:
                self._answers[key] = refusal
        if isinstance(answer := self._answers[key], Refused):
            raise answer.with_traceback(None)
        record: AnyRecord = json.loads(answer)
        return record

    def _new_folder(self) -> Path:
        """Empty the last folder and rename it, as removing a folder can take as long as a call."""
        old, self._calls = Path(self._home, str(self._calls)), self._calls + 1
        new = old.with_name(str(self._calls))
        try:
            for path in old.iterdir():
                path.unlink()
            return old.rename(new)
        except OSError:
            new.mkdir()
            return new

    def ask(
        self, folder: Path, content: bytes, config: Config, modified_ns: int | None = None
    ) -> AnyRecord:
        """Save a rollout's file in this folder and call the code, whatever it was asked before."""
        path = folder / ROLLOUT_FILE
        path.write_bytes(content)
        if modified_ns:
            os.utime(path, ns=(modified_ns, modified_ns))
        answer = self._timed(str(path), config)
        if not path.is_file() or path.read_bytes() != content:
            raise CallFailed("changed its input file")
        if not isinstance(answer, dict):
            raise CallFailed(f"returned no record, but {answer!r:.200}")
        return answer

    def anew(self) -> "Foreign":
        """Return the same evaluator in a new process, where it remembers no earlier call."""
        return Foreign(self.label, self._load, self._time_limit_s)

    def close(self) -> None:
        """End its process, if it has one."""
        self._code.close()

    def _timed(self, path: str, config: Config) -> object:
        """After one hang the limit follows the evaluator's own pace, so the run still ends soon."""
        limit_s = self._time_limit_s
        if self.hangs >= _HANGS_BEFORE_GIVING_UP and not self._slowest_s:
            raise Hung(limit_s, f" on each of its first {self.hangs} calls; not called again")
        if self.hangs:
            limit_s = min(limit_s, max(2.0, 5 * self._slowest_s))
        start = time.monotonic()
        try:
            answer = self._code(path, config, limit_s=limit_s)
        except Hung:
            self.hangs += 1
            raise
        self._slowest_s = max(self._slowest_s, time.monotonic() - start, 1e-9)
        return answer


def load_function(
    spec: str, time_limit_s: float = TIME_LIMIT_S, folder: Path | None = None
) -> Foreign:
    """Return the evaluator for `module:function` or `file.py:function`, or raise `ArthoiError`."""
    return Foreign(spec, partial(FunctionWorker, spec, folder or Path.cwd()), time_limit_s)


def load_command(
    line: str, time_limit_s: float = TIME_LIMIT_S, folder: Path | None = None
) -> Foreign:
    """Return the evaluator for a command line, or raise `ArthoiError`."""
    return Foreign(line, partial(Command, line, folder or Path.cwd()), time_limit_s)
