"""The manifest of a folder of imports, to which each further import adds its rows (H34)."""

import csv
import io
from pathlib import Path
from typing import TypeAlias
from urllib.parse import quote

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.files import write_text
from pytest_arthoi.rollout.humantracker.motions import Motion

Row: TypeAlias = dict[str, str]

COLUMNS = ("method", "case", "seed", "object", "category", "rollout")


def _file_name(name: str) -> str:
    """Whatever a tracker is called, its rollouts stay inside the folder."""
    return name.replace(".", "%2E") if name in (".", "..") else quote(name, safe="+=@")


def row_of(method: str, seed: int, motion: Motion) -> Row:
    """Return the row of one scheduled rollout. Intervals resample motions, so each is an object."""
    file = f"rollouts/{_file_name(method)}/{seed}/{_file_name(motion.motion_id)}.npz"
    values = (method, motion.motion_id, str(seed), motion.motion_id, motion.category, file)
    return dict(zip(COLUMNS, values, strict=True))


def read_rows(manifest: Path) -> list[Row]:
    """Return the rows that earlier imports left."""
    if not manifest.exists():
        return []
    try:
        with manifest.open(encoding="utf-8-sig", newline="") as stream:
            table = csv.DictReader(stream, restval="")
            rows = list(table)
            if set(table.fieldnames or ()) >= set(COLUMNS) and not any(None in r for r in rows):
                return [row for row in rows if "".join(row.values()).strip()]
    except (OSError, UnicodeError, csv.Error):
        pass
    raise ArthoiError(
        f"{manifest}: is no manifest that an import wrote (comma-separated UTF-8 with the columns "
        f"{', '.join(COLUMNS)}), so it is left alone; give another --out"
    )


def write_rows(path: Path, rows: list[Row], earlier: list[Row]) -> None:
    """Write `rows`. Columns that the user added, such as `exclude`, keep their values."""

    def key(row: Row) -> tuple[str, ...]:
        return row["method"], row["case"], row["seed"], row["rollout"]

    before = {key(row): row for row in earlier}
    text = io.StringIO()
    table = csv.DictWriter(text, list(earlier[0] if earlier else COLUMNS), lineterminator="\n")
    table.writeheader()
    table.writerows(before.get(key(row), {}) | row for row in sorted(rows, key=key))
    write_text(path, text.getvalue())
