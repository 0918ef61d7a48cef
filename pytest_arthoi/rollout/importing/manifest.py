"""The manifest of a folder of imports, to which each further import adds its rows (S1, H34)."""

import csv
from pathlib import Path
from typing import TypeAlias
from urllib.parse import quote

from pytest_arthoi.errors import ArthoiError

Row: TypeAlias = dict[str, str]

MANIFEST = "manifest.csv"
COLUMNS = ("method", "case", "seed", "object", "category", "rollout")


def file_name(name: str) -> str:
    """Return a name that every system takes, and that stays inside the folder whatever it was."""
    safe = "".join(each if each.isalnum() else quote(each, safe="+=@") for each in name)
    return safe.replace(".", "%2E") if name.startswith(".") or name.endswith(".") else safe


def read_rows(manifest: Path) -> list[Row]:
    """Return the rows that earlier imports left."""
    try:
        with manifest.open(encoding="utf-8-sig", newline="") as stream:
            table = csv.DictReader(stream, restval="")
            rows = list(table)
            if set(table.fieldnames or ()) >= set(COLUMNS) and not any(None in r for r in rows):
                return [row for row in rows if "".join(row.values()).strip()]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (OSError, UnicodeError, csv.Error):
        pass
    raise ArthoiError(
        f"{manifest}: is no manifest that an import wrote (comma-separated UTF-8 with the columns "
        f"{', '.join(COLUMNS)}), so it is left alone; give another --out"
    )


def write_rows(path: Path, rows: list[Row], earlier: list[Row]) -> None:
    """Write `rows`, with the columns of the `earlier` ones first, such as those a user added."""
    columns = dict.fromkeys(column for row in (*earlier[:1], *rows) for column in row)
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream:
        table = csv.DictWriter(stream, list(columns), lineterminator="\n")
        table.writeheader()
        table.writerows(rows)
