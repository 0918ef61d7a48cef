"""The page of one rollout: it opens where the verdict was decided, and shows why."""

import json
import subprocess
import sys

import numpy as np
import pytest

from pytest_arthoi import evaluate, load_protocol
from pytest_arthoi.report.audit_page import write_audit
from pytest_arthoi.report.view import write_flip_view
from pytest_arthoi.simulation.run import simulate
from pytest_arthoi.simulation.scenario import find_scenario, load_scenario
from tests.report.pages.reading import (
    BLUE,
    DOOR_EDGE,
    GREEN,
    PICTURE,
    RED,
    frame,
    gate_rows,
    on_screen,
    overlapping,
    painted,
    pixels,
    scrolls_sideways,
    texts,
)
from tests.report.pages.rollouts import (
    DOOR,
    FINAL,
    LEGACY,
    RELEASED,
    falls,
    grip_lost,
    lags,
    perfect,
    write_manifest,
)
from tests.rollout.samples import save, without


def test_back_and_a_sent_address_restore_the_frame_and_the_camera(view, open_page):
    page = view(lags())
    page.fill("#time", "17")
    page.drag_and_drop("#replay", "#replay", target_position={"x": 60, "y": 200})
    address = page.url
    assert "frame=17" in address and "view=" in address
    page.goto("about:blank")
    page.go_back()
    assert frame(page) == 17
    picture = page.evaluate(PICTURE)
    other = open_page(address, new_tab=True)
    assert frame(other) == 17 and other.evaluate(PICTURE) == picture
    other.goto(address.partition("#")[0] + "#frame=9999&view=x")
    other.wait_for_selector("#clock:has-text('frame 100')")


def test_a_held_arrow_key_does_not_flood_the_address(view):
    page = view(perfect(frames=301))
    page.fill("#time", "0")
    page.evaluate("""() => {
      for (let i = 0; i < 250; i++) {
        time.stepUp();
        for (const name of ["input", "change"]) time.dispatchEvent(new Event(name));
      }
    }""")
    page.wait_for_url("**#frame=250")


@pytest.mark.parametrize("sides", [(FINAL, "artigrasp_v1"), ("artigrasp_v1", FINAL)])
def test_a_flip_opens_at_the_fall_that_only_one_side_sees(open_page, tmp_path, sides):
    arrays = simulate(load_scenario(find_scenario("door_fall_after"))).arrays
    drop = arrays["ref_body_pos"][:, 0, 2] - arrays["body_pos"][:, 0, 2]
    write_audit(write_manifest(tmp_path, [("m", "a", arrays)]), *sides, tmp_path / "out")
    page = open_page(tmp_path / "out/flips/flip-1.html")
    assert frame(page) == np.argmax(drop > 0.3) > 0
    assert f"{'old' if sides[0] == FINAL else 'new'} cut: fall" in texts(page, ".label")
    assert page.locator(".cut-edge").count() == page.locator("#plots figure").count()


@pytest.mark.parametrize("protocol", [FINAL, RELEASED])
def test_show_goes_to_the_gap_that_decided_and_not_to_an_earlier_one(view, protocol):
    arrays = grip_lost(45, 72)
    arrays["contact_force"][22:25] = 0
    page = view(arrays, protocol)
    assert frame(page) == 58
    page.click("tr:has-text('longest contact gap') [data-frame]")
    assert frame(page) == 45


def test_a_fall_is_a_row_and_no_gate_says_null(view):
    page = view(falls(10))
    rows = gate_rows(page)
    assert rows[0] == ["✗", "fall frames before the fall", "10", "all 101", "show"]
    assert [row[0] for row in rows].count("✗") == 1 and "null" not in page.inner_text("#gates")
    assert ["–", "final_position error at the last frame", "not measured", "≤ 30 %", ""] in rows
    page.fill("#time", "0")
    page.click("[data-frame]")
    assert frame(page) == 10


def test_skipped_gates_and_a_late_arrival_are_said(view, arthoi, tmp_path):
    page = view(lags(18))
    assert ["–", "motor frames with a motor's help", "skipped", "≤ 10 %", ""] in gate_rows(page)
    late, skipped = texts(page, ".remark")
    assert "reaches its goal 0.36 s late" in late and skipped.endswith("motor, object_root.")
    said = arthoi("score", save(tmp_path / "run.npz", lags(18)), "--protocol", FINAL).out
    assert late[:-1] in said and skipped[:-1] in said


@pytest.mark.parametrize("away", [(6, -4, 0), (0, 0, 5)])
def test_the_simulated_robot_stays_in_view(view, away):
    arrays = perfect()
    arrays["body_pos"] += np.linspace(0, 1, 101)[:, None, None] * away
    for name in ("body_pos", "ref_body_pos"):  # Both also walk 5 m.
        arrays[name][..., 1] += np.linspace(0, 5, 101)[:, None]
    page = view(arrays)
    for moment in ("0", "50", "100"):
        page.fill("#time", moment)
        robot = painted(page, BLUE)
        assert robot["count"] > 200
        assert 0 < robot["left"] < robot["right"] < robot["width"] - 1
        assert 0 < robot["top"] < robot["bottom"] < robot["height"] - 1


