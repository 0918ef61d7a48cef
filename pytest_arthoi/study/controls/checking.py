"""Run the controls on the visible cases of a manifest."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from pytest_arthoi.engine import Protocol, ProtocolSource
from pytest_arthoi.errors import ArthoiError, RolloutError, unknown_name
from pytest_arthoi.parallel import in_batches
from pytest_arthoi.rollout.reader import read_reference, read_rollout
from pytest_arthoi.rollout.sources import cause_of
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.study.audit.sides import Function, load_with_verdict
from pytest_arthoi.study.controls.judging import Judge
from pytest_arthoi.study.controls.result import CaseResult, Controls
from pytest_arthoi.study.controls.task import Task, arrays_for
from pytest_arthoi.study.manifest import Row, read_manifest
from pytest_arthoi.study.references import Reference
from pytest_arthoi.study.runner import Progress, layout_of
from pytest_arthoi.study.sealed import Sealed

if TYPE_CHECKING:
    from pytest_arthoi.rollout.layout import Layout, LayoutSource


def run_controls(
    manifest: StrPath,
    protocol: ProtocolSource | Function,
    *,
    layout: "LayoutSource | None" = None,
    cases: Collection[str] = (),
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Controls:
    """Test a protocol, or a user's evaluator, on rollouts whose right verdicts are known.

    They are derived from the reference of each visible case. Nothing is written.

    Args:
        manifest: The path of a study's manifest. Its private rows are never opened.
        protocol: The protocol to test, or a `Function` with your own evaluator.
        layout: Maps files of another format.
        cases: The names of the cases to test. Default: all visible ones.
        jobs: The number of workers. By default they start when there is enough work.
        progress: Is called with the number of cases done, and their total.

    Returns:
        Each case's controls with their verdicts, and its margins.

    Raises:
        ArthoiError: The protocol has no verdict, or no case can be tested.
    """
    evaluator = protocol if isinstance(protocol, Function) else None
    source = protocol.protocol if isinstance(protocol, Function) else protocol
    loaded = load_with_verdict(source, "test")
    rows, mapping = read_manifest(manifest), layout_of(layout)
    by_case: dict[str, list[Row]] = {}
    for row in rows:
        if row.split == "visible" and not row.exclude:
            by_case.setdefault(row.case, []).append(row)
    for name in (name for name in cases if name not in by_case):
        raise ArthoiError(f"{manifest}: {unknown_name('visible case', name, by_case)}")
    chosen = [own for name, own in by_case.items() if not cases or name in cases]
    if not chosen:
        raise ArthoiError(f"{manifest}: has no visible case that is not excluded")
    Sealed(rows).refuse_rows(row for own in chosen for row in own)

    work, found = partial(_of_batch, loaded, evaluator, mapping), dict[str, list[CaseResult]]()
    for batch in in_batches(work, chosen, 1 if evaluator else jobs):
        found |= batch
        if progress:
            progress(len(found), len(chosen))
    results = [result for own in chosen for result in found[own[0].case]]
    if all(result.problem for result in results):
        first = results[0]
        raise ArthoiError(f"no case can be tested. {first.row.rollout}: {first.problem}")
    excluded = {row.case for row in rows if row.exclude}
    private = {row.case for row in rows} - by_case.keys() - excluded
    return Controls(loaded, evaluator and evaluator.label, results, len(private), len(excluded))


def read_case(row: Row, layout: "Layout | None", keep: Collection[str] | None) -> Rollout:
    """Return a row's rollout, or its reference alone if only the simulated side is refused."""
    try:
        return read_rollout(row.file, keep=keep, layout=layout)
    except RolloutError:
        return read_reference(row.file, layout)


def _of_batch(
    protocol: Protocol,
    evaluator: Function | None,
    layout: "Layout | None",
    cases: Sequence[Sequence[Row]],
) -> dict[str, list[CaseResult]]:
    return {rows[0].case: list(_of_case(rows, protocol, evaluator, layout)) for rows in cases}


def _of_case(
    rows: Sequence[Row], protocol: Protocol, evaluator: Function | None, layout: "Layout | None"
) -> Iterator[CaseResult]:
    """Use the first usable file of each condition, unless another has the same reference."""
    done: set[str] = set()
    seen: list[Rollout] = []
    problems: list[CaseResult] = []
    for row in rows:
        if row.condition in done:
            continue
        try:
            rollout = read_case(row, layout, None if evaluator else arrays_for(protocol))
            if not any(_same_reference(rollout, other) for other in seen):
                judge = Judge(Task(rollout, protocol), evaluator)
                yield judge.result(f"{row.case} ({row.condition})" if seen else row.case, row)
                seen.append(rollout)
            done.add(row.condition)
        except RolloutError as error:
            problem = cause_of(error, row.file)
            problems.append(CaseResult(row.case, row, {}, problem=problem))
    if not seen:  # A file that is there says more than one that is absent.
        yield max(problems, key=lambda each: each.row.path.is_file())


def _same_reference(one: Rollout, other: Rollout) -> bool:
    return Reference.of(one).difference(Reference.of(other)) is None
