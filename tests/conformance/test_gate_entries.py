"""What a record says of each gate, beyond the core fields. `benchmarks.mutation` runs these too."""

import math

from pytest import approx, raises

from pytest_arthoi import RolloutError, evaluate, evaluate_batch, load_protocol
from pytest_arthoi.conformance.sketch import sketch
from pytest_arthoi.engine.gates import Gate
from pytest_arthoi.engine.verdicts import judge
from pytest_arthoi.metric import measure
from pytest_arthoi.protocols.final.cases.common import BASE, settings
from pytest_arthoi.protocols.final.cases.version2 import changed, every_gate_on
from pytest_arthoi.rollout.reader import read_rollout
from tests.test_batch import batch_of

KEYS = "name clause signal reduce value comparison limit unit passed first_bad_frame"
RUN = "longest_run_seconds"


def entry(*values):
    return approx(dict(zip(KEYS.split(), values, strict=True)))


def one_gate(**gate):
    header = {"schema_version": 1, "protocol": "near", "primary": "near", "report": ["human"]}
    return {"metrics": header | {"verdicts": {"near": [{"name": "far", **gate}]}}}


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
        (found,) = evaluate(sketch(human="0*6 .5"), one_gate(**marks, **limit))["gates"]["near"]
        return found["value"], found["unit"], found["first_bad_frame"]

    assert gate(at_least=0.5) == gate(above=0.5) == (0.6, "", 6)
    assert gate(at_most=0.5) == (0.6, "", 0)


def test_the_final_run_is_not_the_longest():
    gate = {"signal": "human.error_m", "reduce": "final_run_seconds", "frames": {"above": 0.25}}
    record = evaluate(sketch(human=".5*5 0*3 .5"), one_gate(**gate, at_most=0.2))
    assert (record["success"], record["gates"]["near"][0]["value"]) == (True, 0.2)


def test_an_error_that_overflows_is_the_largest_number():
    protocol = one_gate(signal="human.error_m", reduce="largest", at_most=1)
    record = evaluate(sketch(human="0 1e200 0"), protocol)
    assert record["success"] is False
    assert 1e200 <= record["gates"]["near"][0]["value"] < math.inf


def per_type(**more):
    limit = {"revolute": 0.5, "prismatic": 0.125}
    protocol = one_gate(signal="object_motion.error", reduce="largest", at_most=limit, **more)
    legacy = load_protocol("legacy_contact_actuation_v1").config["metrics"]
    protocol["metrics"] |= {"report": ["survival.seconds"], "settings": legacy["settings"]}
    return protocol


def test_a_limit_per_type_is_unknown_without_joints():
    rigid = {name: array for name, array in sketch().items() if "joint" not in name}
    del rigid["object_actuation"]
    (gate,) = evaluate(rigid, per_type(if_null="skip"))["gates"]["near"]
    assert (gate["limit"], gate["passed"]) == (None, None)


def test_a_limit_per_type_ends_survival_at_its_frame():
    rollout = sketch(error="0*3 .25*4 1", types="prismatic")
    assert evaluate(rollout, per_type())["metrics"]["survival"]["seconds"] == 0.3


def test_gates_can_be_judged_apart_from_their_protocol():
    measured = measure(read_rollout(sketch(human=0.5)), load_protocol(BASE))
    gate = Gate(name="far", signal="human.error_m", reduce="mean", at_most=0.25)
    assert judge([gate], measured)[:2] == (False, "far")


def test_the_clause_of_each_gate_that_version_2_adds():
    gates = evaluate(sketch(), every_gate_on())["gates"]
    both = {"final_position": "F16", "head_start": "F18", "motor": "F19", "object_root": "F20"}
    for verdict, expected in ("success_a", both), ("success_b", both | {"rest_position": "F17"}):
        found = {(gate["name"], gate["clause"]) for gate in gates[verdict]}
        assert {each for each in found if each[0] in expected} == set(expected.items())


def test_a_gate_is_skipped_only_for_arrays_that_are_absent():
    def skipped(rollout, if_null="skip"):
        angle = {"signal": "human.root_error_rad", "reduce": "mean", "at_most": 1}
        return evaluate(rollout, one_gate(**angle, if_null=if_null))["skipped_gates"]

    assert skipped(sketch(body_quat=None)) == ["far"]
    assert skipped(sketch(body_quat=None), "undecided") == []
    assert skipped(sketch()) == skipped(sketch(valid_frames=0)) == []


def test_a_skipped_gate_leaves_a_verdict_undecided():
    protocol = one_gate(signal="human.root_orientation_deg", at_most=1, if_null="undecided")
    gates = protocol["metrics"]["verdicts"]["near"]
    gates.append(gates[0] | {"if_null": "skip"})
    assert evaluate(sketch(body_quat=None), protocol)["success"] is None


def test_spared_frames_count_in_the_first_bad_frame():
    def gate(**spared):
        protocol = one_gate(signal="human.error_m", reduce="largest", at_most=0.25, **spared)
        (found,) = evaluate(sketch(human=".5 0*5 .5"), protocol)["gates"]["near"]
        return found["value"], found["first_bad_frame"]

    assert gate(spare_first=2) == (0.5, 6)
    assert gate(spare_last=10) == (None, None)


def test_the_simulators_success_does_not_excuse_missing_frames():
    def ending(**facts):
        return evaluate(sketch(termination="success", **facts), BASE)["metrics"]["completion"]

    assert ending()["termination"] == "completed"
    assert ending(valid_frames=8)["termination"] == "early_termination"


def test_forces_and_distances_are_compared_exactly():
    def coverage(rollout, **changes):
        return evaluate(rollout, settings(changes))["metrics"]["contact"]["coverage"]

    assert coverage(sketch(force=1 - 1e-10), min_force_n=1.0) == 0
    far = sketch(distance={"right door": 0.25 + 1e-10})
    assert coverage(far, simulation_source="distance", max_distance_m=0.25) == 0
    driven = [sketch(object_actuation=[[effort]] * 10) for effort in (1e-9, 1.5e-9)]
    drives = [evaluate(each, BASE)["metrics"]["shortcuts"]["active_drive"] for each in driven]
    assert drives == [False, True]


def test_nearness_counts_only_in_a_rollout_that_presses_at_least_once():
    protocol = changed({"contact.reference_source": "distance"})
    near = {"ref_distance": {"right door": 0}, "distance": {"right door": 0}}
    rollouts = [sketch(force=force, **near) for force in ("9 0", 0, 0, "0*9 9")]
    records = evaluate_batch(batch_of(rollouts), protocol)
    assert [record["metrics"]["contact"]["coverage"] for record in records] == [1, 0, 0, 1]
    with raises(RolloutError, match="contact_distance is missing"):
        evaluate(sketch(force="9 0", ref_distance=near["ref_distance"]), protocol)
