"""Write a study's files."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Unpack

from pytest_arthoi.engine import ProtocolSource
from pytest_arthoi.report import study_page
from pytest_arthoi.report.record_text import source_of
from pytest_arthoi.report.tables.formats import as_csv, as_markdown, markdown_text
from pytest_arthoi.report.tables.latex import as_latex, latex_document
from pytest_arthoi.report.tables.protocols import ranking_tables
from pytest_arthoi.report.tables.study import study_tables
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.storage.publishing import Outputs, publishing, save
from pytest_arthoi.study.pipeline import StudyOptions, open_study
from pytest_arthoi.study.result import ProtocolComparison, StudyResult


def _listed_by_name(folder: Path) -> list[str]:
    listing = folder / ".arthoi-outputs"
    names = listing.read_text("utf-8", "replace").splitlines() if listing.is_file() else []
    return [*names, listing.name]


_OUTPUTS = Outputs("study", ["summary.json"], _listed_by_name)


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


def _write(
    result: StudyResult | ProtocolComparison,
    folder: Path,
    out: Path,
    manifest: StrPath,
    protocols: int = 1,
) -> None:
    summary = result.summary
    (folder / "tables").mkdir(parents=True)
    if isinstance(result, StudyResult):
        tables, source = study_tables(summary), source_of(summary["protocol"])
        with (folder / "records.jsonl").open("wb", buffering=1 << 20) as stream:
            stream.writelines(result.record_lines())
        replays = study_page.write_sample(result, folder, out, manifest, protocols)
    else:
        tables, source, replays = ranking_tables(summary), "", None
    markdown, latex = list(map(as_markdown, tables)), list(map(as_latex, tables))
    texts = {
        "summary.json": "".join(_json_lines(summary)),
        "tables.md": "\n".join([*(f"{markdown_text(n)}\n" for n in summary["notes"]), *markdown]),
        "tables.tex": latex_document(latex, summary["notes"]),
    }
    for table, *forms in zip(tables, markdown, latex, strict=True):
        names = (f"tables/{table.name}.{suffix}" for suffix in ("md", "tex", "csv"))
        texts |= zip(names, (*forms, as_csv(table, source)), strict=True)
    for name, text in texts.items():
        save(folder / name, text)
    study_page.write_study_page(result, folder / "report.html", tables, replays)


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
