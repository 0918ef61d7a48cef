import json
import runpy
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from pytest_arthoi.engine import shipped_protocols
from pytest_arthoi.migration.conditions import production
from pytest_arthoi.migration.conditions.init import init_gate
from pytest_arthoi.migration.conditions.locking import write_lock
from pytest_arthoi.migration.lock.project import Project
from pytest_arthoi.migration.lock.signatures import record_signature
from pytest_arthoi.simulation.example_study import simulate_study
from tests.migration import team


@contextmanager
def working_in(folder):
    """Each folder's modules are imported afresh, as by a new process."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(sys, "path", list(sys.path))
        patch.setattr(sys, "dont_write_bytecode", True)
        try:
            yield patch
        finally:
            for name in team.MODULES:
                sys.modules.pop(name, None)


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    """The small example study, with the team's code and its copy of the protocol."""
    folder = tmp_path_factory.mktemp("simulated")
    simulate_study(folder, seeds=1, conditions=["damping_x1"], jobs=1)
    shutil.copy(shipped_protocols()[team.FINAL], folder / "lab.yaml")
    for name, text in zip(team.MODULES, (team.LEGACY, team.PRODUCTION, team.HELPERS), strict=True):
        (folder / f"{name}.py").write_text(text)
    return folder


@pytest.fixture(scope="session")
def some_checks():
    """A stand-in for G4's list of conformance checks, which the whole story runs in full."""
    whole, kept = production._checks, {}

    def checks(trial):
        if trial.evaluator.built_in not in kept:
            kept[trial.evaluator.built_in] = list(whole(trial))[::150]
        return kept[trial.evaluator.built_in]

    return checks


@pytest.fixture(scope="session")
def locked_once(simulated, some_checks, tmp_path_factory):
    folder = tmp_path_factory.mktemp("locked")
    shutil.copytree(simulated, folder, dirs_exist_ok=True)
    with working_in(folder) as patch:
        patch.setattr(production, "_checks", some_checks)
        lines = Path("manifest.csv").read_text().splitlines(keepends=True)
        kept = (line for line in lines if line.startswith(("method", "precise", "clumsy")))
        Path("manifest.csv").write_text("".join(kept))
        score = runpy.run_path("team_legacy.py")["score"]
        for file in Path().rglob("*.npz"):
            file.with_name("evaluation.json").write_text(json.dumps(score(file, {})))
        init_gate("manifest.csv", protocol="lab.yaml", function="team_production:evaluate")
        team.fill_in()
        team.accept_as_printed(team.failures(["G4"])["G4"])
        for gate in ("G1", "G2"):
            record_signature(Project("gate.yaml"), gate, "Your Name")
        write_lock("gate.yaml")
    return folder


@pytest.fixture
def fresh(simulated, tmp_path):
    """Work in a copy of the study, which has no gate yet."""
    with working_in(shutil.copytree(simulated, tmp_path / "project")):
        yield


@pytest.fixture
def locked(locked_once, some_checks, tmp_path):
    """Work in a moved copy of a project whose eight gates pass: two methods, stored verdicts and
    a production evaluator of the team's own."""
    with working_in(shutil.copytree(locked_once, tmp_path / "project")) as patch:
        patch.setattr(production, "_checks", some_checks)
        yield


@pytest.fixture
def unsealed(locked, arthoi):
    assert arthoi(*team.STUDY, "--unseal").status == 0
