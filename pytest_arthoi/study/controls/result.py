"""What the controls showed."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from pytest_arthoi.engine import Protocol
from pytest_arthoi.metric import header_of
from pytest_arthoi.study.controls.kinds import CONTROLS
from pytest_arthoi.study.manifest import Row

CONTROLS_VERSION = 1

State: TypeAlias = Literal["right", "wrong", "off", "impossible"]


class Cell(NamedTuple):
    """One control on one case."""

    state: State
    """`off`: it passes, and its gate is switched off. `impossible`: the case cannot have it."""
    passed: bool | None = None
    failure_reason: str | None = None
    cause: str = ""
    """For any state but `right`: why, with the setting that decides if there is one."""


class CaseResult(NamedTuple):
    """All controls on one case."""

    name: str
    row: Row
    """The row whose file gave the reference."""
    cells: dict[str, Cell]
    """By the control's name. Empty if the case has a `problem`."""
    least_share: float | None = None
    """The least share of the travel that still passes, to 0.01."""
    most_delay_seconds: float | None = None
    """The longest delay that still passes, to one frame."""
    problem: str | None = None
    """Why the case could not be tested."""

    @property
    def sound(self) -> bool:
        """Whether the case was tested, and no verdict was wrong."""
        return not self.problem and all(cell.state != "wrong" for cell in self.cells.values())


class Finding(NamedTuple):
    """The cases on which one control has the same state, for the same cause."""

    control: str
    state: State
    cause: str
    cases: list[CaseResult]


class Controls(NamedTuple):
    """What `run_controls` returns."""

    protocol: Protocol
    evaluator: str | None
    """The name of the user's evaluator, if one gave the verdicts."""
    cases: Sequence[CaseResult]
    private_cases: int = 0
    excluded_cases: int = 0

    @property
    def sound(self) -> bool:
        """Whether every case was tested, and no verdict was wrong."""
        return all(case.sound for case in self.cases)

    def findings(self) -> Iterator[Finding]:
        """Yield every cell that is not right, in groups: the wrong verdicts first."""
        for state in ("wrong", "off", "impossible"):
            for control in CONTROLS:
                groups: dict[str, list[CaseResult]] = {}
                for case in self.cases:
                    if (cell := case.cells.get(control.name)) and cell.state == state:
                        groups.setdefault(cell.cause, []).append(case)
                for cause, cases in groups.items():
                    yield Finding(control.name, cases[0].cells[control.name].state, cause, cases)

    def as_json(self) -> dict[str, Any]:
        """Return the content of `controls.json`."""
        cases = [
            {
                "case": case.name,
                "rollout": case.row.rollout,
                "problem": case.problem,
                "least_share": case.least_share,
                "most_delay_seconds": case.most_delay_seconds,
                "controls": {name: cell._asdict() for name, cell in case.cells.items()},
            }
            for case in self.cases
        ]
        return {
            "schema_version": CONTROLS_VERSION,
            "protocol": header_of(self.protocol),
            "evaluator": self.evaluator,
            "sound": self.sound,
            "must_pass": {control.name: control.must_pass for control in CONTROLS},
            "private_cases": self.private_cases,
            "excluded_cases": self.excluded_cases,
            "cases": cases,
        }
