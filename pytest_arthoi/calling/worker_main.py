"""The worker's side of `FunctionWorker`. It is run as a script, and imports only the function.

The first line of input says what to import. Each later line holds the arguments of one call.
"""

import json
import os
import pkgutil
import queue
import sys
import threading
import time
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO, Any

_SECONDS_TO_EXIT = 2


def plain(value: Any, depth: int = 12) -> Any:
    """Return a copy in the types of JSON. What has no such form becomes its `repr`."""
    if value is None or type(value) in (float, int, str, bool):
        return value
    if depth and isinstance(value, Mapping):
        return {str(key): plain(entry, depth - 1) for key, entry in value.items()}
    if depth and isinstance(value, list | tuple):
        return [plain(entry, depth - 1) for entry in value]
    if depth and hasattr(type(value), "tolist"):
        return plain(value.tolist(), depth - 1)
    return value if isinstance(value, float | int | str) else f"{value!r:.200}"


def _one_line(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())


def _listen(stream: IO[bytes], requests: queue.SimpleQueue[bytes]) -> None:
    """Pass on each line. At the end the caller is gone, so exit even if the function is busy."""
    for line in stream:
        requests.put(line)
    requests.put(b"")
    time.sleep(_SECONDS_TO_EXIT)
    os._exit(1)


def imported(spec: str) -> tuple[Any, str | None]:
    """Import `module:function` or `file.py:function`. Return it, and its module's file."""
    module, _, name = spec.rpartition(":")
    home = Path.cwd()
    if module.endswith(".py"):
        home, module = Path(module).resolve().parent, Path(module).stem
    sys.path.insert(0, str(home))
    return pkgutil.resolve_name(f"{module}:{name}"), getattr(sys.modules[module], "__file__", None)


def called(function: Callable[..., object], arguments: list[Any]) -> dict[str, Any]:
    """Return what a call gave, under `result` or under `error`."""
    try:
        return {"result": plain(function(*arguments))}
    except (Exception, SystemExit) as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        return {"error": f"raised {_one_line(error)} ({place.filename}:{place.lineno})"}


def main() -> None:
    """Answer on a private copy of standard output, so that the function may print."""
    stream, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(stream, requests), daemon=True).start()

    def answer(content: dict[str, Any]) -> None:
        sys.stdout.flush()
        answers.write(json.dumps(content).encode() + b"\n")
        answers.flush()

    spec, sys.path[:] = json.loads(requests.get())
    try:
        function, file = imported(spec)
    except (Exception, SystemExit) as error:
        return answer({"error": f"cannot be imported: {_one_line(error)}"})
    if not callable(function):
        return answer({"error": f"is a {type(function).__name__}, expected a function"})
    answer({"file": file})
    for line in iter(requests.get, b""):
        answer(called(function, json.loads(line)))
    return None


if __name__ == "__main__":
    main()
