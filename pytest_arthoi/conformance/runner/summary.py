"""Pass or fail per clause, for the terminal and for a JSON report."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import pytest

from pytest_arthoi.conformance.check import MANY_FAILURES
from pytest_arthoi.conformance.contract import clauses_of, sentence
from pytest_arthoi.conformance.runner.options import Options
from pytest_arthoi.conformance.scenarios.steps import Subject

REPORT_VERSION = 1
_PER_LINE = 5


class Summary:
    """Gathers the tests' findings. Under xdist they arrive with the workers' reports."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._passed: dict[str, Counter[str]] = defaultdict(Counter)
        self._failed: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self._remarks: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        self._simulated: dict[str, bool] = {}
        self._gates: dict[str, str | None] = {}

    def add(self, test: str, outcome: str, findings: dict[str, Any]) -> None:
        """Count one test. A failure counts against the clauses that it blames, and for none."""
        if "gate" in findings:
            self._gates[findings["gate"]] = findings["line"]
            return
        label = findings["subject"]
        if outcome == "passed":
            self._passed[label].update(findings["earns"])
        elif outcome == "failed":
            for clause in findings["broken"] or findings["cites"]:
                self._failed[label][clause].append(test)
        for heading, line in findings["remarks"]:
            self._remarks[label][heading].add(line)
        for name, simulated in findings["simulated"].items():
            self._simulated[name] = simulated or self._simulated.get(name, False)

    def _clauses(self, subject: Subject) -> dict[str, dict[str, Any]]:
        passed, failed = self._passed[subject.label], self._failed[subject.label]
        others = sorted({*passed, *failed}, key=lambda clause: (clause[0], len(clause), clause))
        return {
            clause: {
                "status": "fail" if clause in failed else "pass" if passed[clause] else "not run",
                "sentence": sentence(clause, subject.protocol),
                "passed": passed[clause],
                "failed": sorted(failed.get(clause, ())),
            }
            for clause in (*clauses_of(subject.protocol), *others)
        }

    def report(self) -> dict[str, Any]:
        """Return the content of `--arthoi-report`."""
        options = self._options
        return {
            "schema_version": REPORT_VERSION,
            "evaluator": options.evaluator.label,
            "sections": options.sections and sorted(options.sections),
            "profile": options.profile,
            "protocols": {
                subject.label: {
                    "name": subject.protocol.name,
                    "signature": subject.protocol.signature,
                    "status": subject.protocol.status,
                    "clauses": self._clauses(subject),
                    "remarks": {h: sorted(v) for h, v in self._remarks[subject.label].items()},
                }
                for subject in options.subjects
            },
            "gates": {
                name: "fail" if line is None else "pass" for name, line in self._gates.items()
            },
        }

    def lines(self) -> Iterator[str]:
        """Yield the terminal summary; nothing if no test of the suite ran."""
        options = self._options
        for subject in options.subjects:
            clauses = self._clauses(subject)
            remarks = self._remarks[subject.label]
            if not remarks and all(row["status"] == "not run" for row in clauses.values()):
                continue
            protocol = subject.protocol
            yield f"{subject.label} {protocol.signature}, {options.evaluator.label} evaluator"
            width = max(map(len, clauses))
            cells = [f"{name:>{width}} {_cell(row):<11}" for name, row in clauses.items()]
            for start in range(0, len(cells), _PER_LINE):
                yield "  " + "".join(cells[start : start + _PER_LINE]).rstrip()
            for name, row in clauses.items():
                if row["failed"]:
                    yield f"  {name} fails: {row['sentence']}"
            for heading, lines in remarks.items():
                if len(lines) == 1:
                    yield f"  {heading}: {next(iter(lines))}"
                else:
                    yield from (f"  {heading}:", *(f"    {line}" for line in sorted(lines)))
        if options.sections is not None:
            yield f"the claim is narrowed to these sections: {', '.join(sorted(options.sections))}"
        if options.profile:
            yield f"profile {options.profile}: the rules marked † were not required"
        if self._simulated:
            fresh = sum(self._simulated.values())
            yield f"live rollouts: {fresh} simulated, {len(self._simulated) - fresh} from the cache"
        for name, line in sorted(self._gates.items()):
            yield f"{name} FAIL" if line is None else f"{name} pass: {line}"


def without_repeats(failed: list[pytest.TestReport]) -> list[pytest.TestReport]:
    """Of many failures, return each stage's first of each clause, and any of a user's own test."""
    if len(failed) <= MANY_FAILURES:
        return failed
    first: dict[object, pytest.TestReport] = {}
    for report in failed:
        findings = getattr(report, "arthoi", None) or {}
        kind: object = id(report)
        if broken := findings.get("broken"):
            kind = findings["subject"], findings["stage"], broken[0]
        first.setdefault(kind, report)
    return list(first.values())


def _cell(row: dict[str, Any]) -> str:
    if row["failed"]:
        return f"FAIL {len(row['failed'])}"
    return f"pass {row['passed']}" if row["passed"] else "not run"
