"""G5 and G6 on the team's own aggregator: run it on planted studies whose results are known.

It is given the path of a manifest, and finds an `evaluation.json` beside the path of each rollout.
"""

import json
import math
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import NormalDist, stdev
from typing import Any, NamedTuple

from pytest_arthoi.engine import Protocol
from pytest_arthoi.evaluation import RECORD_FILE
from pytest_arthoi.metric_base.settings import UNIT_OF
from pytest_arthoi.migration.gate_file import NotMet
from pytest_arthoi.migration.project import Project, listing
from pytest_arthoi.migration.team_code import running
from pytest_arthoi.rollout.format import ROLLOUT_FILE
from pytest_arthoi.storage.dotted import value_at
from pytest_arthoi.storage.sheets import csv_text
from pytest_arthoi.study.figures import figure_units
from pytest_arthoi.study.summary import settings_of

_METHOD, _BASELINE = "method", "baseline"
_TOLERANCE = 1e-3
_NARROWEST, _WIDEST = 0.75, 1.5
"""Of the textbook interval. One over cases has 0.58, over rollouts 0.33, an unpaired one 1.9."""


class Run(NamedTuple):
    """One planted rollout. A `coverage` of None is a rollout that left no file."""

    case: int
    success: bool
    error: float = 0.1
    coverage: float | None = 1.0
    seed: int = 0
    motion_type: str = "revolute"
    method: str = _METHOD
    cases_per_object: int = 1


class Planted(NamedTuple):
    """A study that shows one fault, with the right results for `_METHOD` by their keys."""

    fault: str
    runs: Sequence[Run]
    expected: dict[str, float]


_PASSED = [Run(0, True), Run(1, True)]
_OF_ROWS = (
    Planted(
        "it does not average the records of a plain study over its cases",
        [Run(case, case < 3, cases_per_object=3) for case in range(4)],
        {"success": 0.75, "coverage": 1.0},
    ),
    Planted(
        "it drops rollouts that ended early; they fail, and count with their coverage",
        [*_PASSED, Run(2, False, coverage=0.5), Run(3, False, coverage=0.0)],
        {"success": 0.5, "coverage": 0.625},
    ),
    Planted(
        "it drops rows that have no file; they fail, and count with a coverage of 0",
        [*_PASSED, Run(2, False), Run(3, False, coverage=None), Run(4, False, coverage=None)],
        {"success": 0.4, "coverage": 0.6},
    ),
    Planted(
        "it does not average the error over all rollouts that ran, failed ones too",
        [*_PASSED, Run(2, False, 0.5), Run(3, False, 0.9, 0.5), Run(4, False, coverage=None)],
        {"joint_error.revolute": 0.4},
    ),
    Planted(
        "a case with more seeds weighs more; average each case's seeds first",
        [*(Run(0, True, seed=seed) for seed in range(5)), Run(1, False, 0.5)],
        {"success": 0.5, "joint_error.revolute": 0.3},
    ),
)
_OF_UNITS = Planted(
    "it mixes radians with metres",
    [Run(0, True), Run(1, True, 0.3), Run(2, True, 0.01, motion_type="prismatic")],
    {"joint_error.revolute": 0.2, "joint_error.prismatic": 0.01},
)
_OBJECTS = [(True, True)] * 17 + [(False, False)] * 17 + [(True, False)] * 5 + [(False, True)]
"""Whether the method and the baseline pass on each object, in all its cases and seeds."""


def check_rows(project: Project) -> str:
    """G5: the aggregator keeps every row, and weighs each case once."""
    if not project.gate.aggregator.label:
        return ""
    with _aggregating(project) as aggregate:
        for planted in _OF_ROWS:
            _require(project, planted, aggregate)
    return f"{project.gate.aggregator.label} is right on {len(_OF_ROWS)} planted studies"


def check_objects(project: Project) -> str:
    """G6: the aggregator keeps units apart, and its interval is paired and over objects."""
    if not project.gate.aggregator.label:
        return ""
    runs = [
        Run(3 * number + case, passed, seed=seed, method=method, cases_per_object=3)
        for number, both in enumerate(_OBJECTS)
        for method, passed in zip((_METHOD, _BASELINE), both, strict=True)
        for case in range(3)
        for seed in range(3)
    ]
    with _aggregating(project) as aggregate:
        _require(project, _OF_UNITS, aggregate)
        if settings_of(project.protocol).sampling_unit != "object":
            return f"{project.gate.aggregator.label} keeps units apart"
        found = aggregate(runs)
    gains = [int(ours) - int(theirs) for ours, theirs in _OBJECTS]
    mean, z = sum(gains) / len(gains), NormalDist().inv_cdf
    half = z((1 + settings_of(project.protocol).confidence) / 2) * stdev(gains) / len(gains) ** 0.5
    low, high = (_number(found, f"difference.{end}") for end in ("low", "high"))
    ratio = (high - low) / (2 * half)
    if not (_NARROWEST <= ratio <= _WIDEST and abs((low + high) / 2 - mean) < half / 2):
        fault = "its interval is not that of the success rate less the baseline's"
        if ratio < _NARROWEST:
            fault = "its interval is too narrow, as one over seeds or cases is; resample objects"
        elif ratio > _WIDEST:
            fault = "its interval is too wide, as an unpaired one is; pair the methods by object"
        expected = f"expected about {mean - half:.3f} to {mean + half:.3f}"
        raise _wrong(project, fault, [f"difference: {expected}, found {low:.3f} to {high:.3f}"])
    return f"{project.gate.aggregator.label} keeps units apart, and pairs by object"


