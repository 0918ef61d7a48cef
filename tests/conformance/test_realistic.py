"""Each kind of real input catches a fault of its kind, and the failure says what it needs."""

import pytest

from pytest_arthoi import evaluate, load_protocol
from pytest_arthoi.conformance.check import Trial
from pytest_arthoi.conformance.evaluators import load_function
from pytest_arthoi.conformance.generate.examples import Example, is_mended
from pytest_arthoi.conformance.realistic import agreement
from pytest_arthoi.conformance.realistic.names import NAME_SETS, renamed
from pytest_arthoi.conformance.realistic.scene import Scene
from tests.catalogue import habits
from tests.conformance.trials import FINAL, failures, from_function, named

PROTOCOL = load_protocol(FINAL)


def failure_of(evaluator, check, folder):
    ((_, failure),) = failures(named(check), Trial(PROTOCOL, evaluator, failures_dir=folder))
    return failure


@pytest.mark.parametrize(
    ("habit", "check", "clause", "needs"),
    [
        ("first_24_bodies", "many-bodies", "F9", "25 bodies; it passes with 24 bodies"),
        ("skeleton_of_52_cut", "many-bodies", "F9", "52 bodies; it passes with 51 bodies"),
        ("first_64_dofs", "many-bodies", "F1", "66 columns of dof_pos; it passes with 63"),
        ("first_32_parts", "many-parts", "F10", "33 parts; it passes with 32 parts"),
        ("first_64_links", "many-links", "F10", "65 links; it passes with 64 links"),
        ("first_8_joints_drive", "many-joints", "F11", "9 joints; it passes with 8 joints"),
        ("first_16_phases", "many-phases", "F4", "17 phases; it passes with 16 phases"),
        ("runs_end_at_4096", "many-frames", "F10", "4300 frames; it passes with 4200 frames"),
        ("no_fingers", "names-of-robots", "F9", "_pinky3' in body_names\n"),
        ("no_world", "names-that-mean", "F9", "'world' in body_names\n"),
        ("names_cut_at_64", "names-that-are", "F10", "_drawers_e' in link_names\n"),
        ("namespaces_dropped", "names-with", "F10", "Cabinet_e/door' in link_names\n"),
        ("ascii_names", "names-in-other", "F4", "'柜门' in joint_names\n"),
        ("names_composed", "names-in-other", "F4", "'\u30c8\u3099' in joint_names\n"),
        ("names_stripped", "names-in-other", "F10", "' lid' in link_names"),
        ("fast_dofs_are_nan", "a-diverged-run", "F1", "dof and link arrays that reach 1.02e+03"),
        ("many_turns_are_degrees", "travels-and", "F5", "a travel of 16 rad, not wrapped"),
        ("forces_in_float16", "P17-forces", "F1", "forces of 6.55e+04 N"),
        ("errors_clipped", "a-diverged-run", "F9", "bodies 24 m off"),
        ("arena_of_1_km", "far-from-the-origin", "F9", "a world 1.02e+03 m from the origin"),
        ("joints_rounded", "travels-and-errors", "F18", "a travel of 0.0312 rad"),
        ("rate_capped", "frame-rates", "F4", "1.28e+03 frames a second"),
    ],
)
def test_a_failure_names_its_clause_and_what_it_needs(habit, check, clause, needs, tmp_path):
    failure = failure_of(from_function(getattr(habits, habit)), check, tmp_path)
    assert (failure.clauses[0], failure.clauses[-1]) == (clause, "P17")
    assert needs in str(failure).partition("it needs ")[2]


@pytest.mark.parametrize(
    ("habit", "check", "words"),
    [
        ("cached_by_path", "one-path", "and only object_joint_pos changed"),
        ("cached_by_second", "one-path", "and only object_joint_pos changed"),
        ("cached_by_content", "one-reference", "and only limits changed"),
        ("calls_counted", "the-same-call", "and the call before was the same"),
        ("stale_buffer", "another-order", "and it had scored other rollouts"),
        ("cached_by_content", "F4-min_speed", "in a new process, the evaluator answers this call"),
    ],
)
def test_state_is_blamed_and_no_formula(habit, check, words, tmp_path):
    failure = failure_of(load_function(f"tests.catalogue.habits:{habit}"), check, tmp_path)
    assert failure.clauses == ("P18",)
    assert words in str(failure)


def test_a_plain_mistake_is_not_blamed_on_size_names_or_state(tmp_path):
    wrong = from_function(habits.each(lambda points: points + 0.25, "object_root_pos"))
    for check in ("many-bodies", "names-with", "one-path"):
        assert failure_of(wrong, check, tmp_path).clauses == ("F9",)


def test_a_failure_at_every_step_names_the_other_sizes_of_its_rollout(tmp_path):
    failure = failure_of(from_function(habits.skeleton_of_52_cut), "many-frames", tmp_path)
    assert "it has 52 bodies, 6 parts, 6 links\n" in str(failure)


def test_the_engine_accepts_every_extreme_and_each_gate_on_a_signal_is_made_to_fail():
    for ramps in agreement.ramps(PROTOCOL).values():
        for ramp in ramps:
            examples = agreement.settings_for(ramp.example(ramp.extreme), PROTOCOL)
            assert examples and not is_mended(examples[0].rollout), ramp.needs(ramp.extreme)
            if ramp.every_gate and "rad off" not in ramp.needs(0):  # That one cannot pass at all.
                reasons = [evaluate(*example)["failure_reason"] for example in examples]
                gates = ["human", "object_joint", "contact", "rest_position", "object_root"]
                assert reasons == [None, *gates], ramp.needs(ramp.extreme)


def test_no_name_changes_a_figure_of_the_engine():
    def numbers(value):
        if isinstance(value, dict | list):
            entries = value.values() if isinstance(value, dict) else value
            return [number for entry in entries for number in numbers(entry)]
        return [] if isinstance(value, str) else [value]

    for stated in (each for sets in NAME_SETS.values() for each in sets):
        for scene, names in agreement.named_scenes(stated, Scene()):
            plain = Example(scene.arrays(), PROTOCOL.config)
            named_record = evaluate(renamed(plain.rollout, names), PROTOCOL)
            assert numbers(named_record["metrics"]) == numbers(evaluate(*plain)["metrics"])
