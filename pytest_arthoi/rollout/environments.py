"""The rollouts of a batch in memory, one for each environment."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.axes import Arrays, rows_of
from pytest_arthoi.rollout.checker import Checker
from pytest_arthoi.rollout.format import ARRAYS
from pytest_arthoi.rollout.reader import plain_arrays
from pytest_arthoi.rollout.validated import Rollout

if TYPE_CHECKING:
    from pytest_arthoi.rollout.layout import LayoutSource


class Environments:
    """`environments[i]` is a checked rollout, or raises the `RolloutError` of that environment."""

    def __init__(self, size: int, arrays_of: Callable[[int], Arrays], check: Checker) -> None:
        if not size:
            raise RolloutError("the batch has no environment, or no simulated array")
        self._size, self._arrays_of, self._check = size, arrays_of, check
        self.own = check.own
        """The names of the arrays that each environment has for itself."""

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, index: int) -> Rollout:
        return self._check(self._arrays_of(index))


@contextmanager
def open_environments(
    source: Mapping[str, Any], layout: "LayoutSource | None"
) -> Iterator[Environments]:
    """Yield the environments of a batch. They are the first axis, unless a layout says."""
    if not isinstance(source, Mapping):
        raise RolloutError(f"found {type(source).__name__}, expected a mapping of arrays")
    _refuse_ragged(source)
    if layout is None and (arrays := plain_arrays(source)) is not None:
        yield _along_the_first_axis(arrays)
        return
    from pytest_arthoi.rollout.layout import form, load_layout
    from pytest_arthoi.rollout.layout.reading import open_mapped

    layout = form.Layout() if layout is None else load_layout(layout)
    layout = layout.model_copy(
        update={"environments": layout.environments or form.Environments(axis=0)}
    )
    with open_mapped(source, layout, None) as mapped:
        yield Environments(mapped.batch.size, mapped.first_episode, mapped.checker())


def _refuse_ragged(source: Mapping[str, Any]) -> None:
    for name, episodes in source.items():
        if name in ARRAYS and rows_of(name) == "S" and isinstance(episodes, list | tuple):
            lengths = {len(each) for each in episodes if getattr(each, "ndim", type(each) is list)}
            if len(lengths) > 1:
                raise RolloutError(
                    f"{name} has from {min(lengths)} to {max(lengths)} rows; pad all environments "
                    "to one length, and give each one's own in `valid_frames`"
                )


def _along_the_first_axis(arrays: Arrays) -> Environments:
    """A simulated array has the axis. Any other has it if it has an axis to spare.

    As in broadcasting, a spare axis of length 1 holds what all environments share.
    """
    own = {}
    for name, array in arrays.items():
        spare = array.ndim > len(ARRAYS[name].sizes)
        if rows_of(name) == "S" or (spare and len(array) != 1):
            own[name] = array
        elif spare:
            arrays[name] = array[0, ...]
    first = next((name for name in own if rows_of(name) == "S" and own[name].ndim), None)
    size = 0 if first is None else len(own[first])
    for name, array in own.items():
        if size and array.shape[:1] != (size,):
            raise RolloutError(
                f"{name} has shape {array.shape}, expected {size} environments on its first axis, "
                f"as in {first}"
            )
    return Environments(
        size, lambda i: arrays | {n: a[i, ...] for n, a in own.items()}, Checker(own)
    )
