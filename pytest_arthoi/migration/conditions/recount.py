"""A study's figures, worked out again in plain Python from its records."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from statistics import fmean
from typing import Any, TypeAlias

from pytest_arthoi.engine import Protocol
from pytest_arthoi.migration.conditions.init import TEMPLATE
from pytest_arthoi.migration.lock.gate_file import GateFailed
from pytest_arthoi.migration.lock.project import Project, listing
from pytest_arthoi.rollout.layout import Layout
from pytest_arthoi.study.manifest import Row
from pytest_arthoi.study.result import StudyResult
from pytest_arthoi.study.run import run_study

Flat: TypeAlias = Mapping[str, Any]


def study_of(manifest: Path, protocol: Protocol, layout: Layout | None = None) -> StudyResult:
    """Run a study under a gate that is never locked, as G5 and G6 do not depend on the lock."""
    return run_study(manifest, protocol, layout=layout, gate=TEMPLATE)


@lru_cache(maxsize=1)
def visible_study(project: Project) -> StudyResult:
    """Return the study of the team's own manifest, in which some row must be scored."""
    rows = project.visible
    result = study_of(project.manifest, project.protocol, project.layout)
    if not result.summary["counts"]["scored"]:
        causes = (f"{each['rollout']}: {each['cause']}" for each in result.summary["invalid"])
        raise GateFailed(
            f"The protocol scores none of the {len(rows)} visible rows.{listing(causes)}",
            "check the manifest's `rollout` paths. For files with your own key names, draft a "
            f"layout with `arthoi inspect`, and name it in {project.name}",
        )
    return result


def mean_over_cases(values: Iterable[tuple[Row, float]]) -> float | None:
    """S3: over seeds, then conditions, then cases. NaN is a figure that a rollout lacks."""
    cases: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row, value in values:
        if not math.isnan(value):
            cases[row.case][row.condition].append(value)
    return fmean(fmean(map(fmean, case.values())) for case in cases.values()) if cases else None


def estimate(summary: Flat, method: str, metric: str, motion_type: str = "all") -> Flat:
    """Return a row of `estimates` over all conditions; empty if there is none."""
    wanted = {"method": method, "metric": metric, "motion_type": motion_type, "condition": "all"}
    return next((row for row in summary["estimates"] if wanted.items() <= row.items()), {})


def expecting(subject: str) -> Callable[[str, Any, Any], None]:
    """Return a function of (what, found, expected), which fails the gate if the two differ."""

    def expect(what: str, found: Any, expected: Any) -> None:
        numbers = isinstance(found, float) and isinstance(expected, float)
        if not (math.isclose(found, expected, abs_tol=1e-9) if numbers else found == expected):
            raise GateFailed(
                f"{subject}:{listing([f'{what}: expected {expected}, found {found}'])}",
                "this is a fault of the installed pytest-arthoi. Reinstall it, and report the "
                "fault if it stays",
            )

    return expect
