import contextlib
import shutil
from pathlib import Path

import pytest

from pytest_arthoi.engine import lock_file, shipped_protocols
from pytest_arthoi.migration import acceptances, approvals, editing
from pytest_arthoi.migration.locking import write_lock
from pytest_arthoi.migration.project import Project
from pytest_arthoi.simulation.example_study import simulate_study
from pytest_arthoi.study import run_study
from tests.migration import team


@pytest.fixture(autouse=True)
def no_bytecode(monkeypatch):
    """A module that is edited within a second must not be served from its old bytecode."""
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    """What `arthoi simulate --study FOLDER --small` writes."""
    folder = tmp_path_factory.mktemp("simulated")
    simulate_study(folder, seeds=1, conditions=["damping_x1"], jobs=1)
    return folder


@pytest.fixture(scope="session")
def projects(tmp_path_factory):
    """One project before its gate is written, and after its lock, and after its unsealing."""
    fresh = tmp_path_factory.mktemp("fresh")
    with contextlib.chdir(fresh):
        Path("manifest.csv").write_text("method,case,seed,object,rollout,split\n")
        team.add_method("precise")
        team.add_method("clumsy", team.STOPS_HALF_WAY)
        team.save("no_contact", "locker", 0.0, force_n=0.0)
        shutil.copy(shipped_protocols()[team.FINAL], "lab.yaml")
    locked = shutil.copytree(fresh, tmp_path_factory.mktemp("locked"), dirs_exist_ok=True)
    with contextlib.chdir(locked):
        values = {"manifest": "manifest.csv", "protocol": "lab.yaml", "audit.old": "stored"}
        values |= {"checkpoint_rule": team.RULE, "backend.function": "none"}
        values["contact_replays.positive"] = [team.rollout()]
        values["contact_replays.negative"] = [team.rollout("no_contact")]
        acceptances.accept(editing.create(Path("gate.yaml"), values), [team.FLIP], "It lags.")
        approvals.approve(Project("gate.yaml"), ["G1", "G2"], "Your Name")
        write_lock(Project("gate.yaml"))
    unsealed = shutil.copytree(locked, tmp_path_factory.mktemp("unsealed"), dirs_exist_ok=True)
    run_study(unsealed / "manifest.csv", unsealed / "lab.yaml", unseal=True, jobs=1)
    return {"fresh": fresh, "locked": locked, "unsealed": unsealed}


@pytest.fixture
def fresh(projects, tmp_path, monkeypatch):
    """Work in a project that has no gate yet."""
    monkeypatch.chdir(shutil.copytree(projects["fresh"], tmp_path / "project"))


@pytest.fixture
def locked(projects, tmp_path, monkeypatch):
    """Work in a moved copy of a project that meets all eight conditions."""
    monkeypatch.chdir(shutil.copytree(projects["locked"], tmp_path / "project"))


@pytest.fixture
def unsealed(projects, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(projects["unsealed"], tmp_path / "project"))


@pytest.fixture
def upgrade(monkeypatch):
    """Return a function that stands for installing other code."""
    return lambda: monkeypatch.setattr(lock_file, "_own_code", lambda: b"another release")
