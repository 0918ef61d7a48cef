"""A folder of imported rollouts, and its manifest. Each import adds its rows, or none."""

import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.rollout.importing.listed_rows import MANIFEST, Row, file_name
from pytest_arthoi.rollout.importing.staging import Change, importing_into, rows_in
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.storage.manifest_cells import seed_key


@dataclass(frozen=True)
class Destination:
    """Where rollouts go, and what the manifest calls them. They take seeds from `seed` upwards."""

    out: StrPath
    method: str
    case: str
    object: str
    condition: str = ""
    seed: int = 0
    replace: bool = False
    """Whether to drop all earlier rollouts of this method, case and condition."""

    def __post_init__(self) -> None:
        for option in ("method", "case", "object", "condition"):
            name = getattr(self, option)
            if (
                name != name.strip()
                or not name.isprintable()
                or not (name or option == "condition")
            ):
                raise ArthoiError(f"--{option}: found {name!r}, expected a name on one line")
        if self.condition.lower() in ("all", "worst"):
            raise ArthoiError(f"--condition: {self.condition!r} names a summary; choose another")

    @property
    def manifest(self) -> Path:
        return Path(self.out, MANIFEST)

    def owns(self, row: Row) -> bool:
        """Return whether a row has this method, case and condition."""
        found = row["method"], row["case"], row.get("condition") or "default"
        return found == (self.method, self.case, self.condition or "default")

    def drops(self, row: Row) -> bool:
        """Return whether an earlier row is replaced."""
        return self.replace and self.owns(row)

    def row(self, number: int, rollout: Rollout, source: str) -> Row:
        names = filter(None, (self.method, self.case, self.condition))
        folder = "/".join(map(file_name, names))
        return {
            "method": self.method,
            "case": self.case,
            "seed": str(self.seed + number),
            "object": self.object,
            "category": "",
            "rollout": f"rollouts/{folder}/{self.seed + number}.npz",
            "condition": self.condition,
            "scheduled_frames": str(rollout.scheduled_frames),
            "source": source,
        }


def stored_arrays(rollout: Rollout) -> dict[str, Any]:
    """Return a validated rollout's arrays, to be saved. An object array is refused."""
    return {name: rollout[name] for name in ("schema_version", *rollout)}


def write_rollouts(
    rollouts: Iterable[tuple[Rollout, str]],
    to: Destination,
    inputs: Collection[StrPath],
    cells: Row | None = None,
) -> list[Path]:
    """Write each rollout with a word on its source, and `cells` in its row of the manifest.

    Return the files. On any error the folder stays as it was.
    """
    out = Path(to.out)
    rows: list[Row] = []

    def change(earlier: list[Row]) -> Change:
        return _change(earlier, rows, to, {Path(path).resolve() for path in inputs})

    with importing_into(out, change) as draft:
        for number, (rollout, source) in enumerate(rollouts):
            rows.append(row := to.row(number, rollout, source) | (cells or {}))
            if number == 0:  # Most refusals need not wait for the whole log.
                change(rows_in(out))
                (draft / row["rollout"]).parent.mkdir(parents=True)
            np.savez(draft / row["rollout"], **stored_arrays(rollout))
        if not rows:
            raise ArthoiError(f"{out}: there is no rollout to add")
    return [out / row["rollout"] for row in rows]


def _change(earlier: list[Row], rows: list[Row], to: Destination, read: set[Path]) -> Change:
    """Columns that the user added keep their values, and those of a whole case carry over."""
    out = Path(to.out)
    kept = [row for row in earlier if not to.drops(row)]
    _check_names(kept, to)
    others = {_file(out, row): row for row in kept}
    dropped = {row["rollout"] for row in earlier if _file(out, row) not in others}
    seeds = {seed_key(row["seed"]) for row in kept if to.owns(row)}
    for row in rows:
        there = (target := out / row["rollout"]).exists()
        if there and target.resolve() in read:
            raise ArthoiError(f"{target}: is an input of this command; give another --out")
        if seed_key(row["seed"]) in seeds:
            raise ArthoiError(
                f"{target}: seed {row['seed']} of {to.method} on {to.case} is already "
                "there; give another --seed, or --replace to drop its earlier rollouts"
            )
        if other := others.get(_file(out, row)):
            raise ArthoiError(
                f"{target}: the row of {other['method']} on {other['case']} names this file, and "
                "would get its result; correct that row, or give another --seed"
            )
        if there and row["rollout"] not in dropped:
            raise ArthoiError(
                f"{target}: is already there, and no row of this method, case and condition lists "
                "it; move it, or give another --seed"
            )
    of_case = next((row for row in earlier if row["case"] == to.case), {})
    shared = {column: of_case[column] for column in ("split", "exclude") if column in of_case}
    # Only files of this import's own folder are removed, wherever a row may point.
    folder = Path(rows[0]["rollout"]).parent
    stale = [
        file
        for file in dropped - {row["rollout"] for row in rows}
        if Path(file).parent == folder and (out / file).resolve() not in read
    ]
    return Change(kept + [shared | row for row in rows], stale)


def _file(out: Path, row: Row) -> str:
    """Return a row's file in one spelling."""
    return os.path.normpath(out.absolute() / row["rollout"].replace("\\", "/"))


def _check_names(kept: list[Row], to: Destination) -> None:
    """Refuse now what would make the whole manifest unreadable later."""
    for row in kept:
        if row["case"] == to.case and row["object"] != to.object:
            raise ArthoiError(
                f"{to.manifest}: the case {to.case!r} has the object {row['object']!r}, "
                f"and a case has one; found --object {to.object!r}"
            )
        for column in ("method", "case", "object", "condition"):
            old, new = row.get(column, ""), getattr(to, column)
            if old != new and old.casefold() == new.casefold():
                raise ArthoiError(f"{to.manifest}: spells --{column} {new!r} as {old!r}; use that")
