"""A user's own protocol: the rule shapes, and one message for each mistake."""

import numpy as np
import pytest

from pytest_arthoi import ProtocolError, RolloutError, evaluate, load_protocol
from pytest_arthoi.metric import evaluate_many
from pytest_arthoi.protocols.papers.replay import REPLAY
from tests.papers.rollouts import protocol

ERROR = "object_root.error_m"
RUN = {"reduce": "longest_run_seconds", "below": 0.5}


def gated(report=(), **gate):
    return protocol(report=[*report], primary="v", verdicts={"v": [{"name": "g", **gate}]})


def tabled(duration=None, **figure):
    figures = [{"name": "f", "better": "lower", **figure}]
    return protocol(report=["human"], paper={"duration": duration, "figures": figures})


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (gated(signal="completion.termination", equals=True), "is a text figure"),
        (gated(signal="contact_graph.pairs", at_most=1), "is a table figure"),
        (gated(signal="completion.coverage", equals=True), "is a number, and `equals`"),
        (gated(signal="completion.coverage", equals=1), "equals: found 1"),
        (gated(signal=ERROR, frames={"equals": True}, **RUN), "is a number, and `equals`"),
        (gated(signal="completion.completed", at_least=1), "compare it by `equals`"),
        (gated(signal="touch.touching", frames={"above": 0}, **RUN), "compare it by `equals`"),
        (gated(signal="touch.touching", reduce="mean", at_least=1), "reduce it by one of"),
        (gated(signal=ERROR, reduce="ever", at_most=1), "reduce it by one of"),
        (
            gated(signal=ERROR, frames={"above": 1}, reduce="share", equals=True),
            "share is a number",
        ),
        (gated(signal="object_root.eror_m", at_most=1), "'eror_m'; valid: translation_mm"),
        (gated(signal="objet.error_m", at_most=1), "unknown metric 'objet'"),
        (gated(signal="survival.ratio", at_least=1), "comes from the primary verdict"),
        (
            gated(signal="grip.lost", reduce="ever", equals=False),
            "grip: max_distance_m: is missing",
        ),
        (gated(["survival"], signal=ERROR, reduce="mean", at_most=1), "neither a first nor"),
        (protocol(report=["survival"]), "the protocol has none"),
        (protocol(settings={"tuch": {}}), "unknown metric 'tuch'"),
        (protocol(settings={"touch": {"min_force": 1}}), "min_force: unknown key"),
        (protocol(diagnostics=["sweep"]), "sweep: signal: is missing"),
        (protocol(settings={"within": {"signal": "touch.touching", "below": 1}}), "number signal"),
        (protocol(settings={"within": {"signal": "object_motion.error", "below": 1}}), "rad or m"),
        (protocol(settings={"sweep": {"signal": ERROR, "grid": [2, 1]}}), "ascending"),
        (tabled(figure="human.mpjpe"), "unknown reported figure 'human.mpjpe'"),
        (tabled(figure="success"), "unknown reported figure 'success'"),
        (tabled(figure="completion.coverage", keep="successes"), "has no verdict"),
        (tabled(figure="completion.coverage", keep="best_trial"), "add `duration"),
        (tabled("completion.coverage", figure="completion.coverage"), "not in seconds"),
        (tabled(figure="completion.coverage", ratio_above=0.5), "unit: task"),
    ],
)
def test_a_mistake_is_refused(config, message):
    with pytest.raises(ProtocolError) as refusal:
        load_protocol(config)
    assert message in str(refusal.value)


@pytest.mark.parametrize(("reduce", "value"), [("ever", True), ("always", False), ("last", False)])
def test_flags_reduce_to_a_flag(reduce, value):
    config = gated(signal="touch.touching", reduce=reduce, equals=True)
    record = evaluate(REPLAY.pressing(0, np.s_[90:]), config)
    assert record["success"] is value
    assert record["gates"]["v"][0]["value"] is value


def test_another_verdict_can_gate_survival():
    config = gated(signal=ERROR, reduce="largest", at_most=0.1)
    config["metrics"]["verdicts"]["most"] = [
        {"name": "g", "signal": "survival.ratio", "above": 0.7}
    ]
    record = evaluate(REPLAY.moved("object_root_pos", 1, np.s_[80:]), config)
    assert (record["success"], record["metrics"]["success"]["most"]["passed"]) == (False, True)


def test_a_reported_shape_needs_the_arrays_of_its_signal():
    config = protocol(report=["within"], settings={"within": {"signal": ERROR, "below": 1}})
    with pytest.raises(RolloutError, match="object_root_pos, for object_root"):
        evaluate(REPLAY.without("object_root"), config)


def test_protocols_share_no_result_that_rests_on_their_own_gates():
    configs = [gated(["survival"], signal=ERROR, reduce="largest", at_most=m) for m in (0.1, 2)]
    records = evaluate_many(REPLAY.moved("object_root_pos", 1, np.s_[80:]), configs)
    assert [record["metrics"]["survival"]["ratio"] for record in records] == [0.8, 1]
