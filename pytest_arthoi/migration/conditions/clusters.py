"""G6: radians and metres are tabled apart, and the paired interval is honest on these objects."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from pytest_arthoi.intervals import Intervals, intervals
from pytest_arthoi.intervals.resampling import Floats, Totals
from pytest_arthoi.migration.conditions.recount import (
    estimate,
    expecting,
    mean_over_cases,
    visible_study,
)
from pytest_arthoi.migration.lock.gate_file import GateFailed
from pytest_arthoi.migration.lock.project import Project
from pytest_arthoi.report.tables import study_tables
from pytest_arthoi.study.columns import JOINT_UNITS, Column
from pytest_arthoi.study.estimates import Settings
from pytest_arthoi.study.manifest import Row
from pytest_arthoi.study.means import Tasks
from pytest_arthoi.study.notes import counted
from pytest_arthoi.study.result import StudyResult
from pytest_arthoi.study.summary import settings_of

STUDIES, SEEDS = 2000, 3
SHORTFALL = 0.02
"""S5 lets a 95 % interval cover 93 %."""

_JOINT_ERROR = "object_motion.active_position_mae"


def check(project: Project) -> str:
    types = _tabled_apart(visible_study(project))
    settings, parts = settings_of(project.protocol), []
    for split, rows in (("visible", project.visible), ("private", project.private)):
        objects = {row.case: row.object for row in rows}
        sizes = sorted(Counter(objects.values()).values(), reverse=True)
        if split == "visible" and len(sizes) == 1:
            raise GateFailed(
                "The visible split has one object, and an interval over objects needs two or more.",
                "add cases on other objects, or correct the manifest's `object` column",
            )
        if sizes:
            parts.append(_coverage(split, sizes, settings))
        if split == "visible":
            _pairing(objects, settings)
    return (
        f"{' and '.join(types)} tabled {'apart' if len(types) > 1 else 'alone'}; the paired "
        f"{100 * settings.confidence:g}% {settings.interval} interval {', and '.join(parts)}"
    )


def _tabled_apart(study: StudyResult) -> list[str]:
    """S4. Return the motion types that the study has."""
    expect = expecting("Radians and metres are not kept apart")
    summary, scores = study.summary, study.scores
    in_joint_units = {
        row["metric"]
        for row in summary["estimates"]
        if row["motion_type"] == "revolute" and row["unit"].startswith("rad")
    } | {_JOINT_ERROR}
    pooled = {row["metric"] for row in summary["estimates"] if row["motion_type"] == "all"}
    expect("figures in joint units under `all`", sorted(in_joint_units & pooled), [])

    errors = list(zip(scores.rows, scores.column(_JOINT_ERROR).tolist(), strict=True))
    types = [kind for kind in JOINT_UNITS if kind in scores.motion_types]
    measured = set()
    for kind in types:
        own = [pair for pair, of in zip(errors, scores.motion_types, strict=True) if of == kind]
        for method in {row.method for row, _ in own}:
            value = mean_over_cases(pair for pair in own if pair[0].method == method)
            measured |= set() if value is None else {kind}
            found = estimate(summary, method, _JOINT_ERROR, kind)
            expect(f"the {kind} joint error of {method}", found.get("value"), value)
            expect("its unit", found.get("unit", JOINT_UNITS[kind]), JOINT_UNITS[kind])
    headers = [" ".join(table.headers) for table in study_tables(summary)]
    tabled = {tuple(k for k, unit in JOINT_UNITS.items() if f"({unit})" in h) for h in headers}
    expect("tables with both units", [kinds for kinds in tabled if len(kinds) > 1], [])
    expect("types without a table", [kind for kind in measured if (kind,) not in tabled], [])
    return types


def _pairing(objects: dict[str, str], settings: Settings) -> None:
    """Run the study's own comparison on invented results for the manifest's cases."""
    expect = expecting("The paired interval fails on the manifest's objects")
    ease = np.random.default_rng(0).uniform(0.1, 0.7, len(objects))
    gain = np.random.default_rng(1).uniform(0.0, 0.2, len(objects))

    def ends(ours: Floats, theirs: Floats, seeds: int = 1) -> list[float]:
        rows = [
            Row(method, case, str(seed), name, "")
            for seed in range(seeds)
            for method in ("ours", "theirs")
            for case, name in objects.items()
        ]
        values = np.tile(np.concatenate([ours, theirs]), seeds)[:, None]
        tasks = Tasks(rows, [None] * len(rows), [Column("success")], values)
        cell = tasks.cell(np.ones(len(objects), dtype=bool))
        found = tasks.compare(cell, "theirs", settings.interval, settings.confidence)
        return [round(float(np.nan_to_num(end[0], nan=2)), 9) for end in (found.low, found.high)]

    once, flat = ends(ease + gain, ease), np.zeros_like(ease)
    expect("the interval when run again", ends(ease + gain, ease), once)
    expect("the interval with each seed repeated", ends(ease + gain, ease, seeds=3), once)
    expect("the interval without what both methods share", ends(gain, flat), once)
    low, high = ends(flat + 1, flat + 1)
    expect("a width above 0 when both methods always pass", low < 0 < high, True)


def simulated_differences(sizes: Sequence[int], settings: Settings) -> Intervals:
    """Return the intervals of studies on objects with these numbers of cases. The truth is 0.

    Two equally good methods find the same objects hard, and each has objects that suit it.
    """
    generator, cases = np.random.default_rng(0), np.repeat([sizes], STUDIES, axis=0).T
    shared, sides = generator.normal(0.4, 1.3, cases.shape), []
    for _ in range(2):
        rate = 1 / (1 + np.exp(-shared - generator.normal(0, 0.7, cases.shape)))
        sides.append(Totals(generator.binomial(cases * SEEDS, rate) / SEEDS, cases.astype(float)))
    kinds, method = ["rate_difference"] * STUDIES, settings.interval
    return intervals(sides[0], kinds, minus=sides[1], confidence=settings.confidence, method=method)


def _coverage(split: str, sizes: Sequence[int], settings: Settings) -> str:
    found = simulated_differences(sizes, settings)
    given, objects = found.reason == "", counted(len(sizes), f"{split} object")
    if given.mean() < 0.5:
        if split == "private":  # A null interval with its reason misleads nobody.
            return f"will be null on {objects}"
        raise GateFailed(
            f"On {objects}, the {settings.interval} interval has no finite answer in "
            f"{1 - given.mean():.0%} of simulated studies.",
            "add objects, or choose `interval: jackknife` in the protocol and sign G2 again",
        )
    covered = float(((found.low <= 0) & (found.high >= 0))[given].mean())
    least = settings.confidence - SHORTFALL
    if covered < least - 2 * np.sqrt(least * (1 - least) / given.sum()):  # the simulation's error
        raise GateFailed(
            f"On {objects} with {', '.join(map(str, sizes[:20]))} cases, the paired interval "
            f"covers the truth in {covered:.1%} of simulated studies, expected {least:.0%}.",
            "add objects, spread the cases more evenly over them, or set `interval: jackknife`",
        )
    return f"covers {covered:.1%} on {objects}"
