"""From a manifest to its summary."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from pytest_arthoi.engine import ProtocolSource, load_protocols
from pytest_arthoi.errors import ArthoiError, unknown_name
from pytest_arthoi.migration import lock
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.study.cache import open_cache
from pytest_arthoi.study.columns import gather
from pytest_arthoi.study.cross_checks import cross_check
from pytest_arthoi.study.humanscores import HumanScores
from pytest_arthoi.study.manifest import read_manifest
from pytest_arthoi.study.rankings import rankings, why_not_applicable
from pytest_arthoi.study.result import ProtocolComparison, StudyResult
from pytest_arthoi.study.runner import Progress, layout_of, score_rows
from pytest_arthoi.study.schedule import Schedule, plan, require_files, require_seed_plan
from pytest_arthoi.study.summary import SUMMARY_VERSION, settings_of, summarise

if TYPE_CHECKING:
    from pytest_arthoi.rollout.layout import LayoutSource


@overload
def run_study(
    manifest: StrPath, protocol: Literal["all"], **options: Any
) -> ProtocolComparison: ...
@overload
def run_study(manifest: StrPath, protocol: ProtocolSource, **options: Any) -> StudyResult: ...
def run_study(
    manifest: StrPath, protocol: ProtocolSource, **options: Any
) -> StudyResult | ProtocolComparison:
    """Score a manifest's rollouts, and return their summary and data frames.

    The options are those of `arthoi study`: `baseline`, `seeds`, `layout`, `diagnostics`,
    `humanscore`, `jobs`, `scheduler`, `unseal` and `gate`. Nothing is written, unless `cache`
    names a folder in which results are kept for the next run. For the command's files as well,
    call `pytest_arthoi.report.tables.write_study`.
    """
    with open_study(manifest, protocol, **options) as result:
        return result


@contextmanager
def open_study(
    manifest: StrPath,
    protocol: ProtocolSource,
    *,
    baseline: str | None = None,
    seeds: Iterable[object] = (),
    layout: "LayoutSource | None" = None,
    diagnostics: bool = False,
    humanscore: StrPath | None = None,
    cache: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    unseal: bool = False,
    gate: StrPath | None = None,
    progress: Progress | None = None,
) -> Iterator[StudyResult | ProtocolComparison]:
    """Yield what `run_study` returns, while the records can be read and `cache` is locked."""
    every = protocol == "all"
    protocols = load_protocols([protocol], diagnostics=diagnostics)
    for each in protocols:
        settings_of(each)
    mapping = layout_of(layout)
    schedule = plan(read_manifest(manifest), seeds, unsealed=unseal)
    _check(schedule, manifest, baseline)
    require_seed_plan(schedule, manifest)
    require_files(schedule.rows, manifest)
    model = None if humanscore is None else HumanScores(humanscore)
    gate_file = _gate_file(manifest, gate)
    if unseal and every:
        raise ArthoiError("--unseal needs the one protocol that `arthoi lock` has locked (G8)")

    with open_cache(cache) as store:
        if unseal:  # It is recorded for good, so all that can be refused comes before it.
            lock.unseal(manifest, protocols[0], mapping, gate_file)
        statuses = {p.name: lock.status_of(manifest, p, mapping, gate_file) for p in protocols}
        scored = score_rows(
            schedule.rows, protocols, store, layout=mapping, jobs=jobs, scheduler=scheduler,
            progress=progress, unsealed=unseal,
        )  # fmt: skip
        unfit = {s.protocol.name: why for s in scored if every and (why := why_not_applicable(s))}
        scored = [scores for scores in scored if scores.protocol.name not in unfit]
        if not scored:
            raise ArthoiError("\n".join(f"{name} {why}" for name, why in unfit.items()))
        humanscores = model.column(scored, store, progress) if model else None
        signatures = {
            "layout": mapping.signature if mapping else None,
            "humanscore": model.signature if model else None,
        }
        studies = []
        for scores in scored:
            cross_check(scores)
            figures = gather(scores, humanscores)
            status = statuses[scores.protocol.name]
            summary = summarise(scores, schedule, figures, status, baseline, signatures)
            studies.append(StudyResult(summary, scores, figures))
        yield _compared(studies, unfit) if every else studies[0]


def _gate_file(manifest: StrPath, gate: StrPath | None) -> Path:
    if gate is not None and not Path(gate).is_file():
        raise ArthoiError(f"{gate}: is no file; `arthoi gate init` writes one")
    return Path(manifest).with_name("gate.yaml") if gate is None else Path(gate)


def _check(schedule: Schedule, manifest: StrPath, baseline: str | None) -> None:
    if not schedule.rows:
        raise ArthoiError(
            f"{manifest}: no row is left to score: {schedule.sealed} are private, which needs "
            "--unseal, and any others are excluded"
        )
    methods = sorted({row.method for row in schedule.rows})
    if baseline is not None and baseline not in methods:
        raise ArthoiError(f"{manifest}: {unknown_name('baseline', baseline, methods)}")


def _compared(studies: Sequence[StudyResult], unfit: dict[str, str]) -> ProtocolComparison:
    summaries = {study.protocol.name: study.summary for study in studies}
    summary = {
        "schema_version": SUMMARY_VERSION,
        "protocols": [each["protocol"] for each in summaries.values()],
        "notes": list(dict.fromkeys(note for each in summaries.values() for note in each["notes"])),
        "not_applicable": [{"protocol": name, "reason": why} for name, why in unfit.items()],
        "rankings": rankings(summaries),
    }
    return ProtocolComparison(summary, dict(zip(summaries, studies, strict=True)))
