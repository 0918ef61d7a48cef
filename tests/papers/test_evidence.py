"""Each protocol states its evidence, and rankings come from real rollouts."""

import numpy as np
import pytest
from pytest import approx

from pytest_arthoi import ProtocolError, evaluate, load_protocol, run_study
from pytest_arthoi.engine import shipped_protocols
from pytest_arthoi.protocols.papers.replay import REPLAY
from pytest_arthoi.report.tables import write_study

CHORD = "matches the released code (nvidia-isaac/video_to_data at 71e4a33)"
LEVELS = ("matches the released code (", "follows the paper", "contains guesses", "own definition")


@pytest.mark.parametrize("name", shipped_protocols())
def test_every_shipped_protocol_states_evidence_for_its_own_signature(name):
    assert load_protocol(name).evidence.startswith(LEVELS)


def test_a_record_states_it_and_an_edited_copy_loses_the_claim():
    shipped = load_protocol("chord_v1")
    assert evaluate(REPLAY, shipped)["protocol"]["evidence"] == CHORD
    config = shipped.config
    config["metrics"]["verdicts"]["tracked"][0]["at_most"] = 0.3
    assert load_protocol(config).evidence.endswith(f"protocol with signature {shipped.signature}")


def test_it_is_no_part_of_the_signature():
    config = load_protocol("chord_v1").config
    del config["metrics"]["evidence"]
    assert load_protocol(config).signature == load_protocol("chord_v1").signature
    config["metrics"]["evidence"] = {"level": "code"}
    with pytest.raises(ProtocolError, match="owner/name@commit"):
        load_protocol(config)


def manifest(folder, **methods):
    """Three objects. A method that is None has only files that cannot be read."""
    lines = ["method,case,seed,object,rollout"]
    for method, rollout in methods.items():
        if rollout is None:
            (folder / f"{method}.npz").write_text("cut off")
        else:
            np.savez(folder / f"{method}.npz", **rollout)
        lines += [f"{method},{case},0,{case},{method}.npz" for case in "abc"]
    (folder / "manifest.csv").write_text("\n".join(lines))
    return folder / "manifest.csv"


@pytest.mark.parametrize("good", [REPLAY, REPLAY.without("link_points")])
def test_a_headline_comes_from_what_the_real_rollouts_have(tmp_path, good):
    off = REPLAY.without("link_points").moved("object_root_pos", 0.1)
    result = run_study(manifest(tmp_path, broken=None, good=good, off=off), "all", baseline="good")
    rows = {r["method"]: r for r in result.summary["rankings"] if r["protocol"] == "dexmachina_v1"}
    assert {row["figure"] for row in rows.values()} == {"task_reward"}
    assert {name: row["rank"] for name, row in rows.items()} == {"good": 1, "off": 2, "broken": 3}
    assert rows["off"]["difference"]["value"] == approx(np.exp(-1) - 1)
    assert rows["good"]["difference"] is None


def test_tables_show_evidence_and_the_difference_of_a_headline_with_no_verdict(tmp_path):
    path = manifest(tmp_path, base=REPLAY, ours=REPLAY.moved("body_pos", 0.125))
    write_study(path, "all", tmp_path / "all", baseline="base")
    tables = {each.name: each.read_text() for each in (tmp_path / "all").rglob("*.md")}
    assert CHORD in tables["rankings.md"]
    assert CHORD in tables["headlines.md"]
    (line,) = (each for each in tables["headline_differences.md"].split("\n") if "openhoi" in each)
    assert "+125" in line
