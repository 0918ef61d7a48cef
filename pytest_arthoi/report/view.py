"""V1: one page that shows why a rollout passed or failed."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pytest_arthoi.engine import Protocol, ProtocolSource, load_protocol
from pytest_arthoi.engine.measurements import Measurements
from pytest_arthoi.metric import build_record, measure
from pytest_arthoi.report.page import render
from pytest_arthoi.report.plots import rollout_plots
from pytest_arthoi.report.record_text import describe_figures, gate_subject
from pytest_arthoi.report.scene import SCENE_ARRAYS, scene_data, shown_frames
from pytest_arthoi.report.sentences import gate_cells, verdict_sentence
from pytest_arthoi.report.thinning import kept_frames
from pytest_arthoi.report.timeline import Plot
from pytest_arthoi.rollout.reader import RolloutSource, naming, read_rollout
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.storage.publishing import page_kind, publish_file


class Judgement(NamedTuple):
    """One verdict on a page. Only the built-in engine's has a protocol and measurements."""

    label: str
    """`old` or `new` where a page has two verdicts, else empty."""
    source: str
    success: bool | None
    reason: str | None
    sentence: str
    gates: Sequence[Mapping[str, Any]] = ()
    measured: tuple[Protocol, Measurements] | None = None


def judgement_of(
    record: Mapping[str, Any], protocol: Protocol, measurements: Measurements, label: str = ""
) -> Judgement:
    """Return the engine's verdict as a page shows it."""
    return Judgement(
        label,
        f"{protocol.name} {protocol.signature} ({protocol.status})",
        record["success"],
        record["failure_reason"],
        verdict_sentence(record),
        record["gates"].get(protocol.primary, ()),
        (protocol, measurements),
    )


def write_view(
    rollout: RolloutSource,
    protocol: ProtocolSource,
    out: StrPath,
    *,
    layout: Any = None,
    urdf: StrPath | None = None,
) -> dict[str, Any]:
    """Score a rollout, write its self-contained page to `out`, and return its record.

    `urdf`, the object's URDF or MJCF file, gives the replay a shape that the rollout lacks.
    """
    loaded = load_protocol(protocol)
    arrays = read_rollout(rollout, keep=loaded.arrays | SCENE_ARRAYS, layout=layout, urdf=urdf)
    with naming(rollout):
        measurements = measure(arrays, loaded)
        record = build_record(measurements, loaded)
        page = rollout_page(
            _title(rollout),
            arrays,
            [judgement_of(record, loaded, measurements)],
            figures=list(describe_figures(record, loaded)),
            urdf=urdf,
        )
    publish_file(
        out, page, page_kind("a page of `arthoi view`", "view"), (rollout, protocol, layout, urdf)
    )
    return record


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
    figures: Sequence[tuple[str, str]] = (),
    index: str | None = None,
    urdf: StrPath | None = None,
) -> str:
    """Return the page. One that links back to an `index` shares its scripts with its neighbours."""
    gates = [
        (each.label, [(gate, gate_subject(gate), *gate_cells(gate)) for gate in each.gates])
        for each in judgements
        if each.gates
    ]
    return render(
        "view",
        {} if rollout is None else _timed_data(rollout, judgements, urdf),
        shared=index is not None,
        title=title,
        readable=rollout is not None,
        judgements=judgements,
        gates=gates,
        figures=figures,
        index=index,
    )


def _timed_data(
    rollout: Rollout, judgements: Sequence[Judgement], urdf: StrPath | None
) -> dict[str, Any]:
    total = rollout.scheduled_frames
    measured = [(each.label, *each.measured) for each in judgements if each.measured]
    plots = rollout_plots(rollout, measured)
    end, reason = shown_frames(rollout), "end"
    if measured:
        completion = measured[-1][2].completion
        end, reason = completion.valid_frames, completion.termination
    start = _telling_frame(judgements, plots, end, total)
    firsts = [gate["first_bad_frame"] or 0 for each in judgements for gate in each.gates]
    edges = [run[edge] for plot in plots for run in plot.runs for edge in ("start", "end")]
    signals = [signal for plot in plots for signal in plot.signals()]
    frames = kept_frames(total, signals, [start, end - 1, end, *firsts, *edges])
    return {
        "scene": scene_data(rollout, frames, urdf),
        "plots": [plot.data(frames, total) for plot in plots],
        "cut": {"frame": end, "reason": reason} if end < total else None,
        "start": start,
    }


def _telling_frame(
    judgements: Sequence[Judgement], plots: Sequence[Plot], end: int, total: int
) -> int:
    """The frame at which the page opens: the cut, or where the deciding gate fails."""
    if end < total:
        return end
    reasons = {each.reason for each in judgements}
    timed = (run for plot in plots for run in plot.runs)
    if failed := [run for run in timed if not run["passed"] and run["gate"] in reasons]:
        return int(failed[0]["start"] + failed[0]["end"]) // 2
    gates = (gate for each in judgements for gate in each.gates if gate["passed"] is False)
    firsts = [gate["first_bad_frame"] for gate in gates if gate["name"] in reasons]
    ends = [last for plot in plots for kind, _, last in plot.bands if kind == "phase"]
    return int(next((frame for frame in (*firsts, *ends) if frame is not None), total // 2))
