"""The manual's pages on diagnostics and protocols say what the product does."""

import re
from pathlib import Path

import numpy as np
import pytest
import yaml

from pytest_arthoi import evaluate, load_protocol
from pytest_arthoi.engine.diagnostics import DIAGNOSTICS
from pytest_arthoi.protocols.papers import NAMES
from pytest_arthoi.protocols.papers.replay import REPLAY


def page(name):
    return (Path(__file__).parents[2] / "docs" / f"{name}.md").read_text(encoding="utf-8")


def example(name):
    return yaml.safe_load(re.search(r"```yaml\n(.*?)```", page(name), re.DOTALL)[1])


@pytest.mark.parametrize(
    ("rollout", "careful", "opened"),
    [
        (REPLAY, None, None),
        (REPLAY.set("contact_force", 3, np.s_[5, 1]), "wrong_hand", None),
        (REPLAY.moved("object_root_pos", 0.03, np.s_[50:]), "dragged", None),
        (REPLAY.pressing(1.5, np.s_[:15]).moved("body_pos", 0.2), "let_go", "human"),
        (REPLAY.set("object_joint_pos", 0, np.s_[80]), None, "shut"),
    ],
)
def test_the_example_protocol(rollout, careful, opened):
    verdicts = evaluate(rollout, example("own-protocol"))["metrics"]["success"]
    assert [each["failure_reason"] for each in verdicts.values()] == [careful, opened]


def test_the_example_settings_of_the_diagnostics_load():
    config = load_protocol("final_metrics_v1").config
    config["metrics"] |= example("diagnostics")["metrics"]
    assert load_protocol(config).signature != load_protocol("final_metrics_v1").signature


def test_every_diagnostic_and_clause_is_documented():
    assert [n for n in DIAGNOSTICS if f"`{n}`" not in page("diagnostics")] == []
    for name in NAMES:
        entry = page("published-protocols").partition(f"## `{name}`")[2].partition("\n## ")[0]
        assert re.findall(r"^\| ([A-Z]{2}\d) ", entry, re.MULTILINE) == [
            *load_protocol(name).clauses
        ]
