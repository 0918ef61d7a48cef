"""Check what a metric of another package does, so that its mistakes never become results.

The built-in metrics have the suite for that, and do not pay for these checks.
"""

import math
import traceback
from collections.abc import Callable, Mapping
from functools import wraps
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.errors import ArthoiError, MetricError

if TYPE_CHECKING:
    from pytest_arthoi.metric_base import Arrays, Metric, Quantity

_TYPES = {"number": (int, float), "flag": (bool,), "text": (str,), "table": (object,)}


class _ReadOnly:
    """A rollout whose arrays cannot be changed in place: other metrics and the caller use them."""

    def __init__(self, rollout: "Arrays") -> None:
        self._rollout = rollout

    def __getattr__(self, name: str) -> Any:
        return getattr(self._rollout, name)

    def __contains__(self, name: str) -> bool:
        return name in self._rollout

    def __getitem__(self, name: str) -> NDArray[Any]:
        try:
            view = self._rollout[name].view()
        except KeyError:
            raise LookupError(f"no array {name!r} was read; list it in `needs`") from None
        view.flags.writeable = False
        return view


def guard(metric: type["Metric"]) -> None:
    """Put the checks around the methods that this class defines."""
    for key in ("needs", "reads", "clauses"):
        if isinstance(stated := getattr(metric, key), str):
            raise TypeError(f"{metric.__name__}.{key} must be a tuple, as in ({stated!r},)")
    metric.stacks = False
    metric.prepare = _preparing(metric.prepare)  # type: ignore[method-assign,assignment]
    for quantity in metric.quantities.values():
        if not quantity.compute.__module__.startswith("pytest_arthoi."):
            quantity.compute = _computing(quantity)


def _preparing(prepare: Callable[[Any], None]) -> Callable[[Any], None]:
    @wraps(prepare)
    def checked(metric: Any) -> None:
        metric.rollout = _ReadOnly(metric.context.rollout)
        _call(prepare, metric)

    return checked


def _computing(quantity: "Quantity[Any]") -> Callable[[Any], Any]:
    compute = quantity.compute

    @wraps(compute)
    def checked(metric: "Metric") -> Any:
        try:
            value = _call(compute, metric)
        except MetricError as error:
            if metric.frames == 0 and isinstance(error.__cause__, ValueError | IndexError):
                return None  # Such as the largest value of no frames.
            raise
        try:
            if value is None:
                return None
            is_figure = quantity.kind == "figure"
            value = _plain(value) if is_figure else _per_frame(value, metric.frames)
            expected = _TYPES[quantity.holds] if is_figure and quantity.annotated else object
            if value is not None and not isinstance(value, expected):
                raise ValueError(f"returned {value!r}, but is annotated as a {quantity.holds}")
        except ValueError as problem:
            raise MetricError(
                f"the {quantity.kind} {metric.name}.{quantity.name} {problem}"
            ) from None
        return value

    return checked


def _call(method: Callable[[Any], Any], metric: "Metric") -> Any:
    try:
        return method(metric)
    except (ArthoiError, MemoryError):
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        file = frames[min(1, len(frames) - 1)].filename
        line = [frame.lineno for frame in frames if frame.filename == file][-1]
        raise MetricError(
            f"the metric {metric.name!r} failed at {file}:{line}: {type(error).__name__}: {error}"
        ) from error


def _plain(value: Any) -> Any:
    """Return a figure in JSON's types. NaN is null, and an infinity keeps its sign."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float):
        return None if math.isnan(value) else float(np.nan_to_num(value))
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if value is None or isinstance(value, int | str):
        return value
    raise ValueError(f"returned a {type(value).__name__}; expected numbers, flags or text")


def _per_frame(value: Any, frames: int) -> NDArray[Any]:
    array = np.asarray(value)
    if array.shape != (frames,):
        raise ValueError(
            f"has shape {array.shape}; expected ({frames},), one value for each valid frame"
        )
    if array.dtype.kind not in "biuf":
        raise ValueError(f"holds {array.dtype}; expected numbers, or true and false")
    if array.dtype.kind == "b":
        return array
    if (missing := np.isnan(array)).any():
        raise ValueError(f"is NaN at frame {missing.argmax()}; a gate needs a value at each frame")
    return np.nan_to_num(array.astype(np.float64))
