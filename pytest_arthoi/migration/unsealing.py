"""What a study asks of the gate: the unsealing, and the status `final`."""

from pathlib import Path

from pytest_arthoi.engine.lock_file import hash_of
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.migration import approvals
from pytest_arthoi.migration.gate_file import NotMet
from pytest_arthoi.migration.history import new_entry, record
from pytest_arthoi.migration.match import Lock
from pytest_arthoi.migration.project import Project, listing
from pytest_arthoi.migration.tasks import new_references
from pytest_arthoi.migration.team_files import hash_of_arrays, hash_of_file
from pytest_arthoi.study.sealed import Request
from pytest_arthoi.words import counted


def is_final(gate_file: Path, study: Request) -> bool:
    """Return whether a study is the locked one and the gate is met. Record an unsealing first.

    Raises `ArthoiError` for an unsealing that is not allowed, for a damaged lock or gate file, and
    for a sealed case that the study lists as visible.
    """
    lock = Lock(Project(gate_file))
    _refuse_sealed_cases(lock, study)
    try:
        _require_final(lock, study)
    except ArthoiError:
        if study.unseal:
            raise
        return False
    if study.unseal:
        _unseal(lock)
    return True


def _require_final(lock: Lock, study: Request) -> None:
    project, locked = lock.project, lock.require_match().state
    planned = project.schedule(unsealed=study.unseal).rows
    given = {
        "manifest": Path(study.manifest).resolve() == project.manifest.resolve(),
        "protocol": study.protocol.signature == locked.protocol,
        "layout": (study.layout.signature if study.layout else None) == locked.layout,
        "seeds": {row.key for row in study.rows} == {row.key for row in planned},
    }
    for name, same in given.items():
        if not same:
            stated = getattr(project.gate, name) or "none"
            raise NotMet(
                f"This study does not have the locked {name}.",
                f"give the {name} that {project.name} names: {stated}",
            )
    for condition in approvals.APPROVED:
        approvals.check(project, condition)
    if stale := lock.stale_evidence():
        raise NotMet(
            f"Changed since the conditions were last checked: {', '.join(stale)}.",
            f"run {project.command('lock')}, which checks them again",
        )


def _unseal(lock: Lock) -> None:
    """Record the private files that are new. Raise if one has changed since it was first seen."""
    project = lock.project
    if not project.private:
        raise ArthoiError(f"{project.gate.manifest}: has no private row; leave out --unseal")
    seen = {name: was for entry in lock.binding for name, was in entry.private.items()}
    files = {
        row.rollout: [file for file in project.files_of([row.path]) if file.is_file()]
        for row in project.private
        if row.path.is_file()
    }
    here = {name: hash_of_arrays(each) for name, each in files.items()}
    if changed := [
        name
        for name, was in seen.items()  # Version 1 hashed the files as they were saved.
        if was != here.get(name) and was != hash_of(list(map(hash_of_file, files.get(name, []))))
    ]:
        raise NotMet(
            f"These private rollouts have changed or gone since they were unsealed:"
            f"{listing(changed)}\nA second run is not held out once you have seen the first.",
            "restore those files. To report a new run, add it to the manifest as a new method",
        )
    if not here:
        raise ArthoiError("no private row's file is here, so nothing was unsealed")
    entry, own = None, {name for each in lock.unsealed for name in each.private}
    if new := {name: content for name, content in here.items() if name not in own}:
        rows = [row for row in project.private if row.rollout in new]
        references = new_references(project, rows, lock.references)
        scores = project.score_split("private", lock.state.manifest, here)
        notes = [f"first scored: {len(rows):,} of {counted(len(project.private), 'private row')}"]
        entry = new_entry(lock, "unseal", notes, references, [scores])
        entry = entry.model_copy(update={"private": new})
    record(lock, entry)


def _refuse_sealed_cases(lock: Lock, study: Request) -> None:
    """Raise if a sealed case is listed as visible, as when a manifest has lost its `split`."""
    project = lock.project
    sealed = set(lock.history[-1].state.private_cases if lock.history and not lock.unsealed else ())
    if cases := sealed & {row.case for row in study.rows if row.split == "visible"}:
        raise NotMet(
            f"{study.manifest} lists as visible what {project.lock_name} seals:"
            f"{listing(sorted(cases))}",
            "give their rows the split `private`. If they are no longer to be held out, say so in "
            f"the gate's manifest and run {project.command('lock')}, which records it",
        )
