"""What a metric is: declared arrays and settings, and quantities computed on request."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from types import NoneType, UnionType
from typing import (
    Any,
    ClassVar,
    Generic,
    Literal,
    Protocol,
    Self,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    overload,
)

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.metric_base.outside import guard
from pytest_arthoi.metrics.utils import Flags, Floats
from pytest_arthoi.metrics.utils.stacks import finite as finite
from pytest_arthoi.storage.config import Model

T = TypeVar("T")
M = TypeVar("M", bound="Metric")

_OF_NUMPY = (np.generic, np.ndarray)


class Arrays(Protocol):
    """What a metric may know of a validated rollout."""

    fps: float
    scheduled_frames: int
    valid_frames: int
    finite_frames: int
    termination: str
    up_axis: int
    present: frozenset[str]

    def __contains__(self, name: str) -> bool: ...
    def __getitem__(self, name: str) -> NDArray[Any]: ...
    def names(self, name: str) -> list[str]: ...
    def index(self, name: str, wanted: str, named_by: str) -> int: ...
    @property
    def root_body(self) -> int: ...


class Context(Protocol):
    """Where a metric finds the rollout and the other metrics."""

    rollout: Arrays
    frames: int

    def get(self, metric: type[M]) -> M | None: ...
    def value(self, path: str) -> Any: ...
    def primary_passed(self, asking: "Metric") -> bool | None: ...
    def primary_violations(self, asking: "Metric") -> list[Flags]: ...


class Quantity(Generic[T]):
    """A figure or signal of a metric. It is computed once, and is None without its arrays."""

    def __init__(
        self,
        compute: Callable[[Any], T],
        kind: Literal["figure", "signal"],
        unit: str,
        needs: tuple[str, ...],
    ) -> None:
        self.compute, self.kind, self.unit, self.needs = compute, kind, unit, needs
        self.name = compute.__name__
        self.__doc__ = compute.__doc__

    @cached_property
    def returns(self) -> Any:
        """Its return annotation without None, or `Any` if it has none that can be resolved."""
        try:
            returned = get_type_hints(self.compute).get("return", Any)
        except NameError:  # A name that is imported only for type checkers.
            return Any
        if get_origin(returned) not in (Union, UnionType):
            return returned
        kinds = [each for each in get_args(returned) if each is not NoneType]
        return float if set(kinds) == {int, float} else kinds[0] if len(kinds) == 1 else Any

    @cached_property
    def annotated(self) -> bool:
        """Whether `holds` is known. If not, a gate checks each value that it is given."""
        if self.kind == "signal":
            return self.holds == "flag" or self.returns == Floats
        return self.returns is not Any

    @cached_property
    def holds(self) -> Literal["number", "flag", "text", "table"]:
        """What each value is, by the return annotation. Only numbers and flags can be gated."""
        returned = self.returns
        if returned in (bool, np.bool_, Flags, NDArray[np.bool_]):
            return "flag"
        if returned is str:
            return "text"
        kind = get_origin(returned) or returned
        is_number = isinstance(kind, type) and issubclass(kind, int | float | np.number)
        return "number" if self.kind == "signal" or returned is Any or is_number else "table"

    @overload
    def __get__(self, metric: None, owner: type) -> Self: ...
    @overload
    def __get__(self, metric: "Metric", owner: type) -> T: ...
    def __get__(self, metric: "Metric | None", owner: type) -> Any:
        if metric is None:
            return self
        value: Any = None
        if not self.needs or metric.rollout.present.issuperset(self.needs):
            value = self.compute(metric)
            if type(value) is float:
                value = finite(value)
            elif self.kind == "figure" and isinstance(value, _OF_NUMPY):
                value = _plain(value, stacked=metric.stacked)
        setattr(metric, self.name, value)
        return value


def _plain(value: Any, *, stacked: bool) -> Any:
    """Return NumPy's values as finite Python ones. A stack keeps its array of one per rollout."""
    value = np.asarray(finite(value)) if value.dtype.kind == "f" else value
    return value if stacked and value.ndim else value.tolist()


def figure(unit: str = "", *needs: str) -> Callable[[Callable[[Any], T]], Quantity[T]]:
    """Declare a method of a `Metric` as a figure: one value of the record.

    The method returns a number, a flag, text, a list or dict of these, or None for no value.

    Args:
        unit: Such as `m`. The unit `joint` stands for rad or m, as the joint's type is.
        *needs: Arrays without which this figure is null.
    """
    return _declaring("figure", unit, needs)


def signal(unit: str = "", *needs: str) -> Callable[[Callable[[Any], T]], Quantity[T]]:
    """Declare a method of a `Metric` as a signal, for gates and plots.

    The method returns an array with one number or flag for each valid frame, or None.

    Args:
        unit: Such as `m`. The unit `joint` stands for rad or m, as the joint's type is.
        *needs: Arrays without which this signal is null.
    """
    return _declaring("signal", unit, needs)


