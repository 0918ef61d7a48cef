"""D7: how the ranking of methods depends on the protocol."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from pytest_arthoi.metrics.utils.compare import above
from pytest_arthoi.study.estimates import Flat
from pytest_arthoi.study.runner import Scores
from pytest_arthoi.study.summary import Summary

_COPIED = ("metric", "unit", "value", "low", "high", "rollouts", "scheduled", "coverage")


def why_not_applicable(scores: Scores) -> str | None:
    """Return why the rollouts cannot serve this protocol, or None if they can.

    They cannot if it refuses all the sound files of a method or of a case: that method would rank
    last for what it saves, not for what it does. Fewer refusals are invalid rows, as ever.
    """
    rows, refused = scores.rows, sorted(scores.refused)
    served = [row for row, state in zip(rows, scores.states, strict=True) if state == "scored"]
    methods, cases = {row.method for row in served}, {row.case for row in served}
    for index in refused:
        if rows[index].method not in methods or rows[index].case not in cases:
            share = f"{len(refused):,} of {len(refused) + len(served):,} rollouts"
            return f"refuses {share}, such as {rows[index].rollout}: {scores.errors[index]}"
    return None


def rankings(summaries: Mapping[str, Summary]) -> list[Flat]:
    """Rank the methods under each protocol, by intention to treat and by its paper's rule.

    The figure is the paper's headline, or else `success`. Equal figures share the better rank.
    """
    found = []
    for name, summary in summaries.items():
        splits = defaultdict(list)
        for row in _headline(summary):
            splits[row["split"]].append(row)
        for rows in splits.values():
            sign = -1 if rows[0].get("better") == "lower" else 1
            ranks, paper_ranks = (
                _ranks([r.get(key) for r in rows], sign) for key in ("value", "paper")
            )
            found += [
                {"split": row["split"], "protocol": name, "method": row["method"]}
                | {"figure": row.get("figure", "success")}
                | {key: row[key] for key in _COPIED}
                | {"rank": rank, "paper": row.get("paper"), "paper_rank": paper_rank}
                for row, rank, paper_rank in zip(rows, ranks, paper_ranks, strict=True)
            ]
    return found


def _headline(summary: Summary) -> Iterator[Flat]:
    pooled = [row for row in summary["ledger"] if row["motion_type"] == "all"]
    yield from (row for row in pooled if row["figure"] == pooled[0]["figure"])
    if not pooled:
        key = ("success", "all", "all")
        rows = summary["estimates"]
        yield from (r for r in rows if (r["metric"], r["condition"], r["motion_type"]) == key)


def _ranks(values: Sequence[float | None], sign: int) -> list[int | None]:
    known = [sign * value for value in values if value is not None]
    return [
        None if value is None else 1 + sum(bool(above(other, sign * value)) for other in known)
        for value in values
    ]
