"""An audit's folder: `audit.json`, `audit.html`, and a page for each flip."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

from pytest_arthoi.engine import Protocol, ProtocolSource
from pytest_arthoi.engine.measurements import Shared
from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metric import Record
from pytest_arthoi.report.judgement import Judgement, judgement_of, measured_under
from pytest_arthoi.report.model_column import Models
from pytest_arthoi.report.page import render
from pytest_arthoi.report.printed_command import Word, path_from, view_options
from pytest_arthoi.report.record_text import amount, describe_protocol
from pytest_arthoi.report.replays import Replay, ReplayFolder
from pytest_arthoi.report.scene import SCENE_ARRAYS
from pytest_arthoi.report.sentences import gate_cells
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.storage.publishing import Outputs, beside_page, publishing, save, save_json
from pytest_arthoi.study.audit import Audit, AuditOptions, Flip, Function
from pytest_arthoi.study.audit.comparison import open_audit
from pytest_arthoi.study.audit.result import SIDES
from pytest_arthoi.study.manifest import Row, read_manifest
from pytest_arthoi.study.runner import Scores, layout_of
from pytest_arthoi.study.scoring import Follower
from pytest_arthoi.words import printable

if TYPE_CHECKING:
    from pytest_arthoi.rollout.layout import Layout

PAGES = "flips"
DIRECTIONS = {"pass_fail": "pass → fail", "fail_pass": "fail → pass"}
_NO_FIGURES = "Its record gives no figures"
_OUTPUTS = Outputs(
    "audit",
    ["audit.html", "audit.json"],
    beside_page("audit.html", "audit", "audit.json", "flips/flip-[0-9]*.html", "flips/view.*"),
)


def write_audit(
    manifest: StrPath,
    old: ProtocolSource | Function,
    new: ProtocolSource | Function,
    out: StrPath,
    *,
    urdf: StrPath | None = None,
    **options: Unpack[AuditOptions],
) -> Audit:
    """Do what `arthoi audit` does: run an audit, and write its folder.

    Args:
        manifest, old, new: As for `run_audit`.
        out: The folder for the pages and the cache. A failed run changes no page.
        urdf: The object to draw for rows that have no `model`.
        options: See `AuditOptions`.

    Returns:
        What `run_audit` returns.
    """
    rows = read_manifest(manifest)
    models = Models(rows, urdf)
    with publishing(out, _OUTPUTS, (manifest, old, new, urdf, options.get("layout"))) as draft:
        folder = ReplayFolder(draft / PAGES, Path(out, PAGES), ("../audit.html", "All flips"))
        pages = _FlipPages(folder, models, path_from(folder.out, rows[0].folder))
        with open_audit(
            manifest, old, new, cache=out, follower_of=pages.follower, **options
        ) as audit:
            groups = _groups(audit)
            layout = layout_of(options.get("layout"))
            listed = pages.write_rest(audit, chain(*groups), layout, options.get("jobs"))
        content = audit.as_json()
        for entry, flip in zip(content["flips"], audit.flips, strict=True):
            entry["page"] = f"{PAGES}/{_name(flip.place)}.html"
        save_json(draft / "audit.json", content)
        save(draft / "audit.html", _index_page(audit, groups, listed))
    return audit


def describe_audit(audit: Audit) -> str:
    """Return what the command prints."""
    both = {"pass_pass": "pass on both sides", "fail_fail": "fail on both sides"}
    lines = [f"{side}: {_side_name(getattr(audit, side))}" for side in SIDES]
    lines += [f"{len(audit.flips)} of {len(audit.rows)} verdicts change"]
    lines += [
        f"{count:>7}  {DIRECTIONS[direction]}: {cause}"
        for (direction, cause), count in audit.causes.items()
    ]
    lines += [f"{audit.matrix[cell]:>7}  {words}" for cell, words in both.items()]
    if audit.rankings:
        lines.append(f"The ranking {'changes' if audit.rankings['changed'] else 'stays the same'}")
        lines += [
            f"  {each['old_rank']} → {each['new_rank']}  {each['old']:6.1%} → {each['new']:6.1%}"
            f"  {each['method']}"
            for each in audit.rankings["methods"]
        ]
    return "\n".join(map(printable, [*lines, *_notes(audit)]))


def _notes(audit: Audit) -> Iterator[str]:
    if "reconstruction" in (audit.old.get("status"), audit.new.get("status")):
        yield "A reconstruction is not your evaluator: audit its stored verdicts or code as well"
    for name, count in audit.stored_by_engine.items():
        yield f"Stored verdicts that this engine wrote, under {name}: {count}"
    if audit.missing:
        yield f"Missing rollouts, which fail: {audit.missing}"
    if audit.sealed:
        yield f"Private rows, not opened: {audit.sealed}"
    yield from (f"Excluded: {case} ({reason})" for case, reason in audit.excluded.items())


def _side_name(side: Mapping[str, str]) -> str:
    if side["kind"] == "protocol":
        return describe_protocol(side)
    if side["kind"] == "column":
        return f"the manifest's {side['name'].replace(':', ' ', 1)}"
    return f"{side['name']}, given {side['given']}" if "given" in side else "stored evaluation.json"


def _name(place: int) -> str:
    return f"flip-{place + 1}"


def _groups(audit: Audit) -> list[list[Flip]]:
    """The flips in the order of the list, which is also that of Next: by cause."""
    groups: dict[tuple[str, str], list[Flip]] = {key: [] for key in audit.causes}
    for flip in audit.flips:
        groups[flip.direction, flip.cause].append(flip)
    return list(groups.values())


def _value_words(entry: Mapping[str, Any]) -> str:
    if "limit" not in entry:
        return f"{entry['signal']} {amount(entry['value'])}"
    return "{}: {} (needs {})".format(*gate_cells(entry))


def _sides_of(audit: Audit, flip: Flip) -> Iterator[Protocol | Judgement]:
    """A protocol that scored the rollout is measured again for the page's plots."""
    for label, results, passed in zip(SIDES, audit.results, (flip.old, flip.new), strict=True):
        state = results.states[flip.place]
        if isinstance(results, Scores) and state == "scored":
            yield results.protocol
            continue
        values = ", ".join(map(_value_words, flip.deciding[label]))
        said = _NO_FIGURES if state == "scored" else "The rollout's file is absent"
        sentence = results.errors.get(flip.place) or values or said
        source, reason = _side_name(getattr(audit, label)), None if passed else flip.cause
        yield Judgement(label, source, passed, reason, sentence)


