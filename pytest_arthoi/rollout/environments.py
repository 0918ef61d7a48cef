"""The rollouts of a batch in memory, one for each environment. What they share is checked once."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.axes import ENDINGS, Arrays, rows_of
from pytest_arthoi.rollout.checks import Checks
from pytest_arthoi.rollout.checks.doubt import Stated
from pytest_arthoi.rollout.format import ARRAYS
from pytest_arthoi.rollout.reader import plain_arrays
from pytest_arthoi.rollout.validated import Rollout

if TYPE_CHECKING:
    from pytest_arthoi.rollout.layout import LayoutSource


class Environments:
    """`environments[i]` is a checked rollout, or raises the `RolloutError` of that environment."""

    def __init__(
        self,
        size: int,
        arrays_of: Callable[[int], Arrays],
        own: Collection[str],
        stated: Stated | None = None,
    ) -> None:
        if not size:
            raise RolloutError("the batch has no environment, or no simulated array")
        self.own = own
        """The names of the arrays that each environment has for itself."""
        self._size, self._arrays_of, self._stated = size, arrays_of, stated
        self._shared: Arrays = {}
        self._checks: Checks | None = None
        self._one_reference = all(name in ENDINGS or rows_of(name) == "S" for name in own)

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, index: int) -> Rollout:
        arrays = self._arrays_of(index) | self._shared
        shapes = {name: array.shape for name, array in arrays.items()}
        rollout = Rollout(shapes, arrays.__getitem__, passed=self._shared)
        if not self._shared:
            self._shared = {name: rollout[name] for name in arrays if name not in self.own}
        if self._checks is None or not (self._one_reference and "ref_body_pos" in rollout):
            self._checks = Checks(rollout, self._stated)
        return self._checks.apply(rollout)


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
        own = {*ENDINGS, *mapped.batch.own}
        yield Environments(mapped.batch.size, mapped.first_episode, own, layout.stated_units)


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
    return Environments(size, lambda i: arrays | {n: a[i, ...] for n, a in own.items()}, own)
