"""A study's tables, and the files of `arthoi study`.

`study_tables(summary)` returns format-neutral `Table`s, which `formats` turns into text.
"""

from pytest_arthoi.report.tables.outputs import write_study
from pytest_arthoi.report.tables.protocols import ranking_tables
from pytest_arthoi.report.tables.study import study_tables
from pytest_arthoi.report.tables.table import Cell, Figure, Table, text_of

__all__ = ["Cell", "Figure", "Table", "ranking_tables", "study_tables", "text_of", "write_study"]
