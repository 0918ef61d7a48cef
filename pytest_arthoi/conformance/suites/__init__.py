"""The checks of each protocol. A module here that has `checks(protocol)` is found by itself.

Such a function returns nothing for a protocol that is not its own. It can build on
`conformance.cases` (worked cases), `conformance.sketch` (small rollouts) and `conformance.laws`.
"""

import pkgutil
from importlib import import_module

from pytest_arthoi.conformance.check import Check
from pytest_arthoi.protocol import Protocol

_STAGES = ("case", "law", "search")


def checks_for(protocol: Protocol) -> list[Check]:
    """Return every check of a protocol: worked cases, then laws, then searches."""
    found: list[Check] = []
    for entry in pkgutil.iter_modules(__path__):
        module = import_module(f"{__name__}.{entry.name}")
        if hasattr(module, "checks"):
            found += module.checks(protocol)
    return sorted(found, key=lambda check: _STAGES.index(check.stage))
