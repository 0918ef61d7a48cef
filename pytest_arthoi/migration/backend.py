"""The second half of G7: the backend's real entry point publishes the locked protocol."""

import json
import math
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from pytest_arthoi.calling import Refused
from pytest_arthoi.engine.record import AnyRecord
from pytest_arthoi.errors import RolloutError
from pytest_arthoi.evaluation import RECORD_FILE
from pytest_arthoi.metric import evaluate
from pytest_arthoi.migration.gate_file import NO_BACKEND, NotMet
from pytest_arthoi.migration.project import Project, listing
from pytest_arthoi.migration.team_code import running
from pytest_arthoi.rollout.archive import load_arrays, temporary_file
from pytest_arthoi.rollout.axes import rows_of
from pytest_arthoi.storage.dotted import flattened
from pytest_arthoi.words import counted

_MOST_CALLS, _MOST_STARTS = 500, 8
_SIGNATURE = "protocol.signature"

Flat: TypeAlias = dict[str, Any]
"""A record, by dotted paths."""


def check(project: Project) -> str:
    """Call the backend as production does, with no protocol, on copies of visible rollouts."""
    backend = project.gate.backend
    if backend.label is None:
        raise NotMet(
            "The gate names no backend, so nothing checks what production publishes.",
            "name the function that scores a rollout in production, with "
            f"{project.command('gate set --backend module:function')}. If only `arthoi study` "
            f"scores your rollouts, give `--backend {NO_BACKEND}`",
        )
    if backend.function == NO_BACKEND:
        return "the gate says that there is no backend to switch"
    sample, scores = _sample(project), project.scores
    if not sample:
        raise NotMet("No visible rollout can be scored.", "check the manifest's `rollout` paths")
    final = True
    with running(project, backend, "backend", "{rollout}") as call:
        for index in sample:
            row = scores.rows[index]
            records = list(_published(project, row.path, call))
            _require_equal(project, records, scores.record(index) or {}, row.rollout)
            final &= all(each.get("protocol.status") == "final" for each in records)
        if not project.layout:
            _require_no_fallback(project, call)
    line = f"{backend.label} publishes it on {counted(len(sample), 'rollout')}"
    if not final:
        line += f" (its records say `final` only with {project.lock_file.name} as their protocol)"
    return line


def _require_equal(
    project: Project, records: list[Flat], expected: AnyRecord, rollout: str
) -> None:
    faults = [fault for each in records for fault in _faults(each, flattened(expected))]
    if faults or not records:
        nothing = f"it returned no record, and wrote no {RECORD_FILE} beside the rollout"
        lock = project.lock_file.name
        raise NotMet(
            f"The backend {project.gate.backend.label} does not publish the locked protocol:"
            f"{listing([f'on {rollout}', *dict.fromkeys(faults or [nothing])])}",
            f"make {lock} the backend's default protocol, as in "
            f'`evaluate(rollout, "{lock}")`, and publish the whole record',
        )


def _sample(project: Project) -> list[int]:
    """Take the scored rows. One of each verdict and motion type comes first, then of each case."""
    scores = project.scores
    scored = scores.scored()
    kinds = {(scores.failure_reasons[at], scores.motion_types[at]): at for at in scored}
    cases = {scores.rows[at].case: at for at in scored}
    most = _MOST_STARTS if project.gate.backend.command else _MOST_CALLS
    return list(dict.fromkeys([*kinds.values(), *cases.values(), *scored]))[:most]


def _require_no_fallback(project: Project, call: Callable[[Path], Any]) -> None:
    """Raise if the backend turns to its old evaluator on a run that crashed, or is refused."""
    scores, protocol = project.scores, project.protocol
    passed = (row for row, x in zip(scores.rows, scores.column("success"), strict=True) if x == 1)
    simulated = [name for name in protocol.required if rows_of(name) == "S"]
    if not simulated or (row := next(passed, None)) is None:
        return

    def published(arrays: dict[str, Any]) -> list[Flat]:
        with temporary_file(arrays, row.path.name) as file:
            return list(_published(project, file, call))

    arrays = dict(load_arrays(row.path))
    crashed = arrays | {"termination": "crash", "valid_frames": len(arrays[simulated[0]]) // 2}
    with suppress(RolloutError):
        expected = evaluate(crashed, protocol)
        _require_equal(project, published(crashed), expected, f"{row.rollout}, cut by a crash")
    absent = min(simulated, key=lambda name: ("contact" not in name, name))
    del arrays[absent]
    with suppress(Refused):
        records = published(arrays)  # It may supply the array itself.
        if any(x.get("success") and x.get(_SIGNATURE) != protocol.signature for x in records):
            raise NotMet(
                f"The backend {project.gate.backend.label} publishes a success for a rollout that "
                f"the protocol refuses: {row.rollout} without {absent}.",
                "let the backend raise the error, or publish a failure",
            )


def _published(project: Project, rollout: Path, call: Callable[[Path], Any]) -> Iterator[Flat]:
    """Yield what the backend returns and what it writes. It never sees the team's own files."""
    with tempfile.TemporaryDirectory(prefix="arthoi-") as folder:
        files = [file.absolute() for file in project.files_of([rollout]) if file.is_file()]
        copies = [Path(folder, *file.parts[1:]) for file in files]
        for file, copy in zip(files, copies, strict=True):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
        if isinstance(returned := call(copies[0]), Mapping):
            yield flattened(dict(returned))
        if (written := copies[0].with_name(RECORD_FILE)).is_file():
            try:
                yield flattened(dict(json.loads(written.read_bytes())))
            except (ValueError, TypeError):
                yield {}


def _faults(found: Flat, wanted: Flat) -> Iterator[str]:
    """Name each difference: in the signature, the verdict, the figures and the limits."""
    signature = wanted[_SIGNATURE]
    if _SIGNATURE not in found:
        yield f"its record has no protocol.signature; expected {signature}"
    elif found[_SIGNATURE] != signature:
        name = f"{found.get('protocol.name', 'protocol')} {found[_SIGNATURE]}"
        yield f"it scores under {name}, and {signature} is locked"
    figures = [path for path in wanted if path.startswith("metrics.") and path in found]
    if _SIGNATURE in found and not figures:
        yield "its record has none of the protocol's figures under `metrics`"
    # A team's own evaluator may list its gates in another way.
    listed = all(found.get(path) == name for path, name in wanted.items() if _is_gate(path, "name"))
    limits = (path for path in wanted if listed and _is_gate(path, "limit") and path in found)
    for path in ("success", "failure_reason", *figures, *limits):
        if not _same(found.get(path), wanted[path]):
            yield f"{path} is {found.get(path)!r}, expected {wanted[path]!r}"


def _is_gate(path: str, key: str) -> bool:
    return path.startswith("gates.") and path.endswith(f".{key}")


def _same(found: Any, expected: Any) -> bool:
    if isinstance(expected, float) and isinstance(found, int | float):
        return math.isclose(found, expected, rel_tol=1e-4, abs_tol=1e-4)
    return bool(found == expected)