def test_a_touching_part_looks_different_from_a_missing_one(view):
    page = view(grip_lost() | {"body_names": ["pelvis", "torso", "L_Wrist", "R_Wrist"]})
    seen = {}
    for moment in ("5", "25", "40"):
        page.fill("#time", moment)
        seen[moment] = texts(page, ".part"), pixels(page, GREEN) > 50, pixels(page, RED) > 50
    assert seen == {
        "5": ([], False, False),
        "25": (["right_hand: touching"], True, False),
        "40": (["right_hand: missing"], False, True),
    }


def test_a_task_with_a_goal_and_no_bodies_has_a_page(view, tmp_path):
    q = np.concatenate([np.linspace(0, 1.2, 41), np.linspace(1.2, 0.5, 20)])[:, None]
    arrays = {"fps": 20, "joint_names": ["hinge"], "joint_types": ["revolute"]}
    arrays |= {"object_joint_pos": q, "object_joint_goal": [1.0]}
    page = view(arrays, "goal_outcome_v1")
    assert page.text_content("h1") == "The joints are not at the goal at the end."
    assert frame(page) == 60 and texts(page, ".dial b") == ["29°", "57°"]
    assert texts(page, ".reading") == ["0.5 rad", "1 rad"] and page.text_content("#other") == "goal"
    assert "no robot is drawn" in page.text_content("#undrawn") and page.is_hidden("#replay")
    (model := tmp_path / "door.xml").write_text(DOOR)
    page = view(arrays | {"object_joint_goal": [2.0]}, "goal_outcome_v1", model=model)
    assert frame(page) == 40 and pixels(page, DOOR_EDGE) > 50  # Where it comes closest.


def test_two_protocols_give_one_file_whose_limits_do_not_overprint(arthoi, open_page, tmp_path):
    strict = load_protocol(FINAL).config
    gates = strict["metrics"]["success"]["success_b"]
    gates["object_joint"] |= {"max_error": {"revolute": 0.29, "prismatic": 0.08}, "max_seconds": 2}
    rollout, file = save(tmp_path / "run.npz", lags()), tmp_path / "sent" / "flip.html"
    records = write_flip_view(rollout, strict, FINAL, file)
    assert records == [evaluate(rollout, strict), evaluate(rollout, FINAL)]
    for phone in (False, True):
        page = open_page(file, phone=phone, new_tab=True)
        labels = set(texts(page, "#plots .label, #plots .key"))
        assert {"old limit 0.29 rad", "new limit 0.3 rad", "old and new limit 0.5 m"} <= labels
        assert {"1.04 s; old limit 2 s", "1 s; new limit 0.5 s"} <= labels
        assert overlapping(page, "#plots .label, #plots .key") == []
    run = arthoi("view", rollout, "--protocol", LEGACY, "--protocol", FINAL, "--out", file)
    assert run.out.startswith("old: Success") and "new: Failure (object_joint)" in run.out
    assert texts(open_page(file), ".badge") == ["Success", "Failure: object_joint"]
    assert list(file.parent.iterdir()) == [file]
    assert arthoi("view", rollout, *["--protocol", FINAL] * 3, "--out", file).status == 2


def test_on_a_phone_the_replay_and_its_controls_share_the_screen(open_page, tmp_path):
    write_flip_view(without(grip_lost(), "body_names"), LEGACY, FINAL, tmp_path / "flip.html")
    page = open_page(tmp_path / "flip.html", phone=True)
    parts = "#replay", "#play", "#time", "#clock"
    assert all(on_screen(page, part) for part in parts) and not scrolls_sideways(page)
    page.click("[data-frame]")
    assert frame(page) == 30 and all(on_screen(page, part) for part in parts)


LAB = """
from pytest_arthoi import Metric, figure, signal

class Sway(Metric):
    needs = ("body_pos",)

    @signal("cm")
    def aside(self):
        return 100 * abs(self.prefix("body_pos")[:, 0, 1])

    @figure()
    def score(self) -> float:
        return 7.0
"""


def test_a_metric_of_another_package_is_plotted_and_shown(open_page, tmp_path):
    (about := tmp_path / "lab-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: lab\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[arthoi.metrics]\nsway = lab:Sway\n")
    (tmp_path / "lab.py").write_text(LAB)
    gates = [{"name": "sways", "signal": "sway.aside", "reduce": "largest", "at_most": 20}]
    gates += [{"name": "low", "signal": "sway.score", "at_least": 9}]
    own = {"schema_version": 1, "protocol": "lab_v1", "status": "provisional", "report": ["sway"]}
    own |= {"verdicts": {"steady": gates}, "primary": "steady"}
    (tmp_path / "lab.yaml").write_text(json.dumps({"metrics": own}))
    arrays = perfect()
    arrays["body_pos"][:, 0, 1] = np.where(np.arange(101) == 33, 0.25, 0)
    save(tmp_path / "run.npz", arrays)
    command = [sys.executable, "-m", "pytest_arthoi", "view", "run.npz", "--protocol", "lab.yaml"]
    subprocess.run(command, cwd=tmp_path, check=True)
    page = open_page(tmp_path / "run.html")
    assert gate_rows(page) == [
        ["✗", "sways largest of sway.aside", "25 cm", "≤ 20 cm", "show"],
        ["✗", "low sway.score", "7", "≥ 9", ""],
    ]
    assert frame(page) == 33 and "25 cm" in texts(page, ".reading")
