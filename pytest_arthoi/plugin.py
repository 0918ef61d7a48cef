"""pytest's entry point. It runs in every user's every run, so it only declares options (P1)."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from collections.abc import Callable
    from pathlib import Path

    from pytest_arthoi.engine import Protocol

_RUNNER = "arthoi-runner"


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("arthoi", "metric protocols as specs (pytest-arthoi)").addoption
    add(
        "--arthoi-protocol",
        action="append",
        metavar="NAME|FILE|all",
        help="Run this protocol's suite. Repeatable.",
    )
    add("--arthoi-evaluator", metavar="MODULE:FUNCTION", help="Check this evaluator.")
    add(
        "--arthoi-evaluator-cmd",
        metavar="'PROG {rollout} {protocol}'",
        help="Check this program, which prints the record as JSON.",
    )
    add(
        "--arthoi-legacy-evaluator",
        metavar="MODULE:FUNCTION",
        help="Your own legacy code, for the legacy-against-final table.",
    )
    add("--arthoi-sections", metavar="A,B", help="Claim only these sections of the record.")
    add("--arthoi-profile", choices=["sources"], help="Do not fail on the rules marked †.")
    add("--arthoi-examples", type=int, metavar="N", help="Generated cases per law and search.")
    add("--arthoi-seed", type=int, metavar="N", help="Seed of the generated cases. Default: 0.")
    add("--arthoi-timeout", type=float, metavar="SECONDS", help="Time limit per evaluator call.")
    add("--arthoi-report", metavar="FILE.json", help="Write the clause table to this file.")
    add(
        "--arthoi-freeze",
        action="store_true",
        default=None,
        help="Store the live rollouts as the frozen ones.",
    )
    add("--arthoi-gate", metavar="gate.yaml", help="Run the migration gate, G1 to G8.")
    parser.addini("arthoi_scenarios", "Folders or files of your own scenarios.", type="paths")
    parser.addini("arthoi_golden", "The folder of your own goldens. Default: golden.")


def pytest_configure(config: pytest.Config) -> None:
    options = vars(config.option)
    if any(value is not None for name, value in options.items() if name.startswith("arthoi_")):
        from pytest_arthoi.conformance.runner import Runner

        config.pluginmanager.register(Runner(config), _RUNNER)


@pytest.fixture
def arthoi_protocol(request: pytest.FixtureRequest) -> Protocol:
    """The protocol given by --arthoi-protocol. A test runs once for each."""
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
