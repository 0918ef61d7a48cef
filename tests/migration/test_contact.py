"""G3."""

from pathlib import Path

import numpy as np
import pytest

from tests.migration import team
from tests.migration.team import edit_gate, edit_protocol, edit_rollout, failure, line, rollout

NEGATIVE = rollout("no_contact")


def pair_of_two_cases():
    edit_gate({"contact_replays.positive": [rollout(case="dresser")]})


def pair_of_no_case():
    team.save("other", "locker", travel=0.6)
    team.save("no_contact", "locker", 0.0, force_n=0.0, travel=0.6)
    edit_gate({"contact_replays.positive": [rollout("other")]})


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (pair_of_two_cases, "replays dresser, and no replay of the other kind does"),
        (pair_of_no_case, "its reference is not that of a visible case"),
        (
            lambda: edit_gate({"contact_replays.positive": [NEGATIVE]}),
            "contact in 0% of the frames",
        ),
        (lambda: edit_gate({"contact_replays.negative": [rollout()]}), "41 frames, expected none"),
        (lambda: edit_gate({"contact_replays.negative": []}), "no negative contact replay"),
        (lambda: edit_gate({"contact_replays.positive": [team.PRIVATE]}), "stays sealed"),
        (lambda: Path(NEGATIVE).unlink(), "negative replay"),
        (lambda: edit_rollout(NEGATIVE, valid_frames=np.zeros_like), "ends early"),
        (lambda: edit_protocol({"contact.simulation_source": "distance"}), "not pairwise"),
    ],
)
def test_the_replays_must_prove_contact(locked, fault, words):
    fault()
    assert words in failure("G3")


def test_no_replay_is_needed_only_with_both_contact_gates_off(locked):
    edit_gate({"contact_replays": None})
    edit_protocol({"success.success_b.contact": False})
    assert "lists no positive" in failure("G3")
    edit_protocol({"success.success_a.contact": False})
    assert "gates are off" in line("G3")


def test_a_protocol_without_a_reference_for_contact_needs_the_proof_too(locked):
    edit_gate({"protocol": "goal_outcome_v1"})
    assert "replays of locker show contact" in line("G3")
    edit_gate({"contact_replays.negative": [rollout("clumsy")]})
    assert "expected none" in failure("G3")
    edit_rollout(rollout("clumsy"), contact_force=None)
    assert "No `contact_force` in 1 visible rollout" in failure("G3")
    for file in {*Path().rglob("*.npz")} - {Path(rollout("clumsy"))}:
        edit_rollout(file, contact_force=None)
    assert "the primary verdict reads no contact" in line("G3")
