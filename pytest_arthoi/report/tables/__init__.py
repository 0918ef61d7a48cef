"""A study's tables, and the files of `arthoi study`.

`study_tables(summary)` returns format-neutral `Table`s, which `formats` turns into text.
`write_study` also makes pages, which use the tables, so it loads on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pytest_arthoi.report.tables.protocols import ranking_tables
from pytest_arthoi.report.tables.study import study_tables
from pytest_arthoi.report.tables.table import Cell, Figure, Table, text_of

if TYPE_CHECKING:
    from pytest_arthoi.report.study_files import write_study

__all__ = ["Cell", "Figure", "Table", "ranking_tables", "study_tables", "text_of", "write_study"]


def __getattr__(name: str) -> Any:
    if name != "write_study":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module("pytest_arthoi.report.study_files").write_study