def _declaring(
    kind: Literal["figure", "signal"], unit: str, needs: tuple[str, ...]
) -> Callable[[Callable[[Any], T]], Quantity[T]]:
    if not isinstance(unit, str):
        raise TypeError(f'write @{kind}() or @{kind}("m"), with brackets')
    return lambda compute: Quantity(compute, kind, unit, needs)


class Settings(Model):
    """Base of a metric's settings: a pydantic model that refuses unknown keys."""


class NoSettings(Model):
    """The settings of a metric that has none."""


class Metric:
    """Base of every metric. Its methods that are marked `@figure` or `@signal` give its values.

    A method reads the rollout through `self.prefix(name)` and `self.rollout[name]`, and the
    protocol's settings as `self.settings`. `self.frames` is the number of valid frames.
    """

    name: ClassVar[str]
    quantities: ClassVar[Mapping[str, Quantity[Any]]]

    section: ClassVar[str]
    """Its key under the record's `metrics`; its name unless stated."""
    _stated_section: ClassVar[str | None]
    clauses: ClassVar[tuple[str, ...]] = ()
    """The codes of the rules that it computes. A failed test of the suite names them."""
    Settings: ClassVar[type[Model]] = NoSettings
    """The keys of its section under a protocol's `settings`."""
    needs: ClassVar[tuple[str, ...]] = ()
    """Arrays without which the whole metric is null."""
    reads: ClassVar[tuple[str, ...]] = ()
    """Arrays that it reads if they are there. An undeclared array is not kept in memory."""
    uses: ClassVar[tuple[type["Metric"], ...]] = ()
    """Metrics without which it is null."""
    may_use: ClassVar[tuple[type["Metric"], ...]] = ()
    """Metrics that it reads if they are there."""

    lacks_arrays = False
    """Set by `prepare` in a metric that needs one of several arrays, and finds none."""

    reads_verdict: ClassVar[Literal["outcome", "frames"] | None] = None
    """Set in a metric that explains the primary verdict: as a whole, or frame by frame."""

    stacks: ClassVar[bool] = False
    """Whether its formulas also take a *stack*: rollouts with one reference and one valid prefix,
    whose simulated arrays have a first axis more. `evaluate_batch` then scores them at once.
    They are written with `metrics.utils.stacks`."""

    def __init_subclass__(cls) -> None:
        cls.stacks = vars(cls).get("stacks", False)  # A subclass may have other formulas.
        cls._stated_section = vars(cls).get("section")
        cls.call_it(cls.__module__.rpartition(".")[2])
        members = {name: value for base in cls.__mro__[::-1] for name, value in vars(base).items()}
        cls.quantities = {name: q for name, q in members.items() if isinstance(q, Quantity)}
        if not cls.__module__.startswith("pytest_arthoi."):
            guard(cls)

    @classmethod
    def call_it(cls, name: str) -> None:
        """Give the metric the name under which it is registered."""
        cls.name, cls.section = name, cls._stated_section or name

    def __init__(self, context: Context, settings: Any) -> None:
        self.context, self.settings = context, settings
        self.rollout = context.rollout
        self.members: Sequence[Arrays] = getattr(self.rollout, "members", ())
        """The rollouts of a stack; empty for a single rollout."""
        self.stacked = bool(self.members)
        self.frames = context.frames
        """n, the length of the valid prefix (F1)."""
        self.prepare()

    def prepare(self) -> None:
        """Override this to do work that all values share, or to raise `RolloutError`."""

    @classmethod
    def needed_arrays(cls, settings: Any) -> tuple[str, ...]:
        """Return `needs`. A metric whose settings choose its arrays overrides this."""
        return cls.needs

    @classmethod
    def named_signals(cls, settings: Any) -> tuple[str, ...]:
        """Return the signals that the settings name, which `context.value` then gives."""
        return ()

    def of(self, metric: type[M]) -> M:
        """Return one of the metrics in `uses`."""
        result = self.context.get(metric)
        assert result is not None, f"{self.name} must list {metric.name} in `uses`"
        return result

    def prefix(self, name: str, column: int | None = None) -> Floats:
        """Return the valid rows of a per-frame array, or of one of its columns.

        No metric reads a simulated row past them.
        """
        if not self.stacked:
            rows = self.rollout[name][: self.frames]
            return rows if column is None else rows.take(column, axis=1)
        wanted = slice(self.frames) if column is None else (slice(self.frames), column)
        arrays = [member[name] for member in self.members]
        if name.startswith("ref_") and all(each is arrays[0] for each in arrays):
            return arrays[0][wanted]
        return np.array([each[wanted] for each in arrays])
