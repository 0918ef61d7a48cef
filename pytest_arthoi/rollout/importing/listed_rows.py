"""The manifest of a folder of imports, to which each further import adds its rows."""

from pathlib import Path
from typing import TypeAlias
from urllib.parse import quote

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.storage.manifest_cells import FORM
from pytest_arthoi.storage.sheets import Sheet, csv_text, read_csv

Row: TypeAlias = dict[str, str]

MANIFEST = "manifest.csv"
COLUMNS = ("method", "case", "seed", "object", "category", "rollout")


def file_name(name: str) -> str:
    """Return a name that every system takes, and that stays inside the folder whatever it was."""
    safe = "".join(each if each.isalnum() else quote(each, safe="+=@") for each in name)
    return safe.replace(".", "%2E") if name.startswith(".") or name.endswith(".") else safe


def read_rows(manifest: Path) -> list[Row]:
    """Return the rows that are there already. Each has all of `COLUMNS`."""
    try:
        return [row | {"category": row.get("category", "")} for _, row in _sheet(manifest).rows]
    except ArthoiError as error:
        raise ArthoiError(f"{error}. It is left alone: correct it, or give another --out") from None


def write_rows(path: Path, rows: list[Row], like: Path) -> None:
    """Write `rows` with the title, the separator and the columns of the manifest `like`, if any."""
    sheet = _sheet(like)
    _, first = next(sheet.rows, (0, {}))
    columns = dict.fromkeys(column for row in (first, *rows) for column in row)
    text = csv_text([columns, *(map(row.get, columns) for row in rows)], sheet.separator)
    path.write_bytes((sheet.title + text).encode(errors="backslashreplace"))


def _sheet(manifest: Path) -> Sheet:
    return read_csv(manifest, FORM) if manifest.exists() else Sheet(iter(()))
