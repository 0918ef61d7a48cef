"""The plots of one rollout, for any protocol: joints, each gate's signal, and contact.

Every curve and every marked frame is the engine's own, so a plot shows what decided the verdict.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.engine import Protocol
from pytest_arthoi.engine.gates import Gate
from pytest_arthoi.engine.measurements import Measurements
from pytest_arthoi.engine.quantities import quantity_named
from pytest_arthoi.engine.verdicts import judge
from pytest_arthoi.metric_base.settings import UNIT_OF
from pytest_arthoi.metrics.contact import Contact
from pytest_arthoi.metrics.phases import Phases
from pytest_arthoi.metrics.progress import Progress
from pytest_arthoi.metrics.utils.runs import final_run, runs
from pytest_arthoi.report.record_text import amount
from pytest_arthoi.report.scene import shown_frames
from pytest_arthoi.report.timeline import Plot
from pytest_arthoi.rollout.validated import Rollout

_MOST_LANES = 8
_FIT_A_SCREEN = 5
"""With more plots than this, those of failed gates come first."""
_TITLES = {
    "human.error_m": "Body error",
    "object_motion.error": "Joint error",
    "object_root.error_m": "Error of the object's base",
}
_SOURCES = {
    "pairwise_force": "force between the part and the moving link",
    "distance": "distance between the part and the moving link",
    "part_force": "force on the part from anything, a proxy",
}


def rollout_plots(
    rollout: Rollout, measured: Sequence[tuple[str, Protocol, Measurements]]
) -> list[Plot]:
    """Return the plots for one or two labelled protocols. The last one's phases are drawn."""
    joints: list[Plot] = []
    plots: dict[str, Plot] = {}
    for label, protocol, measurements in reversed(measured):
        joints = joints or list(_joint_plots(measurements))
        gates = protocol.verdicts.get(protocol.primary or "") or []
        contact = measurements.get(Contact)
        contact_key = f"contact {id(contact)}"  # Protocols with equal settings share the result.
        if contact is not None and contact_key not in plots:
            plots[contact_key] = _contact_plot(contact, rollout, label)
        for path in _signal_paths(gates, protocol):
            values = measurements.value(path)
            if values is None or values.ndim != 1:
                continue
            key = contact_key if quantity_named(path)[0] is Contact else path
            if key not in plots:
                plots[key] = _signal_plot(path, values, measurements.unit(path))
            for gate in gates:
                if gate.signal == path:
                    _mark(plots[key], gate, values, measurements, label)
    joints = joints or list(_stored_joint_plots(rollout))
    crowded = len(plots) > _FIT_A_SCREEN
    return joints + sorted(plots.values(), key=lambda p: (crowded and not p.failed, bool(p.lanes)))


def _signal_paths(gates: Sequence[Gate], protocol: Protocol) -> list[str]:
    """The signals that gates read; for a metric of which they read figures only, all it has."""
    paths = [gate.signal for gate in gates if gate.reduce]
    plotted = {quantity_named(path)[0] for path in paths}
    for metric in [quantity_named(gate.signal)[0] for gate in gates] or protocol.report:
        if metric not in plotted:
            signals = (q.name for q in metric.quantities.values() if q.kind == "signal")
            paths += [f"{metric.name}.{name}" for name in signals]
    return list(dict.fromkeys(paths))


def _joint_plots(measurements: Measurements) -> Iterator[Plot]:
    phases, progress = measurements.get(Phases), measurements.get(Progress)
    for joint, own_phases, _ in phases.active if phases else ():
        plot = Plot(joint.name, unit=UNIT_OF[joint.motion_type])
        plot.curves = {"reference": joint.r, "simulated": joint.q}
        plot.bands = [("phase", phase.start, phase.end) for phase in own_phases]
        for phase in own_phases if progress else ():
            assert progress is not None
            windows = {"window": progress.final_window(phase), "hold": progress.hold_window(phase)}
            for kind, window in windows.items():
                plot.bands.append((kind, window.start, min(window.stop, len(joint.r)) - 1))
        yield plot


