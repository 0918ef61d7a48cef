import csv
import io
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

from pytest_arthoi import ArthoiError, Metric, figure, load_protocol, run_study
from pytest_arthoi.registry import METRICS
from pytest_arthoi.report.formats.latex import latex_text
from pytest_arthoi.report.formats.table import Figure, Table, text_of
from pytest_arthoi.report.formats.text import as_csv, as_markdown, as_plain
from pytest_arthoi.report.summary import one_protocol
from pytest_arthoi.report.summary.one_protocol import study_tables
from pytest_arthoi.report.summary.papers import ranking_tables
from pytest_arthoi.report.tables import write_study
from pytest_arthoi.study.extensions import Extension
from tests.study.rollouts import FINAL, row, save_study

NAMES = [
    "R&D_50% #1 $x^2$ {a} ~b",
    r"\input{other}\\",
    "[1] first",
    "*star* _u_ `c` <b>bold</b> a|b &amp; [l](x) ![i](y) ~~s~~",
    "=1+1",
    "-2;@sum",
    'Müller ×4 α "门" 🚪',
]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    rows = [
        row(name, case, 0, 0.3 + 0.1 * number, condition=name, category=case, file=file)
        for number, name in enumerate(NAMES)
        for case, file in zip(NAMES, [{}, {"kind": "prismatic"}, {"fps": -1}], strict=False)
    ]
    rows.append(row(NAMES[0], NAMES[3], exclude=NAMES[1], condition=NAMES[0]))
    result = write_study(save_study(folder, rows), FINAL, folder / "out", baseline=NAMES[0])
    return result, folder / "out"


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (Figure(0.625, 0.41, 0.8023, percent=True), "62.5 [41.0, 80.2]"),
        (Figure(0.05, -0.1, 0.2, percent=True, signed=True), "+5.0 [−10.0, 20.0]"),
        (Figure(-1e-9, percent=True), "0.0"),
        (Figure(0.9996, 0.9, 1, percent=True), "99.96 [90.00, 100.00]"),
        (Figure(0.00004, percent=True), "0.004"),
        (Figure(0.012345, 0.01, 0.02), "0.0123 [0.0100, 0.0200]"),
        (Figure(1234.5), "1234"),
        (Figure(1e300), "1.00e+300"),
        (Figure(0.0), "0"),
        (Figure(None), "–"),
        (12, "12"),
    ],
)
def test_cells_as_text(cell, text):
    assert text_of(cell) == text


def test_every_caption_has_the_signature_and_every_figure_its_unit(study):
    tables = {table.name: table for table in study_tables(study[0].summary)}
    source = f"{FINAL} {load_protocol(FINAL).signature} (provisional)"
    assert all(source in table.caption for table in tables.values())
    assert {"main", "comparisons", "robustness", "shortcuts", "failures", "invalid"} <= set(tables)
    assert {"Progress (%)", "Idle baseline (%)"} <= set(tables["main"].headers)
    for kind, unit in ("revolute", "rad"), ("prismatic", "m"):
        table = tables[f"object_motion_{kind}"]
        assert {f"Position MAE ({unit})", "Coverage (%)", "n"} <= set(table.headers)
        assert table.rows[0][-1] == 1  # of 7 conditions, as each method ran one


def test_the_main_caption_counts_what_never_ran(study):
    # Each of 7 methods has 3 cases in 1 of 7 conditions, and its third file is refused.
    assert "(126 missing, 7 invalid)" in study_tables(study[0].summary)[0].caption


def test_a_single_condition_is_tabled_once(tmp_path):
    manifest = save_study(tmp_path, [row(method, "a", condition="x1") for method in "ab"])
    tables = {t.name: t for t in study_tables(run_study(manifest, FINAL, baseline="a").summary)}
    assert (len(tables["comparisons"].rows), "robustness" in tables) == (1, False)


