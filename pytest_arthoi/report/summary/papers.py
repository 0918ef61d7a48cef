"""The tables that set papers' protocols beside each other: the ledger, and the rankings."""

from pytest_arthoi.report.formats.table import Cell, Figure, Table, text_of
from pytest_arthoi.report.record_text import source_of
from pytest_arthoi.report.summary.rows import Flat, grouped
from pytest_arthoi.report.summary.wording import about_intervals, bare_figure, figure_of, heading


def ledger_table(summary: Flat) -> Table:
    """Return each of a paper's figures by its rule and by intention to treat."""
    rows = summary["ledger"]
    has_deviation = any(row.get("paper_deviation") is not None for row in rows)
    lines = [
        {
            "Figure": heading(row),
            "The paper's rule": row["rule"],
            "Method": row["method"],
            "By that rule": bare_figure(row, "paper"),
            **({"Deviation": bare_figure(row, "paper_deviation")} if has_deviation else {}),
            "Dropped": row["dropped"],
            "Intention to treat": figure_of(row),
            "Gap": bare_figure(row, "gap")._replace(signed=True),
            **_counts(row),
        }
        for row in rows
    ]
    caption = (
        "Each figure as the protocol's paper aggregates it, and over every scheduled rollout "
        "(seeds, then conditions, then cases). Dropped: the rollouts that the paper's rule leaves "
        "out. n: those that have the figure under intention to treat. "
        f"{about_intervals(summary, rows)}"
    )
    return Table.of("ledger", "Survivorship ledger", caption, lines)


def ranking_tables(summary: Flat) -> list[Table]:
    """Return the tables of `--protocol all`, from the summary of a `ProtocolComparison`."""
    sources = {
        protocol["name"]: ": ".join(filter(None, (source_of(protocol), protocol.get("evidence"))))
        for protocol in summary["protocols"]
    }
    rows = summary["rankings"]
    protocols, units = grouped(rows, "protocol"), sorted(grouped(rows, "sampling_unit"))
    notes = f"Sampling unit: {' or '.join(units)}." + "".join(
        f" {name} skipped these gates for lack of arrays: {', '.join(gates)}."
        for name, (first, *_) in protocols.items()
        if (gates := first["skipped_gates"])
    )
    ranks = Table(
        "rankings",
        "Rankings across protocols",
        "Each method's rank, and its figure by intention to treat. Equal figures share a rank. "
        "An error has none if the method ran under two thirds as many frames as another. "
        f"A rank is not a test: see the intervals of the headline figures. {notes}",
        ["Protocol", "Evidence", "Figure", *grouped(rows, "method")],
        [
            [name, of[0]["evidence"], heading(of[0]), *map(_ranked, of)]
            for name, of in protocols.items()
        ],
    )
    headlines = Table.of(
        "headlines",
        "Headline figures",
        "Each protocol's first figure by intention to treat, with its interval where there is "
        f"one, and as its paper aggregates it. n: the rollouts that have it. {notes}",
        [
            {
                "Protocol": sources[row["protocol"]],
                "Figure": heading(row),
                "Method": row["method"],
                "Intention to treat": figure_of(row),
                "Rank": row["rank"],
                "The paper's rule": bare_figure(row, "paper"),
                "Rank by that rule": row["paper_rank"],
                **_counts(row),
            }
            for row in rows
        ],
    )
    differences = Table.of(
        "headline_differences",
        "Differences from the baseline",
        "Each method's headline figure less that of the baseline, paired, by intention to "
        f"treat, with its interval where there is one. {notes}",
        [
            {
                "Protocol": sources[row["protocol"]],
                "Figure": heading(row, signed=True),
                "Method": row["method"],
                "Baseline": row["baseline"],
                "Difference": figure_of(row | row["difference"], signed=True),
            }
            for row in rows
            if row["difference"]
        ],
    )
    unfit = Table.of(
        "not_applicable",
        "Not applicable",
        "Protocols that these rollouts cannot serve.",
        [{"Protocol": r["protocol"], "Reason": r["reason"]} for r in summary["not_applicable"]],
    )
    return [table for table in (ranks, headlines, differences, unfit) if table.rows]


def _counts(row: Flat) -> dict[str, Cell]:
    """An error is never shown without its count and its coverage."""
    coverage = Figure(row["coverage"], percent=True)
    return {"n": row["rollouts"], "Rollouts": row["scheduled"], "Coverage (%)": coverage}


def _ranked(row: Flat) -> Cell:
    return None if row["value"] is None else f"{row['rank'] or '–'} ({text_of(bare_figure(row))})"
