"""G7 and G8: the lock still matches, and nothing has changed since private rows were scored."""

from pytest_arthoi.migration.lock import Lock
from pytest_arthoi.migration.lock.gate_file import GateFailed
from pytest_arthoi.migration.lock.project import Project
from pytest_arthoi.study.notes import counted


def check_lock(project: Project) -> str:
    """G7."""
    lock = Lock(project)
    state = lock.require_match().state
    parts = [f"protocol {state.protocol}", *["layout"] * bool(state.layout), "manifest"]
    parts += ["stored verdicts"] * bool(state.stored_verdicts)
    line = f"{', '.join(parts)} and evaluator match the lock of {lock.history[-1].date}"
    if amendments := sum(entry.event == "amendment" for entry in lock.history):
        line += f", with {counted(amendments, 'amendment')}"
    if stale := lock.stale_evidence():
        line += (
            f". Changed since: {', '.join(stale)}, so a study says `provisional` until "
            f"{project.command('lock')} has checked the gate again"
        )
    return line


def check_seal(project: Project) -> str:
    """G8. It passes while the rows are still sealed, as the switch need not wait for them."""
    lock = Lock(project)
    lock.require_no_change_since_unsealing()
    private = counted(len(project.private), "private row")
    if not lock.history:
        raise GateFailed(
            f"No lock seals the manifest's {private}.",
            f"when G1 to G6 pass, run {project.command('lock')}",
        )
    if not lock.unsealed:
        return f"{private} under seal; the lock records no unsealing"
    if project.gate.unsealed is None:
        raise GateFailed(
            f"The lock records an unsealing on {lock.unsealed[0].date}, but `unsealed` is gone "
            f"from {project.name}.",
            f"run {project.command('lock')}, which writes it again",
        )
    times = counted(sum(entry.event == "unseal" for entry in lock.unsealed), "unsealing")
    return f"nothing locked has changed since {lock.unsealed[0].date}; the lock records {times}"
