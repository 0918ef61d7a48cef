"""The layout file. Reading it opens no rollout."""

import re
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    model_validator,
)

from pytest_arthoi.errors import unknown_name
from pytest_arthoi.rollout.axes import ENDINGS, UNITS, dimensions_of, named_axes, rows_of
from pytest_arthoi.rollout.format import ARRAYS, CHECKS
from pytest_arthoi.storage.config import Model, versions_up_to
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.storage.hashes import hash_of_data

ABSENT = "absent"

Termination: TypeAlias = Literal[
    "completed", "fall", "early_termination", "crash", "timeout", "success"
]
Unit: TypeAlias = Literal["m", "cm", "mm", "rad", "deg"]
FileName: TypeAlias = Annotated[str, Field(pattern=r"^[^\x00-\x1f]+$")]


class _Section(Model):
    model_config = ConfigDict(use_attribute_docstrings=True)


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _spelt_out(entry: Any) -> Any:
    """`absent` declares an array absent, other text is a key, and a number or list a constant."""
    if entry is None:
        raise ValueError(f"is empty; write a key, a constant or `{ABSENT}`")
    if isinstance(entry, str):
        return {ABSENT: True} if entry.lower() == ABSENT else {"key": entry}
    return {"value": entry} if isinstance(entry, int | float | list) else entry


