"""What a record says of each gate, beyond the core fields. `benchmarks.mutation` runs these too."""

from pytest import approx

from pytest_arthoi import evaluate
from pytest_arthoi.conformance.sketch import sketch
from pytest_arthoi.conformance.suites.final.common import BASE, settings

KEYS = "name clause signal reduce value comparison limit unit passed first_bad_frame"
RUN = "longest_run_seconds"


def entry(*values):
    return approx(dict(zip(KEYS.split(), values, strict=True)))


def test_each_gate_of_the_five_verdicts():
    # The human is off on frames 6 to 9, the door on 3 and 4, and contact is missing on frame 2.
    rollout = sketch(human="0*6 .5", error="0*3 -.25 -.25 0", force="9 9 0 9")
    limits = {"max_mean_m": 0.125, "max_error_m": 0.25, "max_error.revolute": 0.125}
    ratios = {"success_a.contact.max_missing_ratio": 0.25}
    gates = evaluate(rollout, settings(limits | ratios | {"human.max_seconds": 0.3}))["gates"]
    mae, idle = "object_motion.active_position_mae", "object_motion.idle_ratio"
    assert gates["success_a"] == [
        entry("human", "F12", "human.error_m", "mean", 0.2, "at_most", 0.125, "m", False, 6),
        entry("object_joint", "F12", mae, None, 0.1, "at_most", 9, "rad", True, None),
        entry("object_joint", "F12", idle, None, 0.2, "at_most", 9, "", True, None),
        entry("contact", "F12", "contact.coverage", None, 0.9, "at_least", 0.75, "", True, None),
    ]
    assert gates["success_b"] == [
        entry("human", "F13", "human.error_m", RUN, 0.4, "at_most", 0.3, "s", False, 6),
        entry("object_joint", "F13", "object_motion.error", RUN, 0.2, "at_most", 9, "s", True, 3),
        entry("object_joint", "F13", idle, None, 0.2, "at_most", 9, "", True, None),
        entry("contact", "F13", "contact.missing", RUN, 0.1, "at_most", 9, "s", True, 2),
        entry("contact", "F13", "contact.coverage", None, 0.9, "at_least", 0, "", True, None),
    ]
    hold = entry("hold", "F14", "progress.hold", None, 1, "at_least", 0.5, "", True, None)
    drive, moving = "shortcuts.active_drive", "contact.movement_coverage"
    assert gates["outcome"] == [hold]
    assert gates["full_horizon"] == [
        hold,
        entry("active_drive", "F14", drive, None, False, "equals", False, "", True, None),
    ]
    assert gates["contact_qualified"] == [
        hold,
        entry("contact", "F14", "contact.coverage", None, 0.9, "at_least", 0.5, "", True, None),
        entry("contact", "F14", moving, None, 0.8, "at_least", 0.5, "", True, None),
    ]


def test_gates_without_a_value():
    gates = evaluate(sketch(valid_frames=0, object_actuation=None), BASE)["gates"]
    failed = entry("human", "F12", "human.error_m", "mean", None, "at_most", 9, "m", False, None)
    assert gates["success_a"][0] == failed
    assert [gate["passed"] for gate in gates["contact_qualified"]] == [False, False, None]


def test_a_share_of_frames_points_at_the_first_frame_that_counts_against_it():
    def gate(**limit):
        marks = {"signal": "human.error_m", "reduce": "share", "frames": {"at_most": 0.25}}
        protocol = {"schema_version": 1, "protocol": "near", "primary": "near"}
        protocol["report"] = ["human"]
        protocol["verdicts"] = {"near": [{"name": "far", **marks, **limit}]}
        (found,) = evaluate(sketch(human="0*6 .5"), {"metrics": protocol})["gates"]["near"]
        return found["value"], found["unit"], found["first_bad_frame"]

    assert gate(at_least=0.5) == gate(above=0.5) == (0.6, "", 6)
    assert gate(at_most=0.5) == (0.6, "", 0)
