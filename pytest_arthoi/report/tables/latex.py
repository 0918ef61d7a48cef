"""A `Table` as LaTeX that pdflatex compiles, with any name in it. It needs only booktabs."""

import unicodedata
from collections.abc import Iterable
from functools import cache

from pytest_arthoi.report.tables.formats import escaped_cells, printable, shortened
from pytest_arthoi.report.tables.table import Table

_ROWS_PER_FLOAT = 36
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi _ pi rho varsigma "
    "sigma tau upsilon phi chi psi omega"
)
_SIGNS = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    # After `\\`, a bracket or a star would be read as an argument; the others form ligatures.
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    **{sign: f"{sign}{{}}" for sign in "-`'"},
    **{chr(0x3B1 + n): f"$\\{name}$" for n, name in enumerate(_GREEK.split()) if name != "_"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": "$<$", ">": "$>$", "|": "$|$", '"': r"\texttt{\char34}",
    "×": r"$\times$", "±": r"$\pm$", "≥": r"$\geq$", "≤": r"$\leq$", "−": "$-$", "–": "--",
    "—": "---", "²": "$^2$", "³": "$^3$", "°": r"$^\circ$", "·": r"$\cdot$", "µ": r"$\mu$",
    "Δ": r"$\Delta$", "’": "'", "ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "æ": r"\ae{}",
    "ł": r"\l{}", "Ł": r"\L{}",
}  # fmt: skip
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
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
    if character in _SIGNS or character.isascii():
        return _SIGNS.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    letter, mark = parts[0], parts[1:]
    if letter.isascii() and letter.isalpha() and mark in _ACCENTS:
        return f"\\{_ACCENTS[mark]}{{{letter}}}"
    return f"{{[U+{ord(character):04X}]}}"  # pdflatex has no glyph for it, and would stop.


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
