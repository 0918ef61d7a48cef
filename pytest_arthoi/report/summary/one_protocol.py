"""The tables of one study, made from its summary alone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.report.formats.table import Cell, Table
from pytest_arthoi.report.summary.comparisons import comparisons_table
from pytest_arthoi.report.summary.grid import grid
from pytest_arthoi.report.summary.papers import ledger_table
from pytest_arthoi.report.summary.rows import (
    Flat,
    by_split,
    failures_by_method,
    grouped,
    picked,
    where,
)
from pytest_arthoi.report.summary.wording import about_study, of_split, titled
from pytest_arthoi.study.extensions import Extension, extensions_of, extra_columns, trait_of
from pytest_arthoi.words import counted

_UNTABLED = ("completion.", "progress.", "contact.pairwise", "contact.required_frames")
_TITLES = {
    "success": "Verdicts",
    "human": "Human tracking",
    "object_motion": "Object tracking",
    "shortcuts": "Shortcut audit",
}
_OWN_NAMES = (
    *("main", "motion_types", "categories", "comparisons", "robustness", "ledger", "verdicts"),
    *("sweeps", "efficiency", "failures", "disagreements", "invalid"),
)
"""The tables that are not a section's. Another package's metric may have such a name."""
_FIGURES_PER_TABLE, _PAPER_FIGURES = 5, 3
_MEANS = "Means over seeds, then conditions, then cases"
_WHERE_THEY_EXIST = (
    f"{_MEANS}. A figure covers a rollout's valid frames; coverage is their mean share of its "
    "scheduled frames."
)
_WORST = (
    "Means over seeds, then cases. Condition all is the mean over each case's conditions. Worst is "
    "each figure's own worst condition; its counts are the first figure's."
)


def study_tables(summary: Flat) -> list[Table]:
    """Return every table that has rows. Each split has its own; a private one's name says so."""
    extensions = extensions_of(summary["protocol"]["name"])
    tables: list[Table] = []
    for split, part in by_split(summary).items():
        ending = about_study(part, split)
        added = (
            table for each in extensions if each.tables for table in each.tables(summary, split)
        )
        for table in chain(_split_tables(part, extensions), added):
            if table.rows:
                name = table.name if split == "visible" else f"{split}_{table.name}"
                if any(name == other.name for other in tables):
                    raise ArthoiError(f"two tables are named {name!r}; rename it in its plug-in")
                title = of_split(table.title, split)
                caption = f"{table.caption} {ending}".replace("  ", " ")
                tables.append(table._replace(name=name, title=title, caption=caption))
    return tables


def _split_tables(summary: Flat, extensions: Sequence[Extension]) -> Iterator[Table]:
    overall, means = where(summary["estimates"], condition="all"), f"{_MEANS}."
    # A published protocol's own first figures stand beside success.
    theirs = list(grouped(summary["ledger"], "metric"))[:_PAPER_FIGURES]
    seen = {row["metric"] for row in overall if row["value"] or not trait_of(row["metric"]).rare}

    def headline(rows: list[Flat], part: str = "main") -> list[Flat]:
        own = (metric for each in extensions for metric in getattr(each, part))
        metrics = dict.fromkeys(["success", *own, *extra_columns(), *theirs])
        found = picked(rows, filter(seen.__contains__, metrics))
        return found or where(rows, metric="completion.valid_frames")

    main = headline(where(overall, motion_type="all"))
    shown = {row["metric"] for row in main}
    explained = (text for each in extensions for m, text in each.caption.items() if m in shown)
    caption = " ".join([_main_caption(summary, main[0]), *explained])
    yield grid(summary, "main", "Results", caption, main)
    typed = headline([row for row in overall if row["motion_type"] != "all"])
    if len({row["motion_type"] for row in typed}) > 1:
        yield grid(summary, "motion_types", "Results by motion type", means, typed, "motion_type")
    categories = headline(where(summary["categories"], motion_type="all"))
    yield grid(summary, "categories", "Results by category", means, categories, "category")
    # A single condition is its own mean and its own worst.
    varied = len({row["condition"] for row in summary["estimates"]} - {"all", "worst"}) > 1
    compared = headline(where(summary["comparisons"], motion_type="all"), "compared")
    yield comparisons_table(summary, compared if varied else where(compared, condition="all"))
    robust = headline(where(summary["estimates"], motion_type="all"), "robust")
    if varied:
        yield grid(summary, "robustness", "Robustness by condition", _WORST, robust, "condition")
    yield ledger_table(summary)
    yield from _sections(summary, overall)
    yield _sweeps(summary, overall)
    costs = where(summary["efficiency"], condition="all", motion_type="all")
    yield grid(summary, "efficiency", "Efficiency", f"Per rollout. {means}", costs)
    yield _failures(summary, where(main, metric=main[0]["metric"]))
    caption = "Rollouts on which the primary verdict and the outcome (completed, and held) differ."
    yield _listing("disagreements", "Verdict against outcome", caption, summary["disagreements"])
    yield _listing("invalid", "Invalid rollouts", "Each counts as failed.", summary["invalid"])


