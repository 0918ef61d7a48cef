"""Find a function or a program, and run it under a time limit."""

import contextlib
import ctypes
import json
import os
import pkgutil
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any

from pytest_arthoi.errors import ArthoiError


class EvaluatorError(Exception):
    """The evaluator gave no usable record. The message continues "the evaluator …"."""


class Refused(EvaluatorError):
    """It raised, or exited with a status other than 0."""


class Hung(EvaluatorError):
    """It ran past its time limit."""


def _one_line(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())


def import_function(spec: str) -> Callable[..., object]:
    """Import as `python -m` would, with the working directory on the path."""
    module, _, name = spec.rpartition(":")
    if not module or not name:
        raise ArthoiError(f"evaluator {spec!r}: expected module:function, as in my_eval:evaluate")
    folder = Path.cwd()
    if module.endswith(".py"):
        folder, module = Path(module).resolve().parent, Path(module).stem
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    try:
        function: Callable[..., object] = pkgutil.resolve_name(f"{module}:{name}")
    except (Exception, SystemExit) as error:
        raise ArthoiError(f"evaluator {spec!r} cannot be imported: {_one_line(error)}") from None
    if not callable(function):
        raise ArthoiError(f"evaluator {spec!r} is a {type(function).__name__}, expected a function")
    return function


def call_function(function: Callable[[], object], limit_s: float) -> object:
    """Call in a thread that can be left behind, whatever it waits for or catches."""
    outcome: Future[object] = Future()

    def work() -> None:
        try:
            outcome.set_result(function())
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    if not wait([outcome], min(limit_s, threading.TIMEOUT_MAX)).done:
        # Ends a busy loop, which would otherwise slow every later check.
        stop = ctypes.py_object(SystemExit)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), stop)
        raise Hung(f"hung: no record within its time limit of {limit_s:.3g} s")
    if (error := outcome.exception()) is not None:
        place = traceback.extract_tb(error.__traceback__)[-1]
        raise Refused(f"raised {_one_line(error)} ({place.filename}:{place.lineno})") from error
    return outcome.result()


def split_command(line: str) -> list[str]:
    """Return the words of a command line, having checked that it can run."""
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise ArthoiError(f"evaluator command {line!r}: {error}") from None
    for placeholder in ("{rollout}", "{protocol}"):
        if placeholder not in line:
            raise ArthoiError(
                f"evaluator command {line!r} lacks {placeholder}; "
                "write it as 'prog {rollout} {protocol}'"
            )
    if shutil.which(words[0]) is None:
        raise ArthoiError(f"evaluator command {line!r}: {words[0]} is no program that can be run")
    return words


def protocol_text(config: object) -> str:
    """Return text that JSON and YAML parsers read alike: PyYAML takes 1e-05 for a string."""
    text = json.dumps(config, indent=2)
    return re.sub(r"(?m)( -?\d+)(e[-+]\d+,?)$", r"\1.0\2", text) + "\n"


def call_command(
    words: list[str], folder: Path, rollout: Path, config: object, limit_s: float
) -> object:
    """Run a program without a shell, and return the record that it prints."""
    protocol = rollout.with_name("protocol.yaml")
    protocol.write_text(protocol_text(config), encoding="utf-8")
    argv = [
        w.replace("{rollout}", str(rollout)).replace("{protocol}", str(protocol)) for w in words
    ]
    # Files, as a pipe stays open for as long as any child of the program lives.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        status = _run(argv, limit_s, cwd=folder, stdout=out, stderr=err)
        out.seek(0)
        err.seek(0)
        printed, complaint = (stream.read().decode(errors="replace") for stream in (out, err))
    if status:
        last_line = "".join((complaint.strip() or printed.strip()).splitlines()[-1:])
        raise Refused(f"exited with status {status}: {last_line:.500}")
    return _record_in(printed)


def _run(argv: list[str], limit_s: float, **options: Any) -> int:
    try:
        process = subprocess.Popen(
            argv, stdin=subprocess.DEVNULL, start_new_session=True, **options
        )
    except OSError as error:
        raise EvaluatorError(f"could not be started: {error}") from None
    try:
        # `wait(timeout)` polls, which would add a fifth to the time of a quick program.
        call_function(process.wait, limit_s)
    except BaseException:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()
        process.wait()
        raise
    return process.returncode


def _record_in(printed: str) -> object:
    """Return the last JSON object that looks most like a record. All else is the program's log."""
    decoder, found, end = json.JSONDecoder(), [], 0
    for brace in re.finditer(r'\{\s*"', printed):
        if brace.start() >= end:
            with contextlib.suppress(ValueError):
                value, end = decoder.raw_decode(printed, brace.start())
                found.append(value)
    if not found:
        raise EvaluatorError(f"printed no record as a JSON object, but {printed[-200:]!r}")
    keys = {"success", "failure_reason", "metrics"}
    return max(reversed(found), key=lambda value: len(keys & value.keys()))
