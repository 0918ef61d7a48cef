"""The plots of one rollout, for any protocol: joints, each gate's signal, and contact.

Every curve and every marked frame is the engine's own, so a plot shows what decided the verdict.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.engine.gates import Gate
from pytest_arthoi.engine.measurements import Measurements
from pytest_arthoi.engine.quantities import quantity_named
from pytest_arthoi.engine.record import GateResult
from pytest_arthoi.metric_base.settings import UNIT_OF
from pytest_arthoi.metrics.contact import Contact
from pytest_arthoi.metrics.goal import Goal
from pytest_arthoi.metrics.handling import Handling
from pytest_arthoi.metrics.phases import Phases
from pytest_arthoi.metrics.progress import Progress
from pytest_arthoi.report.contact_lanes import contact_plot
from pytest_arthoi.report.judgement import Measured
from pytest_arthoi.report.moments import frames_against, timed_run
from pytest_arthoi.report.record_text import amount
from pytest_arthoi.report.scene import shown_frames
from pytest_arthoi.report.sentences import signal_words
from pytest_arthoi.report.timeline import MOST_LANES, Plot
from pytest_arthoi.rollout.validated import Rollout

_LIMITS = {"mean": "limit of the mean", "last": "limit at the end"}


def rollout_plots(rollout: Rollout, sides: Mapping[str, Measured]) -> list[Plot]:
    """Return the plots for one or two labelled protocols: joints first, then failed gates."""
    joints: list[Plot] = []
    plots: dict[str, Plot] = {}
    for label, measured in reversed(list(sides.items())):
        measurements, gates = measured.measurements, measured.gates
        joints = joints or list(_joint_plots(measurements))
        contact = measurements.get(Contact)
        contact_key = f"contact {id(contact)}"  # Protocols with equal settings share the result.
        if contact is not None and contact_key not in plots:
            plots[contact_key] = contact_plot(contact, rollout, label)
        for path in _signal_paths(measured):
            values = measurements.value(path)
            if values is None or values.ndim != 1:
                continue
            metric = quantity_named(path)[0]
            on_contact = metric in (Contact, Handling)
            plot = plots[contact_key] if on_contact else _plot_of(plots, path, measurements, label)
            for gate, entry in gates:
                if gate.signal == path:
                    _mark(plot, gate, entry, values, measurements, label)
                on_its_figure = not gate.reduce and quantity_named(gate.signal)[0] is metric
                if entry["passed"] is False and (gate.signal == path or on_its_figure):
                    plot.failed = True
    joints = joints or list(_stored_joint_plots(rollout))
    return joints + sorted(plots.values(), key=lambda plot: (not plot.failed, bool(plot.lanes)))


def _signal_paths(measured: Measured) -> list[str]:
    """The signals that gates read; for a metric of which they read figures only, all it has."""
    gates = [gate for gate, _ in measured.gates]
    paths = [gate.signal for gate in gates if gate.reduce]
    plotted = {quantity_named(path)[0] for path in paths}
    for metric in [quantity_named(gate.signal)[0] for gate in gates] or measured.protocol.report:
        if metric not in plotted:
            signals = (q.name for q in metric.quantities.values() if q.kind == "signal")
            paths += [f"{metric.name}.{name}" for name in signals]
    return list(dict.fromkeys(paths))


def _joint_plots(measurements: Measurements) -> Iterator[Plot]:
    goal, phases = measurements.get(Goal), measurements.get(Phases)
    for task in goal.joints[:MOST_LANES] if goal else ():
        line = np.full(measurements.rollout.scheduled_frames, task.goal)
        unit = UNIT_OF[task.motion_type]
        yield Plot(task.name, unit=unit, curves={"goal": line, "simulated": task.q})
    progress = measurements.get(Progress)
    for joint, own_phases, _ in phases.active if phases else ():
        plot = Plot(joint.name, unit=UNIT_OF[joint.motion_type])
        plot.curves = {"reference": joint.r, "simulated": joint.q}
        plot.bands = [("phase", phase.start, phase.end) for phase in own_phases]
        if progress:
            last = len(joint.r) - 1
            for phase in own_phases:
                windows = progress.final_window(phase), progress.hold_window(phase)
                for kind, window in zip(("window", "hold"), windows, strict=True):
                    plot.bands.append((kind, window.start, min(window.stop - 1, last)))
        yield plot


def _stored_joint_plots(rollout: Rollout) -> Iterator[Plot]:
    """Where no protocol chooses joints: those that move, as they are stored."""
    if not all(map(rollout.holds, ("joint_names", "joint_types", "object_joint_pos"))):
        return
    sides = {"simulated": rollout["object_joint_pos"][: shown_frames(rollout)]}
    if rollout.holds("ref_object_joint_pos"):
        sides = {"reference": rollout["ref_object_joint_pos"]} | sides
    leading = next(iter(sides.values()))
    for column in (leading != leading[:1]).any(axis=0).nonzero()[0][:MOST_LANES]:
        unit = "m" if rollout["joint_types"][column] == "prismatic" else "rad"
        curves = {side: values[:, column] for side, values in sides.items()}
        yield Plot(str(rollout["joint_names"][column]), unit=unit, curves=curves)


def _plot_of(plots: dict[str, Plot], path: str, measurements: Measurements, label: str) -> Plot:
    """Two protocols share a signal's plot if they measure it alike. The longer curve is drawn."""
    values, (title, note) = measurements.value(path), signal_words(path)
    if path in plots and not _alike(next(plots[path].series()), values):
        path, title = f"{path} {label}", f"{title}, {label}"
    plot = plots.setdefault(path, Plot(title, note, measurements.unit(path.partition(" ")[0])))
    if len(values) >= len(next(plot.series(), ())):
        if values.dtype == bool:
            plot.lanes = {"true": {"flag": values}}
        else:
            plot.curves = {"simulated": values}
    return plot


def _alike(one: NDArray[Any], other: NDArray[Any]) -> bool:
    return np.array_equal(one[: len(other)], other[: len(one)], equal_nan=True)


def _mark(
    plot: Plot,
    gate: Gate,
    entry: GateResult,
    values: NDArray[Any],
    measurements: Measurements,
    label: str,
) -> None:
    """Add a gate's limit, the frames that count against it, and the run that it timed."""
    motion_type = measurements.motion_type
    if values.dtype != bool:
        limit = (gate.frames or gate).limit(motion_type)
        name = _LIMITS.get(str(gate.reduce), "limit")
        plot.limits.setdefault((limit, f"{name} {amount(limit, plot.unit)}"), []).append(label)
    if (gate.frames or gate.fails_at_a_frame) and gate.signal != "contact.missing":
        plot.bad.append(frames_against(gate, values, measurements))
    if run := timed_run(gate, values, measurements):
        seconds, allowed = amount(entry["value"], "s"), amount(entry["limit"], "s")
        plot.runs.setdefault((*run, bool(entry["passed"]), seconds, allowed), []).append(label)
