"""What the positional arguments select: a user's paths, or the suite's own tests by id (P2)."""

from collections.abc import Iterable, Iterator
from functools import partial

import pytest

from pytest_arthoi.conformance.runner.nodes import Items, SuiteItem
from pytest_arthoi.errors import ArthoiError


class Selection:
    """The suite's ids name no file, so pytest could not find a test that it has just printed."""

    def __init__(self, config: pytest.Config, labels: list[str]) -> None:
        arguments = config.option.file_or_dir or []
        self._whole_suite = not arguments
        self._tests: dict[str, list[str]] = {}
        self.paths: list[str] = []
        """The arguments that are left to pytest."""
        for argument in arguments:
            group, _, test = argument.partition("::")
            is_ours = group in (*labels, "golden", "gate") or (
                group.startswith("scenarios/") and group.endswith((".yaml", ".yml"))
            )
            if test and is_ours and not (config.invocation_params.dir / group).is_file():
                self._tests.setdefault(group, []).append(test)
            else:
                self.paths.append(argument)

    def chosen(self, groups: Iterable[tuple[str, Items]]) -> Iterator[tuple[str, Items]]:
        """Yield the groups to collect. The gate runs beside a user's paths too."""
        known = dict(groups)
        for name, items in known.items():
            if name not in self._tests and (self._whole_suite or (name == "gate" and self.paths)):
                yield name, items
        for name, tests in self._tests.items():
            yield name, partial(_named, tests, known.get(name, lambda _: ()))


def _named(tests: list[str], items: Items, group: pytest.Collector) -> list[SuiteItem]:
    """As in pytest, `law` stands for every `law[…]`."""
    found = list(items(group))
    chosen = []
    for test in tests:
        matching = [item for item in found if test in (item.name, item.name.partition("[")[0])]
        if not matching:
            raise ArthoiError(f"not found: {group.nodeid}::{test}; --collect-only lists the tests")
        chosen += matching
    return list(dict.fromkeys(chosen))
