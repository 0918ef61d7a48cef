"""Find metrics and their quantities by the names that protocols use."""

from functools import cache
from types import ModuleType
from typing import Any

from pytest_arthoi.errors import ArthoiError, unknown_name
from pytest_arthoi.metric_base import Metric, Quantity
from pytest_arthoi.registry import METRICS

_DEPENDENCIES: dict[tuple[type[Metric], bool], tuple[type[Metric], ...]] = {}


def all_metrics() -> dict[str, type[Metric]]:
    """Return every metric by its name."""
    return {name: metric_named(name) for name in METRICS}


@cache
def metric_named(name: str) -> type[Metric]:
    """Return a registered metric, importing no other."""
    found = METRICS.load(name)
    held = [found]
    if isinstance(found, ModuleType):
        held = [x for x in vars(found).values() if getattr(x, "__module__", "") == found.__name__]
    metrics = [each for each in held if isinstance(each, type) and issubclass(each, Metric)]
    if len(metrics) != 1:
        raise ArthoiError(f"the metric {name!r}: {METRICS.place(name)} is not one `Metric` class")
    (metric,) = metrics
    if metric.__module__.startswith("pytest_arthoi.") and metric.name != name:
        raise ArthoiError(f"the metric {name!r} is the built-in {metric.name!r}; subclass it")
    metric.call_it(name)
    return metric


@cache
def quantity_named(path: str) -> tuple[type[Metric], Quantity[Any]]:
    """Return the metric and the quantity that a path such as `human.error_m` names."""
    name, _, quantity = path.partition(".")
    metric = metric_named(name)
    if quantity not in metric.quantities:
        raise ValueError(unknown_name(f"quantity of {name}", quantity, metric.quantities))
    return metric, metric.quantities[quantity]


def check_number_signal(path: str) -> None:
    """Refuse a path that does not give one number per frame, in one unit."""
    quantity = quantity_named(path)[1]
    if (quantity.kind, quantity.holds) != ("signal", "number"):
        raise ValueError(f"{path} is a {quantity.holds} {quantity.kind}; expected a number signal")
    if quantity.unit.startswith("joint"):
        raise ValueError(f"{path} is in rad or m, which never share a limit; use hinge.error_rad")


def dependencies(metric: type[Metric], *, optional: bool) -> tuple[type[Metric], ...]:
    """Return the metric and all that it uses, with or without those that it can do without."""
    if (metric, optional) not in _DEPENDENCIES:
        direct = metric.uses + metric.may_use if optional else metric.uses
        found = (used for each in direct for used in dependencies(each, optional=optional))
        _DEPENDENCIES[metric, optional] = tuple(dict.fromkeys([*found, metric]))
    return _DEPENDENCIES[metric, optional]
