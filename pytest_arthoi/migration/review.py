"""What a person is shown before approving G1 or G2."""

from collections.abc import Iterator, Sequence

from pytest_arthoi.conformance.scenarios.library import Library
from pytest_arthoi.conformance.scenarios.thresholds import effect_of, is_shipped
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.metric_base.settings import UNIT_OF
from pytest_arthoi.metrics.phases import Phases
from pytest_arthoi.migration.approvals import values_of
from pytest_arthoi.migration.gate_file import NotMet
from pytest_arthoi.migration.project import Project, listing
from pytest_arthoi.migration.state import shown
from pytest_arthoi.migration.tasks import measured_reference, task_of
from pytest_arthoi.report.controls_page import describe_controls
from pytest_arthoi.study.controls import run_controls

_EFFECTS = {
    "waived": "Scenarios that these numbers waive",
    "let_through": "Negative scenarios that pass, although a gate should catch them",
    "changed": "Other scenarios whose verdict differs from the shipped numbers'",
}


def review(project: Project, conditions: Sequence[str]) -> str:
    """Return the values that an approval would cover, and what they do."""
    values = {condition: values_of(project, condition) for condition in conditions}
    if not project.scores.scored_rows():
        raise NotMet(
            "No visible rollout can be scored, so there is nothing to show."
            f"{listing(dict.fromkeys(project.scores.errors.values()), 3)}",
            f"check the manifest's `rollout` paths, and the layout in {project.name}",
        )
    parts = []
    for condition in conditions:
        lines = (f"{path}: {shown(value)}" for path, value in values[condition].items())
        parts.append(f"{condition} covers:{listing(lines, None)}")
        parts += _verdicts(project) if condition == "G1" else _phases(project)
    return "\n\n".join(parts)


def _verdicts(project: Project) -> Iterator[str]:
    protocol = project.protocol
    try:
        controls = run_controls(project.manifest, protocol, layout=project.layout)
        yield f"Controls on the visible cases, under {describe_controls(controls)}"
    except ArthoiError as error:
        yield f"There are no controls: {error}"
    effects = [
        (entry.name, effect)
        for entry in (() if is_shipped(protocol) else Library().entries.values())
        if protocol.name in entry.scenario.expect
        if (effect := effect_of(protocol, entry.scenario, entry.frozen))
    ]
    for kind, title in _EFFECTS.items():
        if lines := [f"{name}: {effect.text}" for name, effect in effects if effect.kind == kind]:
            yield f"{title}:{listing(lines, None)}"


def _phases(project: Project) -> Iterator[str]:
    lines = []
    for task, row in sorted({task_of(row): row for row in project.scores.scored_rows()}.items()):
        rollout, measurements = measured_reference(project, row)
        if phases := measurements.get(Phases):
            spans = (
                f"{active.joint.name} {phase.travel:+.3g} {UNIT_OF[phases.motion_type]} in frames "
                f"{phase.start} to {phase.end} of {rollout.scheduled_frames}"
                for active in phases.active
                for phase in active.phases
            )
            frozen = " (frozen by ref_phases)" * ("ref_phases" in rollout)
            lines.append(f"{task}: {'; '.join(spans)}{frozen}")
    if lines:
        yield f"The phases of each visible reference:{listing(lines, None)}"
