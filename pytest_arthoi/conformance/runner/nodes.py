"""The suite's steps as pytest nodes."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

import pytest
from syrupy.assertion import SnapshotAssertion

from pytest_arthoi.conformance.check import CheckFailed, CheckSkipped
from pytest_arthoi.conformance.runner.earned_clauses import earned
from pytest_arthoi.conformance.runner.options import Options
from pytest_arthoi.conformance.scenarios.steps import Bench, Step
from pytest_arthoi.errors import ArthoiError


def _run_item(request: pytest.FixtureRequest, snapshot: SnapshotAssertion) -> None:
    """syrupy needs a real function that takes its fixture."""
    request.node.run_with(snapshot)


class _IdFromName(pytest.Item):
    """States the id as text: from pytest 9.2 on, `--lf` misses a `name[…]` otherwise."""

    def __init__(self, name: str, parent: pytest.Collector, **arguments: Any) -> None:
        arguments["nodeid"] = f"{parent.nodeid}::{name}"
        super().__init__(name, parent, **arguments)


class SuiteItem(pytest.Function, _IdFromName):
    """Its failure is a message and the command that repeats it, with no traceback."""

    options: Options
    stage = "case"

    @classmethod
    def under(cls, parent: pytest.Collector, name: str, options: Options, **fields: Any) -> Any:
        # Only these characters can be selected with -k.
        item = cls.from_parent(parent, name=re.sub(r"[^\w\[\].+-]", "_", name), callobj=_run_item)
        # syrupy looks for unused snapshots beside each test's path: never the user's folder.
        item.path = Path(__file__)
        vars(item).update(fields, options=options)
        return item

    def run_with(self, snapshot: SnapshotAssertion) -> None:
        raise NotImplementedError

    def findings(self) -> dict[str, Any] | None:
        """Return what the summary needs of this test, in types that xdist can send."""
        return None

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.config.rootpath / self.nodeid.partition("::")[0], 0, self.name

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException]) -> Any:  # type: ignore[override]
        if not isinstance(excinfo.value, CheckFailed | ArthoiError):
            return super().repr_failure(excinfo)
        command = self.options.command_for(self.name, self.config.option.file_or_dir or [])
        return f"{excinfo.value}\nreproduce: {command}"


class StepItem(SuiteItem):
    """One step of a protocol's suite."""

    step: Step
    _bench: Bench | None = None
    _broken: tuple[str, ...] = ()

    def run_with(self, snapshot: SnapshotAssertion) -> None:
        options, protocol = self.options, self.step.subject.protocol
        self._bench = Bench(options.trial(protocol), snapshot, options.run)
        try:
            try:
                self.step.run(self._bench)
            except ArthoiError as error:
                clause = "P9" if self.stage in ("golden", "physics") else self.step.clauses[0]
                raise CheckFailed([clause], str(error), protocol) from None
        except CheckFailed as failure:
            self._broken = failure.clauses
            raise
        except CheckSkipped as reason:
            pytest.skip(str(reason))

    def findings(self) -> dict[str, Any] | None:
        bench = self._bench
        if bench is None:
            return None
        notes = [("differences on † rules, not failed", note) for note in bench.trial.notes]
        return {
            "subject": self.step.subject.label,
            "stage": self.stage,
            "cites": list(self.step.clauses),
            "earns": earned(self.step, bench),
            "broken": list(self._broken),
            "remarks": [list(remark) for remark in bench.remarks + notes],
            "simulated": bench.simulated,
        }


class GateItem(SuiteItem):
    """One gate of the migration. `check` returns a line to show, or raises `ArthoiError`."""

    check: Callable[[], str]
    _passed_with: str | None = None

    def run_with(self, snapshot: SnapshotAssertion) -> None:
        self._passed_with = self.check()

    def findings(self) -> dict[str, Any] | None:
        return {"gate": self.name, "line": self._passed_with}


Items: TypeAlias = Callable[[pytest.Collector], Iterable[SuiteItem]]
"""Makes a group's tests."""


class Group(pytest.Collector):
    """The tests of one scenario file, of one protocol, or of the gate."""

    def __init__(self, *, items: Items, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._items = items

    def collect(self) -> Iterator[SuiteItem]:
        try:
            yield from self._items(self)
        except ArthoiError as error:
            raise self.CollectError(str(error)) from None


def step_items(
    steps: Iterable[Step], options: Options, parent: pytest.Collector
) -> list[SuiteItem]:
    """Return a test for each step. `-k F5` selects those that cite F5."""
    items = []
    for step in steps:
        item = StepItem.under(parent, step.name, options, step=step, stage=step.stage)
        item.extra_keyword_matches.update(step.clauses)
        items.append(item)
    return items
