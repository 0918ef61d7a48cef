"""A1: the two sides of an audit, and what each says of one rollout."""

import json
import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from pytest_arthoi.engine import Protocol, ProtocolSource, load_protocol
from pytest_arthoi.engine.measurements import Measurements
from pytest_arthoi.errors import ArthoiError, ProtocolError, RolloutError
from pytest_arthoi.evaluation import RECORD_FILE
from pytest_arthoi.metric import build_record, measure
from pytest_arthoi.metric_base import Metric
from pytest_arthoi.rollout.reader import read_rollout
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.study.manifest import Row

STORED: Literal["stored"] = "stored"
_LISTED = 5


class Function(NamedTuple):
    """A team's evaluator: `call(path, protocol)` returns a record, and raising is a refusal."""

    call: Callable[[str, dict[str, Any]], object]
    protocol: ProtocolSource
    """What it is given, as a plain dict."""
    label: str = "function"


Side: TypeAlias = Protocol | Function | Literal["stored"]


class Outcome(NamedTuple):
    """One side's word on one rollout. A missing or refused rollout fails, and has no record."""

    success: bool
    reason: str | None
    record: Mapping[str, Any] | None = None
    error: str | None = None
    measurements: Measurements | None = None


def load_side(source: ProtocolSource | Function) -> Side:
    """Return `stored`, a function with its protocol loaded, or a protocol that has a verdict."""
    if source == STORED:
        return STORED
    if isinstance(source, Function):
        return source._replace(protocol=load_protocol(source.protocol))
    protocol = load_protocol(source)
    if protocol.primary is None:
        raise ProtocolError(f"{protocol.name} gives no verdict, so there is nothing to audit")
    return protocol


def describe_side(side: Side) -> dict[str, str]:
    """Return a side as `audit.json` names it."""
    if isinstance(side, str):
        return {"kind": STORED, "name": STORED}
    if isinstance(side, Function):
        given = load_protocol(side.protocol)
        return {"kind": "function", "name": side.label, "given": f"{given.name} {given.signature}"}
    return {
        "kind": "protocol",
        "name": side.name,
        "signature": side.signature,
        "status": side.status,
    }


def check_stored(rows: Sequence[Row], manifest: Sequence[Row]) -> None:
    """Refuse unless each of `rows` that ran has a stored verdict that can only be its own."""
    names: dict[Path, set[str]] = {}
    for row in manifest:
        names.setdefault(row.path.parent, set()).add(row.path.name)
    absent = []
    for row in (row for row in rows if row.rollout):
        if not os.path.exists(row.path.with_name(RECORD_FILE)):  # noqa: PTH110
            absent += [row.rollout] * os.path.exists(row.path)  # noqa: PTH110
        elif len(names[row.path.parent]) > 1:
            raise ArthoiError(
                f"{row.path.parent}: holds several rollouts and one {RECORD_FILE}; "
                "stored verdicts need a folder for each rollout"
            )
    if absent:
        more = f" and {len(absent) - _LISTED} more" * (len(absent) > _LISTED)
        raise ArthoiError(
            f"no {RECORD_FILE} beside {', '.join(absent[:_LISTED])}{more}; publish each rollout's "
            "verdict there, or audit against your evaluator as module:function"
        )


class Hearing:
    """One row before the sides. Its file is read at most once, when first needed."""

    def __init__(self, row: Row, layout: Any, keep: frozenset[str] | None) -> None:
        self.row, self._layout, self._keep = row, layout, keep
        self._file = os.path.join(row.folder, row.rollout)  # noqa: PTH118
        self._shared: dict[tuple[str, int], Metric | None] = {}

    @cached_property
    def _exists(self) -> bool:
        try:
            return bool(self.row.rollout and os.stat(self._file))  # noqa: PTH116
        except (OSError, ValueError) as error:  # A file that is there and shut is invalid.
            return not isinstance(error, FileNotFoundError | NotADirectoryError)

    @cached_property
    def rollout(self) -> Rollout | str:
        """The rollout, or why it cannot be read."""
        try:
            return read_rollout(self._file, keep=self._keep, layout=self._layout)
        except RolloutError as error:
            return str(error).removeprefix(f"{self._file}: ")

    def outcome(self, side: Side) -> Outcome:
        """Return what a side says."""
        if isinstance(side, str) and self.row.rollout:
            file = self.row.path.with_name(RECORD_FILE)
            if self._exists or os.path.exists(file):  # noqa: PTH110
                return _foreign(_read_stored(file), str(file))
        if isinstance(side, str) or not self._exists:
            return Outcome(False, "missing")
        try:
            if isinstance(side, Protocol):
                return self._measured(side)
            answer = self._called(side)
        except (Exception, SystemExit) as error:  # One bad rollout never stops the others.
            return Outcome(False, "invalid", error=str(error) or type(error).__name__)
        return _foreign(answer, f"{side.label}, on {self.row.rollout}")

    def _arrays(self) -> Rollout:
        if isinstance(self.rollout, str):
            raise RolloutError(self.rollout)
        return self.rollout

    def _measured(self, protocol: Protocol) -> Outcome:
        measurements = measure(self._arrays(), protocol, self._shared)
        record = build_record(measurements, protocol)
        reason = "undecided" if record["success"] is None else record["failure_reason"]
        return Outcome(bool(record["success"]), reason, record, None, measurements)

    def _called(self, side: Function) -> object:
        config = load_protocol(side.protocol).config
        if self._layout is None:
            return side.call(self._file, config)
        rollout = self._arrays()  # A function is owed a version 1 file, whatever the layout.
        arrays: dict[str, Any] = {name: rollout[name] for name in rollout if rollout.holds(name)}
        with tempfile.TemporaryDirectory(prefix="arthoi-") as folder:
            np.savez(file := Path(folder, "common_rollout.npz"), **arrays)
            return side.call(str(file), config)


def _read_stored(file: Path) -> object:
    try:
        return json.loads(file.read_bytes())
    except OSError as error:
        raise ArthoiError(f"{file}: cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise ArthoiError(f"{file}: is not JSON: {error}; publish the verdict again") from None


def _foreign(record: object, source: str) -> Outcome:
    """Only `success` is owed. Text such as "false" is refused, as it would read as true."""
    if not isinstance(record, Mapping) or "success" not in record:
        raise ArthoiError(f"{source}: found {record!r:.80}, expected a record with `success`")
    success = record["success"]
    if not isinstance(success, int | float | np.bool_ | np.integer) or success not in (0, 1):
        raise ArthoiError(f"{source}: success: found {success!r:.40}, expected true or false")
    reason = None if success else str(record.get("failure_reason") or "unspecified")
    return Outcome(bool(success), reason, record)
