"""B1: the CSV files that raters save, also after a spreadsheet has saved them again."""

import csv
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import TypeAlias

from pytest_arthoi.errors import ArthoiError, unknown_name
from pytest_arthoi.storage.files import StrPath

COLUMNS = ("rater", "clip", "done")
MAX_BYTES = 16 << 20
_ANSWERS = {
    **dict.fromkeys(("yes", "y", "true", "1"), True),
    **dict.fromkeys(("no", "n", "false", "0"), False),
    **dict.fromkeys(("unsure", ""), None),
}
_TITLE_LINES = 20

Ratings: TypeAlias = dict[str, dict[str, bool]]
"""By rater, then by clip: whether the task was done. `unsure` is no rating."""


def read_ratings(sources: Iterable[StrPath], clips: Container[str]) -> Ratings:
    """Return the ratings in these files, and in the CSV files of these folders."""
    ratings: Ratings = defaultdict(dict)
    spellings: dict[str, str] = {}
    for file in _files(sources):
        for line, (rater, clip, word) in _rows(file):
            where, clip = f"{file}: line {line}", clip.lower()
            if not rater:
                raise ArthoiError(f"{where}: has no rater; name one in every row")
            if clip not in clips:
                raise ArthoiError(f"{where}: {clip!r} is no clip of these pages; check --out")
            if word.lower() not in _ANSWERS:
                raise ArthoiError(
                    f"{where}: {unknown_name('answer', word, ('yes', 'no', 'unsure'))}"
                )
            done = _ANSWERS[word.lower()]
            rater = spellings.setdefault(rater.casefold(), rater)
            if done is not None and ratings[rater].setdefault(clip, done) != done:
                raise ArthoiError(
                    f"{where}: {rater} gave {clip} the opposite answer before; keep one file per "
                    "rater, and give different raters different names"
                )
    if not ratings:
        raise ArthoiError("the ratings hold no yes or no; mark some clips and save the CSV again")
    return dict(sorted(ratings.items()))


def _files(sources: Iterable[StrPath]) -> Iterator[Path]:
    for source in map(Path, sources):
        yield from sorted(source.glob("*.[cC][sS][vV]")) if source.is_dir() else [source]


def _rows(file: Path) -> Iterator[tuple[int, list[str]]]:
    """Yield each row's line number and its cells under `COLUMNS`."""
    try:
        if file.stat().st_size > MAX_BYTES:
            raise ArthoiError(f"{file}: is past the limit of 16 MiB for ratings")
        lines = file.read_text("utf-8-sig").splitlines()
        start, separator, titles = _header(lines, file)
        reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
        for row in reader:
            cells = [" ".join(cell.split()) for cell in row]
            if any(cells) and [cell.lower() for cell in cells] != titles:
                named = dict(zip(titles, cells, strict=False))
                yield start + reader.line_num, [named.get(column, "") for column in COLUMNS]
    except OSError as error:
        raise ArthoiError(f"{file}: cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ArthoiError(f"{file}: is not UTF-8 text; save it as CSV UTF-8") from None
    except csv.Error as error:
        raise ArthoiError(f"{file}: is no valid CSV: {error}") from None


def _header(lines: list[str], file: Path) -> tuple[int, str, list[str]]:
    for index, line in enumerate(lines[:_TITLE_LINES]):
        for separator in ",;\t|":
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            titles = [cell.strip().lower() for cell in cells]
            if all(titles.count(column) == 1 for column in COLUMNS):
                return index, separator, titles
    raise ArthoiError(
        f"{file}: has no header with {', '.join(COLUMNS)}, once each, as the page saves"
    )
