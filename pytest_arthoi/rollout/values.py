"""Bring an array as people save it to the format's types, and find its non-finite rows."""

import math
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.format.spec import Kind

REAL_KINDS = ("number", "distance", "quaternion")
_NATIVE_FLOATS = (np.dtype(np.float32), np.dtype(np.float64))
_LARGEST_WHOLE = 2.0**53


def normalise(name: str, array: NDArray[Any], kind: Kind) -> NDArray[Any]:
    """Return float32 or float64, int64, bool or str values, as the array's kind asks."""
    if kind in REAL_KINDS and array.dtype in _NATIVE_FLOATS:
        return array if array.flags.c_contiguous else np.ascontiguousarray(array)
    if kind in ("text", "names"):
        return _as_text(name, array, unique=kind == "names")
    if array.dtype.kind not in ("fiub" if kind == "flag" else "fiu"):
        raise RolloutError(f"{name} has the type {array.dtype}, expected real numbers")
    if kind == "flag":
        if array.dtype.kind != "b":
            _refuse_any(name, array, (array != 0) & (array != 1), "true and false, or 0 and 1")
        return array.astype(bool, copy=False)
    if kind == "integer":
        if array.dtype.kind == "f":
            whole = (np.floor(array) == array) & (np.abs(array) < np.float64(_LARGEST_WHOLE))
            _refuse_any(name, array, ~whole, "whole numbers")
        return array.astype(np.int64, copy=False)
    return array.astype(np.float32 if array.itemsize <= 2 else np.float64, order="C")


def _refuse_any(name: str, array: NDArray[Any], wrong: NDArray[np.bool_], expected: str) -> None:
    if np.count_nonzero(wrong):
        raise RolloutError(f"{name} holds {array[wrong].flat[0]}, expected {expected}")


def _as_text(name: str, array: NDArray[Any], *, unique: bool) -> NDArray[Any]:
    if array.dtype.kind == "S":
        array = np.char.decode(array, "utf-8", "backslashreplace")
    elif array.size and array.dtype.kind not in "UT":
        raise RolloutError(f"{name} holds {array.flat[0]} of type {array.dtype}, expected text")
    if unique and len(set(names := array.tolist())) < len(names):
        repeated = Counter(names).most_common(1)[0][0]
        raise RolloutError(
            f"{name} has the duplicate name {repeated!r} among {', '.join(names)}; "
            "give each its own name"
        )
    return array


def check_parents(name: str, parents: list[int]) -> None:
    """Refuse a list of parents that is not a set of trees."""
    for parent in parents:
        if not -1 <= parent < len(parents):
            raise RolloutError(
                f"{name} holds {parent}, expected an index from 0 to {len(parents) - 1}, "
                "or -1 for none"
            )
    rooted = {-1}
    for start in range(len(parents)):
        path, at = set(), start
        while at not in rooted:
            if at in path:
                raise RolloutError(f"{name} makes entry {at} its own ancestor; give a root -1")
            path.add(at)
            at = parents[at]
        rooted |= path


def first_bad_row(array: NDArray[Any], kind: Kind, *, any_infinity: bool = False) -> int | None:
    """Return the first row with a NaN, an infinity or a zero quaternion, or None.

    A distance may be +inf, which means "far", and with `any_infinity` −inf too.
    """
    if kind == "distance":
        first = _first_row_with_zero(~np.isnan(array) if any_infinity else array > -np.inf)
    elif array.itemsize == 4 and math.isfinite(np.vdot(array, array)):
        first = None  # The quickest proof. In float64, BLAS would wake its threads for it.
    else:
        first = _first_row_with_zero(np.isfinite(array))
    if kind == "quaternion":
        # The four flags of one quaternion, read as one integer, are 0 only if all are false.
        zero = _first_row_with_zero((array != 0).view(np.uint32))
        if first is None or (zero is not None and zero < first):
            return zero
    return first


def _first_row_with_zero(values: NDArray[Any]) -> int | None:
    if not values.size or values.item(first := values.argmin()):
        return None
    return int(first) * len(values) // values.size
