"""The content of `summary.json`."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from pytest_arthoi import __version__
from pytest_arthoi.engine import Protocol
from pytest_arthoi.errors import ProtocolError
from pytest_arthoi.metric import header_of
from pytest_arthoi.study.columns import Figures
from pytest_arthoi.study.estimates import Settings, summarise_split
from pytest_arthoi.study.extensions import Flat, Split, extensions_of, own_extension
from pytest_arthoi.study.ledger import paper_ledger
from pytest_arthoi.study.manifest import DEFAULT_CONDITION, Row
from pytest_arthoi.study.means import Tasks
from pytest_arthoi.study.notes import notes_on
from pytest_arthoi.study.runner import Scores
from pytest_arthoi.study.schedule import Schedule

SUMMARY_VERSION = 1
LISTS = (
    *("estimates", "comparisons", "failures", "sweeps", "sweep_areas", "categories"),
    *("efficiency", "ledger", "disagreements", "skipped_gates", "invalid", "excluded"),
)

Summary: TypeAlias = dict[str, Any]


def settings_of(protocol: Protocol) -> Settings:
    """Return the protocol's interval, confidence, margin and sampling unit."""
    if stated := protocol.aggregation:
        return Settings(stated.interval, stated.confidence, stated.margin, stated.sampling_unit)
    if (own := own_extension(protocol.name)) and own.needs_aggregation:
        raise ProtocolError(
            f"{protocol.name}: metrics.aggregation: is missing, and a study needs its grids, "
            "interval, confidence and margin; copy the section from the shipped file"
        )
    return Settings()


def summarise(
    scores: Scores,
    schedule: Schedule,
    figures: Figures,
    settings: Settings,
    status: str,
    baseline: str | None,
    signatures: Mapping[str, str | None],
) -> Summary:
    """Return the summary, in plain JSON types. `docs/studies.md` lists its keys."""
    protocol, rows = scores.protocol, scores.rows
    states = Counter(scores.states)
    summary: Summary = {
        "schema_version": SUMMARY_VERSION,
        "engine": __version__,
        "protocol": {**header_of(protocol), "status": status},
        "signatures": dict(signatures),
        "aggregation": settings._asdict(),
        "baseline": baseline,
        "seeds": schedule.seeds,
        "counts": {
            "scheduled": len(rows),
            **{state: states[state] for state in ("scored", "missing", "invalid")},
            "private_left_out": schedule.sealed,
        },
        "objects_in_both_splits": schedule.shared_objects,
        "notes": [],
        **{name: [] for name in LISTS},
    }
    visible = sum(row.split == "visible" for row in rows)  # They come first.
    for part in slice(0, visible), slice(visible, len(rows)):
        if rows[part]:
            _add_split(summary, scores, figures, part, settings)
    summary["failures"] = _failures(scores)
    summary["skipped_gates"] = _skipped_gates(scores)
    summary["disagreements"] = list(_disagreements(scores))
    summary["invalid"] = [
        _identity(rows[index]) | {"cause": scores.errors[index]} for index in sorted(scores.errors)
    ]
    summary["excluded"] = [{"case": c, "reason": why} for c, why in schedule.excluded.items()]
    summary["notes"] = notes_on(summary, rows, scores.motion_types)
    return summary


def _add_split(
    summary: Summary, scores: Scores, figures: Figures, part: slice, settings: Settings
) -> None:
    rows, types = scores.rows[part], scores.motion_types[part]
    split = rows[0].split
    matrix = np.stack([values[part] for values in figures.values()], axis=1)
    tasks = Tasks(rows, types, list(figures), matrix, settings.sampling_unit)
    lists = summarise_split(split, tasks, settings, summary["baseline"])
    for name, found in lists.items():
        summary[name] += found
    values = {c.metric: each[part] for c, each in figures.items() if c.part == "estimates"}
    if paper := scores.protocol.paper:
        summary["ledger"] += paper_ledger(paper, rows, types, values, lists["estimates"])
    scored = [state == "scored" for state in scores.states[part]]
    for extension in extensions_of(scores.protocol.name):
        if extension.summarise:
            extension.summarise(summary, Split(split, rows, scored, values, lists["estimates"]))


def _identity(row: Row) -> Flat:
    names = ("split", "method", "case", "seed", "condition", "rollout")
    return {name: getattr(row, name) for name in names}


def _failures(scores: Scores) -> list[Flat]:
    """Each failed rollout is counted once. A split that names no condition has only `all`."""
    rows: Sequence[Row] = scores.rows
    named = {row.split for row in rows if row.condition != DEFAULT_CONDITION}
    counts = Counter(
        (row.split, row.method, row.condition if row.split in named else "all", reason)
        for row, reason in zip(rows, scores.failure_reasons, strict=True)
        if reason
    )
    keys = ("split", "method", "condition", "reason", "count")
    ordered = sorted(counts, key=lambda key: (key[0] == "private", key))
    return [dict(zip(keys, (*key, counts[key]), strict=True)) for key in ordered]


def _skipped_gates(scores: Scores) -> list[Flat]:
    """Count the scored rollouts in which a gate of the primary verdict lacked its arrays."""
    scored: Counter[tuple[str, str]] = Counter()
    skipped: Counter[tuple[str, str, str]] = Counter()
    for row, state, head in zip(scores.rows, scores.states, scores.heads, strict=True):
        scored[row.split, row.method] += state == "scored"
        for gate in head.skipped_gates:
            skipped[row.split, row.method, gate] += 1
    return [
        {"split": split, "method": method, "gate": gate}
        | {"count": n, "scored": scored[split, method]}
        | {
            "everywhere": all(
                skipped[*key, gate] == scored[key] for key in scored if key[0] == split
            )
        }
        for (split, method, gate), n in skipped.items()
    ]


def _disagreements(scores: Scores) -> Iterator[Flat]:
    if "success.outcome.passed" not in scores.figures:
        return
    success, outcome = scores.column("success"), scores.column("success.outcome.passed")
    for index in np.flatnonzero(success + outcome == 1).tolist():
        yield _identity(scores.rows[index]) | {
            "success": bool(success[index]),
            "outcome": bool(outcome[index]),
            "failure_reason": scores.failure_reasons[index],
        }
