"""The examples of the manual run as they are printed."""

import json
import re
from pathlib import Path

import pytest

from pytest_arthoi import cluster_interval
from pytest_arthoi.study.manifest import read_manifest


def page(name):
    return (Path(__file__).parents[2] / "docs" / f"{name}.md").read_text(encoding="utf-8")


def examples(name, language):
    return re.findall(f"```{language}\n(.*?)```", page(name), re.DOTALL)


def test_running_a_study(arthoi, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulate, first, *others = re.findall(r"^\$ arthoi (.*)", page("studies"), re.MULTILINE)
    assert [arthoi(*command.split()).status for command in (simulate, first)] == [0, 0]
    summary, scope = json.loads(Path("results/summary.json").read_text()), {}
    assert [key for key in summary if f"`{key}`" not in page("studies")] == []

    exec(examples("studies", "python")[0], scope)
    assert scope["study"].summary == summary
    ranked = list(scope["success"].sort_values("value").method)
    assert ranked == ["no_contact", "clumsy", "hesitant", "precise"]

    assert [arthoi(*command.split()).status for command in others] == [0, 0]
    for table in "results/tables/ledger", "every/tables/rankings", "every/devi_v1/tables/main":
        assert Path(f"{table}.md").is_file()
    assert not Path("results/tables/comparisons.md").exists()


def test_the_manifest(tmp_path):
    (tmp_path / "manifest.csv").write_text(examples("studies", "csv")[0])
    rows = read_manifest(tmp_path / "manifest.csv")
    assert [row.condition for row in rows] == ["damping_x1", "damping_x4"]


def test_the_intervals_that_the_page_quotes():
    example, scope = examples("statistics", "python")[0], {}
    exec(example, scope)
    assert f"# {scope['low']:.2f}, {scope['high']:.2f}" in example
    assert cluster_interval([1] * 7, range(7)) == pytest.approx((0.54, 1), abs=0.005)
    tie = cluster_interval([0] * 7, range(7), kind="rate_difference")
    assert tie == pytest.approx((-0.46, 0.46), abs=0.005)
