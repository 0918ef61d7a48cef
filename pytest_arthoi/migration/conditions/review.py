"""What a person is shown before signing G1 or G2."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from pytest_arthoi.conformance.scenarios.library import Library
from pytest_arthoi.conformance.scenarios.thresholds import effect_of, is_shipped
from pytest_arthoi.engine.measurements import Measurements
from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metric import build_record, measure
from pytest_arthoi.metric_base.settings import UNIT_OF
from pytest_arthoi.metrics.contact import Contact
from pytest_arthoi.metrics.phases import Phases
from pytest_arthoi.migration.conditions.rollouts import plain_arrays
from pytest_arthoi.migration.lock.editing import one_line
from pytest_arthoi.migration.lock.gate_file import GateFailed
from pytest_arthoi.migration.lock.project import Project, listing
from pytest_arthoi.migration.lock.references import reference_of
from pytest_arthoi.migration.lock.signatures import signed_parts
from pytest_arthoi.migration.lock.state import flattened
from pytest_arthoi.rollout.validated import Rollout

_EFFECTS = {
    "waived": "Scenarios that these numbers waive",
    "let_through": "Negative scenarios that pass, although a gate should catch them",
    "changed": "Other scenarios whose verdict differs from the shipped numbers'",
}


def review(project: Project, gate: str) -> str:
    """Return the values that a signature would cover, and what they do."""
    values = flattened(signed_parts(project, gate))
    lists = {f"{gate} covers": [f"{key}: {one_line(value)}" for key, value in values.items()]}
    lists |= _scenarios(project) | _idle_passes(project) if gate == "G1" else _phases(project)
    return "\n\n".join(
        f"{title}:{listing(lines, None) or ' none'}" for title, lines in lists.items()
    )


def _scenarios(project: Project) -> dict[str, list[str]]:
    protocol = project.protocol
    lists: dict[str, list[str]] = {title: [] for title in _EFFECTS.values()}
    for entry in () if is_shipped(protocol) else Library().entries.values():
        if protocol.name not in entry.scenario.expect:
            continue
        if effect := effect_of(protocol, entry.scenario, entry.frozen):
            lists[_EFFECTS[effect.kind]].append(f"{entry.name}: {effect.text}")
    return lists


def _references(project: Project) -> Iterator[tuple[str, Measurements | str]]:
    """Yield each visible row's case with its reference. Signing needs one that is accepted."""
    refusals, accepted = [], False
    for row in project.visible:
        if row.path.exists():
            yield row.case, (reference := reference_of(project, row))
            if isinstance(reference, str):
                refusals.append(f"{row.rollout}: {reference}")
            else:
                accepted = True
    if not accepted:
        raise GateFailed(
            f"There is no visible reference to show, so nothing is signed.{listing(refusals)}",
            f"check the manifest's `rollout` paths, and the layout in {project.name}",
        )


def _idle_passes(project: Project) -> dict[str, list[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    unknown, primary = {}, project.protocol.primary
    for case, reference in _references(project):
        if isinstance(reference, str):
            unknown[case] = f"{case}: {reference}"
            continue
        try:
            idle = measure(_never_moving(reference), project.protocol)
            verdicts = build_record(idle, project.protocol)["metrics"]["success"]
        except RolloutError as error:
            unknown[case] = f"{case}: {error}"
            continue
        for name in ("success_a", "success_b"):
            if verdicts[name]["passed"]:
                found[case].add(f"{name} (the primary)" if name == primary else name)
    passes = [f"{case}: {', '.join(sorted(found[case]))}" for case in sorted(found)]
    lists = {"Visible cases that an object which never moves would pass": passes}
    return lists | ({"Not tried, as the protocol refuses": [*unknown.values()]} if unknown else {})


def _never_moving(reference: Measurements) -> Rollout:
    """The human replays the reference with all its contacts, and the object stays at r[0]."""
    assert isinstance(reference.rollout, Rollout)
    stored = plain_arrays(reference.rollout)
    arrays = {name: a for name, a in stored.items() if a.ndim == 0 or len(a)}
    arrays.pop("valid_frames", None)
    joints = arrays["ref_object_joint_pos"]
    arrays["object_joint_pos"] = np.broadcast_to(joints[0], joints.shape)
    arrays["body_pos"] = arrays["ref_body_pos"]
    if contact := reference.get(Contact):
        arrays["contact_force"] = np.where(contact.reference, contact.settings.min_force_n, 0.0)
        arrays["contact_distance"] = np.where(contact.reference, 0.0, np.inf)
        arrays["part_force"] = arrays["contact_force"].sum(axis=2)
    return Rollout({name: array.shape for name, array in arrays.items()}, arrays.__getitem__)


def _phases(project: Project) -> dict[str, list[str]]:
    """Rollouts of one case that share their phases share a line."""
    lines = set()
    for case, reference in _references(project):
        text = f"refused: {reference}" if isinstance(reference, str) else _described(reference)
        lines.add(f"{case}: {text}")
    return {"The phases of each visible reference": sorted(lines)}


def _described(reference: Measurements) -> str:
    phases, rollout = reference.get(Phases), reference.rollout
    assert phases is not None, "the protocol needs them"
    spans = (
        f"{active.joint.name} {phase.travel:+.3g} {UNIT_OF[phases.motion_type]} in frames "
        f"{phase.start} to {phase.end} of {rollout.scheduled_frames}"
        for active in phases.active
        for phase in active.phases
    )
    return "; ".join(spans) + " (frozen by ref_phases)" * ("ref_phases" in rollout)
