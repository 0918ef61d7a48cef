"""Read a rollout from a file or from memory."""

import os
from collections.abc import Collection, Container, Mapping
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from pytest_arthoi.errors import MemoryLackError, RolloutError
from pytest_arthoi.rollout.archive import Archive
from pytest_arthoi.rollout.axes import OF_THE_REFERENCE
from pytest_arthoi.rollout.checks import checked
from pytest_arthoi.rollout.format import ARRAYS, MAX_DECODED_BYTES
from pytest_arthoi.rollout.lookalikes import alarm_of, meaning_of
from pytest_arthoi.rollout.sources import DATA_SETS, as_array, check_size, label_of, named
from pytest_arthoi.rollout.sources import RolloutSource as RolloutSource
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.storage.files import StrPath

if TYPE_CHECKING:
    from pytest_arthoi.rollout.layout import LayoutSource


def read_rollout(
    source: RolloutSource,
    *,
    keep: Container[str] | None = None,
    layout: "LayoutSource | None" = None,
    urdf: StrPath | None = None,
    known_finite: bool = False,
) -> Rollout:
    """Return the rollout, checked. Arrays that nothing maps to the format are never decoded.

    `layout` maps a foreign file. `urdf`, a URDF or MJCF file, supplies or cross-checks the
    joints' types and links. `known_finite` saves time on a file that was read before and ran to
    its end: arrays outside `keep` need no search for values that are not finite.
    """
    if layout is None and urdf is None:
        try:
            if (rollout := _read_plain(source, keep, known_finite)) is not None:
                return checked(rollout)
        except RolloutError as error:
            raise named(source, error) from None
        except MemoryError:
            raise MemoryLackError(label_of(source)) from None
    from pytest_arthoi.rollout.layout.reading import open_mapped

    with open_mapped(source, layout, urdf) as mapped:
        return checked(mapped.rollout(keep), mapped.stated_units)


def read_reference(
    source: RolloutSource, layout: "LayoutSource | None" = None, *, urdf: StrPath | None = None
) -> Rollout:
    """Return the reference side, with every simulated array that could go with it at zero rows.

    No simulated array is decoded, and neither is the termination: the result shows whether a
    protocol accepts the reference, and nothing of how the rollout did.
    """
    from pytest_arthoi.rollout.layout.reading import open_mapped

    with open_mapped(source, layout, urdf, reference_only=True) as mapped:
        return checked(mapped.reference(), mapped.stated_units)


def plain_arrays(source: Mapping[str, Any]) -> dict[str, NDArray[Any]] | None:
    """Return the arrays of the format in a mapping, or None if it needs the layout code."""
    arrays = {name: as_array(name, source[name]) for name in ARRAYS if name in source}
    return arrays if len(arrays) == len(source) or _others_can_be_ignored(source, arrays) else None


def _read_plain(
    source: RolloutSource, keep: Container[str] | None, known_finite: bool
) -> Rollout | None:
    """Return None for a file that needs the layout code."""
    if isinstance(source, Mapping):
        if (arrays := plain_arrays(source)) is None:
            return None
        return Rollout({name: a.shape for name, a in arrays.items()}, arrays.__getitem__, keep)
    if not isinstance(source, str | os.PathLike):
        raise RolloutError(f"found {type(source).__name__}, expected a path or a mapping")
    if os.fspath(source).lower().endswith(DATA_SETS):
        return None
    with Archive(source) as archive:
        headers = {name: archive.header(name) for name in ARRAYS if name in archive.names}
        if len(headers) < len(archive.names) and not _others_can_be_ignored(archive.names, headers):
            return None
        check_size(headers, MAX_DECODED_BYTES)
        shapes = {name: header.shape for name, header in headers.items()}
        return Rollout(shapes, archive.load, keep, known_finite=known_finite)


def _others_can_be_ignored(keys: Collection[Any], known: Collection[str]) -> bool:
    if "fps" in known:  # Without it the file is foreign altogether, and is told so.
        others = [key for key in keys if key not in known and isinstance(key, str)]
        harmless = {None, *known, "origins"}
        if any(meaning_of(key) not in harmless or alarm_of(key) for key in others):
            return False
    return OF_THE_REFERENCE.isdisjoint(keys)
