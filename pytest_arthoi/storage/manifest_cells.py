"""The columns and cells of a manifest, which importers write and studies read."""

import json
import re
from collections.abc import Iterable
from functools import lru_cache

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.storage.sheets import Form, Rows, Sheet, column_names, parse_csv, read_lines

REQUIRED = ("method", "case", "seed", "object", "rollout")
COSTS = ("wall_seconds", "gpu_hours", "transitions", "training_samples")
_OPTIONAL = ("condition", "split", "motion_type", "category", "exclude", "scheduled_frames", *COSTS)
COLUMNS = (*REQUIRED, *_OPTIONAL)
FORM = Form("a manifest", REQUIRED, _OPTIONAL, never_cut=(*REQUIRED, "condition", "split"))

_SURROGATE = re.compile("[\ud800-\udfff]")  # Python writes these for a name that is not UTF-8.
_WHOLE_NUMBER = re.compile(r"\+?0*(-?[0-9]+)(?:[.,]0*)?(?:[eE][-+]?0+)?")


@lru_cache(maxsize=4096)
def seed_key(seed: str) -> str:
    """Return what all spellings of one seed share: `1` for `1`, `01`, `1.0` and `1,0`."""
    return number[1] if (number := _WHOLE_NUMBER.fullmatch(seed)) else seed


def read_cells(path: StrPath) -> Sheet:
    """Return the rows of a manifest in CSV or JSON Lines, as text."""
    lines = read_lines(path, FORM)
    if re.match(r"[\s[]*\{", "".join(lines[:20])):
        return Sheet(_json_rows(lines, path))
    return parse_csv(lines, FORM, path)


def _json_rows(lines: Iterable[str], path: StrPath) -> Rows:
    # Numbers stay as they are typed, since a seed or a name is text.
    decoder = json.JSONDecoder(object_pairs_hook=tuple, parse_int=str, parse_float=str)
    for line, text in enumerate(lines, 1):
        try:
            if text.strip():
                yield line, _json_cells(text, decoder)
        except ValueError as error:
            raise ArthoiError(f"{path}: line {line}: {error}") from None


def _json_cells(text: str, decoder: json.JSONDecoder) -> dict[str, str]:
    try:
        pairs = decoder.decode(text)
    except (ValueError, RecursionError):
        pairs = None
    if not isinstance(pairs, tuple):
        raise ValueError("is not a JSON object; JSON Lines has one {…} per line")
    cells, columns = {}, column_names(tuple(key for key, _ in pairs), FORM)
    for column, (_, value) in zip(columns, pairs, strict=True):
        if _SURROGATE.search(f"{column}{value}"):
            raise ValueError(f"{column!a}: is not Unicode text; rename it")
        if not isinstance(value, tuple | list):
            cells[column] = "" if value is None else str(value).strip()
        elif column in COLUMNS:
            raise ValueError(f"{column}: expected text or a number")
    return cells
