"""G1 and G2: what is signed, and whether a signature still stands."""

from datetime import UTC, datetime
from typing import Any

from pytest_arthoi.errors import ArthoiError, unknown_name
from pytest_arthoi.migration.lock.editing import with_value
from pytest_arthoi.migration.lock.gate_file import GateFailed, Signature
from pytest_arthoi.migration.lock.hashes import hash_of
from pytest_arthoi.migration.lock.project import Project
from pytest_arthoi.storage.files import write_text

SIGNED_GATES = ("G1", "G2")


def signed_parts(project: Project, gate: str) -> dict[str, Any]:
    """Return the values that a gate's signature covers, by name."""
    if gate not in SIGNED_GATES:
        problem = unknown_name("gate to sign", gate, SIGNED_GATES)
        raise ArthoiError(f"{problem}. The others are checked, and take no signature")
    form = project.form.model_dump()
    margin, phases = form["aggregation"].pop("margin"), form["object_motion"]["phase_progress"]
    if gate == "G1":
        names = ("primary", "success_a", "success_b")
        gates = {name: form["success"][name] for name in names}
        # What counts as a fall and as a touch are thresholds of both verdicts, too.
        return gates | {name: form[name] for name in ("completion", "contact")} | {"margin": margin}
    if not project.checkpoint_rule:
        raise GateFailed(
            f"{project.name} does not say how you choose the checkpoint that is evaluated.",
            f"write it under `checkpoint_rule`, then run {_signing(project, gate)}",
        )
    return {
        "final_window_frames": phases.pop("final_window_frames"),
        "phase_progress": phases,
        "motion_type": form["object_motion"]["type"],
        "aggregation": form["aggregation"],
        "checkpoint_rule": project.checkpoint_rule,
    }


def _signing(project: Project, gate: str) -> str:
    return project.command(f'gate sign {gate} --by "Your Name"')


def _hashes(parts: dict[str, Any], by: str, date: str) -> dict[str, str]:
    """Name and date are in each hash, so that neither can be typed over."""
    return {name: hash_of([name, value, by, date]) for name, value in parts.items()}


def record_signature(project: Project, gate: str, by: str) -> Signature:
    """Write a person's signature into the gate file."""
    if not (by := by.strip()) or not by.isprintable():
        raise ArthoiError(f"--by: found {by!r}, expected the name of the person who signs")
    date = datetime.now(UTC).date().isoformat()
    signature = Signature(by=by, date=date, hashes=_hashes(signed_parts(project, gate), by, date))
    with project.alone():
        text = with_value(project.file, ["signatures", gate], signature.model_dump())
        write_text(project.file, text)
    return signature


def check_signature(project: Project, gate: str) -> str:
    """Say who signed what, or raise `GateFailed`."""
    parts, signature = signed_parts(project, gate), getattr(project.gate.signatures, gate)
    if signature is None:
        raise GateFailed(
            f"Nobody has signed {gate}: {', '.join(parts)}.",
            f"whoever answers for these runs {_signing(project, gate)}, which first shows them",
        )
    signer = f"{signature.by!r} on {signature.date}"
    now = _hashes(parts, signature.by, signature.date)
    if changed := [name for name in now if now[name] != signature.hashes.get(name)]:
        what = ", ".join(changed) + ", or the signature itself," * (len(changed) == len(now))
        raise GateFailed(
            f"The signature of {gate} is void: {what} changed after it was signed by {signer}.",
            f"undo the change, or sign again with {_signing(project, gate)}",
        )
    return f"{', '.join(parts)} are as signed by {signer}"
