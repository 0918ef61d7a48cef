"""One page that shows why a rollout passed or failed, under one protocol or under two."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.engine import Protocol, ProtocolSource, load_protocol
from pytest_arthoi.engine.measurements import Shared
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.metric import Record, build_record, measure
from pytest_arthoi.metrics.contact import Contact
from pytest_arthoi.report.contact_lanes import contact_parts
from pytest_arthoi.report.judgement import Judgement, judgement_of
from pytest_arthoi.report.page import packed, render
from pytest_arthoi.report.plots import rollout_plots
from pytest_arthoi.report.scene import SCENE_ARRAYS, scene_data, shown_frames
from pytest_arthoi.report.skeleton import body_of
from pytest_arthoi.report.thinning import kept_frames
from pytest_arthoi.report.timeline import MOST_LANES, Plot
from pytest_arthoi.rollout.reader import RolloutSource, read_rollout
from pytest_arthoi.rollout.sources import naming
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.storage.publishing import page_kind, publish_file

if TYPE_CHECKING:
    from pytest_arthoi.rollout.layout import LayoutSource

_TOUCHES = ("missing", "met", "stray")
"""A part's states, in the order that the page's script knows. The first that holds is shown."""


def write_view(
    rollout: RolloutSource,
    protocol: ProtocolSource,
    out: StrPath,
    *,
    layout: "LayoutSource | None" = None,
    urdf: StrPath | None = None,
    model: StrPath | None = None,
) -> Record:
    """Score a rollout, and write its page as one HTML file.

    Args:
        rollout, protocol, layout, urdf: As for `evaluate`.
        out: The file.
        model: A URDF or MJCF file to draw, if the rollout does not hold the object's shape. It
            changes no figure. The default is `urdf`.

    Returns:
        The record.
    """
    return _write(rollout, {"": protocol}, out, layout, urdf, model)[0]


def write_flip_view(
    rollout: RolloutSource,
    old: ProtocolSource,
    new: ProtocolSource,
    out: StrPath,
    *,
    layout: "LayoutSource | None" = None,
    urdf: StrPath | None = None,
    model: StrPath | None = None,
) -> list[Record]:
    """Do what `write_view` does under two protocols, on one page. Return both records."""
    return _write(rollout, {"old": old, "new": new}, out, layout, urdf, model)


def _write(
    rollout: RolloutSource,
    sources: Mapping[str, ProtocolSource],
    out: StrPath,
    layout: "LayoutSource | None",
    urdf: StrPath | None,
    model: StrPath | None,
) -> list[Record]:
    if model is not None and not Path(model).is_file():
        raise ArthoiError(f"{model}: is not a file; give the object's URDF or MJCF file")
    protocols = {label: load_protocol(source) for label, source in sources.items()}
    keep = SCENE_ARRAYS.union(*(protocol.arrays for protocol in protocols.values()))
    arrays = read_rollout(rollout, keep=keep, layout=layout, urdf=urdf)
    shared: Shared = {}
    with naming(rollout):
        judged = [judge_for_page(arrays, each, label, shared) for label, each in protocols.items()]
        page = rollout_page(_title(rollout), arrays, [j for _, j in judged], model=model or urdf)
    inputs = rollout, *sources.values(), layout, urdf, model
    publish_file(out, page, page_kind("a page of `arthoi view`", "view"), inputs)
    return [record for record, _ in judged]


def judge_for_page(
    rollout: Rollout, protocol: Protocol, label: str, shared: Shared
) -> tuple[Record, Judgement]:
    """Score a rollout. The verdicts of one page pass the same `shared`, to share plots."""
    measurements = measure(rollout, protocol, shared)
    record = build_record(measurements, protocol)
    return record, judgement_of(record, protocol, measurements, label)


def _title(rollout: RolloutSource) -> str:
    """Pages get passed on, so of an absolute path only the end is shown."""
    if isinstance(rollout, Mapping):
        return "rollout"
    path = Path(rollout)
    shown = "/".join(path.parts[-2:] if path.is_absolute() else path.parts)
    return os.fsencode(shown).decode(errors="replace")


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
    measured = [(each.label, *each.measured) for each in judgements if each.measured]
    plots, cuts = rollout_plots(rollout, measured), _cuts(rollout, judgements)
    start = _opening_frame(judgements, cuts, plots, total)
    marked = [frame for each in judgements for row in each.gates for frame in row.frames or ()]
    marked += [frame for plot in plots for run in plot.runs for frame in run[:2]]
    marked += [cut["frame"] + step for cut in cuts for step in (-1, 0)]
    frames = kept_frames(total, [s for plot in plots for s in plot.signals()], [start, *marked])
    return {
        "scene": scene_data(rollout, frames, model)
        | {"parts": _parts(rollout, judgements, frames)},
        "plots": [plot.data(frames, total) for plot in plots],
        "cuts": cuts,
        "start": start,
    }


def _cuts(rollout: Rollout, judgements: Sequence[Judgement]) -> list[dict[str, Any]]:
    """Where the valid frames end. Each protocol has its own end: only some look for a fall."""
    ends: dict[tuple[int, str, bool], list[str]] = {}
    for each in judgements:
        if each.measured:
            end = each.measured[1].completion
            ends.setdefault((end.valid_frames, end.termination, not end.completed), []).append(
                each.label
            )
    cuts: list[dict[str, Any]] = []
    for (frame, reason, failed), labels in (
        ends or {(shown_frames(rollout), "end", True): []}
    ).items():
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


def _parts(
    rollout: Rollout, judgements: Sequence[Judgement], frames: NDArray[np.intp]
) -> list[dict[str, Any]]:
    """Each part's state at the kept frames, as the verdict that fails sees it, or else the last."""
    ordered = [each for each in judgements if each.success is False] + [*reversed(judgements)]
    contacts = (each.measured[1].get(Contact) for each in ordered if each.measured)
    contact = next(filter(None, contacts), None)
    bodies = rollout.names("body_names") if rollout.holds("body_names") else []
    marks = []
    for name, flags in contact_parts(contact, rollout)[:MOST_LANES] if contact else ():
        states = np.zeros(rollout.scheduled_frames, dtype=np.int16)
        for code, state in reversed(list(enumerate(_TOUCHES, 1))):
            states[np.flatnonzero(flags.get(state, ()))] = code
        marks.append(
            {"name": name, "body": body_of(name, bodies), "states": packed(states[frames])}
        )
    return marks
