"""pytest's entry point. It runs in every user's every run, so it only declares options."""

from __future__ import annotations

import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from pathlib import Path
    from warnings import WarningMessage

    from pytest_arthoi.engine import Protocol

_RUNNER = "arthoi-runner"
_SETTINGS: dict[str, tuple[str, str]] = {
    "protocol": ("NAME|FILE|all", "Run this protocol's suite. You can give several."),
    "evaluator": ("MODULE:FUNCTION", "Check this evaluator."),
    "evaluator_cmd": (
        "'PROG {rollout} {protocol}'",
        "Check this program, which prints the record as JSON. Without the two placeholders, it is "
        "started once and answers each line of JSON with one line.",
    ),
    "legacy_evaluator": (
        "MODULE:FUNCTION",
        "Your legacy code, for the legacy-against-final table.",
    ),
    "sections": ("A,B", "Check only these sections of the record."),
    "profile": ("sources", "Do not fail on the rules marked †."),
    "examples": ("N", "The number of generated examples for each law and for the search."),
    "seed": ("N", "The seed of the generated examples. Default: 0."),
    "timeout": ("SECONDS", "The time limit for one call of the evaluator. Default: 30."),
    "report": ("FILE.json", "Write the clause table to this file."),
    "gate": ("gate.yaml", "Run the eight conditions of the migration gate."),
}
"""Each is an option `--arthoi-NAME`, and a key `arthoi_NAME` of the pytest configuration."""
_ACTIONS = {
    "only": "Run the suite without your own tests.",
    "freeze": "Store the live rollouts as the frozen ones.",
}
_KEY_TYPES: dict[str, Any] = {"protocol": "args", "sections": "args"}
if pytest.version_tuple >= (9,):  # Its own table in a TOML file keeps numbers as numbers.
    _KEY_TYPES |= {"examples": "int", "seed": "int", "timeout": "float"}
_ASKING = ("protocol", "gate", "evaluator", "evaluator_cmd", "legacy_evaluator")
"""The keys that make a bare `pytest` run the suite."""


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("arthoi", "metric protocols as specs (pytest-arthoi)").addoption
    for name, (metavar, text) in _SETTINGS.items():
        action = "append" if name == "protocol" else "store"
        add(f"--arthoi-{name.replace('_', '-')}", action=action, metavar=metavar, help=text)
        parser.addini(f"arthoi_{name}", text, type=_KEY_TYPES.get(name), default=None)
    for name, text in _ACTIONS.items():
        add(f"--arthoi-{name}", action="store_true", default=None, help=text)
    parser.addini(
        "arthoi_scenarios", "Folders or files of your own scenarios. Default: scenarios.", "paths"
    )
    parser.addini("arthoi_golden", "The folder of your own goldens. Default: golden.")


class _WithoutRewriting:
    """Imports this package's modules from their bytecode.

    pytest would compile each anew to rewrite its assertions, as it does for any plugin. Where it
    cannot save the result, as in a read-only install, that takes a tenth of every run.
    """

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path) if name.startswith("pytest_arthoi.") else None


def pytest_configure(config: pytest.Config) -> None:
    try:
        is_set_up = any(config.getini(f"arthoi_{name}") for name in _ASKING)
    except (TypeError, ValueError) as error:
        raise pytest.UsageError(str(error)) from None
    given = (vars(config.option)[f"arthoi_{name}"] for name in (*_SETTINGS, *_ACTIONS))
    if is_set_up or any(value is not None for value in given):
        sys.meta_path.insert(0, finder := _WithoutRewriting())
        config.add_cleanup(lambda: sys.meta_path.remove(finder))
        from pytest_arthoi.conformance.runner import Runner

        config.pluginmanager.register(Runner(config, _gate_checks), _RUNNER)


def pytest_warning_recorded(warning_message: WarningMessage) -> None:
    """A misspelt key would check nothing, and pytest only warns of it."""
    text = str(warning_message.message).strip()
    if text.startswith("Unknown config option: arthoi"):
        raise pytest.UsageError(f"{text}; `pytest --help` lists the arthoi_* keys")


def _gate_checks(path: Path) -> Mapping[str, Callable[[], str]]:
    from pytest_arthoi.migration.conditions import gate_checks

    return gate_checks(path)


@pytest.fixture
def arthoi_protocol(request: pytest.FixtureRequest) -> Protocol:
    """The protocol given by --arthoi-protocol or arthoi_protocol. A test runs once for each."""
    if not hasattr(request, "param"):
        pytest.skip("needs --arthoi-protocol")
    protocol: Protocol = request.param
    return protocol


@pytest.fixture
def arthoi_rollout(request: pytest.FixtureRequest, tmp_path: Path) -> Callable[[str], Path]:
    """A function from a scenario's name to a file with its live rollout, the test's own copy."""
    from pytest_arthoi.conformance.runner.options import library_of, live_rollouts_of

    library, live = library_of(request.config), live_rollouts_of(request.config)

    def rollout(name: str) -> Path:
        entry = library.named(name)
        return live.of(entry).save(tmp_path / entry.name / "common_rollout.npz")

    return rollout
