"""The lines of `records.jsonl`: a row's manifest columns, then its record."""

import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

from pytest_arthoi.engine import Protocol
from pytest_arthoi.engine.record import RECORD_VERSION
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.storage.dotted import nested
from pytest_arthoi.storage.manifest_cells import COLUMNS
from pytest_arthoi.study.columns import values_if_missing
from pytest_arthoi.study.extensions import extra_columns
from pytest_arthoi.study.runner import Scores
from pytest_arthoi.study.scoring import encode

_RECORD_KEYS = {"schema_version", "protocol", "success", "failure_reason", "metrics", "gates"}
_TAKEN = _RECORD_KEYS | {"skipped_gates", "error"}


def record_lines(
    scores: Scores, header: Mapping[str, Any], added: Mapping[str, Floats]
) -> Iterator[bytes]:
    """Yield a line per row. A stored record is joined on as it is, with no need to parse it."""
    rows = scores.rows
    used = [name for name in COLUMNS if any(getattr(row, name) is not None for row in rows)]
    extra = sorted({name for row in rows for name in row.extra})
    taken = _TAKEN | extra_columns().keys()
    renamed = {name: f"manifest_{name}" if name in taken else name for name in extra}
    stored, stated = (
        b'"status":%b' % json.dumps(status).encode()
        for status in (scores.protocol.status, header["status"])
    )
    unscored = unscored_record(scores.protocol, header)
    for index, row in enumerate(rows):
        line = {name: getattr(row, name) for name in used}
        line["motion_type"] = scores.motion_types[index]
        line |= {key: row.extra.get(name, "") for name, key in renamed.items()}
        line |= {name: None if math.isnan(v[index]) else v[index] for name, v in added.items()}
        if scores.states[index] == "scored":
            record = scores.record_json(index).replace(stored, stated, 1)
            yield b"%b,%b\n" % (encode(line)[:-1].encode(), record[1:])
        else:
            cause = {"failure_reason": scores.states[index], "error": scores.errors.get(index)}
            yield f"{encode(line | unscored | cause)}\n".encode()


def unscored_record(protocol: Protocol, header: Mapping[str, Any]) -> dict[str, Any]:
    """The record of a missing or invalid rollout holds just what it counts as."""
    counted_as = {
        path: bool(value) if path.endswith((".passed", ".completed")) else value
        for path, value in values_if_missing(protocol).items()
        if path != "success"
    }
    return {
        "schema_version": RECORD_VERSION,
        "protocol": header,
        "success": None if protocol.primary is None else False,
        "failure_reason": None,
        "metrics": nested(counted_as),
    }
