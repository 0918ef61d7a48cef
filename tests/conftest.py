from pathlib import Path
from types import SimpleNamespace

import pytest

from pytest_arthoi.cli import main


@pytest.fixture(scope="session")
def shared_data():
    """Research data made by others, kept beside the checkout and never in it."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the research data in ../shared/data is absent")
    return folder


@pytest.fixture
def arthoi(capsys):
    """Run the command line in this process: `arthoi("score", path).status`, `.out`, `.err`."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code, out=out, err=err)

    return run


@pytest.fixture
def pytester(pytester, monkeypatch):
    """Where CI is set, pytest repeats each failure in full in its summary. Inner runs do not."""
    for name in ("CI", "BUILD_NUMBER"):
        monkeypatch.delenv(name, raising=False)
    return pytester


def pytest_ignore_collect(config):
    """In a checkout, the README's main job runs without these tests, which need the extra `dev`."""
    by_default = config.args_source == pytest.Config.ArgsSource.TESTPATHS
    return (by_default and bool(config.option.arthoi_protocol)) or None
