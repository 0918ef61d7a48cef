"""All atomic results of one rollout under one protocol, each computed once and only on request."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

from pytest_arthoi.engine.quantities import quantity_named
from pytest_arthoi.engine.record import GateResult
from pytest_arthoi.engine.rules import Rule
from pytest_arthoi.engine.verdicts import decide, violations
from pytest_arthoi.metric_base import Arrays, Metric
from pytest_arthoi.metric_base.settings import MotionType, resolved
from pytest_arthoi.metrics.completion import Completion
from pytest_arthoi.metrics.phases import Phases
from pytest_arthoi.metrics.utils import Flags
from pytest_arthoi.storage.config import Model

M = TypeVar("M", bound=Metric)
Shared: TypeAlias = dict[tuple[str, int], Metric | None]
"""The metrics of one rollout, which protocols with equal settings share."""


class Configured(NamedTuple):
    """A metric as one protocol sets it up."""

    settings: Model
    needs: tuple[str, ...]
    """Its arrays and those of the metrics that it uses."""
    key: str
    """Equal for two protocols exactly when they would compute the same results."""
    rules: Sequence[Rule] | None = None
    """Those of the primary verdict, for a metric that explains it."""


class Measurements:
    """Protocols that score the same rollout pass the same `shared` dictionary, and share work."""

    def __init__(
        self,
        rollout: Arrays,
        configured: Mapping[type[Metric], Configured],
        shared: Shared,
    ) -> None:
        self.rollout, self._configured, self.shared = rollout, configured, shared
        self.applied: dict[Rule, GateResult] = {}
        """The gates that were applied so far, with their results."""
        self.frames = -1  # Completion decides n, so no n is part of its key.
        completion = self.completion
        self.frames = completion.frames
        shared[configured[Completion].key, self.frames] = completion

    @property
    def completion(self) -> Completion:
        """Looked up, like every metric, so that emptying `shared` leaves no reference cycle."""
        completion = self.get(Completion)
        assert completion is not None, "the caller checks that the required arrays are there"
        return completion

    def get(self, metric: type[M]) -> M | None:
        """Return a metric's result, or None if the protocol leaves it out or an array is absent."""
        configured = self._configured.get(metric)
        if configured is None:
            return None
        key = configured.key, self.frames
        if key not in self.shared:
            present = self.rollout.present.issuperset(configured.needs)
            self.shared[key] = metric(self, configured.settings) if present else None
        return self.shared[key]  # type: ignore[return-value]

    def close(self) -> None:
        """Drop the results. They point back here, so this frees the arrays before a collection."""
        self.shared.clear()

    def primary_passed(self, asking: Metric) -> bool | None:
        """Return the primary verdict, for a metric with `reads_verdict`."""
        rules = self._configured[type(asking)].rules
        return None if rules is None else decide(rules, self).passed

    def primary_violations(self, asking: Metric) -> list[Flags]:
        """Return the frames that violate each failed gate of the primary verdict."""
        found = (violations(rule, self) for rule in self._configured[type(asking)].rules or ())
        return [frames for frames in found if frames is not None]

    def value(self, path: str) -> Any:
        """Return the figure or signal that a path such as `human.error_m` names, or None."""
        metric, quantity = quantity_named(path)
        result = self.get(metric)
        return None if result is None else getattr(result, quantity.name)

    def unit(self, path: str) -> str:
        """Return the unit of a figure or signal, with `joint` resolved to rad or m."""
        unit = quantity_named(path)[1].unit
        return resolved(unit, self.motion_type) if unit.startswith("joint") else unit

    @property
    def motion_type(self) -> MotionType | None:
        """The type of the active joints, if the protocol and the rollout have any."""
        phases = self.get(Phases)
        return None if phases is None else phases.motion_type
