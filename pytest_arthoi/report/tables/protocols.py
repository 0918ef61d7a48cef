"""The survivorship ledger, and the rankings across protocols."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from pytest_arthoi.report.record_text import source_of
from pytest_arthoi.report.tables.table import Cell, Figure, Table, text_of
from pytest_arthoi.report.tables.wording import (
    about_intervals,
    figure_of,
    heading,
    is_share,
)

_COUNTS = ("n", "Rollouts", "Coverage (%)")


def ledger_table(summary: Mapping[str, Any], rows: list[Any]) -> Table:
    """Return each of a paper's figures by its rule and by intention to treat."""
    has_deviation = any(row.get("paper_deviation") is not None for row in rows)
    body: list[list[Cell]] = []
    for row in rows:
        share = is_share(row)
        body.append(
            [
                *(heading(row), row["rule"], row["method"], Figure(row["paper"], percent=share)),
                *[Figure(row.get("paper_deviation"), percent=share)] * has_deviation,
                *(row["dropped"], figure_of(row), Figure(row["gap"], percent=share, signed=True)),
                *_counts(row),
            ]
        )
    headers = [
        *("Figure", "The paper's rule", "Method", "By that rule", *["Deviation"] * has_deviation),
        *("Dropped", "Intention to treat", "Gap", *_COUNTS),
    ]
    caption = (
        "Each figure as the protocol's paper aggregates it, and over every scheduled rollout "
        "(seeds, then conditions, then cases). Dropped: the rollouts that the paper's rule leaves "
        "out. n: those that have the figure under intention to treat. "
        f"{about_intervals(summary, rows)}"
    )
    return Table("ledger", "Survivorship ledger", caption, headers, body)


def ranking_tables(summary: Mapping[str, Any]) -> list[Table]:
    """Return the tables of `--protocol all`, from the summary of a `ProtocolComparison`."""
    sources = {
        protocol["name"]: ": ".join(filter(None, (source_of(protocol), protocol.get("evidence"))))
        for protocol in summary["protocols"]
    }
    lines: dict[str, list[Any]] = defaultdict(list)
    for row in summary["rankings"]:
        lines[row["protocol"]].append(row)
    methods = list(dict.fromkeys(row["method"] for row in summary["rankings"]))
    ranks: list[list[Cell]] = [
        [name, rows[0]["evidence"], heading(rows[0]), *map(_ranked, rows)]
        for name, rows in lines.items()
    ]
    figures: list[list[Cell]] = [
        [
            *(sources[row["protocol"]], heading(row), row["method"], figure_of(row), row["rank"]),
            *(Figure(row["paper"], percent=is_share(row)), row["paper_rank"], *_counts(row)),
        ]
        for row in summary["rankings"]
    ]
    compared = [row for row in summary["rankings"] if row["difference"]]
    differences: list[list[Cell]] = [
        [
            *(sources[row["protocol"]], heading(row).replace("%", "points")),
            *(row["method"], row["baseline"], figure_of(row | row["difference"], signed=True)),
        ]
        for row in compared
    ]
    unfit = [[row["protocol"], row["reason"]] for row in summary["not_applicable"]]
    units = " or ".join(sorted({row["sampling_unit"] for row in summary["rankings"]}))
    notes = f"Sampling unit: {units}." + "".join(
        f" {name} skipped these gates for lack of arrays: {', '.join(gates)}."
        for name, rows in lines.items()
        if (gates := sorted({gate for row in rows for gate in row["skipped_gates"]}))
    )
    tables = [
        Table(
            "rankings",
            "Rankings across protocols",
            "Each method's rank, and its figure by intention to treat. Equal figures share a rank. "
            "An error has none if the method ran under two thirds as many frames as another. "
            f"A rank is not a test: see the intervals of the headline figures. {notes}",
            ["Protocol", "Evidence", "Figure", *methods],
            ranks,
        ),
        Table(
            "headlines",
            "Headline figures",
            "Each protocol's first figure by intention to treat, with its interval "
            "where there is one, and as its paper aggregates it. n: the rollouts that have it. "
            f"{notes}",
            [
                *("Protocol", "Figure", "Method", "Intention to treat", "Rank"),
                *("The paper's rule", "Rank by that rule", *_COUNTS),
            ],
            figures,
        ),
        Table(
            "headline_differences",
            "Differences from the baseline",
            "Each method's headline figure less that of the baseline, paired, by intention to "
            f"treat, with its interval where there is one. {notes}",
            ["Protocol", "Figure", "Method", "Baseline", "Difference"],
            differences,
        ),
        Table(
            "not_applicable",
            "Not applicable",
            "Protocols that these rollouts cannot serve.",
            ["Protocol", "Reason"],
            unfit,
        ),
    ]
    return [table for table in tables if table.rows]


def _counts(row: Mapping[str, Any]) -> list[Cell]:
    """An error is never shown without its count and its coverage."""
    return [row["rollouts"], row["scheduled"], Figure(row["coverage"], percent=True)]


def _ranked(row: Mapping[str, Any]) -> Cell:
    value = text_of(Figure(row["value"], percent=is_share(row)))
    return None if row["value"] is None else f"{row['rank'] or '–'} ({value})"
