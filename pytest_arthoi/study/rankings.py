"""How the ranking of methods depends on the protocol."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from pytest_arthoi.metrics.utils.compare import above
from pytest_arthoi.study.extensions import Flat
from pytest_arthoi.study.runner import Scores
from pytest_arthoi.study.summary import Summary

_INTERVAL = ("value", "low", "high")
_COPIED = ("metric", "unit", *_INTERVAL, "rollouts", "scheduled", "coverage")
_LEAST_COVERAGE = 2 / 3
"""Of the best method's coverage. An error over fewer frames gets no rank."""


def why_not_applicable(scores: Scores) -> str | None:
    """Return why the rollouts cannot serve this protocol, or None if they can.

    They cannot if it refuses all the sound files of a method or of a case: that method would rank
    last for what it saves, not for what it does. Fewer refusals are invalid rows, as ever.
    """
    rows, refused = scores.rows, sorted(scores.refused)
    served = scores.scored_rows()
    methods, cases = {row.method for row in served}, {row.case for row in served}
    for index in refused:
        if rows[index].method not in methods or rows[index].case not in cases:
            share = f"{len(refused):,} of {len(refused) + len(served):,} rollouts"
            return f"refuses {share}, such as {rows[index].rollout}: {scores.errors[index]}"
    return None


def rankings(summaries: Mapping[str, Summary]) -> list[Flat]:
    """Rank the methods under each protocol, by intention to treat and by its paper's rule.

    The figure is the paper's headline, or else `success`. Equal figures share the better rank.
    `difference` is the paired difference from the baseline, if the study has one.
    """
    found = []
    for name, summary in summaries.items():
        differences = {
            (row["split"], row["method"], row["metric"]): {key: row[key] for key in _INTERVAL}
            for row in summary["comparisons"]
            if row["condition"] == row["motion_type"] == "all"
        }
        for split in dict.fromkeys(row["split"] for row in summary["estimates"]):
            if not (rows := _headline(summary, split)):
                continue
            skipped = sorted({r["gate"] for r in summary["skipped_gates"] if r["split"] == split})
            sign = -1 if rows[0].get("better") == "lower" else 1
            ranks = ranks_of(_comparable(rows), sign)
            paper_ranks = ranks_of([row.get("paper") for row in rows], sign)
            found += [
                {"split": row["split"], "protocol": name, "method": row["method"]}
                | {"evidence": summary["protocol"].get("evidence"), "skipped_gates": skipped}
                | {"sampling_unit": summary["aggregation"]["sampling_unit"]}
                | {"figure": row.get("figure", "success")}
                | {key: row[key] for key in _COPIED}
                | {"rank": rank, "paper": row.get("paper"), "paper_rank": paper_rank}
                | {"baseline": summary["baseline"]}
                | {"difference": differences.get((split, row["method"], row["metric"]))}
                for row, rank, paper_rank in zip(rows, ranks, paper_ranks, strict=True)
            ]
    return found


def _headline(summary: Summary, split: str) -> list[Flat]:
    """Return the rows of the paper's first figure that as many methods have as any other."""
    figures = defaultdict(list)
    for row in summary["ledger"]:
        if (row["split"], row["motion_type"]) == (split, "all"):
            figures[row["figure"]].append(row)
    if figures:
        return max(figures.values(), key=lambda rows: sum(r["value"] is not None for r in rows))
    keys = "split", "metric", "condition", "motion_type"
    wanted = [split, "success", "all", "all"]
    return [row for row in summary["estimates"] if [row[key] for key in keys] == wanted]


def _comparable(rows: Sequence[Flat]) -> list[float | None]:
    """An error leaves out the frames that never ran, so a method that hardly ran would win."""
    if not any(row.get("better") == "lower" or row["rollouts"] < row["scheduled"] for row in rows):
        return [row["value"] for row in rows]
    least = _LEAST_COVERAGE * max(row["coverage"] * (row["value"] is not None) for row in rows)
    return [row["value"] if row["coverage"] >= least else None for row in rows]


def ranks_of(values: Sequence[float | None], sign: int = 1) -> list[int | None]:
    """Rank from 1. `sign` is 1 if higher is better, and equal values share the better rank."""
    known = [sign * value for value in values if value is not None]
    return [
        None if value is None else 1 + sum(bool(above(other, sign * value)) for other in known)
        for value in values
    ]
