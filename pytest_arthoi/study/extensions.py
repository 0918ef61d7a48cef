"""What a protocol's folder adds to a study: its optional `study.py` defines an `EXTENSION`.

A protocol whose folder has none, such as a copy under another name, gets what the built-in
folders add for the figures that it has.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from pytest_arthoi.engine.folders import module_of
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.registry import PROTOCOLS
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.study.manifest import Row

if TYPE_CHECKING:
    from pytest_arthoi.report.formats.table import Table

Better: TypeAlias = Literal["higher", "lower"] | None
Flat: TypeAlias = dict[str, Any]
"""A row of one of the summary's lists."""


class Trait(NamedTuple):
    """How a study treats one figure, under whichever protocol."""

    label: str = ""
    """Its heading, if its name does not make a good one."""
    better: Better = None
    """`higher`, `lower`, or None if neither is better."""
    if_missing: float | bool | None = None
    """What a rollout that never ran counts as. Without it, that rollout is left out."""
    share: bool = False
    """Whether it is shown in per cent."""
    table: str = ""
    """The section whose table shows it, if that is not its own."""
    rare: bool = False
    """Whether the main table leaves it out when it is 0 for every method."""


_PLAIN = Trait()


class Split(NamedTuple):
    """One split of a study."""

    name: str
    rows: Sequence[Row]
    scored: Sequence[bool]
    values: Mapping[str, Floats]
    """Each figure of each row, by intention to treat. NaN where a row has none."""
    estimates: Sequence[Flat]


class ExtraColumn(NamedTuple):
    """A figure that no record holds, but that a model gives each rollout's file."""

    load: Callable[[StrPath], Callable[[Path], float]]
    """Takes the model's file, and returns the function that scores a rollout."""
    unit: str = ""
    ceiling: float = float("inf")


class Extension(NamedTuple):
    """What a protocol adds to a study. Figures are named as in `summary.json`: `progress.hold`."""

    traits: Mapping[str, Trait] = {}
    """How the study treats each figure."""
    main: Sequence[str] = ()
    """The figures that stand beside success in the main table."""
    compared: Sequence[str] = ()
    """Those of the table of differences from the baseline."""
    robust: Sequence[str] = ()
    """Those of the table of conditions."""
    caption: Mapping[str, str] = {}
    """A sentence for the main table's caption, by the figure that it explains."""
    summarise: Callable[[Flat, Split], None] | None = None
    """Adds keys or rows to the summary, for one split."""
    tables: Callable[[Mapping[str, Any], str], Iterable["Table"]] | None = None
    """Makes more tables from the summary, for the split of this name."""
    columns: Mapping[str, ExtraColumn] = {}
    """By the name of the study's option that gives the model's file."""
    needs_aggregation: bool = False
    """Whether a study refuses the folder's protocol if its file has no `aggregation`."""


def own_extension(protocol: str) -> Extension | None:
    """Return the extension in a protocol's own folder."""
    module = module_of(protocol, "study")
    return None if module is None else module.EXTENSION


def extensions_of(protocol: str) -> list[Extension]:
    """Return the extensions that shape a study under this protocol."""
    return [own] if (own := own_extension(protocol)) else _distinct(PROTOCOLS.built_in)


def _distinct(protocols: Iterable[str]) -> list[Extension]:
    found: dict[int, Extension] = {}
    for name in protocols:
        with suppress(*() if name in PROTOCOLS.built_in else (ArthoiError, ImportError)):
            if extension := own_extension(name):  # A broken package spoils only its own studies.
                found[id(extension)] = extension
    return list(found.values())


@cache
def _traits() -> dict[str, Trait]:
    return {name: t for each in _distinct(PROTOCOLS)[::-1] for name, t in each.traits.items()}


def trait_of(figure: str) -> Trait:
    """Return what any folder says of a figure."""
    return _traits().get(figure) or _PLAIN


@cache
def extra_columns() -> dict[str, ExtraColumn]:
    """Return every folder's extra columns. Each can be added under any protocol."""
    return {name: c for each in _distinct(PROTOCOLS)[::-1] for name, c in each.columns.items()}
