"""A3: an audit's folder: `audit.json`, `audit.html`, and a page for each flip."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from pytest_arthoi.engine import Protocol, ProtocolSource
from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metric import build_record, measure, read_by
from pytest_arthoi.parallel import in_batches
from pytest_arthoi.report.page import render, write_assets
from pytest_arthoi.report.record_text import amount
from pytest_arthoi.report.scene import SCENE_ARRAYS, check_one_object
from pytest_arthoi.report.sentences import gate_cells
from pytest_arthoi.report.tables.formats import printable
from pytest_arthoi.report.tables.wording import source_of
from pytest_arthoi.report.view import Judgement, judgement_of, rollout_page
from pytest_arthoi.rollout.reader import read_rollout
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.storage.publishing import Outputs, beside_page, publishing, save, save_json
from pytest_arthoi.study.audit import Audit, AuditOptions, Flip, Function
from pytest_arthoi.study.audit.result import SIDES
from pytest_arthoi.study.audit.run import open_audit
from pytest_arthoi.study.runner import Scores, layout_of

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
    """Run `run_audit` with these options, and write its folder. A failed run changes no page.

    `out` also keeps the cache. `urdf` is the one object's URDF or MJCF file, for the replays.
    """
    check_one_object(manifest, urdf)
    inputs = manifest, old, new, urdf, options.get("layout")
    with (
        publishing(out, _OUTPUTS, inputs) as draft,
        open_audit(manifest, old, new, cache=out, **options) as audit,
    ):
        write_assets("view", draft / PAGES)
        flips = [(flip, list(_sides_of(audit, flip))) for flip in audit.flips]
        work = partial(_write_flips, draft, layout_of(options.get("layout")), urdf)
        list(in_batches(work, flips, options.get("jobs")))
        content = audit.as_json()
        for entry, flip in zip(content["flips"], audit.flips, strict=True):
            entry["page"] = _page_name(flip.place)
        save_json(draft / "audit.json", content)
        save(draft / "audit.html", _index_page(audit))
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
        return source_of(side)
    if side["kind"] == "column":
        return f"the manifest's {side['name'].replace(':', ' ', 1)}"
    return f"{side['name']}, given {side['given']}" if "given" in side else "stored evaluation.json"


def _page_name(place: int) -> str:
    return f"{PAGES}/flip-{place + 1}.html"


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


def _write_flips(
    folder: Path,
    layout: Any,
    urdf: StrPath | None,
    flips: Sequence[tuple[Flip, Sequence[Protocol | Judgement]]],
) -> None:
    for flip, sides in flips:
        protocols = [side for side in sides if isinstance(side, Protocol)]
        keep, rollout = read_by(*protocols) | SCENE_ARRAYS, None
        with nullcontext() if protocols else suppress(RolloutError):
            rollout = read_rollout(flip.row.file, keep=keep, layout=layout)
        judgements: list[Judgement] = []
        shared: dict[Any, Any] = {}
        for label, side in zip(SIDES, sides, strict=True):
            if isinstance(side, Judgement):
                judgements.append(side)
            elif rollout is not None:
                measured = measure(rollout, side, shared)
                judgements.append(judgement_of(build_record(measured, side), side, measured, label))
        page_of = partial(
            rollout_page, flip.row.label, judgements=judgements, index="../audit.html"
        )
        try:
            page = page_of(rollout, urdf=urdf)
        except RolloutError:  # Another evaluator may judge a file that cannot be drawn.
            page = page_of(None)
        save(folder / _page_name(flip.place), page)


def _index_page(audit: Audit) -> str:
    def cells(flip: Flip) -> list[Any]:
        failing = "new" if flip.old else "old"
        values = [
            [[_value_words(entry), entry.get("passed")] for entry in flip.deciding[side]]
            or [[flip.error or flip.cause, False] if side == failing else [_NO_FIGURES, None]]
            for side in SIDES
        ]
        return [*flip.row.key, *values, _page_name(flip.place)]

    groups: dict[tuple[str, str], list[list[Any]]] = {key: [] for key in audit.causes}
    for flip in audit.flips:
        groups[flip.direction, flip.cause].append(cells(flip))
    return render(
        "audit",
        {"groups": list(groups.values())},
        title=f"Audit: {audit.old['name']} → {audit.new['name']}",
        audit=audit,
        names={side: _side_name(getattr(audit, side)) for side in SIDES},
        directions=DIRECTIONS,
        notes=list(_notes(audit)),
    )
