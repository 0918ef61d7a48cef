"""G8 and C4: what a study asks of the lock: the unsealing, and the status `final`."""

from pathlib import Path

from pytest_arthoi.engine import Protocol
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.migration.lock.file import new_entry, record
from pytest_arthoi.migration.lock.gate_file import GATE_FILE, GateFailed
from pytest_arthoi.migration.lock.hashes import hash_of, hash_of_file
from pytest_arthoi.migration.lock.match import Lock
from pytest_arthoi.migration.lock.project import Project, from_here, listing
from pytest_arthoi.migration.lock.references import require_references
from pytest_arthoi.protocols.final import file as final_form
from pytest_arthoi.rollout.layout import Layout
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.study.manifest import read_manifest
from pytest_arthoi.study.notes import counted

FINAL = "final"


def _found(gate_file: StrPath) -> Path:
    """With no gate beside the manifest, the one in the working folder is tried."""
    return Path(gate_file if Path(gate_file).exists() else GATE_FILE)


def unseal(
    manifest: StrPath, protocol: Protocol, layout: Layout | None, gate_file: StrPath
) -> None:
    """Record that the private rows are about to be scored, or raise `ArthoiError`.

    A private file is scored as it was first seen, or not at all. Only new files add an entry.
    """
    if not (file := _found(gate_file)).exists():
        raise GateFailed(
            f"--unseal needs a passing gate and its lock (G8), and there is no {gate_file}.",
            "name the gate with --gate, or start one with `arthoi gate init MANIFEST`",
        )
    lock = Lock(project := Project(file))
    lock.require_final(manifest, protocol, layout)
    if not project.private:
        raise ArthoiError(f"{manifest}: has no private row; run the study without --unseal")
    seen = {name: was for entry in lock.binding for name, was in entry.private.items()}
    now = _private_files(project)
    if changed := [name for name in seen if now.get(name) != seen[name]]:
        raise GateFailed(
            f"These private rollouts have changed or gone since they were unsealed:"
            f"{listing(changed)}\nA second try after seeing the first is no held-out result.",
            "restore those files. To report a new run, add it to the manifest as a new method",
        )
    if not now:
        raise ArthoiError(f"{manifest}: no private row's file is here, so nothing was unsealed")
    entry, own = None, {name for each in lock.unsealed for name in each.private}
    if new := {name: content for name, content in now.items() if name not in own}:
        rows = [row for row in project.private if row.rollout in new]
        require_references(project, rows, "unsealed")
        notes = [f"first scored: {len(rows):,} of {counted(len(project.private), 'private row')}"]
        entry = new_entry("unseal", notes, lock.state, lock.evidence, private=new)
    record(project, lock.history, entry)


def _private_files(project: Project) -> dict[str, str]:
    """Hash each private rollout that is there, with the files that the layout reads beside it."""
    return {
        row.rollout: hash_of([hash_of_file(f) for f in project.files_of([row.path]) if f.is_file()])
        for row in project.private
        if row.path.is_file()
    }


def _refuse_sealed_cases(lock: Lock, manifest: StrPath) -> None:
    """A manifest that has lost its `split` column must not score what the lock still seals."""
    if lock.unsealed or not (sealed := set(lock.history[-1].state.private_cases)):
        return
    project = lock.project
    rows = project.rows if project.is_manifest(manifest) else read_manifest(manifest)
    if cases := sealed & {row.case for row in rows if row.split == "visible" and not row.exclude}:
        raise GateFailed(
            f"{manifest} lists as visible what {from_here(project.lock_file)} seals (G8):"
            f"{listing(sorted(cases))}",
            "give their rows the split `private`. If they are no longer to be held out, say so in "
            f"the gate's manifest and run {project.command('lock')}, which records it",
        )


def status_of(
    manifest: StrPath, protocol: Protocol, layout: Layout | None, gate_file: StrPath
) -> str:
    """Return `final` under a passing gate and its matching lock, or else the protocol's status.

    Raises `ArthoiError` for a damaged lock or gate file, and for a sealed case listed as visible.
    """
    file = _found(gate_file)
    if not file.resolve().with_suffix(".lock").exists():
        return protocol.status
    _refuse_sealed_cases(lock := Lock(Project(file)), manifest)
    if protocol.name != final_form.NAME:
        return protocol.status
    try:
        lock.require_final(manifest, protocol, layout)
    except ArthoiError:
        return protocol.status
    return FINAL