class _FlipPages(NamedTuple):
    """A flip's page is drawn while its rollout is in memory if it can be, and else at the end."""

    folder: ReplayFolder
    models: Models
    to_manifest: str
    """The way from the pages to the manifest's folder."""

    def follower(self, protocols: Sequence[Protocol], layout: "Layout | None") -> Follower:
        options = view_options(protocols, layout, self.folder.draft)
        return Follower(SCENE_ARRAYS, partial(self._write_early, protocols, options))

    def write_rest(
        self, audit: Audit, flips: Iterable[Flip], layout: "Layout | None", jobs: int | None
    ) -> str:
        scores = [results for results in audit.results if isinstance(results, Scores)]
        options = view_options([each.protocol for each in scores], layout, self.folder.draft)
        replays = [self._replay(f.place, f.row, _sides_of(audit, f), options) for f in flips]
        early = {replay.name for replay in replays if replay.command}
        for file in self.folder.draft.glob("*.html"):
            if file.stem not in early:  # Its row was found invalid after it was drawn.
                file.unlink()
        return self.folder.write_all(replays, scores, layout, jobs)

    def _replay(
        self, place: int, row: Row, sides: Iterable[Protocol | Judgement], options: list[Word]
    ) -> Replay:
        labelled, model = dict(zip(SIDES, sides, strict=True)), self.models.of(row)
        name, command = _name(place), list[Word]()
        if all(isinstance(side, Protocol) for side in labelled.values()):
            file = Path(self.to_manifest, row.rollout)
            command = ["arthoi", "view", {"path": file.as_posix()}, *options]
            if model and model.is_file():
                command += ["--model", {"path": path_from(self.folder.out, model)}]
            command += ["--out", f"{name}.html"]
        return Replay(name, place, row, labelled, model, command)

    def _write_early(
        self,
        protocols: Sequence[Protocol],
        options: list[Word],
        place: int,
        row: Row,
        rollout: Rollout,
        results: Sequence[Record | RolloutError],
        shared: Shared,
    ) -> None:
        records = [each for each in results if not isinstance(each, RolloutError)]
        if len({record["success"] is True for record in records}) < 2:
            return
        try:
            judgements = [
                judgement_of(measured_under(protocol, rollout, shared, record), label)
                for label, protocol, record in zip(SIDES, protocols, records, strict=True)
            ]
            self.folder.write(self._replay(place, row, protocols, options), rollout, judgements)
        except Exception:  # It must not fail the rollout. `write_rest` tries again.
            with suppress(OSError):
                (self.folder.draft / f"{_name(place)}.html").unlink()


def _tied_ranks(audit: Audit) -> dict[str, set[int]]:
    """The ranks that several methods share, on each side."""
    methods = audit.rankings["methods"] if audit.rankings else []
    counts = {f"{side}_rank": Counter(each[f"{side}_rank"] for each in methods) for side in SIDES}
    return {key: {rank for rank, count in of.items() if count > 1} for key, of in counts.items()}


def _index_page(audit: Audit, groups: list[list[Flip]], name: str) -> str:
    def cells(flip: Flip) -> list[Any]:
        failing = "new" if flip.old else "old"
        values = [
            [[_value_words(entry), entry.get("passed")] for entry in flip.deciding[side]]
            or [[flip.error or flip.cause, False] if side == failing else [_NO_FIGURES, None]]
            for side in SIDES
        ]
        return [*flip.row.key, *values, _name(flip.place)]

    return render(
        "audit",
        {"groups": [list(map(cells, flips)) for flips in groups], "list": name},
        title=f"Audit: {audit.old['name']} → {audit.new['name']}",
        audit=audit,
        names={side: _side_name(getattr(audit, side)) for side in SIDES},
        tied=_tied_ranks(audit),
        directions=DIRECTIONS,
        notes=list(_notes(audit)),
    )
