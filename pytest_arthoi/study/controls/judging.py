"""Put one task's controls to the engine or to a user's evaluator, and find its margins."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from pytest_arthoi.calling.process import CallFailed, Refused
from pytest_arthoi.engine.verdicts import Verdict
from pytest_arthoi.errors import ArthoiError, RolloutError
from pytest_arthoi.metric import Record, records_of
from pytest_arthoi.rollout.archive import temporary_file
from pytest_arthoi.study.audit.sides import Function
from pytest_arthoi.study.controls.causes import causes_of
from pytest_arthoi.study.controls.kinds import CONTROLS, Control, Impossible, late_by, share_of_way
from pytest_arthoi.study.controls.primary import primary_verdicts
from pytest_arthoi.study.controls.result import CaseResult, Cell
from pytest_arthoi.study.controls.task import Arrays, Task, as_rollout
from pytest_arthoi.study.manifest import Row


def _first(holds: Callable[[int], bool], low: int, high: int) -> int:
    """Return the first number in (low, high] for which something holds. It holds for `high`."""
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high


class Judge:
    """One task under one protocol. With an `evaluator`, the engine only explains its verdicts."""

    def __init__(self, task: Task, evaluator: Function | None) -> None:
        self._task, self._protocol, self._evaluator = task, task.protocol, evaluator
        self._perfect = self._record(task.performed({}))
        self._honest: list[Arrays] = []
        """The controls that must pass, and do."""

    def _record(self, arrays: Arrays) -> Record:
        (record,) = records_of(as_rollout(arrays), [self._protocol])
        if isinstance(record, RolloutError):
            raise record
        return record

    def _verdict(self, arrays: Arrays) -> Verdict:
        """Return the verdict. A refusal is a failure, as it is in a study."""
        if self._evaluator is not None:
            return _called(self._evaluator, arrays, self._protocol.config)
        return primary_verdicts(as_rollout(arrays), [self._protocol])[0]

    def result(self, name: str, row: Row) -> CaseResult:
        """Return the controls and margins. If the exact replay fails, no failure is a proof."""
        replay, *others = CONTROLS
        cells = {replay.name: self._cell(replay)}
        if not cells[replay.name].passed:
            idle = Cell("impossible", cause="it proves nothing while the exact replay fails")
            return CaseResult(name, row, cells | {control.name: idle for control in others})
        cells |= {control.name: self._cell(control) for control in others}
        return CaseResult(name, row, cells, self._least_share(), self._most_delay_seconds())

    def _cell(self, control: Control) -> Cell:
        try:
            arrays = control.arrays(self._task)
        except Impossible as reason:
            return Cell("impossible", cause=str(reason))
        verdict = self._verdict(arrays)
        given = verdict.passed, verdict.failure_reason
        if bool(verdict.passed) == control.must_pass:
            self._honest += [arrays] * control.must_pass
            return Cell("right", *given)
        try:
            record = self._record(arrays)
        except RolloutError as error:
            return Cell("wrong", *given, f"the engine refuses it: {error}")
        if bool(record["success"]) == control.must_pass:
            engine = "passes it" if control.must_pass else f"fails it on {record['failure_reason']}"
            said = f"gives {verdict.failure_reason}" if control.must_pass else "passes it"
            return Cell("wrong", *given, f"the evaluator {said}, but the engine {engine}")
        causes, rollout = causes_of(self._protocol), as_rollout(arrays)
        if control.must_pass:
            return Cell("wrong", *given, causes.stops(record))
        if switch := causes.switched_off(rollout, record, self._perfect):
            return Cell("off", *given, switch)
        return Cell("wrong", *given, causes.lets_through(rollout, self._honest))

    def _passes(self, changes: Arrays) -> bool:
        return bool(self._verdict(self._task.performed(changes)).passed)

    def _least_share(self) -> float | None:
        """Return the least share of the travel that passes; None if the object does not move."""
        with suppress(Impossible):
            return _first(lambda k: self._passes(share_of_way(self._task, k / 100)), -1, 100) / 100
        return None

    def _most_delay_seconds(self) -> float:
        """Return the longest delay that passes. Delays double until one fails."""
        task, passing, tried = self._task, 0, 4

        def fails(frames: int) -> bool:
            return not self._passes(late_by(task, frames))

        while tried < task.frames and not fails(tried):
            passing, tried = tried, 2 * tried
        return (_first(fails, passing, min(tried, task.frames)) - 1) / task.fps


def _called(evaluator: Function, arrays: Arrays, config: dict[str, Any]) -> Verdict:
    with temporary_file(arrays) as file:
        try:
            record = evaluator.call(str(file), config)
        except (Exception, SystemExit) as error:
            if isinstance(error, CallFailed) and not isinstance(error, Refused):
                raise ArthoiError(f"the evaluator {evaluator.label} {error}") from None
            cause = str(error).replace(str(file), file.name).partition("\n")[0]
            return Verdict(False, f"a refusal ({cause or type(error).__name__})", [])
    success = record.get("success", "") if isinstance(record, Mapping) else ""
    if not isinstance(record, Mapping) or success not in (True, False, None):
        raise ArthoiError(
            f"{evaluator.label}: found {record!r:.80}, expected a record whose `success` is true "
            "or false"
        )
    reason = None if success else str(record.get("failure_reason") or "a failure")
    return Verdict(None if success is None else bool(success), reason, [])
