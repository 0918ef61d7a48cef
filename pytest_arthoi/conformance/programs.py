"""An evaluator that is a program: started for each rollout, or once for all of them."""

import contextlib
import json
import re
import shlex
import shutil
from pathlib import Path

from pytest_arthoi.calling.process import CallFailed, LineProcess, Refused, run_once
from pytest_arthoi.errors import ArthoiError

_PLACEHOLDERS = ("{rollout}", "{protocol}")
_LONG_LIVED = (
    ". A command without {rollout} and {protocol} is started once, and has to answer each line of "
    "its input with one line, and flush it"
)


def protocol_text(config: object) -> str:
    """Return text that JSON and YAML parsers read alike: PyYAML takes 1e-05 for a string."""
    text = json.dumps(config, indent=2)
    return re.sub(r"(?m)( -?\d+)(e[-+]\d+,?)$", r"\1.0\2", text) + "\n"


class Command:
    """A command line. It is long-lived if it has neither `{rollout}` nor `{protocol}`."""

    def __init__(self, line: str, folder: Path) -> None:
        try:
            self._words = shlex.split(line) or [line]
        except ValueError as error:
            raise ArthoiError(f"evaluator command {line!r}: {error}") from None
        absent = [each for each in _PLACEHOLDERS if each not in line]
        if len(absent) == 1:
            raise ArthoiError(
                f"evaluator command {line!r} lacks {absent[0]}; "
                "write it as 'prog {rollout} {protocol}'"
            )
        with contextlib.chdir(folder):
            if shutil.which(program := self._words[0]) is None:
                raise ArthoiError(
                    f"evaluator command {line!r}: {program} is not a program that can be run"
                )
        self.long_lived, self._folder = bool(absent), folder
        self._process: LineProcess | None = None
        self._has_answered = False

    def __call__(self, rollout: str, config: object, *, limit_s: float) -> object:
        """Return the record that the program prints. The protocol is saved beside the rollout."""
        protocol = Path(rollout).with_name("protocol.yaml")
        protocol.write_text(protocol_text(config), encoding="utf-8")
        return (self._ask if self.long_lived else self._run)(rollout, str(protocol), limit_s)

    def close(self) -> None:
        """End a long-lived program. The next call starts it again."""
        if self._process:
            self._process.close()

    def _ask(self, rollout: str, protocol: str, limit_s: float) -> object:
        if not (self._process and self._process.close.alive):
            self._process = LineProcess(self._words, self._folder)
        try:
            answer = self._process.ask({"rollout": rollout, "protocol": protocol}, limit_s)
        except CallFailed as error:
            error.args = (f"{error}{'' if self._has_answered else _LONG_LIVED}",)
            raise
        self._has_answered = True
        if isinstance(answer, dict) and answer.get("error") is not None and "metrics" not in answer:
            raise Refused(f"answered with the error {answer['error']!s:.500}")
        return answer

    def _run(self, rollout: str, protocol: str, limit_s: float) -> object:
        argv = [
            w.replace("{rollout}", rollout).replace("{protocol}", protocol) for w in self._words
        ]
        return _record_in(run_once(argv, self._folder, limit_s))


def _record_in(printed: str) -> object:
    """The record is the JSON object that begins a line and has a mapping under `metrics`."""
    records = []
    for brace in re.finditer(r"(?m)^\{", printed):
        with contextlib.suppress(ValueError):
            value = json.JSONDecoder().raw_decode(printed, brace.start())[0]
            records += [value] * isinstance(value.get("metrics"), dict)
    if len(records) > 1:
        raise CallFailed(
            f"printed {len(records)} JSON objects with `metrics`; write logs to standard error"
        )
    if not records:
        raise CallFailed(
            "printed no record (a JSON object with `metrics` that begins a line), but "
            f"{printed[-200:]!r}"
        )
    return records[0]
