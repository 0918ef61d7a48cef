"""F12, F13, F15 and C3: the gates of Success A and B, and which of the two is published."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from pytest_arthoi.conformance.cases import Case, verdict
from pytest_arthoi.conformance.sketch import DOOR, Arrays, cut, moved, poked, sketch
from pytest_arthoi.protocols.final.cases.common import at_limit, case, settings
from pytest_arthoi.protocols.final.keys import OPEN_LIMITS

_CLAUSE = {"success_a": "F12", "success_b": "F13"}
_GATES = ("human", "object_joint", "contact")
_TWO = {"door": DOOR, "lid": DOOR}
TIGHT = {
    "max_mean_m": 0.25,
    "max_mean.revolute": 0.25,
    "success_a.contact.max_missing_ratio": 0.25,
    "max_error_m": 0.25,
    "max_error.revolute": 0.25,
    **{f"{gate}.max_seconds": 0.2 for gate in _GATES},
}
"""Limits that `failing` is past."""


def failing(*gates: str, **facts: Any) -> Arrays:
    """Return a rollout that is well off at these gates on every frame."""
    human, joint, contact = (gate in gates for gate in _GATES)
    return sketch(human=0.5 * human, error=0.5 * joint, force=0 if contact else 9, **facts)


def _limit(name: str, rollout: Arrays, key: str, value: float, **others: Any) -> Iterator[Case]:
    """`key` starts with the verdict and the gate. `others` are keys of the same gate."""
    which, gate, _ = key.split(".", 2)
    changes = {f"{which}.{gate}.{other}": setting for other, setting in others.items()}
    outcomes = verdict(which, None), verdict(which, gate)
    open_rule = f"success.{key}" in OPEN_LIMITS
    yield from at_limit(
        _CLAUSE[which], name, rollout, (key, value), outcomes, changes, open_rule=open_rule
    )


def _is(which: str, name: str, rollout: Arrays, reason: str | None, **options: Any) -> Case:
    config = settings(TIGHT | options.pop("changes", {}))
    return case(_CLAUSE[which], name, rollout, verdict(which, reason), config, **options)


def mean_cases() -> Iterator[Case]:
    # One body of four is off by 2.5 m on two frames of ten, and not while the door moves.
    reaching = moved(sketch(), "body_pos", np.s_[8:, 2, 1], 2.5)
    for rollout in (sketch(human=0.125), reaching):
        yield from _limit("the human's mean", rollout, "success_a.human.max_mean_m", 0.125)
    for kind in ("revolute", "prismatic"):
        rollout = sketch(error="1 0 -.625 0 .625 0 1", types=kind)
        key = f"success_a.object_joint.max_mean.{kind}"
        yield from _limit("the joint's mean", rollout, key, 0.25)
    key = "success_a.object_joint.max_mean.revolute"
    yield from _limit("the mean over joints", sketch(_TWO, error={"lid": 0.5}), key, 0.25)
    # In float64, 1 − 0.7 is more than 0.3.
    key = "success_a.contact.max_missing_ratio"
    yield from _limit("the missing ratio", sketch(force="0*3 9"), key, 0.3)
    yield from _limit("the missing ratio", sketch(required="0*5 1", force="0*9 9"), key, 0.8)
    yield _is("success_a", "a door that swings shut passes", sketch(error="0*6 -1"), None)


def persistence_cases() -> Iterator[Case]:
    # Runs of 2, 3 and 1 bad frames, then of 3 at either end.
    patterns = ([0, 1, 3, 4, 5, 8], [0, 1, 2, 6], [2, 7, 8, 9])
    for frames, fps in zip(patterns, (10.0, 12.5, 40.0), strict=True):
        bad = np.isin(np.arange(10), frames) * 0.5
        for gate, rollout, others in (
            ("human", sketch(human=bad, fps=fps), {"max_error_m": 0.25}),
            ("object_joint", sketch(error=-bad, fps=fps), {"max_error.revolute": 0.25}),
            ("contact", sketch(force=9 * (bad == 0), fps=fps), {}),
        ):
            key = f"success_b.{gate}.max_seconds"
            yield from _limit(f"the longest run of {gate}", rollout, key, 3 / fps, **others)
    reaching = moved(sketch(), "body_pos", np.s_[6:, 2, 1], 1)
    for rollout in (sketch(human="0*6 .25"), reaching):
        key = "success_b.human.max_error_m"
        yield from _limit("a bad frame of the human", rollout, key, 0.25, max_seconds=0.2)
    for kind in ("revolute", "prismatic"):
        rollout = sketch(_TWO, error={"door": 0.125, "lid": "0*6 -.25"}, types=kind)
        key = f"success_b.object_joint.max_error.{kind}"
        yield from _limit("a bad frame of the joints", rollout, key, 0.25, max_seconds=0.2)
    key = "success_b.contact.max_missing_ratio"
    yield from _limit("the missing ratio", sketch(force="0*3 9"), key, 0.3)
    yield from _limit("the missing ratio", sketch(required="0*5 1", force="0*9 9"), key, 0.8)

    in_turn = sketch(human=".5 .5 0", error="0 0 .5 .5 0", force="9*4 0 0 9")
    relay = sketch(_TWO, error={"door": ".5 .5 0", "lid": "0 0 .5 .5 0"})
    idle_lid = sketch({"door": DOOR, "lid": 0}, error={"lid": 1})
    unmarked = sketch(_TWO, error={"lid": 1}, joint_active=[True, False])
    for name, rollout, reason in (
        ("each gate has its own runs", in_turn, None),
        ("a run may pass from joint to joint", relay, "object_joint"),
        ("a run may change its sign", sketch(error=".5 -.5 .5 0"), "object_joint"),
        ("an inactive joint is never bad", idle_lid, None),
        ("an inactive joint is never bad", unmarked, None),
        ("a door that swings shut fails", sketch(error="0*6 -1"), "object_joint"),
        ("contact is missed at rest too", sketch(force="9*7 0"), "contact"),
        ("contact is missed only if required", sketch(required="1 1 0 1 1 0", force=0), None),
        ("gates fail in order, not in time", sketch(human="0*7 .5", force="0*5 9"), "human"),
    ):
        yield _is("success_b", name, rollout, reason)
    no_ratio = {"success_b.contact.max_missing_ratio": False}
    name = "the missing ratio can be switched off alone"
    yield _is("success_b", name, sketch(required="0 1 1 0", force=0), None, changes=no_ratio)
    yield _is("success_b", name, sketch(force=0), "contact", changes=no_ratio)
    once = sketch(human="0 .5 0")
    yield _is("success_b", "0 seconds is a limit", once, "human", changes={"human.max_seconds": 0})
    strict = {"success_b.contact.max_missing_ratio": 0}
    name = "a missing ratio of 0 is a limit"
    yield _is("success_b", name, sketch(force="0 9"), "contact", changes=strict, open_rule=True)


def shared_cases() -> Iterator[Case]:
    for which in _CLAUSE:
        yield from _order(which)
        yield from _idle(which)


def _order(which: str) -> Iterator[Case]:
    for first in range(4):
        gates = _GATES[first:]
        yield _is(which, "the first gate that fails", failing(*gates), (*gates, None)[0])
        off = {f"{which}.{gate}": False for gate in _GATES[:first]}
        name = "a gate that is off passes"
        yield _is(which, name, failing(*_GATES), (*gates, None)[0], changes=off)
    all_off = {f"{which}.{gate}": False for gate in _GATES}
    for rollout, reason in (
        (failing(*_GATES, termination="timeout"), "timeout"),
        (sketch(termination="crash"), "crash"),
        (cut(sketch(), 9), "early_termination"),
        (sketch(valid_frames=0), "early_termination"),
        (poked(sketch(), "body_pos", 9, np.nan), "nan"),
    ):
        yield _is(which, "the termination fails first", rollout, reason)
    name = "the termination fails with every gate off"
    yield _is(which, name, sketch(termination="fall"), "fall", changes=all_off)
    loose = {"max_mean.revolute": 9, "max_error.revolute": 9}
    yield _is(which, "progress and hold have no say", sketch(q=0), None, changes=loose)
    shortcuts = poked(sketch(force={"right door": 9, "left door": 9}), "object_actuation", 3, 1)
    dragged = moved(shortcuts, "object_root_pos", np.s_[:], 1)
    yield _is(which, "diagnostics have no say", dragged, None)
    hovering = sketch(distance={"right door": 1})
    by_distance = {"simulation_source": "distance"}
    yield _is(which, "contact by distance decides", hovering, "contact", changes=by_distance)

    # One verdict has its gates on, and the other has them off.
    (other,) = _CLAUSE.keys() - {which}
    for gateless, cause in ((which, None), (other, "human")):
        config = settings(TIGHT | {f"{gateless}.{gate}": False for gate in _GATES})
        both_on = failing(*_GATES), settings(TIGHT)
        name, expect = f"{which} reads its own gates", verdict(which, cause)
        yield case(f"C3 {_CLAUSE[which]}", name, both_on[0], expect, config, control=both_on)
    for gate, key, rollout in (
        ("object_joint", "max_idle_ratio", sketch(q=0)),
        ("contact", "max_missing_ratio", sketch(force=0)),
    ):
        both_tight = rollout, settings({f"{each}.{gate}.{key}": 0.5 for each in _CLAUSE})
        config, name = settings({f"{other}.{gate}.{key}": 0.5}), f"{which} reads its own limits"
        expect = verdict(which, None)
        yield case(f"C3 {_CLAUSE[which]}", name, rollout, expect, config, control=both_tight)


def _idle(which: str) -> Iterator[Case]:
    key = f"{which}.object_joint.max_idle_ratio"
    yield from _limit("the idle ratio", sketch(error=0.125), key, 0.25)
    yield from _limit("the idle ratio", sketch(_TWO, q={"lid": 0}, types="prismatic"), key, 1)
    slight = sketch(error=0.125, force=0)
    name = "an idle ratio of 0 is a limit, before contact"
    yield _is(which, name, slight, "object_joint", changes={key: 0}, open_rule=True)
    name = "the idle ratio can be switched off alone"
    yield _is(which, name, sketch(error=0.125), None, changes={key: False})
    yield _is(which, name, sketch(error=0.5), "object_joint", changes={key: False})


def publication_cases() -> Iterator[Case]:
    # A brief large deviation fails B alone, and a steady small one fails A alone.
    limits = TIGHT | {"max_error_m": 0.375}
    for (rollout, a, b), primary in product(
        (
            (sketch(human="0*7 .5"), None, "human"),
            (sketch(human=0.3125), "human", None),
            (sketch(human=0.3125, force="0*3 9"), "human", "contact"),
            (sketch(q="0 0 .25 .5 .75 1 0"), None, "object_joint"),
            (sketch(termination="timeout"), "timeout", "timeout"),
        ),
        _CLAUSE,
    ):
        reason = a if primary == "success_a" else b
        expect = {"success": reason is None, "failure_reason": reason}
        config, variant = settings(limits, primary=primary), f"primary is {primary}"
        yield case(
            "F15", "the primary verdict is published", rollout, expect, config, variant=variant
        )
