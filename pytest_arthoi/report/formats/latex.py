"""A `Table` as LaTeX that pdflatex compiles, with any name in it. It needs only booktabs."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from pylatexenc.latexencode import unicode_to_latex

from pytest_arthoi.report.formats.table import Table
from pytest_arthoi.report.formats.text import escaped_cells, shortened
from pytest_arthoi.words import printable

_ROWS_PER_FLOAT = 36
_OWN = {
    # After `\\`, a bracket or a star would be read as an argument; the others form ligatures.
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    **{sign: f"{sign}{{}}" for sign in "-`'"},
    "|": "$|$", '"': r"\texttt{\char34}",
    # The text forms of these come as bitmap fonts, which publishers refuse.
    "×": r"$\times$", "²": "$^2$", "³": "$^3$", "°": r"$^\circ$", "·": r"$\cdot$", "µ": r"$\mu$",
}  # fmt: skip
_NO_PACKAGE_NEEDED = re.compile(r"(?![«»ÐÞðþĄąĐđĘęĮįŉŊŋŲų‑‚„])[ -ſΑ-ω‐-‰−≥≤≠≈→←€∞]")
_FIT_TO_LINE = (
    r"\providecommand{\resizebox}[3]{#3}% With graphicx, a wide table shrinks to the line.",
    r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
)
_PREAMBLE = r"""\documentclass{article}
\usepackage[a4paper,landscape,margin=15mm]{geometry}
\usepackage{booktabs,graphicx}
\begin{document}
"""


@cache
def _character(character: str) -> str:
    if character in _OWN:
        return _OWN[character]
    text: str = unicode_to_latex(character, unknown_char_warning=False)
    # For any other character pdflatex has no glyph, and would stop.
    usable = text.isascii() and _NO_PACKAGE_NEEDED.match(character)
    return text if usable else f"{{[U+{ord(character):04X}]}}"


def latex_text(text: str) -> str:
    """Return ASCII that typesets as `text`."""
    return "".join(map(_character, unicodedata.normalize("NFC", printable(text))))


def as_latex(table: Table) -> str:
    """Return a `table` environment; a long table gets one for each page."""
    table = shortened(table)
    header, *rows = (
        "  " + " & ".join(line).replace("−", "$-$").replace("–", "--") + r" \\"
        for line in escaped_cells(table, latex_text)
    )
    columns = "".join("r" if right else "l" for right in table.numeric)
    lines = []
    for start in range(0, len(rows), _ROWS_PER_FLOAT):
        caption = f"{table.title}, continued." if start else f"{table.title}. {table.caption}"
        lines += [
            r"\begin{table}[htbp]",
            r"\centering\small",
            rf"\caption{{{latex_text(caption)}}}",
            *([] if start else [rf"\label{{tab:{table.name}}}"]),
            r"\smallskip",
            *_FIT_TO_LINE,
            rf"\begin{{tabular}}{{{columns}}}",
            *(r"  \toprule", header, r"  \midrule"),
            *rows[start : start + _ROWS_PER_FLOAT],
            r"  \bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
    return "\n".join(lines) + "\n"


def latex_document(tables: Iterable[str], notes: Iterable[str]) -> str:
    """Return a whole document: the notes, and the tables that `as_latex` made."""
    text = "".join(f"\\noindent {latex_text(note)}\n\n" for note in notes)
    return _PREAMBLE + text + "\\clearpage\n".join(tables) + "\\end{document}\n"
