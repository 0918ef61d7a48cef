import os
import pkgutil
import shutil
from importlib import import_module
from pathlib import Path

import pytest
import yaml

from pytest_arthoi import load_protocol
from pytest_arthoi.conformance.cases import edited

CHECKOUT = Path(__file__).parents[2]
FINAL = "final_metrics_v1"


@pytest.fixture(scope="session")
def _all_imported():
    """pytester forgets the modules that a run imports, and many cannot be imported twice."""
    for name in ("conformance", "metrics", "protocols", "simulation", "rollout.recorder"):
        package = import_module(f"pytest_arthoi.{name}")
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)


@pytest.fixture
def run(_all_imported, pytester):
    """Run pytest in a folder of its own. In this process, that is several times quicker."""
    return pytester.runpytest_inprocess


@pytest.fixture
def suite(request, pytester, run):
    """Run `pytest --arthoi-protocol …`. Another copy of the package needs another process."""
    run = pytester.runpytest_subprocess if "installed" in request.fixturenames else run
    return lambda *arguments, protocol=FINAL: run(f"--arthoi-protocol={protocol}", *arguments)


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
