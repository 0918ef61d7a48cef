"""What a run collects: the whole suite beside the user's tests, or the part that is named."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import pytest

from pytest_arthoi.conformance.runner.nodes import Items, SuiteItem
from pytest_arthoi.conformance.runner.options import Options
from pytest_arthoi.conformance.scenarios.library import SUFFIXES, Library
from pytest_arthoi.errors import ArthoiError


class Selection:
    """Arguments narrow the suite only if they name its tests or scenarios.

    The suite's ids name no file, so pytest could not find a test that it has just printed.
    """

    def __init__(self, config: pytest.Config, options: Options, library: Library) -> None:
        here, labels = config.invocation_params.dir, [each.label for each in options.subjects]
        self._tests: dict[str, list[str]] = {}
        arguments, paths = config.option.file_or_dir or [], []
        for argument in arguments:
            group, _, test = argument.partition("::")
            is_ours = group in (*labels, "golden", "gate") or (
                group.startswith("scenarios/") and group.endswith(SUFFIXES)
            )
            if test and is_ours and not (here / group).is_file():
                self._tests.setdefault(group, []).append(test)
            else:
                paths.append(argument)
        places = {path: (here / path.partition("::")[0]).resolve() for path in paths}
        scenarios = [path for path in paths if labels and _is_scenarios(places[path], library)]
        only_files = bool(paths) and all(place.is_file() for place in places.values())
        self.left_out = only_files and not (options.asked_for or scenarios or self._tests)
        """The suite is set up only in the configuration file, and the run is of single files."""
        self.whole = not (self._tests or scenarios or self.left_out)
        self._with_gate = self.whole or bool(scenarios and config.option.arthoi_gate)
        self.paths: list[str] = paths if arguments else config.args
        """The arguments that are left to pytest."""
        if config.option.arthoi_only:
            self.paths = scenarios

    def chosen(self, groups: Iterable[tuple[str, Items]]) -> Iterator[tuple[str, Items]]:
        """Yield the groups to collect."""
        known = dict(groups)
        for name, items in known.items():
            if name not in self._tests and (self._with_gate if name == "gate" else self.whole):
                yield name, items
        for name, tests in self._tests.items():
            yield name, partial(_named, tests, known.get(name, lambda _: ()))


def _is_scenarios(place: Path, library: Library) -> bool:
    """Return whether a path is a scenario's file, or a folder of scenarios without any tests."""
    if place.suffix.lower() in SUFFIXES:
        return True
    has_some = any(entry.path.is_relative_to(place) for entry in library.entries.values())
    return (
        has_some
        and any(place.is_relative_to(each) for each in library.places)
        and not any(place.rglob("*.py"))
    )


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
