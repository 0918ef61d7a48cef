"""The thin boundary that a backend calls after each rollout. It holds no formula."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.files import StrPath, write_json
from pytest_arthoi.metric import Record, evaluate
from pytest_arthoi.protocol import ProtocolSource
from pytest_arthoi.rollout.sources import RolloutSource, label_of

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

    `output` is a file or an existing folder. Without it the record goes beside the rollout's file,
    and a rollout in memory is only scored.
    """
    record = evaluate(rollout, protocol, layout=layout, urdf=urdf, diagnostics=diagnostics)
    if output is not None:
        target = Path(output, RECORD_FILE) if Path(output).is_dir() else Path(output)
    elif isinstance(rollout, Mapping):
        return record
    else:
        target = Path(rollout).with_name(RECORD_FILE)
        if target.exists() and not _is_our_record(target):
            raise RolloutError(
                f"{target}: holds another evaluator's verdict, which an audit may need; "
                "move it, or pass `output=`"
            )
    write_json(target, record, inputs=files_read(rollout, protocol, layout, urdf))
    return record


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
