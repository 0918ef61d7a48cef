"""One number per rollout and figure, by intention to treat, ready to be averaged."""

import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from pytest_arthoi.engine import Protocol
from pytest_arthoi.metric_base.settings import UNIT_OF
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.compare import at_least, at_most
from pytest_arthoi.storage.manifest_cells import COSTS
from pytest_arthoi.study.extensions import Better, Flat, trait_of
from pytest_arthoi.study.figures import figure_units
from pytest_arthoi.study.runner import Scores

_ZERO_IF_MISSING = re.compile(
    r"success(\.\w+\.passed)?|progress\.(value|hold)|completion\.(coverage|completed|valid_frames)"
    r"|stroke\.\w*progress"
    r"|survival\.(seconds|ratio|good_share|longest_\w+)"
)
_HIGHER = re.compile(
    rf"{_ZERO_IF_MISSING.pattern}|\w+\.(\w*coverage|foot_contact_\w+)|object_motion\.\w*displacement"
)
_LOWER = re.compile(
    r"(shortcuts|object_root|object_tracking|base_drift|human|penetration|chamfer)\.\w+"
    r"|\w+\.(idle_ratio|longest_missing_seconds|forbidden_share|float_share|add_mm)"
    r"|\w+\.\w*(err|mae|rmse|mpjpe|jerk|excess|depth|volume|skating|sliding|saturation)\w*"
)


class Column(NamedTuple):
    """One figure that is averaged."""

    metric: str
    unit: str = ""
    better: Better = None
    """None where it is not known; such a figure has no `worst`."""
    part: Literal["estimates", "sweeps", "sweep_areas", "efficiency"] = "estimates"
    """The list of the summary that holds it."""
    threshold: float | None = None
    motion_type: str | None = None
    """The one type for which it exists."""
    ceiling: float = np.inf
    """The end of its scale, which no interval passes."""

    def serves(self, motion_type: str) -> bool:
        """Figures in joint units exist only per motion type."""
        if self.motion_type:
            return motion_type == self.motion_type
        return motion_type != "all" or "joint" not in self.unit

    def described(self, motion_type: str) -> Flat:
        """Return the keys by which a row of the summary names this figure."""
        threshold = {} if self.threshold is None else {"threshold": self.threshold}
        unit = self.unit.replace("joint", UNIT_OF.get(motion_type, ""))
        return {"motion_type": motion_type, "metric": self.metric, **threshold, "unit": unit}


Figures: TypeAlias = dict[Column, Floats]


def metric_of(figure: str) -> str:
    """Return the study's name for a figure of `metrics.paper`."""
    return f"{figure}.passed" if figure.startswith("success.") else figure


def values_if_missing(protocol: Protocol) -> dict[str, float]:
    """Return what a rollout that never ran counts as. An error has no such value."""
    values: dict[str, float] = {}
    for path in figure_units(protocol):
        if (stated := trait_of(path).if_missing) is not None:
            values[path] = stated
        elif _ZERO_IF_MISSING.fullmatch(path):
            values[path] = 0.0
    for figure in protocol.paper.figures if protocol.paper else ():
        if figure.if_missing is not None:
            values[metric_of(figure.figure)] = figure.if_missing
    undecided = [f"success.{name}.passed" for name, g in protocol.verdicts.items() if g is None]
    for path in undecided + ["success"] * (protocol.primary is None):
        values.pop(path, None)
    return values


def gather(scores: Scores, extra: Figures) -> Figures:
    """Return each figure that some rollout has, with NaN for the rollouts that lack it."""
    figures = dict(_recorded(scores))
    figures |= _swept(scores, {column.metric: values for column, values in figures.items()})
    scored = np.array(scores.states) == "scored"
    figures |= {column: np.where(scored, values, np.nan) for column, values in extra.items()}
    for cost, unit in zip(COSTS, ("s", "h", "steps", "samples"), strict=True):
        values = np.array([getattr(row, cost) for row in scores.rows], dtype=np.float64)
        figures[Column(cost, unit, None, "efficiency")] = values
    return {column: values for column, values in figures.items() if not np.isnan(values).all()}


def _recorded(scores: Scores) -> Iterator[tuple[Column, Floats]]:
    protocol = scores.protocol
    stated = (
        {metric_of(f.figure): f.better for f in protocol.paper.figures} if protocol.paper else {}
    )
    if_missing = values_if_missing(protocol)
    scored = np.array(scores.states) == "scored"
    never_ran = ~(scores.column("completion.valid_frames") > 0)
    _, method = np.unique([row.method for row in scores.rows], return_inverse=True)
    has_scores = np.bincount(method, scored) > 0
    for path, unit in figure_units(protocol).items():
        values = scores.column(path)
        if path in if_missing:
            # A method that never saves the arrays of a figure gets no 0 from a missing rollout.
            has_figure = np.bincount(method, ~np.isnan(values)) > 0
            # One with no scored rollout gets it only for a figure that a real rollout has.
            is_real = has_figure.any() or not has_scores.any()
            owed = (has_figure | (~has_scores & is_real))[method] & never_ran & np.isnan(values)
            values = np.where(owed, if_missing[path], values)
        yield Column(path, unit, stated.get(path) or trait_of(path).better or _better(path)), values


def _better(path: str) -> Better:
    return "higher" if _HIGHER.fullmatch(path) else "lower" if _LOWER.fullmatch(path) else None


def _swept(scores: Scores, values: dict[str, Floats]) -> Figures:
    """R(θ) is the mean of "completed and within θ". Its area is linear, so each rollout has one."""
    if scores.protocol.aggregation is None or scores.protocol.aggregation.sweeps is None:
        return {}
    grids = scores.protocol.aggregation.sweeps
    sweeps: list[tuple[str, str, Any, str | None, list[float]]]
    sweeps = [("hold", "progress.hold", at_least, None, grids.hold)]
    for kind in UNIT_OF:
        for name, compare in ("displacement", at_least), ("endpoint_error", at_most):
            grid = getattr(getattr(grids, name), kind)
            sweeps.append((name, f"object_motion.{name}", compare, kind, grid))
    completed = values["completion.completed"] == 1
    figures: Figures = {}
    for name, path, compare, only, grid in sweeps:
        if path not in values or np.isnan(values[path][completed]).any():
            continue  # A figure that was never measured has failed no threshold.
        passed = np.array([completed & compare(values[path], limit) for limit in grid], dtype=float)
        for limit, each in zip(grid, passed, strict=True):
            figures[Column(name, "", "higher", "sweeps", limit, only)] = each
        area = Column(name, "", "higher", "sweep_areas", None, only)
        area = area if only else Column("sweep_auc", "", "higher")
        strips = np.diff(grid)[:, None] * (passed[1:] + passed[:-1]) / 2
        figures[area] = np.clip(strips.sum(axis=0) / (grid[-1] - grid[0]), 0, 1)
    return figures
