"""The thin boundary that a backend calls after each rollout. It holds no formula."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pytest_arthoi.engine import ProtocolSource
from pytest_arthoi.errors import ArthoiError, RolloutError
from pytest_arthoi.metric import Record, evaluate
from pytest_arthoi.rollout.sources import RolloutSource, label_of
from pytest_arthoi.storage.files import StrPath, whole_file

if TYPE_CHECKING:
    from pytest_arthoi.rollout.layout import LayoutSource

RECORD_FILE = "evaluation.json"


def evaluate_physics_rollout(
    rollout: RolloutSource,
    protocol: ProtocolSource,
    *,
    layout: "LayoutSource | None" = None,
    urdf: StrPath | None = None,
    diagnostics: bool = False,
    output: StrPath | None = None,
) -> Record:
    """Score a rollout as `evaluate` does, and publish the record as `evaluation.json`.

    `output` is a file, or a folder that exists or ends in a slash. Without it the record goes
    beside the rollout's file, and a rollout in memory is only scored.
    """
    record = evaluate(rollout, protocol, layout=layout, urdf=urdf, diagnostics=diagnostics)
    if output is None:
        if isinstance(rollout, Mapping):
            return record
        output = Path(rollout).parent
    if Path(output).is_dir() or os.fspath(output).endswith(("/", os.sep)):
        output = Path(output, RECORD_FILE)
        if output.exists() and not _is_our_record(output):
            raise RolloutError(
                f"{output}: holds another evaluator's verdict, which an audit may need; "
                "move it, or give `output=` the name of a file"
            )
    write_result(output, record, files_read(rollout, protocol, layout, urdf))
    return record


def write_result(path: StrPath, content: Any, inputs: Sequence[StrPath] = ()) -> None:
    """Write JSON, but never over a rollout, a layout or any other file that is not JSON."""
    with whole_file(path, inputs=inputs) as stream:
        if Path(path).exists() and Path(path).suffix.lower() != ".json":
            with Path(path).open("rb") as earlier:
                if earlier.read(2) not in (b"", b"{\n"):
                    raise ArthoiError(f"{path}: is already there, and is not JSON; choose another")
        text = json.dumps(content, indent=2, allow_nan=False, ensure_ascii=False)
        stream.write(f"{text}\n".encode(errors="backslashreplace"))


def files_read(
    rollout: RolloutSource,
    protocol: ProtocolSource,
    layout: "LayoutSource | None",
    urdf: StrPath | None,
) -> list[StrPath]:
    """Return the files that a record is made from. It must not be written over any of them."""
    given = [x for x in (rollout, protocol, layout, urdf) if isinstance(x, str | os.PathLike)]
    if layout is None:
        return given
    from pytest_arthoi.rollout.layout import load_layout

    return [*given, *load_layout(layout).files_read(label_of(rollout))]


def _is_our_record(path: Path) -> bool:
    try:
        return "signature" in json.loads(path.read_bytes())["protocol"]
    except (OSError, ValueError, LookupError, TypeError):
        return False