def as_word(value: object) -> str:
    """Spell a value of a termination table, so that true, 1 and 1.0 are one value."""
    if isinstance(value, bool) or (isinstance(value, float) and value.is_integer()):
        value = int(value)
    word = (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip()
    return {"true": "1", "false": "0"}.get(word.lower(), word.lower())


def _worded(table: Any) -> Any:
    if not isinstance(table, dict):
        return table
    worded = {as_word(key): value for key, value in table.items()}
    if len(worded) < len(table):
        raise ValueError("one value stands twice, in two spellings; keep one")
    return worded


def _selection(items: list[Any]) -> list[Any]:
    for item in items:
        if type(item) not in (int, str):
            raise ValueError(f"found {item!r}, expected a name, an index or a range such as '0:3'")
    return items


def as_range(item: int | str) -> slice | None:
    """Return the slice that text such as `0:3` stands for, or None for a name or an index."""
    found = re.fullmatch(r"\s*(-?\d+)?\s*:\s*(-?\d+)?\s*", item) if isinstance(item, str) else None
    return found and slice(*(end and int(end) for end in found.groups()))


Selection: TypeAlias = Annotated[
    list[Any],
    Field(min_length=1),
    BeforeValidator(_listed, json_schema_input_type=list[int | str] | int | str),
    AfterValidator(_selection),
]


class Origin(_Section):
    """Where values come from."""

    key: str | None = None
    """The key in the file. By default, the array's own name."""
    file: FileName | None = None
    """An .npz, .npy, HDF5, Parquet, JSON or YAML file, from the rollout's folder. {stem} is the
    rollout's name without its suffix. Write nested keys as robot.bodies."""
    value: Any = None
    """A constant."""

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if self.value is not None and (self.key or self.file):
            raise ValueError("give either `value`, or `key` and `file`")
        return self


Names: TypeAlias = Annotated[
    Origin, BeforeValidator(_spelt_out, json_schema_input_type=Origin | str | list[str])
]


class Entry(Origin):
    """How one array of the format is made."""

    absent: bool = False
    """The file has no such array."""
    first_row: str | None = None
    """The key of the state before the first step, to be put in front of the array."""
    names: Names | None = None
    """The names of the source's columns: a list, a key, or {file, key}."""
    link_names: Names | None = None
    """The same for the links of a contact array."""
    columns: Selection | None = None
    """The columns to keep, in order: names, indices, or ranges. '0:28' stops before 28."""
    drop: Selection | None = None
    """The columns to leave out."""
    components: Selection | None = None
    """The entries of the last axis to keep, such as '3:7'."""
    magnitude: bool = False
    """The last axis holds force vectors: take their length."""
    absolute: bool = False
    """The forces have a sign: take their size."""
    pairs: list[Annotated[list[str], Field(min_length=2, max_length=2)]] | None = None
    """Each column's [part, link], for a contact array. In the reference, other pairs never touch. A
    simulated array must list every pair."""
    unit: (
        Annotated[list[Unit], BeforeValidator(_listed, json_schema_input_type=list[Unit] | Unit)]
        | None
    ) = None
    """m, cm, mm, rad or deg. Joints of both types take two, such as [deg, mm]."""
    order: Literal["wxyz", "xyzw"] = "wxyz"
    """The source's order of a quaternion's components."""
    per_environment: bool | None = None
    """Whether the array has the axis of environments, where its shape leaves that open."""
    values: Annotated[dict[str, Termination], BeforeValidator(_worded)] | None = None
    """For `termination`: what each of the source's values means."""
    flags: dict[str, Termination] | None = None
    """For `termination`: keys of true-or-false flags, and what each means when it is true.

    `not KEY` stands for a flag that is false on failure.
    """


_UNLISTED = Entry()


class Reference(_Section):
    file: FileName | None = None
    """The file of the reference arrays, with or without `ref_`. It also supplies names and types
    that the rollout lacks."""
    fps: Annotated[float, Field(gt=0)] | None = None
    """The reference's own rate. It is resampled to the rollout's."""


class Environments(_Section):
    axis: Literal[0, 1]
    """0 for (environment, step, …), 1 for (step, environment, …)."""
    index: NonNegativeInt | None = None
    """The environment to score. `arthoi import batched` takes them all."""
    origins: str | None = None
    """The key of the environments' (N, 3) offsets, in the positions' unit. They are subtracted."""


class Episodes(_Section):
    groups: str | None = None
    """For HDF5: a pattern for the groups that each hold one episode, such as data/demo_*."""
    column: str | None = None
    """For Parquet: the column that numbers each row's episode, such as episode_index."""
    index: NonNegativeInt | None = None
    """The number of the episode to score. `arthoi import batched` takes them all."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if (self.groups is None) == (self.column is None):
            raise ValueError("give either `groups`, for HDF5, or `column`, for Parquet")
        return self


Words: TypeAlias = Annotated[
    list[str], BeforeValidator(_listed, json_schema_input_type=list[str] | str)
]


class Done(_Section):
    key: Words = Field(default=[])
    """The flag that ends an episode, or several of which any does."""
    shows_next_episode: bool
    """True if the row that carries the flag was logged after the reset, as in Isaac Lab."""
    counter: str | None = None
    """The key of each row's frame in the reference. An episode begins where it does not rise."""
    counter_start: int = 0
    """The counter's value in a row that shows the reference's first frame."""

    @model_validator(mode="after")
    def _has_a_mark(self) -> Self:
        if not (self.key or self.counter):
            raise ValueError("give `key`, the flag that ends an episode, or `counter`")
        if self.counter and not self.shows_next_episode:
            raise ValueError(
                "a counter falls in the next episode; write `shows_next_episode: true`"
            )
        if self.counter_start and not self.counter:
            raise ValueError("`counter_start` needs `counter`")
        return self


class Trim(_Section):
    start: NonNegativeInt = 0
    """How many frames to leave out at the start, on both sides."""
    end: NonNegativeInt = 0
    """How many of the reference's last frames to leave out."""


def _known_checks(names: list[str]) -> list[str]:
    for name in names:
        if name not in (*CHECKS, "all"):
            raise ValueError(unknown_name("check", name, (*CHECKS, "all")))
    return sorted(set(names))


class Layout(_Section):
    """Maps a foreign file onto the rollout format."""

    schema_version: Annotated[Literal[1], versions_up_to(1)] = 1
    """The version of the file's format."""
    arrays: dict[
        str,
        Annotated[
            Entry,
            BeforeValidator(_spelt_out, json_schema_input_type=Entry | str | float | list[Any]),
        ],
    ] = Field(default={})
    """By the format's names. An array that is not listed is read under its own name."""
    reference: Reference = Reference()
    """The reference's own file and rate."""
    environments: Environments | None = None
    """For a log of many environments."""
    episodes: Episodes | None = None
    """For an HDF5 or Parquet file of many episodes."""
    done: Done | None = None
    """For a log in which episodes follow each other."""
    trim: Trim = Trim()
    """Frames to leave out."""
    lag_frames: int = 0
    """Simulated row t + lag_frames is the instant of reference row t. Rows with no partner are left
    out. An episode that begins with a reset is never shifted back."""
    overrun_frames: NonNegativeInt = 0
    """How many simulated rows past the reference's end may be dropped."""
    ignore: list[str] = Field(default=[])
    """Keys whose names suggest the episode's end, but that mean something else."""
    skip_checks: Annotated[Words, AfterValidator(_known_checks)] = Field(default=[])
    """The checks that wrongly refuse these files, or `all`."""

    @property
    def config(self) -> dict[str, Any]:
        """The layout as plain data, with every shorthand spelt out and no default stated."""
        return self.model_dump(exclude_defaults=True)

    @cached_property
    def signature(self) -> str:
        """Twelve hex digits of the layout's meaning, whatever its spelling and key order."""
        return hash_of_data(self.config)[:12]

    @cached_property
    def stated_units(self) -> dict[tuple[str, str], str]:
        """Each unit that the layout states, by array and dimension."""
        entries = self.arrays.items()
        return {(name, UNITS[u][0]): u for name, entry in entries for u in entry.unit or ()}

    def entry(self, name: str) -> Entry:
        """Return how an array is made. One that is not listed is read under its own name."""
        return self.arrays.get(name, _UNLISTED)

    def files_read(self, rollout_path: StrPath) -> list[Path]:
        """Return every other file on which the reading of this rollout depends."""
        origins = [
            each for e in self.arrays.values() for each in (e, e.names, e.link_names) if each
        ]
        files = [self.reference.file, *(origin.file for origin in origins)]
        return sorted({beside(rollout_path, file) for file in files if file} - {Path(rollout_path)})

    @model_validator(mode="after")
    def _entries_fit_their_arrays(self) -> Self:
        for name, entry in self.arrays.items():
            if name not in ARRAYS:
                raise ValueError(f"arrays: {unknown_name('array', name, ARRAYS)}")
            if wrong := sorted(
                entry.model_dump(exclude_defaults=True).keys() - _options(name, entry)
            ):
                raise ValueError(f"arrays.{name}.{wrong[0]}: does not apply here; remove it")
            dimensions = [UNITS[unit][0] for unit in entry.unit or ()]
            if len(set(dimensions) & set(dimensions_of(name))) < len(dimensions):
                raise ValueError(
                    f"arrays.{name}.unit: found {', '.join(entry.unit or ())}, expected one unit "
                    f"of {' or of '.join(dimensions_of(name))}"
                )
        return self


def beside(rollout_path: StrPath, file: str) -> Path:
    """Return the path that a layout's `file` means for one rollout."""
    rollout = Path(rollout_path)
    return rollout.parent / file.replace("\\", "/").replace("{stem}", rollout.stem)


def _options(name: str, entry: Entry) -> set[str]:
    """Return the keys that have an effect on this array, so that none is dropped in silence."""
    if entry.absent or entry.flags:
        return {ABSENT} if entry.absent or name != "termination" else {"flags", "file", "key"}
    kind, sizes, _ = ARRAYS[name]
    is_contact = len(named_axes(name)) == 2
    applies = {
        **dict.fromkeys(("names", "columns", "drop"), bool(sizes) and name != "ref_phases"),
        "components": rows_of(name) is not None,
        "per_environment": rows_of(name) is not None or name in (*ENDINGS, "object_joint_goal"),
        "magnitude": name.endswith("_force"),
        "absolute": name.endswith("_force"),
        "first_row": rows_of(name) is not None,
        "pairs": is_contact,
        "link_names": is_contact and not entry.pairs,
        "unit": bool(dimensions_of(name)),
        "order": kind == "quaternion",
        "values": name == "termination",
    }
    return {"key", "file", "value", *(option for option, fits in applies.items() if fits)}
