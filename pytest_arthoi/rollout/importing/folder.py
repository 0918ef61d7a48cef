"""A folder of imported rollouts, and its manifest (S1). Each import adds its rows, or none."""

import csv
import io
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

import numpy as np

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.files import StrPath, write_text
from pytest_arthoi.rollout.humantracker.manifest import COLUMNS, Row, read_rows
from pytest_arthoi.rollout.layout.mapped import Arrays
from pytest_arthoi.rollout.validated import Rollout

_COLUMNS = (*COLUMNS, "condition", "scheduled_frames", "source")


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

    def owns(self, row: Row) -> bool:
        """Return whether a row has this method, case and condition."""
        found = row["method"], row["case"], row.get("condition") or "default"
        return found == (self.method, self.case, self.condition or "default")

    def row(self, number: int, rollout: Rollout, source: str) -> Row:
        names = filter(None, (self.method, self.case, self.condition))
        folder = "/".join(quote(name, safe="+=@").replace(".", "%2E") for name in names)
        seed = str(self.seed + number)
        values = (self.method, self.case, seed, self.object, "")
        rest = (self.condition, str(rollout.scheduled_frames), source)
        return dict(zip(_COLUMNS, (*values, f"rollouts/{folder}/{seed}.npz", *rest), strict=True))


@dataclass
class Imported:
    """What an import did."""

    manifest: Path
    files: list[Path] = field(default_factory=list)
    late_episodes: int = 0
    """Episodes left out because they begin too late for the log to hold their last frame."""


def stored_arrays(rollout: Rollout) -> Arrays:
    """Return a validated rollout's arrays, to be saved. An object array is refused (R7)."""
    return {name: rollout[name] for name in ("schema_version", *rollout)}


def write_rollouts(
    rollouts: Iterable[tuple[Rollout, str]], to: Destination, inputs: Iterable[StrPath]
) -> Imported:
    """Write each rollout with a word on its source. On any error the folder stays as it was."""
    out = Path(to.out)
    result = Imported(out / "manifest.csv")
    earlier = read_rows(result.manifest)
    _check_names(earlier, to, result.manifest)
    dropped = {row["rollout"] for row in earlier if to.replace and to.owns(row)}
    kept = [row for row in earlier if row["rollout"] not in dropped]
    seeds = {row["seed"] for row in kept if to.owns(row)}
    read, rows = {Path(path).resolve() for path in inputs}, []
    try:
        out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".import-", dir=out) as draft:
            for number, (rollout, source) in enumerate(rollouts):
                rows.append(row := to.row(number, rollout, source))
                target = out / row["rollout"]
                if target.exists() and target.resolve() in read:
                    raise ArthoiError(f"{target}: is an input of this command; give another --out")
                if row["seed"] in seeds or (target.exists() and row["rollout"] not in dropped):
                    raise ArthoiError(
                        f"{target}: seed {row['seed']} of {to.method} on {to.case} is already "
                        "there; give another --seed, or --replace to drop its earlier rollouts"
                    )
                np.savez(Path(draft, f"{number}.npz"), **stored_arrays(rollout))  # type: ignore[arg-type]
                result.files.append(target)
            result.files[0].parent.mkdir(parents=True, exist_ok=True)
            for number, target in enumerate(result.files):
                Path(draft, f"{number}.npz").replace(target)
            _write_manifest(result.manifest, kept + rows, earlier)
            # Only files of this import's own folder are removed, wherever a row may point.
            for stale in {out / file for file in dropped} - set(result.files):
                if stale.parent == result.files[0].parent and stale.resolve() not in read:
                    stale.unlink(missing_ok=True)
    except OSError as error:
        raise ArthoiError(f"{out}: cannot be written: {error.strerror}") from None
    return result


def _check_names(earlier: list[Row], to: Destination, manifest: Path) -> None:
    """Refuse now what would make the whole manifest unreadable later."""
    for row in earlier:
        if to.replace and to.owns(row):
            continue
        if row["case"] == to.case and row["object"] != to.object:
            raise ArthoiError(
                f"{manifest}: the case {to.case!r} has the object {row['object']!r}, "
                f"and a case has one; found --object {to.object!r}"
            )
        for column in ("method", "case", "object", "condition"):
            old, new = row.get(column, ""), getattr(to, column)
            if old != new and old.casefold() == new.casefold():
                raise ArthoiError(f"{manifest}: spells --{column} {new!r} as {old!r}; use that")


def _write_manifest(path: Path, rows: list[Row], earlier: list[Row]) -> None:
    """Columns that the user added keep their values, and those of a whole case carry over."""
    case = rows[-1]["case"]
    of_case = next((row for row in earlier if row["case"] == case), {})
    shared = {column: of_case[column] for column in ("split", "exclude") if column in of_case}
    columns = list(dict.fromkeys([*(earlier[0] if earlier else ()), *_COLUMNS]))
    text = io.StringIO()
    table = csv.DictWriter(text, columns, lineterminator="\n")
    table.writeheader()
    table.writerows(shared | row if row["case"] == case else row for row in rows)
    write_text(path, text.getvalue())
