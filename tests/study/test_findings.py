"""What the summary and the tables say besides success, under each kind of protocol."""

from types import SimpleNamespace

import numpy as np
import pytest

from pytest_arthoi import load_protocol, run_study
from pytest_arthoi.report.formats.table import Table, text_of
from pytest_arthoi.report.summary.one_protocol import study_tables
from pytest_arthoi.study import extensions
from pytest_arthoi.study.extensions import Extension
from tests.study.rollouts import FINAL, one, row, save_study

TIME = np.arange(60)[:, None]
DOOR = np.clip((TIME - 10) / 15, 0, 1)


def tables_of(folder, rows, protocol=FINAL, **options):
    summary = run_study(save_study(folder, rows), protocol, **options).summary
    return summary, {table.name: table for table in study_tables(summary)}


def column(table, header):
    return [text_of(line[table.headers.index(header)]).split()[0] for line in table.rows]


def test_outcome_stands_beside_success(tmp_path):
    rows = [row("pushes", "a"), row("untouched", "a", file={"contact_force": np.zeros((60, 1, 1))})]
    main = tables_of(tmp_path, rows)[1]["main"]
    assert main.headers[3:5] == ["Success (%)", "Outcome (%)"]
    assert column(main, "Success (%)") == ["100.0", "0.0"]
    assert column(main, "Outcome (%)") == ["100.0", "100.0"]
    assert "Late (%)" not in main.headers


def test_a_late_arrival_is_told_from_doing_nothing(tmp_path):
    late = {"object_joint_pos": np.clip((TIME - 40) / 15, 0, 1)}
    rows = [row("idle", "a", seed, 0) for seed in (0, 1)]
    _, tables = tables_of(tmp_path, [*rows, row("late", "a", file=late), row("late", "a", 1, None)])
    assert column(tables["main"], "Progress (%)") == ["0.0", "0.0"]
    assert column(tables["main"], "Late (%)") == ["0.0", "50.0"]
    assert column(tables["arrival"], "Delay (s)") == ["–", "1.00"]


def test_inactive_joints_reach_the_summary_and_the_shortcut_table(tmp_path):
    still = np.zeros_like(DOOR)
    joints = {
        "joint_names": ["door", "flap", "tray"],
        "joint_types": ["revolute", "revolute", "prismatic"],
        "joint_links": ["panel"] * 3,
        "ref_object_joint_pos": np.hstack([DOOR, still, still]),
        "object_joint_pos": np.hstack([DOOR, 0.4 * DOOR, 0.02 * DOOR]),
    }
    summary, tables = tables_of(tmp_path, [row("m", "a", file=joints)])
    drift = one(summary["estimates"], metric="inactive_joints.drift_rad")
    assert (drift["value"], drift["unit"]) == (pytest.approx(0.4), "rad")
    assert column(tables["shortcuts"], "Inactive hinge drift (rad)") == ["0.400"]
    assert column(tables["shortcuts"], "Inactive slide drift (m)") == ["0.0200"]


def test_each_caption_names_the_skipped_gates_and_the_evidence(tmp_path):
    rows = [row("lacks", "a"), row("saves", "a", file={"object_actuation": np.zeros((60, 1))})]
    summary, tables = tables_of(tmp_path, rows, baseline="saves")
    words = "Gates skipped for lack of arrays: motor (1 of 1 for lacks), object_root."
    evidence = f"Evidence: {load_protocol(FINAL).evidence}."
    assert all(words in table.caption and evidence in table.caption for table in tables.values())
    assert one(summary["skipped_gates"], gate="motor")["method"] == "lacks"


def test_a_goal_has_tables_of_its_own(tmp_path):
    def episode(method, case, way):
        file = dict.fromkeys(("ref_object_joint_pos", "ref_body_pos", "ref_contact"))
        return row(method, case, file=file | {"object_joint_pos": way, "object_joint_goal": [1.0]})

    rows = [episode("good", "a", DOOR), episode("good", "b", DOOR * (TIME < 50))]
    rows += [episode("weak", "a", DOOR / 2), row("weak", "b", 0, None)]
    _, tables = tables_of(tmp_path, rows, "goal_outcome_v1", baseline="weak")
    expected = {
        "Success (%)": ["50.0", "0.0"],
        "Reached (%)": ["100.0", "0.0"],
        "Held (%)": ["50.0", "0.0"],
        "Progress (%)": ["50.0", "25.0"],
        "Time to goal (s)": ["0.833", "–"],
    }
    assert {header: column(tables["main"], header) for header in expected} == expected
    assert column(tables["comparisons"], "Progress (points)") == ["+25.0"]


def test_a_protocol_without_a_verdict_compares_its_headline_figure(tmp_path):
    figure = {"name": "error", "figure": "human.mpjpe_global_mm", "better": "lower"}
    metrics = {"protocol": "mine", "report": ["human"], "paper": {"figures": [figure]}}
    rows = [row("a", "c", file={"off_m": 0.01}), row("b", "c", file={"off_m": 0.04})]
    config = {"metrics": {"schema_version": 1, **metrics}}
    table = tables_of(tmp_path, rows, config, baseline="a")[1]["comparisons"]
    assert (column(table, "MPJPE (mm)"), "Verdict" in table.headers) == (["+30.0"], False)


def test_a_folder_adds_to_the_summary_and_the_tables(tmp_path, monkeypatch):
    def summarise(summary, split):
        summary["worst"] = float(split.values["human.mpjpe_global_mm"].max())

    def tables(summary, split):
        yield Table("worst", "Worst", "The largest error.", ["Error"], [[f"{summary['worst']:g}"]])

    own = Extension(main=["human.mpjpe_global_mm"], summarise=summarise, tables=tables)
    real, folder = extensions.module_of, SimpleNamespace(EXTENSION=own)
    monkeypatch.setattr(extensions, "module_of", lambda n, m: folder if n == "lab" else real(n, m))
    config = {"metrics": {"schema_version": 1, "protocol": "lab", "report": ["human"]}}
    _, found = tables_of(tmp_path, [row("m", "a"), row("m", "b", file={"off_m": 0.02})], config)
    assert (found["worst"].rows, found["main"].headers[3:]) == ([["20"]], ["MPJPE (mm)"])
