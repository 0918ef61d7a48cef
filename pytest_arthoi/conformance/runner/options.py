"""Turn the command line and the ini file into what a run works with, or into one usage error."""

import contextlib
import os
import re
import shlex
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import pytest

from pytest_arthoi.calling.function import TIME_LIMIT_S
from pytest_arthoi.conformance.check import Trial
from pytest_arthoi.conformance.evaluators import BUILT_IN, Evaluator, load_command, load_function
from pytest_arthoi.conformance.fields import sections_of
from pytest_arthoi.conformance.scenarios.golden_set import has_goldens, own_name
from pytest_arthoi.conformance.scenarios.library import SUFFIXES, Library
from pytest_arthoi.conformance.scenarios.live import LiveRollouts
from pytest_arthoi.conformance.scenarios.steps import Run, Subject, comparing
from pytest_arthoi.conformance.scenarios.thresholds import is_shipped
from pytest_arthoi.engine import Protocol, load_protocols
from pytest_arthoi.engine.folders import file_of
from pytest_arthoi.errors import ArthoiError, unknown_name
from pytest_arthoi.registry import PROTOCOLS
from pytest_arthoi.storage.publishing import check_replaceable, json_kind

N = TypeVar("N", int, float)

_LIBRARY = pytest.StashKey[Library]()
_LIVE = pytest.StashKey[LiveRollouts]()
_INI_FILES = ("pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
REPORT = json_kind(
    "a report of --arthoi-report", lambda x: x.keys() >= {"evaluator", "protocols", "profile"}
)
_NOT_REPEATED = ("arthoi_report", "arthoi_freeze", "arthoi_only")


def project_folder(config: pytest.Config) -> Path:
    """Return the folder of the ini file, or without one the working folder.

    pytest takes `--option /some/path` for a test path when it looks for the ini file, and may then
    miss the user's own. Running on without their scenarios would be a silent pass.
    """
    here = config.invocation_params.dir
    if ini := config.inipath:
        is_meant = config.args_source is pytest.Config.ArgsSource.ARGS or config.option.inifilename
        is_theirs = ini.is_relative_to(here) or _has_settings(ini)
        if here.is_relative_to(ini.parent) or (is_meant and is_theirs):
            return ini.parent
    if config.args_source is not pytest.Config.ArgsSource.ARGS:
        for path in (folder / name for folder in (here, *here.parents) for name in _INI_FILES):
            if _has_settings(path):
                raise ArthoiError(
                    f"pytest did not read {path}; join each path to its option, as in "
                    "--arthoi-protocol=/some/file.yaml"
                )
    return here


def _has_settings(file: Path) -> bool:
    return file.is_file() and bool(re.search(rb"(?m)^arthoi_\w+ *=", file.read_bytes()))


def library_of(config: pytest.Config) -> Library:
    """Return the run's scenarios."""
    if _LIBRARY not in config.stash:
        project, stated = project_folder(config), config.getini("arthoi_golden")
        base = config.inipath.parent if stated and config.inipath else project
        library = Library(config.getini("arthoi_scenarios"), base / (stated or "golden"))
        if not config.getini("arthoi_scenarios"):
            library.add_those_in(project / "scenarios")
        config.stash[_LIBRARY] = library
    return config.stash[_LIBRARY]


def live_rollouts_of(config: pytest.Config) -> LiveRollouts:
    """Return the live rollouts, kept in pytest's cache if it has one that can be written."""
    if _LIVE not in config.stash:
        try:
            config.stash[_LIVE] = LiveRollouts(config.cache.mkdir("arthoi"))
        except (AttributeError, OSError):
            config.stash[_LIVE] = LiveRollouts(None)
    return config.stash[_LIVE]


class _Setting(NamedTuple):
    value: Any
    name: str
    """As the user wrote it: the option, or the key of the configuration file."""
    folder: Path
    """Where its relative paths start."""


def _setting(config: pytest.Config, key: str, *rivals: str) -> _Setting:
    """An option replaces its key, and the keys of its rivals. An empty value is no value."""
    given = vars(config.option)
    if any(given[f"arthoi_{each}"] is not None for each in (key, *rivals)):
        option = f"--arthoi-{key.replace('_', '-')}"
        if (value := given[f"arthoi_{key}"]) == "":
            raise ArthoiError(f"{option} is empty; give it a value")
        return _Setting(value, option, config.invocation_params.dir)
    try:
        value = config.getini(name := f"arthoi_{key}")
    except (TypeError, ValueError, pytest.UsageError) as error:
        raise ArthoiError(f"arthoi_{key}: {error}") from None
    folder = config.inipath.parent if config.inipath else config.invocation_params.dir
    return _Setting(None if value in ("", []) else value, name, folder)


def _number(setting: _Setting, kind: type[N], *, least: float) -> N | None:
    if setting.value is None:
        return None
    with contextlib.suppress(ValueError):
        if (number := kind(setting.value)) > least:
            return number
    expected = "a whole number" if kind is int else "a number"
    expected += " above 0" if least == 0 else " from 0 on"
    raise ArthoiError(f"{setting.name} is {setting.value}, expected {expected}")


class Options:
    """All settings of a run, checked."""

    def __init__(self, config: pytest.Config) -> None:
        self._config, given = config, config.option
        self.asked_for = any(
            v is not None for k, v in vars(given).items() if k.startswith("arthoi_")
        )
        """Whether the command line has an `--arthoi-*` option."""
        protocols, gate = _setting(config, "protocol"), _setting(config, "gate")
        sources = [_source(each, protocols.folder) for each in protocols.value or ()]
        self.subjects = _subjects(sources, library_of(config), given.update_snapshots)
        self.gate: Path | None = gate.value and gate.folder / gate.value
        self._function = _setting(config, "evaluator", "evaluator_cmd")
        self._command = _setting(config, "evaluator_cmd", "evaluator")
        self._legacy = _setting(config, "legacy_evaluator")
        named = [each for each in (self._function, self._command, self._legacy) if each.value]
        if not self.subjects and (self.gate is None or named):
            raise ArthoiError(
                "there is no default protocol; add --arthoi-protocol NAME, or set arthoi_protocol "
                "in the pytest configuration"
            )
        if self._function.value and self._command.value:
            raise ArthoiError(f"give {self._function.name} or {self._command.name}, not both")
        self._examples = _number(_setting(config, "examples"), int, least=0)
        self._seed = _number(_setting(config, "seed"), int, least=-1) or 0
        self._limit_s = _number(_setting(config, "timeout"), float, least=0) or TIME_LIMIT_S
        self.sections = _sections(_setting(config, "sections"), self.subjects)
        self.profile, name, _ = _setting(config, "profile")
        if self.profile not in (None, "sources"):
            raise ArthoiError(f"{name}: {unknown_name('profile', self.profile, ['sources'])}")
        self.report = _report(_setting(config, "report"))
        self.inputs = [Path(p).absolute() for p in (*sources, self.gate) if p]
        if self._legacy.value and not comparing(self.subjects):
            if given.arthoi_protocol is None or given.arthoi_legacy_evaluator:
                raise ArthoiError(
                    f"{self._legacy.name} would not be run, as no selected protocol has a "
                    "legacy-against-final table"
                )
            self._legacy = self._legacy._replace(value=None)
        self._failures_dir = config.invocation_params.dir / "arthoi-failures"
        self._failed_cases: Counter[str] = Counter()

    @cached_property
    def evaluator(self) -> Evaluator:
        """The evaluator under test. A function is imported when this is first read."""
        if self._command.value:
            return load_command(self._command.value, self._limit_s, self._command.folder)
        return self._loaded(self._function)

    @cached_property
    def run(self) -> Run:
        """What the tests of the scenarios share."""
        config = self._config
        return Run(
            self.subjects,
            is_complete=config.option.arthoi_protocol is None,
            project=project_folder(config),
            library=library_of(config),
            rollouts=live_rollouts_of(config),
            legacy=self._loaded(self._legacy),
            freeze=bool(config.option.arthoi_freeze),
        )

    def _loaded(self, function: _Setting) -> Evaluator:
        if function.value is None:
            return BUILT_IN
        return load_function(function.value, self._limit_s, function.folder)

    def trial(self, protocol: Protocol) -> Trial:
        """Return a fresh trial of the evaluator."""
        return Trial(
            protocol,
            self.evaluator,
            self.sections,
            self.profile,
            examples=self._examples,
            seed=self._seed,
            failures_dir=self._failures_dir,
            failed_cases=self._failed_cases,
        )

    def command_for(self, test: str, paths: list[str]) -> str:
        """Return the command that runs one test again."""
        words = ["pytest", *paths, "--arthoi-only"]
        for name, value in vars(self._config.option).items():
            if name.startswith("arthoi_") and name not in _NOT_REPEATED and value is not None:
                values = value if isinstance(value, list) else [value]
                words += [f"--{name.replace('_', '-')}={each}" for each in values]
        return shlex.join([*words, "-k", test])


def _source(stated: str, folder: Path) -> str:
    """Return a protocol's name as it is, and its path from the working folder."""
    is_path = stated.lower().endswith(SUFFIXES) or (folder / stated).is_file()
    return (
        os.path.relpath(folder / stated) if is_path and stated not in PROTOCOLS.built_in else stated
    )


def _subjects(sources: list[str], library: Library, updating: bool) -> list[Subject]:
    """An unchanged copy of a shipped file is the shipped protocol, until it has goldens."""
    subjects: dict[str, Subject] = {}
    for source in sources:
        for protocol in load_protocols([source]):
            subject = Subject(protocol, own_name(source))
            if is_shipped(protocol):
                file = Path(source)
                is_copy = file.is_file() and not file.samefile(file_of(protocol.name))
                if not (is_copy and (updating or has_goldens(subject, library))):
                    subject = Subject(protocol)
            if subjects.setdefault(subject.label, subject).protocol.signature != protocol.signature:
                raise ArthoiError(f"{source}: another protocol file has this name; rename one")
    return list(subjects.values())


def _report(setting: _Setting) -> Path | None:
    """Without its value, the option takes the test path that follows it."""
    if setting.value is None:
        return None
    check_replaceable(path := Path(setting.folder, setting.value), REPORT)
    return path.resolve()


def _sections(setting: _Setting, subjects: list[Subject]) -> frozenset[str] | None:
    if setting.value is None:
        return None
    valid = list(dict.fromkeys(name for each in subjects for name in sections_of(each.protocol)))
    stated = setting.value if isinstance(setting.value, str) else ",".join(setting.value)
    sections = frozenset(stated.replace(",", " ").split() or [stated])
    if unknown := sorted(sections.difference(valid)):
        raise ArthoiError(f"{setting.name}: {unknown_name('section', unknown[0], valid)}")
    return sections
