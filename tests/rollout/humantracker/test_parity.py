"""The four shared exports against the numbers of HumanTracker's own code (H31-H33)."""

import csv
import json

import pytest

from pytest_arthoi import evaluate, load_protocol, run_study
from pytest_arthoi.humanscore.column import humanscore_of
from pytest_arthoi.rollout.humantracker.importer import import_exports

TRACKERS = ("fading", "firm", "loose", "noisy")


@pytest.fixture(scope="module")
def data(shared_data):
    return shared_data / "humantracker"


@pytest.fixture(scope="module")
def expected(data):
    return json.loads((data / "expected.json").read_text())["trackers"]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("imported")


@pytest.fixture(scope="module")
def rows(data, out):
    exports = [data / tracker for tracker in TRACKERS]
    done = import_exports(exports, motions=data / "motions", robot=data / "g1/g1.xml", out=out)
    humanscore = humanscore_of(data / "untrained_small.pt")
    with done.manifest.open() as manifest:
        return [
            row | {"path": out / row["rollout"], "humanscore": humanscore(out / row["rollout"])}
            for row in csv.DictReader(manifest)
        ]


@pytest.mark.parametrize(("rule", "successes"), [("whole_body", 4), ("trunk", 7)])
def test_metrics_and_summaries(data, out, rows, expected, rule, successes):
    protocol = load_protocol("humantracker_v1").config
    protocol["metrics"]["settings"]["drift"]["termination_metric"] = rule
    records = [row | evaluate(row["path"], protocol) for row in rows]
    assert sum(record["success"] for record in records) == successes
    for record in records:
        trajectories = expected[record["method"]][rule]["per_trajectory"]
        (theirs,) = [row for row in trajectories if row["motion_id"] == record["case"]]
        ours = record["metrics"]["tracking"]
        assert len(ours) == 18
        assert ours == pytest.approx({name: theirs[name] for name in ours}, rel=5e-7)
        assert record["success"] == (theirs["length_ratio"] >= 1)
    study = run_study(out / "manifest.csv", protocol, humanscore=data / "untrained_small.pt")
    summaries = study.summary["humantracker"]["visible"]
    for tracker in TRACKERS:
        ours, theirs = summaries[tracker], expected[tracker][rule]
        assert ours["overall_summary"] == pytest.approx(theirs["overall_summary"], rel=1e-6)
        for own, other in zip(
            ours["category_summaries"], theirs["category_summaries"], strict=True
        ):
            assert own.pop("category") == other.pop("category")
            assert own == pytest.approx(other, rel=1e-6)


def test_sonic(rows, expected):
    assert len(rows) == 12
    for row in rows:
        record = evaluate(row["path"], "sonic_v1")
        ours = record["metrics"]["tracking"] | {"success": record["success"]}
        assert ours.pop("executed_frames") == ours["termination_step"]
        assert ours == pytest.approx(expected[row["method"]]["sonic_v1"][row["case"]], rel=5e-7)


def test_humanscore_of_imported_rollouts(rows, expected):
    for row in rows:
        theirs = expected[row["method"]]["humanscore"][row["case"]]["humanscore"]
        assert row["humanscore"] == pytest.approx(theirs, abs=1e-4)