def _stored_joint_plots(rollout: Rollout) -> Iterator[Plot]:
    """Where no protocol finds phases: the joints that the reference moves, as they are stored."""
    arrays = ("joint_names", "joint_types", "object_joint_pos", "ref_object_joint_pos")
    if not all(map(rollout.holds, arrays)):
        return
    names, types, simulated, reference = (rollout[name] for name in arrays)
    for column in np.ptp(reference, axis=0).nonzero()[0][:_MOST_LANES]:
        plot = Plot(str(names[column]), unit="m" if types[column] == "prismatic" else "rad")
        q = simulated[: shown_frames(rollout), column]
        plot.curves = {"reference": reference[:, column], "simulated": q}
        yield plot


def _signal_plot(path: str, values: NDArray[Any], unit: str) -> Plot:
    note = (quantity_named(path)[1].__doc__ or "").partition("\n")[0].rstrip(".").replace("`", "")
    plot = Plot(_TITLES.get(path, path), note[:1].lower() + note[1:], unit)
    if values.dtype == bool:
        plot.lanes = {"true": {"flag": values}}
    else:
        plot.curves = {"simulated": values}
    return plot


def _contact_plot(contact: Contact, rollout: Rollout, label: str) -> Plot:
    """One lane per part that should touch a moving link, or that does."""
    source = contact.settings.simulation_source
    plot = Plot(f"Contact, {label}" if label else "Contact", _SOURCES[source])
    met = contact.met_pairs()
    pairs = contact.reference.take(contact.targets, axis=2), contact.required_pairs & ~met, met
    required, missing, touching = (np.asarray(flags.any(axis=2)).T for flags in pairs)
    wanted = [bool(frames.any()) for frames in required]
    stray = [bool(frames.any()) and source != "part_force" for frames in touching]
    parts = [part for part in range(len(wanted)) if wanted[part]]
    if len(parts) > 1:
        plot.lanes["all parts"] = {"required": contact.required, "missing": contact.missing}
        parts.sort(key=lambda part: -np.count_nonzero(missing[part]))
    parts += [part for part in range(len(wanted)) if stray[part] and not wanted[part]]
    if len(parts) > _MOST_LANES:
        plot.note += f"; {_MOST_LANES} of {len(parts)} parts"
    names = rollout.names("part_names") if rollout.holds("part_names") else None
    for part in parts[:_MOST_LANES]:
        lane = {"required": required[part], "met": touching[part], "missing": missing[part]}
        name = names[part] if names else f"part {part}"
        plot.lanes[name] = lane if wanted[part] else {"stray": touching[part]}
    return plot


def _mark(
    plot: Plot, gate: Gate, values: NDArray[Any], measurements: Measurements, label: str
) -> None:
    """Add a gate's limit, the frames that count against it, and the run that it timed."""
    per_frame, motion_type = gate.frames or gate, measurements.motion_type
    owner = f"{label} " if label else ""
    if values.dtype != bool:
        limit = per_frame.limit(motion_type)
        name = {"mean": "limit of the mean", "last": "limit at the end"}.get(str(gate.reduce))
        plot.limits.append((limit, f"{owner}{name or 'limit'} {amount(limit, plot.unit)}"))
    holds = per_frame.holds(values, motion_type)
    against = holds if gate.frames and gate.comparison not in ("at_least", "above") else ~holds
    if (gate.frames or gate.fails_at_a_frame) and gate.signal != "contact.missing":
        plot.bad.append(against)
    plot.failed |= judge([gate], measurements).gates[0]["passed"] is False
    if gate.reduce in ("longest_run_seconds", "final_run_seconds") and (found := runs(holds)):
        start, end = max(found, key=lambda run: run[1] - run[0])
        if gate.reduce == "final_run_seconds":
            if not final_run(holds):
                return
            start, end = found[-1]
        seconds = (end - start + 1) / measurements.rollout.fps
        text = f"{amount(seconds, 's')}; {owner}limit {amount(gate.limit(motion_type), 's')}"
        passed = bool(gate.holds(seconds, motion_type))
        plot.runs.append(
            {"gate": gate.name, "start": start, "end": end, "label": text, "passed": passed}
        )