def _require(project: Project, planted: Planted, aggregate: Callable[[Sequence[Run]], Any]) -> None:
    found = aggregate([*planted.runs, *(run._replace(method=_BASELINE) for run in planted.runs)])
    has_error = bool(_joint_errors(project.protocol))
    faults = [
        f"{key}: expected {value:g}, found {_number(found, key):g}"
        for key, value in planted.expected.items()
        if has_error or not key.startswith("joint_error")
        if not abs(_number(found, key) - value) <= _TOLERANCE
    ]
    if faults:
        raise _wrong(project, planted.fault, [*faults, f"it returned {found!r:.300}"])


def _wrong(project: Project, fault: str, details: list[str]) -> NotMet:
    return NotMet(
        f"The aggregator {project.gate.aggregator.label} is wrong on a planted study: {fault}."
        f"{listing(details)}",
        "correct the aggregator. For each method it returns `success`, `coverage`, "
        "`joint_error: {revolute, prismatic}` and `difference: {low, high}`",
    )


def _number(found: Any, path: str) -> float:
    found = value_at(found, _METHOD, *path.split("."))
    return found if isinstance(found, int | float) and abs(found) < 1e300 else math.nan


@contextmanager
def _aggregating(project: Project) -> Iterator[Callable[[Sequence[Run]], Any]]:
    """Yield a function that writes a study, and returns what the aggregator makes of it."""
    records = map(project.scores.record, range(len(project.scores.rows)))
    model = next((r for r in records if r and r["metrics"]["completion"]["completed"]), None)
    if model is None:
        raise NotMet(
            "No visible rollout ran to its end, so there is no record to plant a study with.",
            "run `arthoi study` on the manifest, and look at its failure reasons",
        )
    text = json.dumps({**model, "gates": {}})  # To parse it is far quicker than a deep copy.

    def aggregate(runs: Sequence[Run]) -> Any:
        with tempfile.TemporaryDirectory(prefix="arthoi-") as folder:
            return call(_plant(Path(folder), runs, text, project.protocol))

    with running(project, project.gate.aggregator, "aggregator", "{manifest}") as call:
        yield aggregate


def _plant(folder: Path, runs: Sequence[Run], model: str, protocol: Protocol) -> Path:
    rows = [["method", "case", "seed", "object", "rollout", "condition", "split", "motion_type"]]
    for run in runs:
        case, name = f"case{run.case}", f"object{run.case // run.cases_per_object}"
        rollout = f"{run.method}/{case}/seed{run.seed}/{ROLLOUT_FILE}"
        rows.append(
            [run.method, case, str(run.seed), name, rollout, "default", "visible", run.motion_type]
        )
        if run.coverage is not None:
            (folder / rollout).parent.mkdir(parents=True)
            record = _record(run, run.coverage, model, protocol)
            (folder / rollout).with_name(RECORD_FILE).write_text(json.dumps(record))
    (manifest := folder / "manifest.csv").write_text(csv_text(rows))
    return manifest


def _record(run: Run, coverage: float, model: str, protocol: Protocol) -> dict[str, Any]:
    """Return `model`, one of the team's records as JSON, with the planted verdict and figures."""
    record: dict[str, Any] = json.loads(model)
    metrics, completed = record["metrics"], coverage == 1
    ending = "completed" if completed else "fall" if coverage else "crash"
    reason = None if run.success else "contact" if completed else ending
    record |= {"success": run.success, "failure_reason": reason}
    for verdict in metrics["success"].values():
        verdict.update(passed=run.success, failure_reason=reason)
    metrics["completion"].update(
        scheduled_frames=100, valid_frames=round(100 * coverage), coverage=coverage,
        completed=completed, termination=ending,
    )  # fmt: skip
    unit = UNIT_OF[run.motion_type]
    named = {"motion_type": run.motion_type, "position_unit": unit, "velocity_unit": f"{unit}/s"}
    for section in filter(None, metrics.values()):
        section.update({key: value for key, value in named.items() if key in section})
    for section, name in _joint_errors(protocol):
        if metrics[section]:
            metrics[section][name] = run.error if coverage else None
    return record


def _joint_errors(protocol: Protocol) -> list[list[str]]:
    """Return the section and the name of each figure in radians or metres."""
    return [path.split(".") for path, unit in figure_units(protocol).items() if unit == "joint"]
