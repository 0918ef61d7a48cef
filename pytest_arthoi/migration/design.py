"""G5 and G6 on the team's own manifest: can a study of it be counted fairly, and compared?"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from pytest_arthoi.intervals import Intervals, intervals
from pytest_arthoi.intervals.resampling import Totals
from pytest_arthoi.migration.gate_file import NotMet
from pytest_arthoi.migration.project import Project, listing
from pytest_arthoi.study.estimates import Settings
from pytest_arthoi.study.schedule import require_files, unequal_seeds
from pytest_arthoi.study.summary import settings_of
from pytest_arthoi.words import counted

_STUDIES, _SEEDS = 2000, 3
_SHORTFALL = 0.02
"""A 95 % interval may cover 93 %."""


def check_rows(project: Project) -> str:
    """G5: the manifest plans the same work for each method, and each method has run."""
    whole = project.schedule(unsealed=True)
    if not project.gate.seeds and (uneven := unequal_seeds(whole.rows)):
        raise NotMet(
            f"The numbers of seeds differ, so failed runs may have left no rows: {uneven}.",
            f"state the plan, as in {project.command('gate set --seeds 0,1,2')}. With "
            "`--seeds listed`, the rows stand as they are",
        )
    require_files(project.schedule().rows, project.gate.manifest)
    scores = project.scores
    states = Counter(scores.states)
    ran = {row.method for row in scores.scored_rows()}
    if idle := sorted({row.method for row in whole.rows} - ran):
        raise NotMet(
            f"The protocol scores no visible rollout of {', '.join(idle)}:"
            f"{listing(dict.fromkeys(scores.errors.values()), 3)}",
            "list its visible rows in the manifest. For files with your own key names, draft a "
            "layout with `arthoi inspect`, and run "
            f"{project.command('gate set --layout layout.yaml')}",
        )
    skipped = sorted({gate for head in scores.heads for gate in head.skipped_gates})
    return (
        f"{counted(len(scores.rows), 'visible row')} in the denominator ({states['missing']} "
        f"missing, {states['invalid']} invalid), {counted(len(whole.excluded), 'case')} excluded"
    ) + f"; gates that are skipped, as arrays are absent: {', '.join(skipped)}" * bool(skipped)


def check_objects(project: Project) -> str:
    """G6: the paired interval covers the truth on the manifest's numbers of cases per object."""
    settings, parts = settings_of(project.protocol), []
    if settings.sampling_unit != "object":
        return f"intervals are over {settings.sampling_unit}s, as G2 approves, and not over objects"
    for split, rows in (("visible", project.visible), ("private", project.private)):
        objects = {row.case: row.object for row in rows}
        sizes = sorted(Counter(objects.values()).values(), reverse=True)
        if split == "visible" and len(sizes) == 1:
            raise NotMet(
                "The visible split has one object, and an interval over objects needs two or more.",
                "add cases on other objects, or correct the manifest's `object` column",
            )
        if sizes:
            parts.append(_coverage(split, sizes, settings))
    name = f"{100 * settings.confidence:g}% {settings.interval}"
    return f"the paired {name} interval {', and '.join(parts)}"


def _simulated_differences(sizes: Sequence[int], settings: Settings) -> Intervals:
    """Return the intervals of studies on objects with these numbers of cases. The truth is 0.

    Two equally good methods find the same objects hard, and each has objects that suit it.
    """
    generator, cases = np.random.default_rng(0), np.repeat([sizes], _STUDIES, axis=0).T
    shared, sides = generator.normal(0.4, 1.3, cases.shape), []
    for _ in range(2):
        rate = 1 / (1 + np.exp(-shared - generator.normal(0, 0.7, cases.shape)))
        sides.append(Totals(generator.binomial(cases * _SEEDS, rate) / _SEEDS, cases.astype(float)))
    kinds, method = ["rate_difference"] * _STUDIES, settings.interval
    return intervals(sides[0], kinds, minus=sides[1], confidence=settings.confidence, method=method)


def _coverage(split: str, sizes: Sequence[int], settings: Settings) -> str:
    found = _simulated_differences(sizes, settings)
    given, objects = found.reason == "", counted(len(sizes), f"{split} object")
    if given.mean() < 0.5:
        if split == "private":  # A null interval with its reason misleads nobody.
            return f"will be null on {objects}"
        raise NotMet(
            f"On {objects}, the {settings.interval} interval has no finite answer in "
            f"{1 - given.mean():.0%} of simulated studies.",
            "add objects, or choose `interval: jackknife` in the protocol",
        )
    covered = float(((found.low <= 0) & (found.high >= 0))[given].mean())
    least = settings.confidence - _SHORTFALL
    if covered < least - 2 * np.sqrt(least * (1 - least) / given.sum()):  # the simulation's error
        raise NotMet(
            f"On {objects} with {', '.join(map(str, sizes[:20]))} cases, the paired interval "
            f"covers the truth in {covered:.1%} of simulated studies, expected {least:.0%}.",
            "add objects, spread the cases more evenly over them, or set `interval: jackknife`",
        )
    return f"covers {covered:.1%} on {objects}"
