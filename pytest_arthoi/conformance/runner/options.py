"""Turn the command line and the ini file into what a run works with, or into one usage error."""

import re
import shlex
from collections import Counter
from pathlib import Path

import pytest

from pytest_arthoi.conformance import evaluators
from pytest_arthoi.conformance.check import Trial
from pytest_arthoi.conformance.fields import sections_of
from pytest_arthoi.conformance.scenarios.bench import Subject
from pytest_arthoi.conformance.scenarios.library import Library
from pytest_arthoi.conformance.scenarios.live import LiveRollouts
from pytest_arthoi.conformance.scenarios.thresholds import is_shipped
from pytest_arthoi.engine import Protocol, load_protocols
from pytest_arthoi.errors import ArthoiError, unknown_name
from pytest_arthoi.storage.publishing import check_replaceable, json_kind

_LIBRARY = pytest.StashKey[Library]()
_INI_FILES = ("pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
REPORT = json_kind(
    "a report of --arthoi-report", lambda x: x.keys() >= {"evaluator", "protocols", "profile"}
)
_NOT_REPEATED = ("arthoi_report", "arthoi_freeze")


def project_folder(config: pytest.Config) -> Path:
    """Return the folder of the ini file, or without one the working folder.

    pytest takes `--option /some/path` for a test path when it looks for the ini file, and may then
    miss the user's own. Running on without their scenarios would be a silent pass.
    """
    here = config.invocation_params.dir
    if config.inipath is not None and here.is_relative_to(config.inipath.parent):
        return config.inipath.parent
    if config.args_source is not pytest.Config.ArgsSource.ARGS:
        for path in (folder / name for folder in (here, *here.parents) for name in _INI_FILES):
            if path.is_file() and re.search(rb"^arthoi_\w+ *=", path.read_bytes(), re.MULTILINE):
                raise ArthoiError(
                    f"pytest did not read {path}; join each path to its option, as in "
                    "--arthoi-protocol=/some/file.yaml"
                )
    return here


def library_of(config: pytest.Config) -> Library:
    """Return the run's scenarios."""
    if _LIBRARY not in config.stash:
        project, stated = project_folder(config), config.getini("arthoi_golden")
        base = config.inipath.parent if stated and config.inipath else project
        config.stash[_LIBRARY] = Library(
            config.getini("arthoi_scenarios"), base / (stated or "golden")
        )
    return config.stash[_LIBRARY]


def live_rollouts_of(config: pytest.Config) -> LiveRollouts:
    """Return the live rollouts, kept in pytest's cache if it has one that can be written."""
    try:
        return LiveRollouts(config.cache.mkdir("arthoi"))
    except (AttributeError, OSError):
        return LiveRollouts(None)


class Options:
    """All `--arthoi-*` options, checked."""

    def __init__(self, config: pytest.Config) -> None:
        self._given = given = config.option
        self.subjects = _subjects(given.arthoi_protocol or [])
        self.gate = None if given.arthoi_gate is None else Path(given.arthoi_gate).absolute()
        if not self.subjects and self.gate is None:
            raise ArthoiError("there is no default protocol; add --arthoi-protocol NAME")
        if given.arthoi_evaluator and given.arthoi_evaluator_cmd:
            raise ArthoiError("give --arthoi-evaluator or --arthoi-evaluator-cmd, not both")
        for name in ("examples", "timeout"):
            if (value := getattr(given, f"arthoi_{name}")) is not None and not value > 0:
                raise ArthoiError(f"--arthoi-{name} is {value}, expected a number above 0")
        limit_s = given.arthoi_timeout or evaluators.TIME_LIMIT_S
        self.evaluator = self.legacy = evaluators.BUILT_IN
        if given.arthoi_evaluator is not None:
            self.evaluator = evaluators.load_function(given.arthoi_evaluator, limit_s)
        if given.arthoi_evaluator_cmd is not None:
            self.evaluator = evaluators.load_command(given.arthoi_evaluator_cmd, limit_s)
        if given.arthoi_legacy_evaluator is not None:
            self.legacy = evaluators.load_function(given.arthoi_legacy_evaluator, limit_s)
        self.sections = _sections(given.arthoi_sections, self.subjects)
        self.profile, self.freeze = given.arthoi_profile, bool(given.arthoi_freeze)
        self.report = _report(given.arthoi_report)
        self.inputs = [Path(p).absolute() for p in (*(given.arthoi_protocol or ()), self.gate) if p]
        self._failures_dir = config.invocation_params.dir / "arthoi-failures"
        self._failed_cases: Counter[str] = Counter()

    def trial(self, protocol: Protocol) -> Trial:
        """Return a fresh trial of the evaluator."""
        return Trial(
            protocol,
            self.evaluator,
            self.sections,
            self.profile,
            examples=self._given.arthoi_examples,
            seed=self._given.arthoi_seed or 0,
            failures_dir=self._failures_dir,
            failed_cases=self._failed_cases,
        )

    def command_for(self, test: str, paths: list[str]) -> str:
        """Return the command that runs one test again."""
        words = ["pytest", *paths]
        for name, value in vars(self._given).items():
            if name.startswith("arthoi_") and name not in _NOT_REPEATED and value is not None:
                values = value if isinstance(value, list) else [value]
                words += [f"--{name.replace('_', '-')}={each}" for each in values]
        return shlex.join([*words, "-k", test])


def _subjects(sources: list[str]) -> list[Subject]:
    subjects: dict[str, Subject] = {}
    for source in sources:
        for protocol in load_protocols([source]):
            own = None if is_shipped(protocol) else re.sub(r"[^\w.-]", "_", Path(source).stem)
            subject = Subject(protocol, own)
            if subjects.setdefault(subject.label, subject).protocol.signature != protocol.signature:
                raise ArthoiError(f"{source}: another protocol file has this name; rename one")
    return list(subjects.values())


def _report(stated: str | None) -> Path | None:
    """Without its value, the option takes the test path that follows it."""
    if stated is None:
        return None
    path = Path(stated).resolve()
    check_replaceable(stated, REPORT)
    return path


def _sections(stated: str | None, subjects: list[Subject]) -> frozenset[str] | None:
    if stated is None:
        return None
    valid = list(dict.fromkeys(name for each in subjects for name in sections_of(each.protocol)))
    sections = frozenset(name.strip() for name in stated.split(","))
    if unknown := sorted(sections.difference(valid)):
        raise ArthoiError(f"--arthoi-sections: {unknown_name('section', unknown[0], valid)}")
    return sections