def test_a_ranked_figure_has_its_count_and_coverage(tmp_path):
    manifest = save_study(tmp_path, [row("m", "a"), row("m", "b", 0, None)])
    headlines = ranking_tables(run_study(manifest, "all").summary)[1]
    assert list(headlines.headers[-3:]) == ["n", "Rollouts", "Coverage (%)"]
    assert {tuple(map(text_of, line[-2:])) for line in headlines.rows} == {("2", "50.0")}


def test_names_stay_text_in_markdown(study):
    text = (study[1] / "tables/main.md").read_text(encoding="utf-8")
    tokens = MarkdownIt("gfm-like", {"linkify": False}).parse(text)
    cells = [token.children for token in tokens if token.type == "inline"][1:]
    assert {child.type for cell in cells for child in cell} == {"text"}
    assert set(NAMES) <= {"".join(child.content for child in cell) for cell in cells}


def test_csv_has_full_precision_and_no_formula():
    rows = [[name, Figure(-1 / 3, -0.5, 0.25, percent=True)] for name in ("=1+1", "-2;@sum", "a,b")]
    text = as_csv(Table("t", "", "", ["Method", "Gain (%)"], rows), "p 123 (final)")
    header, *lines = csv.reader(io.StringIO(text))
    assert header == ["Method", "Gain (%)", "Gain (%) low", "Gain (%) high", "Protocol"]
    assert [line[0] for line in lines] == ["'=1+1", "'-2;'@sum", "a,b"]
    assert list(map(float, lines[0][1:4])) == pytest.approx([-100 / 3, -50, 25], rel=1e-14)


def test_a_long_table_is_whole_in_csv_and_says_so_elsewhere():
    table = Table("long", "Long", "", ["Name"], [[f"r{n}\x1b[2J\n"] for n in range(500)])
    assert len(as_csv(table, "").splitlines()) == 501
    assert "The first 200 of 500 rows; long.csv has all." in as_markdown(table)
    assert "\x1b" not in as_plain(table)


def test_latex_escapes():
    assert latex_text("a_b & 5% \\é门") == r"a\_b \& 5\% {\textbackslash}\'e{[U+95E8]}"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles_with_awkward_names(study, tmp_path):
    inputs = "".join(f"\\input{{{file}}}\\clearpage\n" for file in study[1].glob("tables/*.tex"))
    paper = tmp_path / "paper.tex"
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    inputs += " ".join(latex_text(chr(code)) for code in range(32, 0x2300))
    paper.write_text(f"{preamble}\n{inputs}\\end{{document}}\n")
    for file in study[1] / "tables.tex", paper:
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", file]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert run.returncode == 0, run.stdout[-1500:]
        assert "Float too large" not in run.stdout
        assert file == paper or "Overfull" not in run.stdout


class Failures(Metric):
    @figure("J")
    def wasted(self) -> float:
        return 7.0


def test_a_metric_with_the_name_of_a_table_replaces_no_file(tmp_path, monkeypatch):
    monkeypatch.setitem(METRICS._installed, "failures", {f"{__name__}:Failures"})
    gate = {"name": "thrift", "signal": "failures.wasted", "at_most": 1}
    form = {"schema_version": 2, "protocol": "lab", "report": ["failures"]}
    protocol = {"metrics": form | {"verdicts": {"all": [gate]}, "primary": "all"}}
    write_study(save_study(tmp_path, [row("m", "a")]), protocol, tmp_path / "out")
    reasons, figures = (
        next(csv.DictReader((tmp_path / f"out/tables/{name}.csv").read_text().splitlines()))
        for name in ("failures", "failures_figures")
    )
    assert (reasons["thrift"], figures["Wasted (J)"]) == ("1", "7.0")


def test_a_folders_table_cannot_take_the_name_of_another(study, monkeypatch):
    own = Extension(tables=lambda summary, split: [Table("main", "Mine", "", ["A"], [[1]])])
    monkeypatch.setattr(one_protocol, "extensions_of", lambda protocol: [own])
    with pytest.raises(ArthoiError, match="two tables are named 'main'"):
        study_tables(study[0].summary)
