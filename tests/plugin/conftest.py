import os
import shutil
from pathlib import Path

import pytest
import yaml

from pytest_arthoi import load_protocol
from pytest_arthoi.conformance.cases import edited

CHECKOUT = Path(__file__).parents[2]
FINAL = "final_metrics_v1"


@pytest.fixture
def suite(pytester):
    """Run `pytest --arthoi-protocol …` in a folder of its own, as a user does."""

    def run(*arguments, protocol=FINAL):
        return pytester.runpytest_subprocess(f"--arthoi-protocol={protocol}", *arguments)

    return run


@pytest.fixture
def own_numbers(pytester):
    """Write the shipped protocol with some settings changed, and return the file's name."""

    def write(changes):
        config = edited(load_protocol(FINAL).config, changes)
        (pytester.path / "lab.yaml").write_text(yaml.safe_dump(config))
        return "lab.yaml"

    return write


@pytest.fixture
def own_scenario(pytester):
    """A project with one scenario of its own: the shipped 60°, 50°, 45° door under a new name."""
    pytester.makeini("[pytest]\narthoi_scenarios = mine\narthoi_golden = kept")
    path = pytester.mkdir("mine") / "oven.yaml"
    shutil.copy(CHECKOUT / "scenarios/door/door_peak_then_fall_back.yaml", path)
    return path


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """A copy of the package laid out as in the wheel, which the runs of this test import."""
    package = tmp_path / "site" / "pytest_arthoi"
    shutil.copytree(CHECKOUT / "pytest_arthoi", package)
    for folder in ("golden", "protocols", "scenarios"):
        shutil.copytree(CHECKOUT / folder, package / "data" / folder)
    monkeypatch.setenv("PYTHONPATH", str(package.parent), prepend=os.pathsep)
    return package
