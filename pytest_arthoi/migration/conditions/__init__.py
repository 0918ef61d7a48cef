"""The migration gate, G1 to G8: may the backend's default protocol be switched?

A check returns one line that says what it verified, or raises `ArthoiError` with the next step.
None depends on another having run, and none opens a private row's file.
"""

from collections.abc import Callable
from functools import partial

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.migration.conditions import (
    aggregator,
    clusters,
    contact,
    flips,
    locked,
    production,
)
from pytest_arthoi.migration.lock.gate_file import GateFailed
from pytest_arthoi.migration.lock.project import Project
from pytest_arthoi.migration.lock.signatures import check_signature
from pytest_arthoi.storage.files import StrPath


def _evaluator_and_audit(project: Project) -> str:
    """The audit is the quicker half, and the one that fails first on a new gate."""
    audited = flips.check(project)
    return f"{production.check(project)}; {audited}"


BEFORE_THE_LOCK: dict[str, Callable[[Project], str]] = {
    "G1": partial(check_signature, gate="G1"),
    "G2": partial(check_signature, gate="G2"),
    "G3": contact.check,
    "G4": _evaluator_and_audit,
    "G5": aggregator.check,
    "G6": clusters.check,
}
CHECKS = BEFORE_THE_LOCK | {"G7": locked.check_lock, "G8": locked.check_seal}


def run_check(project: Project, name: str) -> str:
    """Run one gate. An input that it cannot use fails it, too."""
    try:
        return CHECKS[name](project)
    except GateFailed:
        raise
    except (ArthoiError, OSError) as error:  # G4 and G5 write copies, and a disk can be full.
        raise GateFailed(str(error), f"mend that, and run {name} again") from None


def gate_checks(path: StrPath) -> dict[str, Callable[[], str]]:
    """Return the eight checks by name. An absent or damaged gate file raises `ArthoiError`."""
    project = Project(path)
    return {name: partial(run_check, project, name) for name in CHECKS}
