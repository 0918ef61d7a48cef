"""The page that shows why a rollout passed or failed, under one verdict or under two."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pytest_arthoi.metrics.contact import Contact
from pytest_arthoi.report.contact_lanes import part_marks
from pytest_arthoi.report.judgement import Judgement, Measured
from pytest_arthoi.report.page import render
from pytest_arthoi.report.plots import rollout_plots
from pytest_arthoi.report.scene import scene_data, shown_frames
from pytest_arthoi.report.thinning import kept_frames
from pytest_arthoi.report.timeline import Plot
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.storage.files import StrPath


@np.errstate(all="ignore")  # A diverging rollout may overflow.
def rollout_page(
    title: str,
    rollout: Rollout | None,
    judgements: Sequence[Judgement],
    *,
    model: StrPath | None = None,
    index: tuple[str, str] | None = None,
    command: Sequence[object] = (),
) -> str:
    """Return the page. `model` is a file with the object's shape.

    `index` is the address and the name of a list that the page belongs to. Such a page shares its
    scripts with its neighbours. `command` writes the same page as one file.
    """
    data = {} if rollout is None else _timed_data(rollout, judgements, model)
    return render(
        "view",
        data | {"command": command or None},
        shared=index is not None,
        title=title,
        readable=rollout is not None,
        judgements=judgements,
        index=index,
        sendable=bool(command),
    )


def _timed_data(
    rollout: Rollout, judgements: Sequence[Judgement], model: StrPath | None
) -> dict[str, Any]:
    total = rollout.scheduled_frames
    sides = {each.label: each.measured for each in judgements if each.measured}
    plots, cuts = rollout_plots(rollout, sides), _cuts(rollout, sides)
    start = _opening_frame(judgements, cuts, plots, total)
    marked = [frame for each in judgements for row in each.gates for frame in row.frames or ()]
    marked += [frame for plot in plots for run in plot.runs for frame in run[:2]]
    marked += [cut["frame"] + step for cut in cuts for step in (-1, 0)]
    frames = kept_frames(total, [s for plot in plots for s in plot.signals()], [start, *marked])
    # The parts are marked as the verdict that fails sees them, or else the last.
    ordered = [each for each in judgements if each.success is False] + [*reversed(judgements)]
    contacts = (each.measured.measurements.get(Contact) for each in ordered if each.measured)
    contact = next(filter(None, contacts), None)
    parts = part_marks(contact, rollout, frames) if contact else []
    return {
        "scene": scene_data(rollout, frames, model) | {"parts": parts},
        "plots": [plot.data(frames, total) for plot in plots],
        "cuts": cuts,
        "start": start,
    }


def _cuts(rollout: Rollout, sides: Mapping[str, Measured]) -> list[dict[str, Any]]:
    """Where the valid frames end. Each protocol has its own end: only some look for a fall."""
    ends: dict[tuple[int, str, bool], list[str]] = {}
    for label, measured in sides.items():
        end = measured.measurements.completion
        ends.setdefault((end.valid_frames, end.termination, not end.completed), []).append(label)
    ends = ends or {(shown_frames(rollout), "end", True): []}
    cuts: list[dict[str, Any]] = []
    for (frame, reason, failed), labels in ends.items():
        owner = f"{labels[0]} " if len(labels) == 1 else ""
        label = f"{owner}{'cut' if failed else 'end'}: {reason}".lstrip()
        cuts.append({"frame": frame, "label": label, "failed": failed})
    return [cut for cut in cuts if cut["frame"] < rollout.scheduled_frames]


def _opening_frame(
    judgements: Sequence[Judgement],
    cuts: Sequence[Mapping[str, Any]],
    plots: Sequence[Plot],
    total: int,
) -> int:
    """Where a failed verdict is decided; else a cut, the end of a movement, or the middle."""
    decided = [each.deciding_frame for each in reversed(judgements) if each.success is False]
    ends = [last for plot in plots for kind, _, last in plot.bands if kind == "phase"]
    cut = [each["frame"] - (not each["failed"]) for each in cuts]
    return int(next((frame for frame in (*decided, *cut, *ends) if frame is not None), total // 2))
