"""What a worker does: put a row before both sides, and keep what they say."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from pytest_arthoi.engine import Protocol
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.study.audit.sides import Function, Hearing, Outcome, Side
from pytest_arthoi.study.audit.values import Paired, deciding_values, foreign_numbers
from pytest_arthoi.study.figures import figure_paths, motion_type_of, numbers_of
from pytest_arthoi.study.manifest import Row


class Viewer(NamedTuple):
    """Is shown each flip while its rollout is in memory, so that a page costs no second read."""

    show: Callable[[int, Row, Rollout | None, Sequence[Outcome]], None]
    """Called with the row's place in `Audit.rows`, perhaps in a worker, and perhaps again."""
    arrays: frozenset[str]


class Said(NamedTuple):
    """What is kept of one side's `Outcome`."""

    success: bool
    reason: str | None
    error: str | None = None
    scheduled_frames: int | None = None
    motion_type: str | None = None
    signed_by: str | None = None
    """The protocol, if a stored verdict says that this engine made it."""


class Heard(NamedTuple):
    said: tuple[Said, ...]
    paired: Paired | None
    deciding: list[list[dict[str, Any]]]
    """Each side's deciding values, for a flip."""


Task: TypeAlias = tuple[int, Row, Mapping[int, str]]
"""A row, its place, and the reason of each side that has already refused it."""


class Bench:
    """All that a worker needs besides the rows."""

    def __init__(self, sides: Sequence[Side], layout: Any, viewer: Viewer | None) -> None:
        self.sides, self._layout, self._viewer = sides, layout, viewer
        self._protocols = [side for side in sides if isinstance(side, Protocol)]
        self.in_process = any(isinstance(side, Function) for side in sides)
        wanted = [each.arrays for each in (*self._protocols, viewer) if each]
        self._keep = None if self.in_process and layout else frozenset[str]().union(*wanted)

    @cached_property
    def _paths(self) -> tuple[str, ...]:
        """The figures that every protocol among the sides reports."""
        listed = [figure_paths(protocol) for protocol in self._protocols]
        shared = set.intersection(*map(set, listed)) if listed else set()
        return tuple(sorted(shared - {"success"}))

    def hear(self, task: Task) -> Heard:
        """Return what both sides say of one row."""
        index, row, refused = task
        hearing = Hearing(row, self._layout, self._keep)
        outcomes = [
            Outcome(False, "invalid", error=refused[at]) if at in refused else hearing.outcome(side)
            for at, side in enumerate(self.sides)
        ]
        old, new = outcomes
        deciding = []
        if old.success != new.success:
            deciding = [deciding_values(each, str(old.reason or new.reason)) for each in outcomes]
            if self._viewer:
                rollout = None if isinstance(hearing.rollout, str) else hearing.rollout
                self._viewer.show(index, row, rollout, outcomes)
        return Heard(tuple(map(_said, outcomes)), self._paired(outcomes), deciding)

    def hear_batch(self, tasks: Sequence[Task]) -> dict[int, Heard]:
        """Return `hear` of each task, by its row's place."""
        return {task[0]: self.hear(task) for task in tasks}

    def _paired(self, outcomes: Sequence[Outcome]) -> Paired | None:
        records = [each.record for each in outcomes if each.record is not None]
        if len(records) < len(outcomes):
            return None
        foreign = {
            at: dict(foreign_numbers(record.get("metrics")))
            for at, record in enumerate(records)
            if outcomes[at].measurements is None
        }
        paths = self._paths if self._protocols else tuple(foreign[0])
        values = [
            [foreign[at].get(path, np.nan) for path in paths]
            if at in foreign
            else numbers_of(record, paths)
            for at, record in enumerate(records)
        ]
        return Paired(paths, np.array(values))


def _said(outcome: Outcome) -> Said:
    said, record = Said(outcome.success, outcome.reason, outcome.error), outcome.record
    if record is None:
        return said
    if outcome.measurements:
        frames = outcome.measurements.rollout.scheduled_frames
        return said._replace(scheduled_frames=frames, motion_type=motion_type_of(record))
    return said._replace(
        motion_type=_text(record, "metrics", "object_motion", "motion_type"),
        signed_by=_text(record, "protocol", "signature") and _text(record, "protocol", "name"),
    )


def _text(value: Any, *keys: str) -> str | None:
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value if isinstance(value, str) else None
