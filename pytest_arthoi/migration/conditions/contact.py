"""G3: the backend reports which part touches which link, frame by frame."""

from pathlib import Path

import numpy as np

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metric import measure
from pytest_arthoi.metrics.contact import Contact
from pytest_arthoi.migration.conditions.rollouts import visible_rollouts
from pytest_arthoi.migration.lock.gate_file import GateFailed
from pytest_arthoi.migration.lock.project import Project, from_here, listing
from pytest_arthoi.migration.lock.references import cause_of
from pytest_arthoi.rollout.reader import read_rollout
from pytest_arthoi.study.notes import counted

LEAST_COVERAGE = 0.5
"""Of a positive replay. It is fixed, so that no lax protocol can excuse a dead sensor."""

_OR_OFF = "Or set `contact: false` under success_a and success_b in the protocol, and sign G1 again"


def check(project: Project) -> str:
    success, replays = project.form.success, project.gate.contact_replays
    if success.success_a.contact is False and success.success_b.contact is False:
        return "the contact gates are off in both Success A and Success B"
    if (source := project.form.contact.simulation_source) != "pairwise_force":
        raise GateFailed(
            f"The protocol's contact.simulation_source is {source}, which is not pairwise contact.",
            f"save `contact_force`, and set the source to pairwise_force. {_OR_OFF}",
        )
    ran = _with_pairwise_contact(project)
    if absent := [kind for kind in ("positive", "negative") if not getattr(replays, kind)]:
        raise GateFailed(
            f"{project.name} lists no {' and no '.join(absent)} contact replay.",
            "in your backend, replay a reference with the hand on the object (positive), and "
            "again with the hand's collisions disabled (negative). List both files under "
            f"`contact_replays`. {_OR_OFF}",
        )
    faults = [
        f"{kind} replay {from_here(file)}: {fault}"
        for kind in ("positive", "negative")
        for file in project.replays(getattr(replays, kind))
        if (fault := _fault_of(project, file, positive=kind == "positive"))
    ]
    if faults:
        raise GateFailed(
            f"The contact replays do not show contact and none:{listing(faults)}",
            "watch each with `arthoi view`; mend the backend's contact report or the list, and "
            "record the replay again",
        )
    return (
        f"{counted(ran, 'visible rollout')} with pairwise contact; "
        f"{len(replays.positive)} positive and {len(replays.negative)} negative replays show "
        "contact and none"
    )


def _with_pairwise_contact(project: Project) -> int:
    """Return how many visible rollouts ran, having checked each."""
    ran, faults = 0, []
    for row, rollout in visible_rollouts(project):
        if isinstance(rollout, str):
            faults.append(f"{row.rollout}: {rollout}")
        elif rollout.valid_frames and "contact_force" not in rollout:
            faults.append(f"{row.rollout}: has no contact_force")
        else:
            ran += bool(rollout.valid_frames)
    if faults:
        raise GateFailed(
            f"No pairwise contact in {counted(len(faults), 'visible rollout')}:{listing(faults)}",
            "save contact_force (frames × parts × links), or map it with a layout. Move a damaged "
            f"file away: its row then fails as missing. {_OR_OFF}",
        )
    if not ran:
        raise GateFailed("No visible rollout ran.", "check the manifest's `rollout` paths")
    return ran


def _fault_of(project: Project, file: Path, *, positive: bool) -> str | None:
    protocol, layout = project.protocol, project.layout
    try:
        measurements = measure(read_rollout(file, layout=layout), protocol)
        contact = measurements.get(Contact)
    except RolloutError as error:
        return cause_of(error, file)
    assert contact is not None, "a contact gate is on"
    if not (completion := measurements.completion).completed:
        return f"ends early ({completion.termination}), so it shows nothing of the later frames"
    if positive:
        coverage = contact.coverage or 0.0
        expected = f"expected at least {LEAST_COVERAGE:.0%}"
        fault = f"has contact in {coverage:.0%} of the frames that require it, {expected}"
        return fault if coverage < LEAST_COVERAGE else None
    pairs = contact.required_pairs.any(axis=0)
    frames = np.count_nonzero((contact.met_pairs() & pairs).any(axis=(1, 2)))
    return f"has contact in {counted(int(frames), 'frame')}, expected none" if frames else None
