"""G3: the backend reports which part touches which link, frame by frame."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pytest_arthoi.engine import Protocol
from pytest_arthoi.engine.quantities import dependencies, quantity_named
from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metric import measure
from pytest_arthoi.metrics.contact import Contact
from pytest_arthoi.migration.gate_file import NotMet
from pytest_arthoi.migration.project import Project, from_here, listing
from pytest_arthoi.migration.tasks import task_of
from pytest_arthoi.rollout.reader import read_reference, read_rollout
from pytest_arthoi.rollout.sources import cause_of
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.study.references import Reference
from pytest_arthoi.words import counted

_PAIRWISE = "contact_force"
_PROXIES = {"part_force", "contact_distance", "contact_target_distance"}
_LEAST_COVERAGE = 0.5
"""Of a positive replay. It is fixed, so that no lax protocol can excuse a dead sensor."""
_SECONDARY = "contact_qualified"
"""This verdict is a diagnostic until contact is proven, unless it is made the primary."""
_OR_OFF = "Or switch off every contact gate in the protocol, and approve it again"


def check(project: Project) -> str:
    """Pass if no verdict reads contact, or if the team's replays prove its contact report."""
    if not (gates := dict(_contact_gates(project.protocol))):
        return "the protocol's contact gates are off"
    if proxies := [name for name, arrays in gates.items() if _PAIRWISE not in arrays]:
        raise NotMet(
            f"These gates read a distance or a total force, which is not pairwise contact:"
            f"{listing(proxies)}",
            f"save `{_PAIRWISE}`, and make it the protocol's source of contact. {_OR_OFF}",
        )
    rows = project.scores.scored_rows()
    if _PAIRWISE not in project.protocol.required:
        read = ((row, read_rollout(row.path, keep=(), layout=project.layout)) for row in rows)
        has_it = {row.rollout: _PAIRWISE in x for row, x in read if x.valid_frames}
        decides = any(name.startswith(f"{project.protocol.primary}: ") for name in gates)
        if not (decides or any(has_it.values())):
            return "the primary verdict reads no contact, and no visible rollout reports any"
        if bare := [name for name, has in has_it.items() if not has]:
            raise NotMet(
                f"No `{_PAIRWISE}` in {counted(len(bare), 'visible rollout')}:{listing(bare)}",
                f"save it (frames × parts × links), or map it with a layout. {_OR_OFF}",
            )
    return _check_replays(project)


def _check_replays(project: Project) -> str:
    replays, layout = dict(project.gate.contact_replays), project.layout
    if absent := [kind for kind, files in replays.items() if not files]:
        raise NotMet(
            f"The gate lists no {' and no '.join(absent)} contact replay.",
            "in your backend, replay one visible case's reference with the hand on the object, and "
            "again with the hand's collisions disabled. Then run "
            f"{project.command('gate set --replays WITH.npz WITHOUT.npz')}. {_OR_OFF}",
        )
    tasks: dict[str, dict[Path, set[str]]] = {kind: {} for kind in replays}
    cases = {task_of(row): row.path for row in project.scores.scored_rows()}
    references = {
        task: Reference.of(read_reference(f, layout)).condensed() for task, f in cases.items()
    }
    faults = []
    for kind, listed in replays.items():
        for file in project.replays(listed):
            try:
                rollout = read_rollout(file, layout=layout)
                _require_proof(project.protocol, rollout, positive=kind == "positive")
                own = Reference.of(rollout)
                tasks[kind][file] = {t for t, x in references.items() if not x.difference(own)}
                if not tasks[kind][file]:
                    raise RolloutError("its reference is not that of a visible case")
            except RolloutError as error:
                faults.append(f"{kind} replay {from_here(file)}: {cause_of(error, file)}")
    if faults := faults or list(_unpaired(**tasks)):
        raise NotMet(
            f"The contact replays do not prove the backend's contact report:{listing(faults)}",
            "watch each with `arthoi view`. Replay the reference of one visible case twice, with "
            f"contact and without, and run {project.command('gate set --replays WITH WITHOUT')}",
        )
    shown = sorted(min(each) for each in tasks["positive"].values())
    return f"replays of {', '.join(shown)} show contact, and none without collisions"


def _contact_gates(protocol: Protocol) -> Iterator[tuple[str, set[str]]]:
    """Yield each gate that reads contact, with the arrays that it reads it from."""
    for verdict, gates in protocol.verdicts.items():
        for gate in gates or () if verdict != _SECONDARY or verdict == protocol.primary else ():
            metric, quantity = quantity_named(gate.signal)
            # A metric may read contact for only some of its figures. Those have it in their name.
            used = dependencies(metric, optional="contact" in quantity.name)
            configured = (protocol.metrics[each] for each in used if each in protocol.metrics)
            needs = {*quantity.needs, *(array for each in configured for array in each.needs)}
            if arrays := needs & {_PAIRWISE, *_PROXIES}:
                yield f"{verdict}: {gate.name} ({gate.signal})", arrays


def _unpaired(positive: dict[Path, set[str]], negative: dict[Path, set[str]]) -> Iterator[str]:
    for own, other in (positive, negative), (negative, positive):
        for file, tasks in own.items():
            if all(map(tasks.isdisjoint, other.values())):
                name = from_here(file)
                yield f"{name} replays {min(tasks)}, and no replay of the other kind does"


def _require_proof(protocol: Protocol, rollout: Rollout, *, positive: bool) -> None:
    measurements = measure(rollout, protocol)
    if not (completion := measurements.completion).completed:
        raise RolloutError(f"it ends early ({completion.termination}), so it shows too little")
    if contact := measurements.get(Contact):
        met = contact.met_pairs() & contact.required_pairs.any(axis=0)
        if positive and (coverage := contact.coverage or 0.0) < _LEAST_COVERAGE:
            raise RolloutError(
                f"it has contact in {coverage:.0%} of the frames that require it, expected at "
                f"least {_LEAST_COVERAGE:.0%}"
            )
    elif _PAIRWISE in rollout:  # Without a reference for contact, any part and any link count.
        met = rollout[_PAIRWISE][: measurements.frames] > 0
    else:
        raise RolloutError(f"it has no {_PAIRWISE}")
    frames = int(np.count_nonzero(met.any(axis=(1, 2))))
    if bool(frames) != positive:
        expected = "some" if positive else "none"
        raise RolloutError(f"it has contact in {counted(frames, 'frame')}, expected {expected}")
