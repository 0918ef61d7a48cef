"""What holds a free object up (D3)."""

import numpy as np

from pytest_arthoi.metric_base import Metric, figure, signal
from pytest_arthoi.metrics.touch import Touch
from pytest_arthoi.metrics.utils import Flags
from pytest_arthoi.metrics.utils.compare import at_least
from pytest_arthoi.metrics.utils.reduce import any_per_row, share

_FIXED_WITHIN_M = 0.05


class Support(Metric):
    """The environment supports the object when it presses a link with `touch.min_force_n`."""

    clauses = ("D3",)
    needs = ("environment_force",)
    reads = ("object_free", "ref_object_root_pos")
    uses = (Touch,)

    def prepare(self) -> None:
        self._touch = self.of(Touch)
        least = self._touch.settings.min_force_n
        self._rests = any_per_row(at_least(self.prefix("environment_force"), least, 0))

    def _is_free(self) -> bool:
        """A cabinet that is bolted to the world has no force on it either, and does not float."""
        if "object_free" in self.rollout:
            return bool(self.rollout["object_free"])
        if "ref_object_root_pos" not in self.rollout:
            return False
        reference = self.rollout["ref_object_root_pos"]
        return bool(np.abs(reference - reference[0]).max() > _FIXED_WITHIN_M)

    @figure()
    def float_share(self) -> float | None:
        """The share of frames in which the object floats; null unless it is free."""
        return share(self.floating) if self._is_free() else None

    @signal()
    def floating(self) -> Flags:
        """Whether neither the human nor the environment touches the object."""
        return ~(self._touch.touching | self._rests)

    @signal()
    def held(self) -> Flags:
        """Whether the human touches the object, and the environment does not."""
        return self._touch.touching & ~self._rests
