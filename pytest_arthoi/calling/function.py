"""A Python function that runs in a worker process."""

import sys
from pathlib import Path
from typing import Any

from pytest_arthoi.calling.process import CallFailed, LineProcess, Refused
from pytest_arthoi.errors import ArthoiError

TIME_LIMIT_S = 30.0
_IMPORT_LIMIT_S = 300.0


def result_of(answer: dict[str, Any]) -> Any:
    """Return the result in what `called` gave, or raise its error as `Refused`."""
    if "error" in answer:
        raise Refused(answer["error"])
    return answer["result"]


class FunctionWorker:
    """`module:function` or `file.py:function`, imported as `python -m` would from `folder`.

    Arguments and results cross as JSON. NumPy values and tuples arrive as numbers and lists, and
    any other object as its `repr`. After a hang or a crash, the next call starts a new worker.
    Raises `ArthoiError` if the function cannot be imported.
    """

    def __init__(
        self, spec: str, folder: Path | None = None, time_limit_s: float = TIME_LIMIT_S
    ) -> None:
        self.spec, self.folder = spec, Path(folder or "").absolute()
        self.time_limit_s = time_limit_s
        if not all(spec.rpartition(":")):
            raise ArthoiError(
                f"evaluator {spec!r}: expected module:function, as in my_eval:evaluate"
            )
        self._path = [str(Path(entry).absolute()) for entry in sys.path]
        self.file: Path | None = None
        """The file that the module was imported from."""
        try:
            self._start()
        except CallFailed as error:
            raise ArthoiError(f"evaluator {spec!r} {error}") from None

    def _start(self) -> None:
        script = Path(__file__).with_name("worker_main.py")
        self._process = LineProcess([sys.executable, "-P", str(script)], self.folder)
        answer = self._process.ask([self.spec, self._path], max(_IMPORT_LIMIT_S, self.time_limit_s))
        if "error" in answer:
            self.close()
            raise CallFailed(answer["error"])
        self.file = answer["file"] and Path(answer["file"])

    def __call__(self, *arguments: Any, limit_s: float | None = None) -> Any:
        """Return the function's result, or raise `Refused`, `Hung` or another `CallFailed`."""
        if not self._process.close.alive:
            self._start()
        return result_of(self._process.ask(arguments, limit_s or self.time_limit_s))

    def close(self) -> None:
        """End the worker, and with it all that the function remembers."""
        self._process.close()
