"""Check the rollouts of one batch or log, doing what they share only once."""

from collections.abc import Callable, Collection, Container

from pytest_arthoi.rollout.axes import ENDINGS, Arrays, rows_of
from pytest_arthoi.rollout.checks import Checks
from pytest_arthoi.rollout.checks.doubt import Stated
from pytest_arthoi.rollout.validated import Rollout


def _validated(arrays: Arrays, passed: Container[str]) -> Rollout:
    shapes = {name: array.shape for name, array in arrays.items()}
    return Rollout(shapes, arrays.__getitem__, passed=passed)


class Checker:
    """Checks rollouts that differ only in their `own` arrays. The others are checked once."""

    def __init__(
        self,
        own: Collection[str],
        stated: Stated | None = None,
        validated: Callable[..., Rollout] = _validated,
    ) -> None:
        self.own, self._stated, self._validated = own, stated, validated
        self._shared: Arrays = {}
        self._checks: Checks | None = None
        self._one_reference = all(name in ENDINGS or rows_of(name) == "S" for name in own)

    def __call__(self, arrays: Arrays) -> Rollout:
        rollout = self._validated(arrays | self._shared, passed=self._shared)
        if not self._shared:
            self._shared = {name: rollout[name] for name in arrays if name not in self.own}
        if self._checks is None or not (self._one_reference and "ref_body_pos" in rollout):
            self._checks = Checks(rollout, self._stated)
        return self._checks.apply(rollout)
