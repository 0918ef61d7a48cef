"""The controls as text, and as a folder: a table, and a replay of the wrong verdicts."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from tabulate import tabulate

from pytest_arthoi.engine import ProtocolSource
from pytest_arthoi.metric import header_of
from pytest_arthoi.report.judgement import Judgement, judgement_of, measured_under
from pytest_arthoi.report.model_column import Models
from pytest_arthoi.report.page import render
from pytest_arthoi.report.record_text import describe_protocol
from pytest_arthoi.report.replays import write_order
from pytest_arthoi.report.rollout_page import rollout_page
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.storage.publishing import Outputs, publishing, save, save_json
from pytest_arthoi.study.audit import Function
from pytest_arthoi.study.controls import CaseResult, Controls, run_controls
from pytest_arthoi.study.controls.checking import read_case
from pytest_arthoi.study.controls.kinds import CONTROLS, Control
from pytest_arthoi.study.controls.result import Finding
from pytest_arthoi.study.controls.task import Task, as_rollout
from pytest_arthoi.study.manifest import read_manifest
from pytest_arthoi.study.runner import Progress, layout_of
from pytest_arthoi.words import counted, printable

if TYPE_CHECKING:
    from pytest_arthoi.rollout.layout import Layout, LayoutSource

PAGE, _REPLAYS = "controls.html", "replays"
_OUTPUTS = Outputs("controls", [PAGE, "controls.json"])
_WORDS = {"right": "ok", "wrong": "WRONG", "off": "off", "impossible": "n/a"}
_LEGEND = "ok: the right verdict. off: its gate is switched off. n/a: the case cannot have it."
_PRINTED_CASES, _NAMED_CASES, _REPLAYS_OF_A_FINDING = 40, 3, 3


def write_controls(
    manifest: StrPath,
    protocol: ProtocolSource | Function,
    out: StrPath,
    *,
    layout: "LayoutSource | None" = None,
    urdf: StrPath | None = None,
    cases: Collection[str] = (),
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Controls:
    """Call `run_controls`, and write `controls.html`, `controls.json` and replays into `out`.

    Some wrong verdicts of each cause are replayed, and every control of the `cases` that are named.
    `urdf` draws the object of rows that have no `model`.
    """
    models = Models(read_manifest(manifest), urdf)
    with publishing(out, _OUTPUTS, (manifest, protocol, layout, urdf)) as draft:
        result = run_controls(
            manifest, protocol, layout=layout, cases=cases, jobs=jobs, progress=progress
        )
        pages = _write_replays(draft / _REPLAYS, result, bool(cases), layout_of(layout), models)
        save_json(draft / "controls.json", result.as_json())
        page = render(
            "control_table",
            {},
            title=f"Controls: {result.protocol.name}",
            source=_source(result),
            headline=_headline(result),
            notes=list(_notes(result)),
            controls=CONTROLS,
            cases=_worst_first(result.cases),
            findings=[(finding, _cases_of(finding)) for finding in result.findings()],
            pages=pages,
            words=_WORDS,
            legend=_LEGEND,
            margins=_margins,
        )
        save(draft / PAGE, page)
    return result


def describe_controls(result: Controls) -> str:
    """Return the table of cases against controls, and the cause of each cell that is not right."""
    headers = [
        "case",
        *(c.name.replace(" ", "\n") for c in CONTROLS),
        "least\ntravel",
        "most\ndelay",
    ]
    rows = [
        [printable(case.name), *(_WORDS[c.state] for c in case.cells.values()), *_margins(case)]
        for case in _worst_first(result.cases)
        if not case.problem
    ]
    lines = [printable(_source(result)), ""]
    lines += [tabulate(rows[:_PRINTED_CASES], headers, "plain", disable_numparse=True)]
    if len(rows) > _PRINTED_CASES:
        lines.append(f"and {counted(len(rows) - _PRINTED_CASES, 'more case')}")
    lines += ["", f"The first three controls must pass, and the others must fail. {_LEGEND}"]
    lines += [
        printable(f"{_WORDS[each.state]:<5}  {each.control} ({_cases_of(each)}): {each.cause}")
        for each in result.findings()
    ]
    return "\n".join([*lines, *map(printable, _notes(result)), _headline(result)])


def _source(result: Controls) -> str:
    protocol = describe_protocol(header_of(result.protocol))
    return f"{result.evaluator}, given {protocol}" if result.evaluator else protocol


def _headline(result: Controls) -> str:
    states = [cell.state for case in result.cases for cell in case.cells.values()]
    wrong, judged = states.count("wrong"), states.count("wrong") + states.count("right")
    tested = sum(not case.problem for case in result.cases)
    headline = f"Wrong verdicts: {wrong:,} of {judged:,}, on {counted(tested, 'case')}."
    untested = len(result.cases) - tested
    return f"{headline} Not tested: {counted(untested, 'case')}." if untested else headline


def _notes(result: Controls) -> Iterator[str]:
    for case in [case for case in result.cases if case.problem][:_PRINTED_CASES]:
        yield f"Not tested: {case.name}: {case.row.rollout}: {case.problem}"
    if result.private_cases:
        yield f"Private cases, not opened: {result.private_cases:,}"
    if result.excluded_cases:
        yield f"Excluded cases: {result.excluded_cases:,}"


def _worst_first(cases: Sequence[CaseResult]) -> list[CaseResult]:
    return sorted(cases, key=lambda case: case.sound)


def _cases_of(finding: Finding) -> str:
    names = ", ".join(case.name for case in finding.cases[:_NAMED_CASES])
    more = len(finding.cases) - _NAMED_CASES
    return f"{names} and {more:,} more" if more > 0 else names


def _margins(case: CaseResult) -> tuple[str, str]:
    share, delay = case.least_share, case.most_delay_seconds
    return "–" if share is None else f"{share:.0%}", "–" if delay is None else f"{delay:.2f} s"


def _write_replays(
    folder: Path, result: Controls, every: bool, layout: "Layout | None", models: Models
) -> dict[tuple[str, str], str]:
    """Return the address of each replay, by its case and control."""
    wanted = {
        (case.name, finding.control)
        for finding in result.findings()
        if finding.state == "wrong"
        for case in finding.cases[:_REPLAYS_OF_A_FINDING]
    }
    names: dict[tuple[str, str], str] = {}
    for number, case in enumerate(result.cases, 1):
        made = (c for c in CONTROLS if case.cells and case.cells[c.name].state != "impossible")
        if controls := [c for c in made if every or (case.name, c.name) in wanted]:
            task = Task(read_case(case.row, layout, None), result.protocol)
            for control in controls:
                name = names[case.name, control.name] = f"{number}-{control.name.replace(' ', '-')}"
                _write_replay(folder / name, result, case, control, task, models.of(case.row))
    if names:
        write_order(folder, list(names.values()), result.protocol.signature, *names.values())
    return {key: f"{_REPLAYS}/{name}" for key, name in names.items()}


def _write_replay(
    stem: Path, result: Controls, case: CaseResult, control: Control, task: Task, model: Path | None
) -> None:
    """Write a control's page, and beside it the rollout, on which a user can try a change."""
    arrays: dict[str, Any] = control.arrays(task)
    rollout, cell = as_rollout(arrays), case.cells[control.name]
    measured = measured_under(result.protocol, rollout, {})
    engine = judgement_of(measured, "engine" if result.evaluator else "")
    due = f"This control must {'pass' if control.must_pass else 'fail'}: {control.meaning.lower()}"
    remarks = (due, f"{_WORDS[cell.state]}: {cell.cause}") if cell.cause else (due,)
    judgements = [engine._replace(remarks=(*remarks, *engine.remarks))]
    if result.evaluator:
        said = f"Your evaluator {'passes' if cell.passed else 'fails'} it"
        yours = Judgement("yours", result.evaluator, cell.passed, cell.failure_reason, said)
        judgements.insert(0, yours)
    title, index = f"{case.name}: {control.name}", (f"../{PAGE}", "All controls")
    page = rollout_page(title, rollout, judgements, model=model, index=index)
    save(stem.with_suffix(".html"), page)
    np.savez_compressed(stem.with_suffix(".npz"), **arrays)
