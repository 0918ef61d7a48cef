"""Goldens as syrupy snapshots: one JSON file each, at a stated path, equal up to rounding."""

import json
import math
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from syrupy.assertion import SnapshotAssertion
from syrupy.data import SnapshotCollections
from syrupy.extensions.json import JSONSnapshotExtension

from pytest_arthoi.conformance.differences import MISSING
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.storage.files import encoded, whole_file

GOLDEN_VERSION = 1


class Change(NamedTuple):
    field: tuple[str, ...]
    golden: Any
    now: Any


def changes(golden: Any, now: Any, field: tuple[str, ...] = ()) -> Iterator[Change]:
    """Yield each leaf at which two JSON values differ by more than rounding."""
    if isinstance(golden, list) and isinstance(now, list) and len(golden) == len(now):
        golden, now = dict(enumerate(golden)), dict(enumerate(now))
    if isinstance(golden, dict) and isinstance(now, dict):
        for key in {**golden, **now}:
            yield from changes(golden.get(key, MISSING), now.get(key, MISSING), (*field, str(key)))
    elif isinstance(golden, float) and isinstance(now, float):
        # An angle near 0 comes from an arc cosine, which turns 1e-16 of rounding into 1e-6°.
        if not math.isclose(
            golden, now, rel_tol=1e-7, abs_tol=1e-5 if "deg" in field[-1] else 1e-8
        ):
            yield Change(field, golden, now)
    elif golden != now or isinstance(golden, bool) != isinstance(now, bool):
        yield Change(field, golden, now)


def _parsed(content: str | bytes) -> dict[str, Any] | None:
    try:
        value = json.loads(content)
    except ValueError:
        return None
    return value if isinstance(value, dict) and "schema_version" in value else None


class GoldenExtension(JSONSnapshotExtension):
    """The snapshot's name is its path."""

    @classmethod
    def get_location(cls, *, test_location: Any, index: Any) -> str:
        return str(index)

    @classmethod
    def get_snapshot_name(cls, *, test_location: Any, index: Any = 0) -> str:
        return Path(str(index)).stem

    @classmethod
    def write_snapshot(cls, *, snapshot_location: str, snapshots: list[Any], **_: Any) -> None:
        """syrupy writes when the run ends, too late to fail a test. So the test has written."""

    def read_snapshot_data_from_location(self, *, snapshot_location: str, **_: Any) -> str | None:
        path = Path(snapshot_location)
        return path.read_text("utf-8-sig", "replace") if path.is_file() else None

    def discover_snapshots(self, **_: Any) -> SnapshotCollections:
        """Show syrupy no file, so that it deletes none. Orphans have a check of their own."""
        return SnapshotCollections()

    def serialize(self, data: str, **_: Any) -> str:
        return data

    def matches(self, *, serialized_data: Any, snapshot_data: Any) -> bool:
        return not any(changes(_parsed(snapshot_data), _parsed(serialized_data)))


def compare_with_golden(
    snapshot: SnapshotAssertion, path: Path, value: dict[str, Any], *, may_write: bool
) -> list[Change]:
    """Return how `value` differs from its golden, having updated that if the run asks for it.

    Raises `ArthoiError` for a golden that is missing, damaged or of a newer format.
    """
    exact = json.dumps({"schema_version": GOLDEN_VERSION, **value})
    rounded = json.loads(exact, parse_float=lambda number: float(f"{float(number):.9g}"))
    text = json.dumps(rounded, indent=1, ensure_ascii=False) + "\n"
    golden = _parsed(path.read_bytes()) if path.is_file() else None
    if golden is not None and golden["schema_version"] != GOLDEN_VERSION:
        raise ArthoiError(f"the golden {path} is of a newer format; upgrade pytest-arthoi")
    snapshot = snapshot.use_extension(GoldenExtension)
    if not may_write:
        snapshot.update_snapshots = False
        vars(snapshot)["update_new_snapshots_only"] = False  # An option of newer syrupy releases.
    found = list(changes(golden, rounded))
    only_new = getattr(snapshot, "update_new_snapshots_only", False) and not path.is_file()
    writes = found and (snapshot.update_snapshots or only_new)
    with whole_file(path) if writes else nullcontext() as stream:
        agrees = snapshot(name=str(path)) == text
        result = snapshot.executions[snapshot.num_executions - 1]
        if result.exception:
            raise ArthoiError(str(result.exception))
        if stream:
            stream.write(encoded(text))
    if agrees:
        return []
    if golden is None:
        advice = "write it with --snapshot-update" if may_write else "reinstall pytest-arthoi"
        raise ArthoiError(
            f"the golden {path} is {'damaged' if path.exists() else 'missing'}; {advice}"
        )
    return found
