"""What a metric of another package returns is made plain, or refused by name."""

import json
import sys
from itertools import count
from types import ModuleType

import numpy as np
import pytest

from pytest_arthoi import Metric, MetricError, evaluate, figure, signal, sketch
from pytest_arthoi.registry import METRICS

LARGEST = sys.float_info.max
NUMBERS = count()


@pytest.fixture
def score(monkeypatch):
    """Score a rollout of ten frames with a metric whose only quantity is `x`."""

    def run(declare, compute, rollout=None, needs=("contact_force",), returns=None, **gate):
        def x(self):
            return compute(self)

        if returns:
            x.__annotations__["return"] = returns
        name = f"lab{next(NUMBERS)}"
        monkeypatch.setitem(sys.modules, name, module := ModuleType(name))
        module.Mine = type(
            "Mine", (Metric,), {"__module__": name, "x": declare()(x), "needs": needs}
        )
        monkeypatch.setitem(METRICS._installed, name, {f"{name}:Mine"})
        form = {"schema_version": 2, "protocol": "lab", "report": [name]}
        if gate:
            gates = [{"name": "mine", "signal": f"{name}.x", **gate}]
            form |= {"verdicts": {"all": gates}, "primary": "all"}
        record = evaluate(rollout or sketch(), {"metrics": form})
        assert json.loads(json.dumps(record, allow_nan=False)) == record
        return record["success"] if gate else record["metrics"][name]["x"]

    return run


@pytest.mark.parametrize(
    ("returned", "recorded"),
    [
        (np.float32(0.5), 0.5),
        (np.int64(3), 3),
        (np.True_, True),
        (np.array(2.0), 2.0),
        (np.nan, None),
        (np.inf, LARGEST),
        (-np.inf, -LARGEST),
        ({"a": np.array([1, np.nan]), 2: (np.str_("b"),)}, {"a": [1.0, None], "2": ["b"]}),
    ],
)
def test_a_figure_becomes_plain(score, returned, recorded):
    found = score(figure, lambda _: returned)
    assert (found, type(found)) == (recorded, type(recorded))


@pytest.mark.parametrize("returns", [None, float, np.float64, None | float, int | float, "Unknown"])
def test_a_number_is_gated_however_it_is_annotated(score, returns):
    values = (1.0, 0.0, np.nan, -np.inf)
    passed = [score(figure, lambda _, v=v: v, returns=returns, at_least=1) for v in values]
    assert passed == [True, False, False, False]


@pytest.mark.parametrize("returns", [None, bool, np.ndarray])
def test_a_flag_is_gated_however_it_is_annotated(score, returns):
    gate = {"returns": returns, "reduce": "ever", "equals": False}
    assert score(signal, lambda _: [False] * 10, **gate) is True
    assert score(signal, lambda _: np.arange(10) == 4, **gate) is False


def test_a_rollout_without_frames_has_no_largest_value(score):
    assert score(figure, lambda m: m.prefix("contact_force").max(), sketch(valid_frames=0)) is None


MEAN = {"reduce": "mean", "at_least": 1}


@pytest.mark.parametrize(
    ("declare", "compute", "options", "message"),
    [
        (signal, lambda _: np.ones(9), MEAN, r"x has shape \(9,\); expected \(10,\)"),
        (signal, lambda _: np.ones((10, 2)), MEAN, r"has shape \(10, 2\)"),
        (signal, lambda _: [1] * 9 + [np.nan], MEAN, "x is NaN at frame 9"),
        (signal, lambda _: np.ones(10), {"reduce": "ever", "equals": True}, "gives no flag"),
        (figure, lambda _: np.ones(10), {"at_least": 1}, "gives no number"),
        (figure, lambda _: "yes", {"returns": bool}, "returned 'yes', but is annotated as a flag"),
        (figure, lambda _: {1}, {}, "returned a set"),
        (figure, lambda m: m.prefix("action"), {}, "no array 'action' was read; list it in"),
        (figure, lambda m: m.prefix("body_pos").fill(0), {}, "read-only"),
        (figure, lambda _: 1, {"needs": ("force",)}, "unknown array 'force'; valid: "),
    ],
)
def test_a_mistake_is_named(score, declare, compute, options, message):
    with pytest.raises(MetricError, match=message):
        score(declare, compute, **options)


def test_slips_in_the_class_are_refused():
    with pytest.raises(TypeError, match=r"write @figure\(\)"):
        figure(lambda self: 1)
    with pytest.raises(TypeError, match=r"needs must be a tuple, as in \('body_pos',\)"):
        type("Mine", (Metric,), {"needs": "body_pos"})
