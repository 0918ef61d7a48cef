"""What `arthoi study` writes and prints: the records, the tables and the report."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

from pytest_arthoi.engine import ProtocolSource
from pytest_arthoi.report.formats.latex import as_latex, latex_document
from pytest_arthoi.report.formats.table import Table
from pytest_arthoi.report.formats.text import as_csv, as_markdown, as_plain, markdown_text
from pytest_arthoi.report.record_text import source_of
from pytest_arthoi.report.study_page import tables_of, write_sample, write_study_page
from pytest_arthoi.report.summary.comparisons import inconclusive_sentences
from pytest_arthoi.report.summary.rows import by_split
from pytest_arthoi.report.summary.wording import about_skipped_gates
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.storage.publishing import Outputs, publishing, save
from pytest_arthoi.study.pipeline import StudyOptions, open_study
from pytest_arthoi.study.result import ProtocolComparison, StudyResult
from pytest_arthoi.words import printable


def _listed_by_name(folder: Path) -> list[str]:
    listing = folder / ".arthoi-outputs"
    names = listing.read_text("utf-8", "replace").splitlines() if listing.is_file() else []
    return [*names, listing.name]


_OUTPUTS = Outputs("study", ["summary.json"], _listed_by_name)
_PRINTED = ("main", "comparisons", "ledger", "rankings")


def write_study(
    manifest: StrPath, protocol: ProtocolSource, out: StrPath, **options: Unpack[StudyOptions]
) -> StudyResult | ProtocolComparison:
    """Do what `arthoi study` does: run a study, and write its records, tables and report.

    Args:
        manifest: The path of a CSV or JSON Lines file with a row per planned rollout.
        protocol: A protocol's name, file or content, or `"all"`.
        out: The folder for the outputs and the cache. Only a study's own files are replaced.
        options: See `StudyOptions`.

    Returns:
        What `run_study` returns.
    """
    with open_study(manifest, protocol, cache=out, **options) as result:
        sources = (manifest, protocol, *options.values())
        with publishing(out, _OUTPUTS, sources) as draft:
            _write(result, draft, Path(out), manifest)
            if isinstance(result, ProtocolComparison):
                for name, study in result.studies.items():
                    _write(study, draft / name, Path(out, name), manifest, len(result.studies))
    return result


def describe_study(result: StudyResult | ProtocolComparison) -> str:
    """Return the lines that the command prints: the first tables, and remarks on them."""
    summary = result.summary
    blocks = [as_plain(t) for t in tables_of(result) if t.name.removeprefix("private_") in _PRINTED]
    if isinstance(result, StudyResult):
        blocks.insert(0, source_of(summary["protocol"]))
        skipped = dict.fromkeys(map(about_skipped_gates, by_split(summary).values()))
        remarks = [*inconclusive_sentences(summary), *filter(None, skipped)]
        if (unit := summary["aggregation"]["sampling_unit"]) != "object":
            remarks.append(f"Intervals are over {unit}s: they say nothing of other objects.")
    else:
        remarks = [
            f"Not applicable: {r['protocol']} {r['reason']}" for r in summary["not_applicable"]
        ]
    notes = "".join(f"{printable(note)}\n" for note in (*remarks, *summary["notes"]))
    return "\n\n".join([*blocks, notes])


def _write(
    result: StudyResult | ProtocolComparison,
    folder: Path,
    out: Path,
    manifest: StrPath,
    protocols: int = 1,
) -> None:
    summary, tables, source, replays = result.summary, tables_of(result), "", None
    save(folder / "summary.json", "".join(_json_lines(summary)))
    if isinstance(result, StudyResult):
        with (folder / "records.jsonl").open("wb", buffering=1 << 20) as stream:
            stream.writelines(result.record_lines())
        source = source_of(summary["protocol"])
        replays = write_sample(result, folder, out, manifest, protocols)
    _write_tables(folder, tables, summary["notes"], source)
    write_study_page(result, folder / "report.html", tables, replays)


def _write_tables(folder: Path, tables: Sequence[Table], notes: Sequence[str], source: str) -> None:
    markdown, latex = list(map(as_markdown, tables)), list(map(as_latex, tables))
    save(folder / "tables.md", "\n".join([*(f"{markdown_text(n)}\n" for n in notes), *markdown]))
    save(folder / "tables.tex", latex_document(latex, notes))
    for table, md, tex in zip(tables, markdown, latex, strict=True):
        for suffix, text in {"md": md, "tex": tex, "csv": as_csv(table, source)}.items():
            save(folder / f"tables/{table.name}.{suffix}", text)


def _json_lines(summary: Mapping[str, Any]) -> Iterator[str]:
    """JSON with a line for each flat row: it can be read, searched and compared as it is."""
    encode = json.JSONEncoder(allow_nan=False, ensure_ascii=False, check_circular=False).encode
    for index, (key, value) in enumerate(summary.items()):
        yield f"{',' if index else '{'}\n  {encode(key)}: "
        if value and isinstance(value, list):
            yield "[\n    " + ",\n    ".join(map(encode, value)) + "\n  ]"
        else:
            yield encode(value)
    yield "\n}\n"
