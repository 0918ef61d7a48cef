"""The rule shape "time under a limit", as in OmniGrasp's TTR."""

from typing import Annotated, TypeAlias

import numpy as np
from pydantic import AfterValidator

from pytest_arthoi.engine.quantities import quantity_named
from pytest_arthoi.metric_base import Context, Metric, figure
from pytest_arthoi.metric_base.settings import Threshold
from pytest_arthoi.metrics.utils.compare import below
from pytest_arthoi.storage.config import Model


def _has_a_number_per_frame(path: str) -> str:
    quantity = quantity_named(path)[1]
    if (quantity.kind, quantity.holds) != ("signal", "number"):
        raise ValueError(f"{path} is a {quantity.holds} {quantity.kind}; expected a number signal")
    if quantity.unit.startswith("joint"):
        raise ValueError(f"{path} is in rad or m, which never share a limit; use hinge.error_rad")
    return path


NumberSignal: TypeAlias = Annotated[str, AfterValidator(_has_a_number_per_frame)]


def shares_below(context: Context, path: str, limits: list[float]) -> list[float] | None:
    """Return the share of all T frames under each limit: one that never ran is under none."""
    values, scheduled = context.value(path), context.rollout.scheduled_frames
    if values is None:
        return None
    return [int(np.count_nonzero(below(values, limit))) / max(1, scheduled) for limit in limits]


class WithinSettings(Model):
    signal: NumberSignal
    below: Threshold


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
