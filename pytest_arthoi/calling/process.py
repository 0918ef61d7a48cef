"""Child processes: one that runs once, and one that answers each line of JSON with a line."""

import contextlib
import json
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any

_SECONDS_TO_EXIT = 2


class CallFailed(Exception):
    """The code gave no usable answer. The message continues "the evaluator …"."""


class Refused(CallFailed):
    """It raised, or its process ended with a status other than 0."""


class Hung(CallFailed):
    """It ran past its time limit."""

    def __init__(self, limit_s: float, more: str = "") -> None:
        super().__init__(f"hung: no record within its time limit of {limit_s:.3g} s{more}")


def start(
    argv: Sequence[str], folder: Path, stdin: int, stdout: int | IO[bytes], stderr: int | IO[bytes]
) -> subprocess.Popen[bytes]:
    """Start a program without a shell, in a process group of its own."""
    try:
        return subprocess.Popen(
            argv, cwd=folder, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True
        )
    except OSError as error:
        raise CallFailed(f"could not be started: {error}") from None


def kill(process: subprocess.Popen[bytes]) -> None:
    """End a process that `start` made, and its children."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()
    process.wait()


def exited(status: int, output: str) -> CallFailed:
    """Return the error of a process that has ended, with the last line of its output."""
    last_line = "".join(output.strip().splitlines()[-1:])
    return (Refused if status else CallFailed)(f"exited with status {status}: {last_line:.500}")


def run_once(argv: Sequence[str], folder: Path, limit_s: float) -> str:
    """Return what a program prints, or raise `CallFailed`."""
    # Files, as a pipe stays open for as long as any child of the program lives.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        status = _waited(start(argv, folder, subprocess.DEVNULL, out, err), limit_s)
        out.seek(0)
        err.seek(0)
        printed, logged = (stream.read().decode(errors="replace") for stream in (out, err))
    if status:
        raise exited(status, logged.strip() or printed)
    return printed


def _waited(process: subprocess.Popen[bytes], limit_s: float) -> int:
    """Return the exit status. `wait(timeout)` polls, and would slow a quick program by a fifth."""
    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(process.wait).result(min(limit_s, threading.TIMEOUT_MAX))
        except TimeoutError:
            raise Hung(limit_s) from None
        finally:
            if process.returncode is None:
                kill(process)


class LineProcess:
    """A process that answers lines of JSON. Its standard error is shown after each answer."""

    def __init__(self, argv: Sequence[str], folder: Path) -> None:
        # A file, as a full pipe would block the process.
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self._shown = 0
        self._process = start(argv, folder, subprocess.PIPE, subprocess.PIPE, self._log)
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(
            target=_read, args=(self._process.stdout, self._lines), daemon=True
        ).start()
        self.close = weakref.finalize(self, _close, self._process, self._log)
        """Ends the process. `close.alive` says whether it can still be asked."""

    def ask(self, request: Any, limit_s: float) -> Any:
        """Return the answer, or end the process and raise `CallFailed`."""
        assert self._process.stdin, "it is a pipe"
        try:
            with contextlib.suppress(OSError):  # The end of its output tells that it is gone.
                self._process.stdin.write(json.dumps(request).encode() + b"\n")
                self._process.stdin.flush()
            return self._answer(limit_s)
        except BaseException:
            kill(self._process)
            self.close()
            raise

    def _answer(self, limit_s: float) -> Any:
        try:
            line = self._lines.get(timeout=min(limit_s, threading.TIMEOUT_MAX))
            status = None if line else self._process.wait(_SECONDS_TO_EXIT)
        except (queue.Empty, subprocess.TimeoutExpired):
            raise Hung(limit_s) from None
        finally:
            self._log.seek(self._shown)
            logged = self._log.read().decode(errors="replace")
            self._shown = self._log.tell()
            sys.stderr.write(logged)
        if status is not None:
            raise exited(status, logged)
        try:
            return json.loads(line)
        except ValueError:
            raise CallFailed(
                f"printed {line.decode(errors='replace').strip()!r:.200}, which is not a line of "
                "JSON; write logs to standard error"
            ) from None


def _read(stream: IO[bytes], lines: queue.SimpleQueue[bytes]) -> None:
    with stream:
        for line in stream:
            lines.put(line)
    lines.put(b"")


def _close(process: subprocess.Popen[bytes], log: IO[bytes]) -> None:
    assert process.stdin, "it is a pipe"
    with log:
        with contextlib.suppress(OSError):
            process.stdin.close()
        try:
            process.wait(_SECONDS_TO_EXIT)
        except subprocess.TimeoutExpired:
            kill(process)
