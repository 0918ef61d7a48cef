"""Hypothesis strategies for your own tests: the generators behind the laws and the search.

    @given(examples())
    def test_my_evaluator(example):
        assert my_evaluator(*example)["success"] == evaluate(*example)["success"]

A rollout has up to three joints and a few dozen frames. It may lag, overshoot, lose its grip,
fall, turn to NaN or stop short, and it shrinks towards a perfect replay of one movement.
"""

from hypothesis import strategies as st

from pytest_arthoi.conformance.contract import suite_of
from pytest_arthoi.conformance.generate.examples import Example, is_mended, rounding_could_decide
from pytest_arthoi.conformance.generate.recipe import recipes
from pytest_arthoi.conformance.search import example_of
from pytest_arthoi.conformance.sketch import Arrays
from pytest_arthoi.engine import ProtocolSource, load_protocol
from pytest_arthoi.engine.record import AnyRecord
from pytest_arthoi.errors import RolloutError
from pytest_arthoi.registry import DEFAULT_PROTOCOL

__all__ = ["Example", "examples", "protocols", "rollouts"]


def _is_fair(candidate: Example) -> bool:
    try:
        return not (is_mended(candidate.rollout) or rounding_could_decide(candidate))
    except RolloutError:
        return False


def examples(protocol: ProtocolSource = DEFAULT_PROTOCOL) -> st.SearchStrategy[Example]:
    """Draw `(rollout, protocol)` pairs for Hypothesis.

    Limits lie on, just inside and just outside the measured values. The engine accepts every pair,
    and rounding decides no verdict.

    Args:
        protocol: The protocol. Its settings vary if its `Suite` says how, as the default one does.
    """
    loaded = load_protocol(protocol)
    return recipes().map(lambda recipe: example_of(loaded, recipe)).filter(_is_fair)


def rollouts(protocol: ProtocolSource = DEFAULT_PROTOCOL) -> st.SearchStrategy[Arrays]:
    """Draw rollouts for Hypothesis, as arrays by name for `np.savez`.

    Args:
        protocol: A protocol that accepts them.
    """
    loaded = load_protocol(protocol)
    drawn = recipes().map(lambda recipe: suite_of(loaded).rollout(recipe, loaded))
    return drawn.filter(lambda arrays: _is_fair(Example(arrays, loaded.config)))


def protocols(protocol: ProtocolSource = DEFAULT_PROTOCOL) -> st.SearchStrategy[AnyRecord]:
    """Draw valid settings for Hypothesis, as plain data.

    Args:
        protocol: The protocol, as for `examples`.
    """
    return examples(protocol).map(lambda drawn: drawn.protocol)
