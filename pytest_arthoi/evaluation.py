"""The thin boundary that a backend calls after each rollout. It holds no formula."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pytest_arthoi.engine import ProtocolSource
from pytest_arthoi.errors import ArthoiError, RolloutError
from pytest_arthoi.metric import Record, evaluate
from pytest_arthoi.rollout.sources import RolloutSource, label_of
from pytest_arthoi.storage.files import StrPath, json_text, write_text
from pytest_arthoi.storage.publishing import check_replaceable, json_kind, publish_file

if TYPE_CHECKING:
    from pytest_arthoi.rollout.layout import LayoutSource

RECORD_FILE = "evaluation.json"


def _holds_records(content: Any) -> bool:
    """One record, or what `--protocol all` gives: for each protocol a record or a refusal."""
    found = [content] if "protocol" in content else list(content.values())
    records = [each for each in found if each.keys() != {"not_applicable"}]
    return bool(records) and all(
        each["protocol"]["signature"] and "gates" in each for each in records
    )


RECORDS = json_kind("a record of this package", _holds_records)


def evaluate_physics_rollout(
    rollout: RolloutSource,
    protocol: ProtocolSource,
    *,
    layout: "LayoutSource | None" = None,
    urdf: StrPath | None = None,
    diagnostics: bool = False,
    output: StrPath | None = None,
) -> Record:
    """Score a rollout as `evaluate` does, and write the record as `evaluation.json`.

    Args:
        rollout, protocol, layout, urdf, diagnostics: As for `evaluate`.
        output: A file, or a folder that exists or ends in a slash. By default the record is written
            beside the rollout's file. For a rollout in memory, it is then not written.

    Returns:
        The record.
    """
    record = evaluate(rollout, protocol, layout=layout, urdf=urdf, diagnostics=diagnostics)
    if output is None:
        if isinstance(rollout, Mapping):
            return record
        output = Path(rollout).parent
    text, inputs = json_text(record), files_read(rollout, protocol, layout, urdf)
    if Path(output).is_dir() or os.fspath(output).endswith(("/", os.sep)):
        output = Path(output, RECORD_FILE)
        try:
            check_replaceable(output, RECORDS)
        except ArthoiError:
            raise RolloutError(
                f"{output}: holds another evaluator's verdict, which an audit may need; "
                "move it, or give `output=` the name of a file"
            ) from None
        write_text(output, text, inputs=inputs)
    else:
        publish_file(output, text, RECORDS, inputs)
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
