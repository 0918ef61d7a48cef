"""What `evaluate_batch` returns."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.engine import Protocol
from pytest_arthoi.metric import Record, header_of
from pytest_arthoi.metric_base import finite
from pytest_arthoi.rollout.format import TERMINATIONS

if TYPE_CHECKING:
    from pandas import DataFrame

_AVERAGED = ("number", "flag")
_ENDINGS = (*(x for x in TERMINATIONS if x not in ("completed", "success")), "nan", "invalid")
"""A share of 0 is reported too: a curve that gets no point stays at its last value."""


class Part(NamedTuple):
    """The result of some environments. In the record of several, an array has a value for each."""

    indices: list[int]
    record: Record | None
    error: str | None = None


def _taken(value: Any, place: int) -> Any:
    if isinstance(value, dict):
        return {key: _taken(each, place) for key, each in value.items()}
    if isinstance(value, list):
        return [_taken(each, place) for each in value]
    return value.item(place) if isinstance(value, np.ndarray) else value


class Batch(Sequence[Record]):
    """The records of a batch, in the order of its environments.

    `batch[i]` is what `evaluate` gives for environment i. For one that cannot be scored, it has
    the `failure_reason` "invalid", the cause under `error`, and only the figures that a study
    gives such a rollout, such as a progress of 0.
    """

    def __init__(self, protocol: Protocol, parts: Sequence[Part]) -> None:
        self.protocol = protocol
        self._parts = [part if part.record else self._invalid(part) for part in parts]
        places = {i: (p, place) for p in self._parts for place, i in enumerate(p.indices)}
        self._places = [places[index] for index in range(len(places))]

    def _invalid(self, part: Part) -> Part:
        from pytest_arthoi.study.records import unscored_record

        record: Any = unscored_record(self.protocol, header_of(self.protocol))
        return part._replace(record=record | {"failure_reason": "invalid", "error": part.error})

    def __len__(self) -> int:
        return len(self._places)

    @overload
    def __getitem__(self, index: int) -> Record: ...
    @overload
    def __getitem__(self, index: slice) -> list[Record]: ...
    def __getitem__(self, index: int | slice) -> Record | list[Record]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        part, place = self._places[index]
        record: Record = _taken(part.record, place)
        return record

    def __repr__(self) -> str:
        return f"<Batch of {len(self)} under {self.protocol.name} {self.protocol.signature}>"

    def _column(self, *path: str, dtype: type = object) -> NDArray[Any]:
        column: NDArray[Any] = np.empty(len(self), dtype)
        for part in self._parts:
            value: Any = part.record
            for key in path:
                value = None if value is None else value.get(key)
            column[part.indices] = value
        return column

    @cached_property
    def _figures(self) -> dict[str, NDArray[Any]]:
        """Each figure that is a number or a flag, with NaN for null."""
        paths = [["success", verdict, "passed"] for verdict in self.protocol.verdicts]
        figures = self.protocol.figures
        paths += [path.rsplit(".", 1) for path in figures if figures[path].holds in _AVERAGED]
        return {".".join(path): self._column("metrics", *path, dtype=float) for path in paths}

    def table(self) -> "DataFrame":
        """Return one row for each environment.

        The columns are `success`, `failure_reason`, `error`, and each figure under the name that a
        study gives it, such as `progress.hold`. A flag is 0 or 1, and a null figure is NaN.
        """
        from pandas import DataFrame

        words = {
            name: self._column(name).tolist() for name in ("success", "failure_reason", "error")
        }
        return DataFrame(words | self._figures).rename_axis("environment")

    @np.errstate(over="ignore")
    def summary(self) -> dict[str, float]:
        """Return plain numbers for TensorBoard or Weights & Biases.

        They are the count `environments`, the shares `success` and `invalid`, the share of each
        failure as `failure_reason.<reason>`, and the mean of each figure over the environments
        that have it. A figure that none has is left out. So is one in rad for some environments
        and in m for others.
        """
        reasons = Counter(self._column("failure_reason").tolist())
        gates = self.protocol.verdicts.get(self.protocol.primary or "") or ()
        named = dict.fromkeys([*(gate.name for gate in gates), *_ENDINGS, *filter(None, reasons)])
        columns = {"success": self._column("success", dtype=float)} | self._figures
        known = {name: values[~np.isnan(values)] for name, values in columns.items()}
        mixed = self._of_mixed_units()
        return {
            "environments": len(self),
            "invalid": reasons["invalid"] / len(self),
            **{f"failure_reason.{name}": reasons[name] / len(self) for name in named},
            **{
                name: finite(values.mean())
                for name, values in known.items()
                if values.size and name not in mixed
            },
        }

    def _of_mixed_units(self) -> set[str]:
        figures = self.protocol.figures
        stated = (path.rsplit(".", 1) for path in figures if figures[path].name == "motion_type")
        types = {each for path in stated for each in self._column("metrics", *path)} - {None}
        return {
            path for path, q in figures.items() if q.unit.startswith("joint") and len(types) > 1
        }
