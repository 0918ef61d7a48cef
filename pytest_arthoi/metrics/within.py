"""The rule shape "time under a limit", as in OmniGrasp's TTR."""

import numpy as np

from pytest_arthoi.metric_base import Context, Metric, figure
from pytest_arthoi.metric_base.settings import Threshold
from pytest_arthoi.metrics.utils.compare import below
from pytest_arthoi.storage.config import Model


def shares_below(context: Context, path: str, limits: list[float]) -> list[float] | None:
    """Return the share of all T frames under each limit: one that never ran is under none."""
    values, scheduled = context.value(path), context.rollout.scheduled_frames
    if values is None:
        return None
    return [int(np.count_nonzero(below(values, limit))) / max(1, scheduled) for limit in limits]


class WithinSettings(Model):
    signal: str
    """The signal, such as `human.error_m`."""
    below: Threshold
    """The limit."""


class Within(Metric):
    """How long the signal that its settings name stays under one limit."""

    Settings = WithinSettings
    settings: WithinSettings

    @classmethod
    def named_signals(cls, settings: WithinSettings) -> tuple[str, ...]:
        return (settings.signal,)

    @figure()
    def share(self) -> float | None:
        """The share of the T scheduled frames on which the signal is below the limit."""
        shares = shares_below(self.context, self.settings.signal, [self.settings.below])
        return None if shares is None else shares[0]
