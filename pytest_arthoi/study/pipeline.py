"""From a manifest to its summary."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal, Unpack, get_args, overload

from pytest_arthoi.engine import ProtocolSource, load_protocols
from pytest_arthoi.errors import ArthoiError, unknown_name
from pytest_arthoi.registry import ModelFiles
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.study.cache import open_cache
from pytest_arthoi.study.columns import gather
from pytest_arthoi.study.cross_checks import cross_check
from pytest_arthoi.study.extra_columns import ModelColumn
from pytest_arthoi.study.manifest import read_manifest
from pytest_arthoi.study.means import SamplingUnit
from pytest_arthoi.study.rankings import rankings, why_not_applicable
from pytest_arthoi.study.result import ProtocolComparison, StudyResult
from pytest_arthoi.study.runner import Progress, layout_of, score_rows
from pytest_arthoi.study.schedule import Schedule, plan, require_files, require_seed_plan
from pytest_arthoi.study.sealed import Request, status_of
from pytest_arthoi.study.summary import SUMMARY_VERSION, settings_of, summarise

if TYPE_CHECKING:
    from pytest_arthoi.rollout.layout import LayoutSource


class StudyOptions(ModelFiles, total=False):
    """The keywords of `run_study` and `write_study`. They are the options of `arthoi study`."""

    baseline: str | None
    """Also give each other method's paired difference from this one."""
    seeds: Iterable[object]
    """The planned seeds, or `"listed"`. It is needed if the numbers of seeds differ."""
    sampling_unit: SamplingUnit | None
    """What counts as independent: `object`, `case` or `seed`. The protocol has the default."""
    layout: "LayoutSource | None"
    """Reads files with other key names: a layout's path or its content."""
    diagnostics: bool
    """Add the diagnostics to records and tables."""
    jobs: int | None
    """The number of workers. By default they start if the study is large."""
    scheduler: str | None
    """The address of a Dask cluster that scores the files."""
    unseal: bool
    """Score the private rows too. It needs a matching lock, which records it."""
    gate: StrPath | None
    """The migration gate's file. Default: `gate.yaml` beside the manifest, here, or above."""
    progress: Progress | None
    """Is called with the number of files done, and the number of all."""


@overload
def run_study(  # type: ignore[overload-overlap]
    manifest: StrPath,
    protocol: Literal["all"],
    *,
    cache: StrPath | None = None,
    **options: Unpack[StudyOptions],
) -> ProtocolComparison: ...
@overload
def run_study(
    manifest: StrPath,
    protocol: ProtocolSource,
    *,
    cache: StrPath | None = None,
    **options: Unpack[StudyOptions],
) -> StudyResult: ...
def run_study(
    manifest: StrPath,
    protocol: ProtocolSource,
    *,
    cache: StrPath | None = None,
    **options: Unpack[StudyOptions],
) -> StudyResult | ProtocolComparison:
    """Score a manifest's rollouts, and return their means, intervals and comparisons.

    Args:
        manifest: The path of a CSV or JSON Lines file with a row per planned rollout.
        protocol: A protocol's name, file or content, or `"all"` for every registered one.
        cache: A folder that keeps the results for the next call. Without it, nothing is written.
        options: See `StudyOptions`.

    Returns:
        A `StudyResult`, with `summary` and data frames such as `estimates`. For `"all"`, a
        `ProtocolComparison`, with `rankings` and each protocol's study.

    Raises:
        ArthoiError: The manifest, the protocol or an option cannot be used. A missing or
            unreadable rollout is not an error: it counts as a failure.
    """
    with open_study(manifest, protocol, cache=cache, **options) as result:
        return result


@contextmanager
def open_study(
    manifest: StrPath,
    protocol: ProtocolSource,
    *,
    cache: StrPath | None = None,
    **options: Unpack[StudyOptions],
) -> Iterator[StudyResult | ProtocolComparison]:
    """Yield what `run_study` returns, while the records can be read and `cache` is locked."""
    if unknown := options.keys() - StudyOptions.__annotations__:
        raise TypeError(unknown_name("keyword", min(unknown), StudyOptions.__annotations__))
    every, unseal = protocol == "all", options.get("unseal", False)
    baseline, unit = options.get("baseline"), options.get("sampling_unit")
    protocols = load_protocols([protocol], diagnostics=options.get("diagnostics", False))
    stated = {each.name: settings_of(each) for each in protocols}
    if unit not in (None, *get_args(SamplingUnit)):
        raise ArthoiError(unknown_name("sampling unit", unit, get_args(SamplingUnit)))
    layout, progress = layout_of(options.get("layout")), options.get("progress")
    schedule = plan(read_manifest(manifest), options.get("seeds", ()), unsealed=unseal)
    _check(schedule, manifest, baseline)
    files: dict[str, Any] = {name: options.get(name) for name in ModelFiles.__annotations__}
    models = {name: ModelColumn(name, file) for name, file in files.items() if file is not None}
    if unseal and every:
        raise ArthoiError("--unseal needs the one protocol that `arthoi lock` has locked")

    with open_cache(cache) as store:
        rows, gate = schedule.rows, options.get("gate")
        statuses = {  # An unsealing is recorded for good, so all that can be refused comes first.
            each.name: status_of(Request(manifest, rows, each, layout, unseal), gate)
            for each in protocols
        }
        scored = score_rows(
            rows,
            protocols,
            store,
            layout=layout,
            jobs=options.get("jobs"),
            scheduler=options.get("scheduler"),
            progress=progress,
            unsealed=unseal,
        )
        unfit = {s.protocol.name: why for s in scored if every and (why := why_not_applicable(s))}
        scored = [scores for scores in scored if scores.protocol.name not in unfit]
        if not scored:
            raise ArthoiError("\n".join(f"{name} {why}" for name, why in unfit.items()))
        extra = {model.column: model.values(scored, store, progress) for model in models.values()}
        signatures = {"layout": layout.signature if layout else None} | dict.fromkeys(files)
        signatures |= {name: model.signature for name, model in models.items()}
        studies = []
        for scores in scored:
            cross_check(scores)
            figures = gather(scores, extra)
            status, settings = statuses[scores.protocol.name], stated[scores.protocol.name]
            if unit and unit != settings.sampling_unit:
                settings = settings._replace(sampling_unit=unit)
                status = "provisional" if status == "final" else status  # It was not approved.
            summary = summarise(scores, schedule, figures, settings, status, baseline, signatures)
            studies.append(StudyResult(summary, scores, figures))
        yield _compared(studies, unfit) if every else studies[0]


def _check(schedule: Schedule, manifest: StrPath, baseline: str | None) -> None:
    if not schedule.rows:
        raise ArthoiError(
            f"{manifest}: no row is left to score: {schedule.sealed} are private, which needs "
            "--unseal, and any others are excluded"
        )
    methods = sorted({row.method for row in schedule.rows})
    if baseline is not None and baseline not in methods:
        raise ArthoiError(f"{manifest}: {unknown_name('baseline', baseline, methods)}")
    require_seed_plan(schedule, manifest)
    require_files(schedule.rows, manifest)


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
