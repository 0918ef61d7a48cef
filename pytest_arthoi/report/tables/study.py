"""S7: the tables of one study, made from its summary alone."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from pytest_arthoi.report.tables.protocols import ledger_table
from pytest_arthoi.report.tables.table import Cell, Figure, Table
from pytest_arthoi.report.tables.wording import about_intervals, figure_of, heading, source_of
from pytest_arthoi.study.notes import counted

Flat = Mapping[str, Any]

_MAIN = (
    "success",
    "progress.value",
    "progress.idle_baseline",
    "progress.hold",
    "sweep_auc",
    "humanscore",
)
_COMPARED = ("success", "progress.value", "progress.hold", "sweep_auc", "humanscore")
_UNTABLED = ("completion.", "progress.", "contact.pairwise", "contact.required_frames")
_TITLES = {
    "success": "Verdicts",
    "human": "Human tracking",
    "object_motion": "Object tracking",
    "shortcuts": "Shortcut audit",
}
_FIGURES_PER_TABLE = 5
_MEANS = "Means over seeds, then conditions, then cases"
_WHERE_THEY_EXIST = (
    f"{_MEANS}, of the rollouts that have the figure (n), over their valid frames; coverage is "
    "the share of all scheduled frames that were valid."
)


def study_tables(summary: Flat) -> list[Table]:
    """Return every table that has rows. Each split has its own; a private one's name says so."""
    tables = []
    for split in dict.fromkeys(row["split"] for row in summary["estimates"]):
        own = {
            key: [row for row in rows if row.get("split", split) == split]
            for key, rows in summary.items()
            if isinstance(rows, list) and rows and isinstance(rows[0], dict)
        }
        source = f"Protocol {source_of(summary['protocol'])}; {split} split."
        for table in _split_tables(summary, defaultdict(list, own)):
            if table.rows:
                name = table.name if split == "visible" else f"{split}_{table.name}"
                title = table.title if split == "visible" else f"{table.title}, {split} split"
                caption = f"{table.caption} {source}".replace("  ", " ")
                tables.append(table._replace(name=name, title=title, caption=caption))
    return tables


def _where(rows: Iterable[Flat], **wanted: str) -> list[Flat]:
    return [row for row in rows if all(row[key] == value for key, value in wanted.items())]


def _split_tables(summary: Flat, lists: Mapping[str, list[Flat]]) -> Iterator[Table]:
    overall = _where(lists["estimates"], condition="all")
    pooled = _where(overall, motion_type="all")
    main = [row for metric in _MAIN for row in _where(pooled, metric=metric)]
    main = main or _where(pooled, metric="completion.completed")
    caption = _main_caption(summary, main[0])
    yield _grid(summary, "main", "Results", caption, main)
    typed = [row for row in overall if row["motion_type"] != "all" and row["metric"] in _MAIN]
    if len({row["motion_type"] for row in typed}) > 1:
        yield _grid(
            summary, "motion_types", "Results by motion type", f"{_MEANS}.", typed, "motion_type"
        )
    by_category = [
        r for r in _where(lists["categories"], motion_type="all") if r["metric"] in _MAIN
    ]
    yield _grid(summary, "categories", "Results by category", f"{_MEANS}.", by_category, "category")
    yield _comparisons(summary, lists["comparisons"])
    yield _robustness(summary, _where(lists["estimates"], motion_type="all"))
    yield ledger_table(summary, lists["ledger"])
    yield from _sections(summary, overall)
    yield _sweeps(summary, _where(lists["sweep_areas"], condition="all"), overall)
    costs = _where(lists["efficiency"], condition="all", motion_type="all")
    yield _grid(
        summary, "efficiency", "Efficiency", f"{_MEANS}, of the rows that state it (n).", costs
    )
    yield _failures(lists["failures"], _where(pooled, metric="completion.coverage"))
    caption = "Rollouts on which the primary verdict and the outcome (completed, and held) differ."
    yield _listing("disagreements", "Verdict against outcome", caption, lists["disagreements"])
    yield _listing("invalid", "Invalid rollouts", "Each counts as failed.", lists["invalid"])


def _main_caption(summary: Flat, row: Flat) -> str:
    counts, primary = summary["counts"], summary["protocol"]["primary"]
    sentences = [
        f"{counted(row['cases'], 'case')} on {counted(row['objects'], 'object')}. {_MEANS};",
        "a missing or invalid rollout counts as failed.",
        f"Success is the verdict {primary}." if primary else "This protocol has no verdict.",
        *(f"Excluded: {each['case']} ({each['reason']})." for each in summary["excluded"][:5]),
    ]
    if len(summary["excluded"]) > 5:
        sentences.append(f"{len(summary['excluded'])} cases are excluded in all.")
    if counts["private_left_out"]:
        sentences.append(f"{counted(counts['private_left_out'], 'private row')} left out.")
    return " ".join(sentences)


