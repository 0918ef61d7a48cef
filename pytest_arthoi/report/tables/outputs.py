"""S7: write a study's files."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.files import StrPath, whole_file, write_text
from pytest_arthoi.protocol import ProtocolSource
from pytest_arthoi.report.tables.formats import as_csv, as_markdown, markdown_text
from pytest_arthoi.report.tables.latex import as_latex, latex_document
from pytest_arthoi.report.tables.protocols import ranking_tables
from pytest_arthoi.report.tables.study import study_tables
from pytest_arthoi.report.tables.wording import source_of
from pytest_arthoi.study.result import ProtocolComparison, StudyResult
from pytest_arthoi.study.run import open_study


def write_study(
    manifest: StrPath, protocol: ProtocolSource, out: StrPath, **options: Any
) -> StudyResult | ProtocolComparison:
    """Do what `arthoi study` does: `run_study` with these options, and write its files to `out`."""
    with open_study(manifest, protocol, cache=out, **options) as result:
        sources = (manifest, protocol, *map(options.get, ("layout", "humanscore", "gate")))
        folder = _Folder(Path(out), [each for each in sources if isinstance(each, str | Path)])
        files: dict[Path, Iterable[bytes]] = {}
        pages = {folder.path / "report.html": result}
        if isinstance(result, ProtocolComparison):
            for name, study in result.studies.items():
                files |= _files(study, folder.path / name)
                pages[folder.path / name / "report.html"] = study
        files |= _files(result, folder.path)
        folder.clear_for([*files, *pages])
        for path, study in pages.items():
            _write_page(study, path)
        for path, content in files.items():  # summary.json is last: it marks a whole set.
            with whole_file(path) as stream:
                stream.writelines(content)
    return result


def _write_page(result: StudyResult | ProtocolComparison, path: Path) -> None:
    if isinstance(result, StudyResult) and find_spec("pytest_arthoi.report.study_page"):
        import_module("pytest_arthoi.report.study_page").write_study_page(result, path)


def _files(result: StudyResult | ProtocolComparison, folder: Path) -> dict[Path, Iterable[bytes]]:
    summary, files = result.summary, {}
    if isinstance(result, StudyResult):
        tables, source = study_tables(summary), source_of(summary["protocol"])
        files[folder / "records.jsonl"] = result.record_lines()
    else:
        tables, source = ranking_tables(summary), ""
    markdown, latex = list(map(as_markdown, tables)), list(map(as_latex, tables))
    texts = {
        "tables.md": "\n".join([*(f"{markdown_text(n)}\n" for n in summary["notes"]), *markdown]),
        "tables.tex": latex_document(latex, summary["notes"]),
    }
    for table, *forms in zip(tables, markdown, latex, strict=True):
        names = (f"tables/{table.name}.{suffix}" for suffix in ("md", "tex", "csv"))
        texts |= zip(names, (*forms, as_csv(table, source)), strict=True)
    encoded = {folder / name: [text.encode()] for name, text in texts.items()}
    return {**files, **encoded, folder / "summary.json": map(str.encode, _json_lines(summary))}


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


class _Folder:
    """The output folder. It lists what a study wrote, so that no other file is ever replaced."""

    def __init__(self, path: Path, inputs: Sequence[StrPath]) -> None:
        self.path, self._inputs = path, {Path(each).resolve() for each in inputs}
        self._list = path / ".cache" / "outputs.txt"

    def clear_for(self, files: Sequence[Path]) -> None:
        """Remove the last run's files, so that none of them is ever found beside newer ones."""
        for file in files:
            if file.resolve() in self._inputs:
                raise ArthoiError(f"{file}: is an input of this command; choose another --out")
        try:
            names = (
                self._list.read_text("utf-8", "replace").splitlines() if self._list.exists() else []
            )
            for file in (self.path / name for name in ["summary.json", *names]):
                ours = file.resolve().is_relative_to(self.path.resolve())
                if ours and file.is_file() and file.resolve() not in self._inputs:
                    file.unlink()
        except OSError as error:
            raise ArthoiError(f"{error.filename}: cannot be replaced: {error.strerror}") from None
        write_text(self._list, "".join(f"{file.relative_to(self.path)}\n" for file in files))
