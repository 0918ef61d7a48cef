"""The hooks that are registered once an option or the configuration asks for the suite."""

from collections.abc import Callable, Generator, Iterator, Mapping
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TypeAlias

import pytest

from pytest_arthoi.conformance.check import Check
from pytest_arthoi.conformance.runner.nodes import GateItem, Group, Items, SuiteItem, step_items
from pytest_arthoi.conformance.runner.options import REPORT, Options, library_of, live_rollouts_of
from pytest_arthoi.conformance.runner.selection import Selection
from pytest_arthoi.conformance.runner.summary import Summary, without_repeats
from pytest_arthoi.conformance.scenarios import golden_set, legacy_table, per_scenario
from pytest_arthoi.conformance.scenarios.background import simulate_in_background
from pytest_arthoi.conformance.scenarios.library import SUFFIXES, Entry
from pytest_arthoi.conformance.scenarios.steps import STAGES, Bench, Step, Subject
from pytest_arthoi.conformance.suites import checks_for
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.storage.files import json_text
from pytest_arthoi.storage.publishing import publish_file

GateChecks: TypeAlias = Callable[[Path], Mapping[str, Callable[[], str]]]
"""Returns a gate file's checks by name. Each returns a line to show, or raises `ArthoiError`."""


def _run_check(check: Check, bench: Bench) -> None:
    check.run(bench.trial)


class Runner:
    """Adds the suite to a run. pytest collects the user's own tests as usual."""

    def __init__(self, config: pytest.Config, gate_checks: GateChecks) -> None:
        try:
            self._options, self._library = options, library = Options(config), library_of(config)
            self._selection = Selection(config, options, library)
            if not self._selection.left_out:
                _ = options.evaluator, options.run  # One that cannot be imported is a usage error.
        except ArthoiError as error:
            raise pytest.UsageError(str(error)) from None
        self._summary, self._gate_checks = Summary(options), gate_checks
        self._problem: str | None = None
        config.args = self._selection.paths

    def pytest_report_header(self) -> list[str]:
        if self._selection.left_out:
            return ["arthoi: the suite is left out, as only single files are named"]
        options = self._options
        lines = [
            f"arthoi: {p.name} {p.signature} ({p.status})" + (f", from {own}" if own else "")
            for p, own in options.subjects
        ]
        if lines:
            lines.append(f"arthoi: evaluator {options.evaluator.label}, MuJoCo {version('mujoco')}")
        return lines + [f"arthoi: gate {options.gate}"] * (options.gate is not None)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if isinstance(collector, pytest.Session) and not self._selection.left_out:
            for name, items in self._selection.chosen(self._groups()):
                report.result.append(
                    Group.from_parent(collector, name=name, nodeid=name, items=items)
                )
        return report

    def _groups(self) -> Iterator[tuple[str, Items]]:
        options = self._options
        if options.gate is not None:
            yield "gate", partial(self._gate_items, options.gate)
        if not options.subjects:
            return
        for subject in options.subjects:
            yield subject.label, partial(self._protocol_items, subject)
        for entry in self._library.entries.values():
            name = f"scenarios/{entry.path.parent.name}/{entry.path.name}"
            yield name, partial(self._scenario_items, entry)
        tables = legacy_table.table_steps(options.run)
        yield "golden", partial(step_items, list(tables), options)

    def _protocol_items(self, subject: Subject, parent: pytest.Collector) -> list[SuiteItem]:
        steps = [
            Step(f"{c.stage}[{c.name}]", c.stage, subject, c.clauses, partial(_run_check, c))
            for c in checks_for(subject.protocol)
            if c.applies_to(self._options.evaluator)
        ]
        return step_items([*steps, *golden_set.steps_of(subject)], self._options, parent)

    def _scenario_items(self, entry: Entry, parent: pytest.Collector) -> list[SuiteItem]:
        subjects = self._options.subjects
        if not entry.is_shipped:
            per_scenario.check_names(entry, subjects)
        return step_items(per_scenario.steps_of(entry, subjects), self._options, parent)

    def _gate_items(self, path: Path, parent: pytest.Collector) -> list[SuiteItem]:
        checks = self._gate_checks(path).items()
        return [GateItem.under(parent, name, self._options, check=run) for name, run in checks]

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> Group | None:
        """Claim the known scenarios, and a YAML file that is named on the command line."""
        if file_path.suffix.lower() not in SUFFIXES or not self._options.subjects:
            return None
        if self._selection.whole:  # It holds every known scenario already.
            return None
        if self._library.find(file_path) is None and not parent.session.isinitpath(file_path):
            return None

        def items(group: pytest.Collector) -> list[SuiteItem]:
            return self._scenario_items(self._library.add(file_path), group)

        folder = parent.nodeid.removeprefix(".")
        nodeid = f"{folder}/{file_path.name}" if folder else file_path.name
        return Group.from_parent(
            parent, name=file_path.name, path=file_path, nodeid=nodeid, items=items
        )

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if "arthoi_protocol" in metafunc.fixturenames and (subjects := self._options.subjects):
            protocols, ids = [s.protocol for s in subjects], [s.label for s in subjects]
            metafunc.parametrize("arthoi_protocol", protocols, ids=ids, indirect=True)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items.sort(key=lambda item: STAGES.index(item.stage) if isinstance(item, SuiteItem) else 0)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        config, selected = session.config, {item.name for item in session.items}
        entries = self._library.entries.values()
        names = [e.name for e in entries if e.is_shipped and f"physics[{e.name}]" in selected]
        if not names or config.option.collectonly or hasattr(config, "workerinput"):
            return (yield)
        stop = simulate_in_background(live_rollouts_of(config), names)
        try:
            return (yield)
        finally:
            stop()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if isinstance(item, SuiteItem) and report.when == "call":
            vars(report)["arthoi"] = item.findings()
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if findings := getattr(report, "arthoi", None):
            self._summary.add(report.nodeid, report.outcome, findings)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        path = self._options.report
        if path and not self._selection.left_out and not hasattr(session.config, "workerinput"):
            try:
                publish_file(path, json_text(self._summary.report()), REPORT, self._options.inputs)
            except ArthoiError as error:
                self._problem, session.exitstatus = str(error), pytest.ExitCode.USAGE_ERROR

    @pytest.hookimpl(wrapper=True, tryfirst=True, specname="pytest_terminal_summary")
    def pytest_terminal_summary_without_repeats(
        self, terminalreporter: "pytest.TerminalReporter"
    ) -> Generator[None]:
        """One mistake can fail hundreds of tests. Counts, --lf and JUnit files keep them all."""
        failed = terminalreporter.stats.get("failed", [])
        shown = without_repeats(failed)
        if terminalreporter.verbosity > 0 or len(shown) == len(failed):
            return (yield)
        terminalreporter.stats["failed"] = shown
        try:
            return (yield)
        finally:
            terminalreporter.stats["failed"] = failed
            hidden = len(failed) - len(shown)
            terminalreporter.line(f"and {hidden} more failures of the same clauses; -v shows them")

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        if lines := [*self._summary.lines(), *filter(None, [self._problem])]:
            terminalreporter.section("arthoi")
            for line in lines:
                terminalreporter.line(line)
