"""Read the Parquet files in which people compared pairs of clips (H25)."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, Self

import pyarrow
import pyarrow.parquet
from pydantic import ConfigDict, Field, model_validator

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.humanscore.tokens import WINDOW_FRAMES
from pytest_arthoi.storage.config import Model, validate
from pytest_arthoi.storage.files import StrPath

_FILES = "hf_records_idx_*.parquet"
_COLUMNS = ["record_idx", "record_id", "pair_id", "choice_type", "invalid", "annotation_json"]


class _Part(Model):
    model_config = ConfigDict(extra="ignore", strict=False, coerce_numbers_to_str=True)


class Clip(_Part):
    """Rows `start_frame` up to `end_frame` of an exported rollout."""

    candidate_idx: Literal[0, 1]
    tracker: str
    traj_path: str
    start_frame: int = Field(ge=0)
    end_frame: int

    @property
    def frames(self) -> int:
        return self.end_frame - self.start_frame


class _Choice(_Part):
    choice_type: Literal["preference", "similar", "bad_traj"]
    preferred_candidate_idx: Literal[0, 1] | None = None

    @model_validator(mode="after")
    def _only_a_preference_prefers(self) -> Self:
        if (self.choice_type == "preference") == (self.preferred_candidate_idx is None):
            raise ValueError("preferred_candidate_idx must be 0 or 1 for a preference, else null")
        return self


class _Meta(_Part):
    annotator_id: str


class Pair(_Part):
    """One record: two clips of one motion, and which of them was preferred."""

    record_id: str
    pair_id: str
    motion_id: str = Field(min_length=1)
    category: str
    tracker_pair_key: str
    meta: _Meta
    preference: _Choice
    candidates: tuple[Clip, Clip]

    @model_validator(mode="after")
    def _clips_match(self) -> Self:
        first, second = self.candidates
        if first.candidate_idx == second.candidate_idx:
            raise ValueError("candidates: candidate_idx must be 0 for one and 1 for the other")
        if first.frames != second.frames or not 1 <= first.frames <= WINDOW_FRAMES:
            raise ValueError(
                f"candidates: found {first.frames} and {second.frames} frames, "
                f"expected one length from 1 to {WINDOW_FRAMES}"
            )
        return self

    @property
    def choice(self) -> str:
        return self.preference.choice_type

    @property
    def frames(self) -> int:
        return self.candidates[0].frames

    @property
    def clips(self) -> tuple[Clip, Clip]:
        """The preferred clip first, or candidate 0 where none is preferred."""
        first, second = self.candidates
        a = self.preference.preferred_candidate_idx or 0
        return (first, second) if first.candidate_idx == a else (second, first)


def _rows(path: Path) -> Iterator[dict[str, Any]]:
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            if missing := [name for name in _COLUMNS if name not in file.schema_arrow.names]:
                raise ArthoiError(f"{path}: lacks the column {', '.join(missing)}")
            yield from file.read(_COLUMNS).to_pylist()
    except (OSError, pyarrow.ArrowException) as cause:
        raise ArthoiError(f"{path}: is not a readable Parquet file: {cause}") from None


def _pair(row: dict[str, Any], where: str) -> Pair:
    try:
        annotation = json.loads(row["annotation_json"])
    except (RecursionError, TypeError, ValueError) as cause:
        raise ArthoiError(f"{where}: annotation_json is not JSON: {cause}") from None
    pair = validate(Pair, annotation, f"{where}: annotation_json")
    stated = {
        "record_id": pair.record_id,
        "pair_id": pair.pair_id,
        "choice_type": pair.choice,
        "invalid": pair.choice == "bad_traj",
    }
    for column, value in stated.items():
        if str(row[column]) != str(value):
            raise ArthoiError(
                f"{where}: {column} is {row[column]!r}, but annotation_json implies {value!r}"
            )
    return pair


def read_preferences(folder: StrPath) -> list[Pair]:
    """Return every record of a folder of preferences, `bad_traj` ones included."""
    paths = sorted(Path(folder).glob(_FILES))
    if not paths:
        raise ArthoiError(f"{folder}: holds no {_FILES}; give the folder of the preference files")
    pairs: list[Pair] = []
    used: set[tuple[str, str]] = set()
    categories: dict[str, str] = {}
    for path in paths:
        for row in _rows(path):
            where = f"{path}: record {row['record_idx']}"
            if row["record_idx"] != len(pairs):
                raise ArthoiError(
                    f"{where}: expected record_idx {len(pairs)}; a file is absent or repeated"
                )
            pair = _pair(row, where)
            for name in (("record_id", pair.record_id), ("pair_id", pair.pair_id)):
                if name in used:
                    raise ArthoiError(f"{where}: {name[0]} {name[1]!r} was used before")
                used.add(name)
            if (before := categories.setdefault(pair.motion_id, pair.category)) != pair.category:
                raise ArthoiError(
                    f"{where}: motion {pair.motion_id!r} is in both {before} and {pair.category}"
                )
            pairs.append(pair)
    return pairs
