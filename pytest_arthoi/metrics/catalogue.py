"""Find metrics and their quantities by the names that protocols use."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any

from pytest_arthoi import metrics
from pytest_arthoi.errors import unknown_name
from pytest_arthoi.metrics.base import Metric, Quantity


@cache
def _modules() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(metrics.__path__)]


@cache
def _metric_in(name: str) -> type[Metric] | None:
    module = import_module(f"{metrics.__name__}.{name}")
    defined = (v for v in vars(module).values() if isinstance(v, type) and issubclass(v, Metric))
    return next((m for m in defined if m.__module__ == module.__name__ and m is not Metric), None)


def all_metrics() -> dict[str, type[Metric]]:
    """Return every metric by its name."""
    return {name: metric for name in _modules() if (metric := _metric_in(name))}


def metric_named(name: str) -> type[Metric]:
    """Return the metric that a module of this package defines, importing no other."""
    if name in _modules() and (metric := _metric_in(name)):
        return metric
    raise ValueError(unknown_name("metric", name, all_metrics()))


@cache
def quantity_named(path: str) -> tuple[type[Metric], Quantity[Any]]:
    """Return the metric and the quantity that a path such as `human.error_m` names."""
    name, _, quantity = path.partition(".")
    metric = metric_named(name)
    if quantity not in metric.quantities:
        raise ValueError(unknown_name(f"quantity of {name}", quantity, metric.quantities))
    return metric, metric.quantities[quantity]


def dependencies(metric: type[Metric], *, optional: bool) -> list[type[Metric]]:
    """Return the metric and all that it uses, with or without those that it can do without."""
    direct = metric.uses + metric.may_use if optional else metric.uses
    found = (used for each in direct for used in dependencies(each, optional=optional))
    return list(dict.fromkeys([*found, metric]))
