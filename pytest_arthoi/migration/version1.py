"""What the approvals and the accepted flips in a gate file of version 1 still stand for.

Version 1 left some settings outside its approvals, and accepted flips by their number. Its lock
holds both in place, so they stand while the project is as that lock saw it.
"""

from collections.abc import Mapping
from typing import Any

from pytest_arthoi.engine.lock_file import Entry, hash_of
from pytest_arthoi.migration.gate_file import Signed
from pytest_arthoi.migration.project import Project
from pytest_arthoi.migration.state import AUDITED, evidence_of, state_of
from pytest_arthoi.storage.dotted import nested

_PARTS = {
    "primary": "success.primary",
    "success_a": "success.success_a",
    "success_b": "success.success_b",
    "margin": "aggregation.margin",
    "final_window_frames": "object_motion.phase_progress.final_window_frames",
    "phase_progress": "object_motion.phase_progress",
    "motion_type": "object_motion.type",
    **{name: name for name in ("completion", "contact", "aggregation", "checkpoint_rule")},
}
"""Where each part that was hashed lies. A value belongs to the first part that holds it."""


def approved_values(project: Project, signed: Signed, values: Mapping[str, Any]) -> dict[str, Any]:
    """Return those of today's values that an approval of version 1 stands for."""
    left = dict(values)
    approved: dict[str, Any] = {}
    for name, place in _PARTS.items():
        part = {path: left.pop(path) for path in list(left) if f"{path}.".startswith(f"{place}.")}
        value = nested({"part" + path.removeprefix(place): each for path, each in part.items()})
        if hash_of([name, value.get("part"), signed.by, signed.date]) == signed.hashes.get(name):
            approved |= part
    left.pop("seeds", None)  # Version 1 had no such key.
    return approved | (left if _lock_of_these_settings(project) else {})


def accepted_counts(project: Project) -> dict[str, int]:
    """Return how many flips of each cause are accepted, if the lock saw these very rollouts."""
    entry = _lock_of_these_settings(project) if project.gate.audit.accepted else None
    if entry is None or entry.state.stored_verdicts != state_of(project).stored_verdicts:
        return {}
    if not {(x, entry.evidence[x]) for x in AUDITED} <= evidence_of(project).items():
        return {}
    return {f"{each.flip}:{each.cause}": each.count for each in project.gate.audit.accepted}


def _lock_of_these_settings(project: Project) -> Entry | None:
    entry = next((each for each in reversed(project.history) if each.state.config is None), None)
    settings = project.protocol.signature, project.layout and project.layout.signature
    if entry and (entry.state.protocol, entry.state.layout) == settings:
        return entry
    return None