def _grid(
    summary: Flat, name: str, title: str, caption: str, rows: list[Flat], *keys: str
) -> Table:
    """Return a line per method (and `keys`), a column per figure, and the counts behind them."""
    keys = (*keys, "method")
    headings = {row["metric"]: heading(row) for row in rows}
    lines: dict[tuple[str, ...], dict[str, Flat]] = defaultdict(dict)
    for row in rows:
        lines[tuple(row[key] for key in keys)][row["metric"]] = row
    # Figures that the same rollouts have share one count; none is needed if all have them.
    counts = {m: [line[m]["rollouts"] for line in lines.values()] for m in headings}
    scheduled = [next(iter(line.values()))["scheduled"] for line in lines.values()]
    following = [*list(counts.values())[1:], None]
    counted_at = {
        m for m, then in zip(counts, following, strict=False) if counts[m] not in (scheduled, then)
    }
    headers = [*(key.replace("_", " ").capitalize() for key in keys), "Rollouts", "Coverage (%)"]
    for metric, text in headings.items():
        headers += [text, "n"] if metric in counted_at else [text]
        if metric in counted_at and len(counted_at) > 1:
            headers[-1] = f"n ({text.partition(' (')[0]})"
    body = []
    for key, line in lines.items():
        first = next(iter(line.values()))
        cells: list[Cell] = [*key, first["scheduled"], Figure(first["coverage"], percent=True)]
        for metric, row in ((metric, line[metric]) for metric in headings):
            is_fixed = metric == "progress.idle_baseline"  # The reference alone decides it.
            cells.append(Figure(row["value"], percent=True) if is_fixed else figure_of(row))
            cells += [row["rollouts"]] * (metric in counted_at)
        body.append(cells)
    shown = [row for row in rows if row["metric"] != "progress.idle_baseline"]
    return Table(name, title, f"{caption} {about_intervals(summary, shown)}", headers, body)


def _sections(summary: Flat, overall: list[Flat]) -> Iterator[Table]:
    """A table for each section of the record. Radians and metres get one each (S4)."""
    pooled = {row["metric"] for row in overall if row["motion_type"] == "all"}
    sections: dict[tuple[str, str], list[Flat]] = defaultdict(list)
    for row in overall:
        metric, kind = row["metric"], row["motion_type"]
        if (
            "." in metric
            and not metric.startswith(_UNTABLED)
            and (kind == "all") == (metric in pooled)
        ):
            sections[metric.partition(".")[0], kind].append(row)
    for (section, kind), rows in sections.items():
        name, title = section, _TITLES.get(section, section.replace("_", " ").capitalize())
        name = "verdicts" if section == "success" else name
        if kind != "all":
            name, title = f"{name}_{kind}", f"{title}, {kind} joints"
        caption = f"{_MEANS}." if section == "success" else _WHERE_THEY_EXIST
        metrics = list(dict.fromkeys(row["metric"] for row in rows))
        parts = -(-len(metrics) // _FIGURES_PER_TABLE)
        for part in range(parts):
            chosen = metrics[part * len(metrics) // parts : (part + 1) * len(metrics) // parts]
            some = [row for row in rows if row["metric"] in chosen]
            yield _grid(summary, f"{name}_{part + 1}" if part else name, title, caption, some)


def _comparisons(summary: Flat, rows: list[Flat]) -> Table:
    rows = [r for r in _where(rows, motion_type="all") if r["metric"] in _COMPARED]
    metrics = {
        row["metric"]: heading(row).replace("%", "points")
        for m in _COMPARED
        for row in _where(rows, metric=m)
    }
    lines: dict[tuple[str, str], dict[str, Flat]] = defaultdict(dict)
    for row in rows:
        lines[row["condition"], row["method"]][row["metric"]] = row
    body: list[list[Cell]] = [
        [
            *key,
            line.get("success", {}).get("verdict"),
            *(figure_of(line[m], signed=True) for m in metrics),
        ]
        for key, line in lines.items()
    ]
    caption = (
        f"Each method less {summary['baseline']}, paired by object. The verdict places the whole "
        f"interval of success against a margin of {100 * summary['aggregation']['margin']:g} points. "
        f"{about_intervals(summary, rows)}"
    )
    headers = ["Condition", "Method", "Verdict", *metrics.values()]
    return Table("comparisons", "Differences from the baseline", caption, headers, body)


def _robustness(summary: Flat, pooled: list[Flat]) -> Table:
    if not any(row["condition"] == "worst" for row in pooled):
        return Table("robustness", "", "", [], [])
    rows = [row for metric in _MAIN for row in _where(pooled, metric=metric)]
    rows = rows or _where(pooled, metric="completion.completed")
    worst = {row["method"]: row for row in reversed(_where(rows, condition="worst"))}
    idle = [row for row in _where(rows, metric="progress.idle_baseline")]
    rows += [  # The idle baseline has no worst: show that of the condition with the worst progress.
        {**row, "condition": "worst"}
        for low in _where(rows, metric="progress.value", condition="worst")
        for row in _where(idle, method=low["method"], condition=low["worst_condition"])
    ]
    caption = (
        "Means over seeds, then cases. Condition all is the mean over each case's conditions; worst "
        f"is each figure's worst condition, with the counts of that of {heading(next(iter(worst.values()))).partition(' (')[0].lower()}."
    )
    return _grid(summary, "robustness", "Robustness by condition", caption, rows, "condition")


def _sweeps(summary: Flat, areas: list[Flat], overall: list[Flat]) -> Table:
    holds = [r for r in _where(overall, metric="sweep_auc") if r["motion_type"] != "all"]
    rows = (
        holds + [{**row, "metric": f"sweep_auc.{row['metric']}"} for row in areas] if areas else []
    )
    caption = (
        "The area under the share of rollouts that complete and meet a threshold on hold (sweep "
        "AUC), displacement or endpoint error, over the protocol's grid, divided by its span."
    )
    return _grid(summary, "sweeps", "Threshold sweeps", caption, rows, "motion_type")


def _failures(rows: list[Flat], methods: list[Flat]) -> Table:
    counts: Counter[tuple[str, str]] = Counter()
    for row in rows:
        counts[row["method"], row["reason"]] += row["count"]
    reasons = sorted({reason for _, reason in counts})
    body: list[list[Cell]] = [
        [row["method"], row["scheduled"], *(counts[row["method"], reason] for reason in reasons)]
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
    return Table(name, title, caption, [key.replace("_", " ").capitalize() for key in keys], body)