def _main_caption(summary: Flat, row: Flat) -> str:
    counts, primary = summary["counts"], summary["protocol"]["primary"]
    absent = ", ".join(
        f"{count:,} {reason}"
        for reason in ("missing", "invalid")
        if (count := sum(each["count"] for each in where(summary["failures"], reason=reason)))
    )
    sentences = [
        f"{counted(row['cases'], 'case')} on {counted(row['objects'], 'object')}. {_MEANS};",
        f"a missing or invalid rollout counts as failed ({absent or 'there is none'}).",
        f"Success is the verdict {primary}." if primary else "This protocol has no verdict.",
        *(f"Excluded: {each['case']} ({each['reason']})." for each in summary["excluded"][:5]),
    ]
    if len(summary["excluded"]) > 5:
        sentences.append(f"{len(summary['excluded'])} cases are excluded in all.")
    if shared := len(summary["objects_in_both_splits"]):
        sentences.append(f"In both splits: {counted(shared, 'object')}.")
    if counts["private_left_out"]:
        sentences.append(f"{counted(counts['private_left_out'], 'private row')} left out.")
    return " ".join(sentences)


def _sections(summary: Flat, overall: list[Flat]) -> Iterator[Table]:
    """A table for each section of the record. Radians and metres get one each."""
    tabled = [r for r in overall if "." in r["metric"] and not r["metric"].startswith(_UNTABLED)]
    pooled = {row["metric"] for row in where(tabled, motion_type="all")}
    typed = {row["metric"].partition(".")[0] for row in tabled if row["metric"] not in pooled}
    sections: dict[tuple[str, str], list[Flat]] = defaultdict(list)
    for row in tabled:
        section = trait_of(row["metric"]).table or row["metric"].partition(".")[0]
        if (section in typed) == (row["motion_type"] != "all"):
            sections[section, row["motion_type"]].append(row)
    for (section, kind), rows in sections.items():
        name = "verdicts" if section == "success" else section
        if section in _OWN_NAMES:
            name += "_figures"
        title = _TITLES.get(section, titled(section))
        if kind != "all":
            name, title = f"{name}_{kind}", f"{title}, {kind} joints"
        caption = f"{_MEANS}." if section == "success" else _WHERE_THEY_EXIST
        metrics = sorted(grouped(rows, "metric"), key=lambda metric: bool(trait_of(metric).table))
        own = sum(not trait_of(metric).table for metric in metrics)  # A guest splits no table.
        parts = max(1, -(-own // _FIGURES_PER_TABLE))
        for part in range(parts):
            chosen = metrics[part * len(metrics) // parts : (part + 1) * len(metrics) // parts]
            stem = f"{name}_{part + 1}" if part else name
            heads = f"{title} ({part + 1} of {parts})" if parts > 1 else title
            yield grid(summary, stem, heads, caption, picked(rows, chosen))


def _sweeps(summary: Flat, overall: list[Flat]) -> Table:
    areas = where(summary["sweep_areas"], condition="all")
    holds = [r for r in where(overall, metric="sweep_auc") if r["motion_type"] != "all"]
    rows = (
        holds + [{**row, "metric": f"sweep_auc.{row['metric']}"} for row in areas] if areas else []
    )
    caption = (
        "The area under the share of rollouts that complete and meet a threshold on hold (sweep "
        "AUC), displacement or endpoint error, over the protocol's grid, divided by its span."
    )
    return grid(summary, "sweeps", "Threshold sweeps", caption, rows, "motion_type")


def _failures(summary: Flat, methods: list[Flat]) -> Table:
    counts, reasons = failures_by_method(summary), sorted(grouped(summary["failures"], "reason"))
    body: list[list[Cell]] = [
        [row["method"], row["scheduled"], *(counts[row["method"]][reason] for reason in reasons)]
        for row in methods
    ]
    caption = "Rollouts by their first reason for failing, over all conditions."
    headers = ["Method", "Rollouts", *reasons]
    return Table("failures", "Failure reasons", caption, headers, body if reasons else [])


def _listing(name: str, title: str, caption: str, rows: Sequence[Flat]) -> Table:
    keys = [key for key in (rows[0] if rows else ()) if key != "split"]
    keys = keys if "cause" in keys else [key for key in keys if key != "rollout"]
    words = {True: "pass", False: "fail"}
    body = [[words.get(row[key], row[key]) for key in keys] for row in rows]
    return Table(name, title, caption, list(map(titled, keys)), body)
