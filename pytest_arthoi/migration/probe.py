"""Find out whether a team's old evaluator only wraps the engine. It runs in a worker process."""

import sys
from types import FrameType
from typing import Any

from pytest_arthoi.calling.worker_main import imported


def protocols_used(spec: str, path: str, config: dict[str, Any]) -> list[str]:
    """Call the function that `spec` names, and name each protocol that the engine ran."""
    call, names = imported(spec)[0], []

    def watch(frame: FrameType, event: str, _: object) -> None:
        if event == "call" and frame.f_globals.get("__name__") == "pytest_arthoi.metric":
            names.append(getattr(frame.f_locals.get("protocol"), "name", ""))

    sys.setprofile(watch)
    try:
        call(path, config)
    finally:
        sys.setprofile(None)
    return sorted(set(names))
