"""Find out whether a team's old evaluator only wraps the engine. It runs in a worker process."""

import pkgutil
import sys
from types import FrameType
from typing import Any


def protocols_used(root: str, function: str, path: str, config: dict[str, Any]) -> list[str]:
    """Call `module:function` from the folder `root`, and name each protocol that the engine ran."""
    sys.path.insert(0, root)
    call, names = pkgutil.resolve_name(function), []

    def watch(frame: FrameType, event: str, _: object) -> None:
        if event == "call" and frame.f_globals.get("__name__") == "pytest_arthoi.metric":
            names.append(getattr(frame.f_locals.get("protocol"), "name", ""))

    sys.setprofile(watch)
    try:
        call(path, config)
    finally:
        sys.setprofile(None)
    return sorted(set(names))
