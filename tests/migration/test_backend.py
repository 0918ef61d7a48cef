"""G7: what production publishes."""

import pickle
import sys
from pathlib import Path

import pytest

from pytest_arthoi import ProtocolError, evaluate, load_protocol
from tests.migration import team
from tests.migration.team import edit_gate, failure, line, rollout

VERDICT = Path(rollout()).with_name("evaluation.json")


def backend(*body):
    head = "import json, pathlib\nfrom pytest_arthoi import evaluate\ndef publish(path):"
    Path("backend.py").write_text("\n    ".join([head, *body]))
    edit_gate({"backend.function": "backend:publish"})


def write(record):
    return f"pathlib.Path(path).with_name('evaluation.json').write_text(json.dumps({record}))"


@pytest.fixture
def own_numbers(locked, arthoi):
    """They change no verdict of a visible rollout."""
    team.edit_protocol({team.THRESHOLD: 0.45})
    assert arthoi(*team.APPROVE).status == arthoi("lock").status == 0


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (["return evaluate(path, 'final_metrics_v1')"], "it scores under final_metrics_v1"),
        (["return evaluate(path, 'gate.lock') | {'success': True}"], "success is True"),
        (["return {'success': True}"], "has no protocol.signature"),
        ([write("{'success': True}"), "return evaluate(path, 'gate.lock')"], "has no protocol"),
        (
            ["try: return evaluate(path, 'gate.lock')", "except ValueError: return {'success': 1}"],
            "a success for a rollout that the protocol refuses",
        ),
        (
            ["return evaluate(path, 'gate.lock') | {'metrics': {'opened': 1}}"],
            "none of the protocol's figures",
        ),
        (
            [
                "r = evaluate(path, 'gate.lock')",
                "r['gates']['success_b'][0]['limit'] = 9",
                "return r",
            ],
            "gates.success_b.0.limit is 9",
        ),
        (
            [
                "r = evaluate(path, 'gate.lock')",
                "return r if r['metrics']['completion']['completed'] else {'success': True}",
            ],
            "cut by a crash",
        ),
        (["pass"], "returned no record, and wrote no evaluation.json"),
        (["raise KeyError('case')"], "raised KeyError"),
    ],
)
def test_a_backend_that_publishes_anything_else_fails(locked, request, body, words):
    if "final_metrics_v1" in words:
        request.getfixturevalue("own_numbers")
    backend(*body)
    assert words in failure("G7")


def test_a_gate_must_name_its_backend(locked):
    edit_gate({"backend": None})
    assert "names no backend" in failure("G7")


def test_the_backend_works_on_copies(locked):
    before = VERDICT.read_bytes()
    backend(write("evaluate(path, 'lab.yaml')"))
    assert "publishes it on 8 rollouts (its records say `final` only with gate.lock" in line("G7")
    assert VERDICT.read_bytes() == before


def test_a_status_that_is_no_word_is_not_final(locked):
    backend("r = evaluate(path, 'gate.lock')", "r['protocol']['status'] = ['final']", "return r")
    assert "its records say `final` only with gate.lock" in line("G7")


def test_the_backend_may_be_a_program(locked, arthoi):
    Path("main.py").write_text("print('{\"success\": true}')")
    assert (
        arthoi("gate", "set", "--backend-cmd", f"{sys.executable} main.py {{rollout}}").status == 0
    )
    assert "has no protocol.signature" in failure("G7")
    edit_gate({"backend.command": "prog"})
    assert "lacks {rollout}" in failure("G7")


def test_the_lock_is_a_protocol_whose_records_say_final(locked):
    expected = evaluate(rollout(), "lab.yaml")
    assert expected["protocol"]["status"] == "provisional"
    expected["protocol"]["status"] = "final"
    team.edit_protocol({team.THRESHOLD: 0.001})
    assert evaluate(rollout(), "gate.lock") == expected
    assert (
        pickle.loads(pickle.dumps(load_protocol("gate.lock", diagnostics=True))).status == "final"
    )


def test_they_do_not_under_other_code(locked, upgrade):
    upgrade()
    assert evaluate(rollout(), "gate.lock")["protocol"]["status"] == "provisional"


def test_a_lock_that_is_absent_or_edited_is_no_protocol(locked):
    load_protocol("gate.lock")
    team.replace("gate.lock", '"min_hold": 0.7', '"min_hold": 0.15')
    with pytest.raises(ProtocolError, match="edited by hand"):
        load_protocol("gate.lock")
    with pytest.raises(ProtocolError, match="`arthoi lock` writes it"):
        load_protocol("other.lock")
