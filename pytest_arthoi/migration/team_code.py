"""Run the team's backend or aggregator in a process of its own, from the gate's folder."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from pytest_arthoi.calling import CallFailed, FunctionWorker
from pytest_arthoi.calling.process import run_once
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.migration.gate_file import Code, NotMet
from pytest_arthoi.migration.project import Project
from pytest_arthoi.migration.sources import words_of

_TIME_LIMIT_S = 120.0


@contextmanager
def running(
    project: Project, code: Code, role: str, placeholder: str
) -> Iterator[Callable[[Path], Any]]:
    """Yield a function that gives the code one path, and returns its answer."""
    with ExitStack() as processes:
        call: Callable[[str], Any]
        if code.function:
            worker = FunctionWorker(code.function, project.folder, _TIME_LIMIT_S)
            call = processes.enter_context(closing(worker))
        elif placeholder in (line := code.command or ""):
            call = partial(_run, line, placeholder, project.folder)
        else:
            raise ArthoiError(f"{role}: {line!r} lacks {placeholder}, as in 'prog {placeholder}'")
        try:
            yield lambda path: call(str(path))
        except CallFailed as error:
            raise NotMet(
                f"The {role} {code.label} {error}",
                f"correct the {role}. Its only argument is the path of a {placeholder.strip('{}')} "
                "in a temporary folder",
            ) from None


def _run(line: str, placeholder: str, folder: Path, path: str) -> Any:
    """Return the JSON that a program prints, or None if it prints something else."""
    words = [word.replace(placeholder, path) for word in words_of(line)]
    with suppress(json.JSONDecodeError):
        return json.loads(run_once(words, folder, _TIME_LIMIT_S))
    return None
