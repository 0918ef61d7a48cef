"""The CSV files that raters save, also after a spreadsheet has saved them again."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import TypeAlias

from pytest_arthoi.errors import ArthoiError, unknown_name
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.storage.sheets import Form, flag_of, read_csv

FORM = Form("a file of ratings", ("rater", "clip", "done"), max_mib=16)

Ratings: TypeAlias = dict[str, dict[str, bool]]
"""By rater, then by clip: whether the task was done. `unsure` is no rating."""


def read_ratings(sources: Iterable[StrPath], clips: Container[str]) -> Ratings:
    """Return the ratings in these files, and in the CSV files of these folders."""
    ratings: Ratings = defaultdict(dict)
    spellings: dict[str, str] = {}
    files = list(_files(sources))
    for file in files:
        marked = False
        for line, cells in read_csv(file, FORM).rows:
            rater, clip, word = (" ".join(cells[column].split()) for column in FORM.required)
            where, clip = f"{file}: line {line}", clip.lower()
            if not rater:
                raise ArthoiError(f"{where}: has no rater; name one in every row")
            if clip not in clips:
                raise ArthoiError(f"{where}: {clip!r} is not a clip of these pages; check --out")
            if (done := flag_of(word)) is None and word.lower() not in ("unsure", ""):
                raise ArthoiError(
                    f"{where}: {unknown_name('answer', word, ('yes', 'no', 'unsure'))}"
                )
            marked = marked or bool(word)
            rater = spellings.setdefault(rater.casefold(), rater)
            if done is not None and ratings[rater].setdefault(clip, done) != done:
                raise ArthoiError(
                    f"{where}: {rater} gave {clip} the opposite answer before; keep one file per "
                    "rater, and give different raters different names"
                )
        if not marked:
            raise ArthoiError(
                f"{file}: has no marks; ask the rater to mark clips and save the CSV again, or "
                "leave this file out"
            )
    if not ratings:
        named = ", ".join(map(str, files))
        raise ArthoiError(f"{named}: has no yes or no, only unsure; there is nothing to compare")
    return dict(sorted(ratings.items()))


def _files(sources: Iterable[StrPath]) -> Iterator[Path]:
    for source in map(Path, sources):
        found = sorted(source.glob("*.[cC][sS][vV]")) if source.is_dir() else [source]
        if not found:
            raise ArthoiError(f"{source}: has no CSV file; put the raters' files there")
        yield from found
