"""Worked cases of `goal_outcome_v1`. Each rollout runs at 10 frames a second."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pytest_arthoi.conformance.cases import PASSES, Case, Expect, fails, passed, under, verdict
from pytest_arthoi.conformance.sketch import Arrays, PerJoint, sketch, updated
from pytest_arthoi.engine import load_protocol
from pytest_arthoi.protocols.goal import NAMES

OPENS = "0 0 .25 .5 .75 1*5"
"""At 1 from frame 5 on: the last 0.5 s."""
SLOWLY = " ".join(f"{step / 100}" for step in range(101))
"""A hundred steps, each a hundredth of the way."""

_NEEDED = ("fps", "joint_names", "joint_types", "object_joint_pos")
_OF_CAUSES = ("joint_links", "link_names", "contact_force", "object_actuation", "environment_force")

_Worked = tuple[str, str, Arrays, Expect | None]


def task(q: PerJoint = OPENS, goal: Any = (1,), types: str = "revolute", **arrays: Any) -> Arrays:
    """Return a rollout with only the arrays that the protocol needs, and those stated."""
    whole = sketch(q, types=types)
    return updated({name: whole[name] for name in _NEEDED}, object_joint_goal=goal, **arrays)


def handled(q: PerJoint = SLOWLY, force: PerJoint = 10, goal: Any = (1,), **arrays: Any) -> Arrays:
    """Return the same with contact forces, as `sketch` takes them, and with no motor at work."""
    whole = sketch(q, force=force)
    return updated(task(q, goal), **{name: whole[name] for name in _OF_CAUSES} | arrays)


def _goals() -> Iterator[_Worked]:
    short = fails("not_reached") | verdict("reached", "not_reached")
    figures = under("goal", progress=1, peak_progress=1, time_to_goal_seconds=0.5, held_seconds=0.5)
    yield "GO1 GO7", "a door that opens", task(), PASSES | verdict("held", None) | figures
    yield "GO1", "a drawer", task("0 .125 .25", [0.25], "prismatic"), PASSES
    yield (
        "GO1 GO7",
        "past the goal",
        task(goal=[0.4]),
        under("goal", progress=1, time_to_goal_seconds=0.3),
    )
    yield "GO1", "a door that closes", task("1 .5 0", [0.25]), PASSES
    yield "GO1 GO7", "the wrong way", task(goal=[-0.5]), short | under("goal", progress=0)
    yield "GO1", "just short", task(goal=[1.001]), short
    yield "GO1", "an angle that wraps", task("3 3.1 -3.1 -3", [3.25]), PASSES
    yield "GO1", "more than a turn", task("0 2 4 6", [7]), short | under("goal", progress=6 / 7)
    yield "GO1", "a slide does not wrap", task("0 4", [3], "prismatic"), PASSES
    rounded = task(goal=[0.7], object_joint_pos=np.array([[0], [0.7]], dtype=np.float32))
    yield "GO1", "on the goal in float32", rounded, PASSES
    yield "GO1", "refuses a joint that starts at its goal", task("1 0 1"), None
    yield "GO1", "refuses one that only trembles there", task(".0004 -.0004", [0]), None
    yield "GO1", "a key that goes down 1 mm", task(".001 0", [0], "prismatic"), PASSES
    yield "GO1", "refuses a file with no goal", task(goal=None), None
    yield "GO1", "refuses a task with no joint", task(joint_active=[False]), None
    latch = {"door": OPENS, "latch": "0 1 0"}
    marked = task(latch, [1, 0], joint_active=[True, False])
    yield "GO1", "only marked joints have a goal", marked, PASSES
    yield "GO1", "refuses an unmarked joint at its goal", task(latch, [1, 0]), None

    kitchen = {"door": OPENS, "slider": "0 .0625 .125"}
    both = PASSES | under("goal", time_to_goal_seconds=0.5, motion_type=None)
    yield "GO2", "a hinge and a slide", task(kitchen, [1, 0.125], "hinge slide"), both
    half = short | under("goal", progress=0.5)
    yield "GO2 GO7", "the slide is half way", task(kitchen, [1, 0.25], "hinge slide"), half
    in_turn = task({"door": "0 1 0 0", "lid": "0 0 0 1"}, [1, 1])
    yield "GO2", "two joints that are never there together", in_turn, short
    fell = fails("fell_back") | verdict("reached", None) | verdict("held", "fell_back")
    figures = under(
        "goal", progress=0.75, peak_progress=1, time_to_goal_seconds=0.1, held_seconds=0
    )
    yield "GO3 GO7", "falls back in the last frame", task("0 1*8 .75"), fell | figures
    yield "GO3", "gets there in the last frame", task("0*9 1"), PASSES
    figures = under("goal", progress=0.5, time_to_goal_seconds=None)
    yield "GO7", "progress is from the first position", task(".5 1", [1.5]), short | figures

    brief = PASSES | verdict("held", "not_held")
    yield "GO4", "held for 0.5 s", task("0 1*50", fps=100), verdict("held", None)
    yield "GO4", "held for 0.49 s", task("0 1*49", fps=100), brief
    yield "GO4", "an earlier stay does not count", task("0 1*9 .5 1*4"), brief

    padded = task("0 .5 1 0*7", valid_frames=3)
    ended = PASSES | {"completion.termination": "success", "completion.completed": True}
    yield "GO8", "ends early on success", updated(padded, termination="success"), ended
    yield "GO8", "the word alone is no success", task("0 .5", termination="success"), short
    yield "GO8 F1", "ends early for no reason", padded, fails("early_termination")
    yield "GO8 F1", "a crash at the goal", task(termination="crash"), fails("crash")
    yield "GO8 F1", "breaks down at the goal", task("0 1 nan", termination="success"), fails("nan")
    unborn = fails("early_termination") | under("goal", progress=0, time_to_goal_seconds=None)
    yield "GO8 F1", "no valid frame", task(valid_frames=0), unborn


def _causes() -> Iterator[_Worked]:
    def first(steps: int, value: float) -> Any:
        """A value in the frames that begin the first steps of `SLOWLY`."""
        return np.where(np.arange(101) < steps, value, 0.0)

    def share(**shares: float | None) -> dict[str, Any]:
        return {f"goal_causes.{name}_share": value for name, value in shares.items()}

    touched, untouched = verdict("by_contact", None), PASSES | verdict("by_contact", "contact")
    unknown = passed("by_contact", None)
    yield "GO5 GO6", "no arrays", task(), PASSES | unknown | passed("unassisted", None)
    yield "GO5", "a quarter of the way", handled(force=first(25, 10)), touched | share(contact=0.25)
    yield "GO5", "less than a quarter", handled(force=first(24, 10)), untouched
    yield "GO5", "the least force", handled(force=0.01), touched
    yield "GO5", "less force", handled(force=0.0099), untouched
    yield "GO5", "resting on it afterwards", handled(OPENS, "0*6 10"), untouched
    yield "GO5", "it opens again by itself", handled("0 .5 1 0 .5 1", "10*3 0"), untouched
    yield (
        "GO5",
        "a failure is not by contact",
        handled("0 .5"),
        verdict("by_contact", "not_reached"),
    )
    yield "GO5", "a hand on the base", handled(force={"right base": 10}), untouched
    latch = handled(
        {"door": OPENS, "latch": "0"}, {"right latch": 10}, [1, 0], joint_active=[True, False]
    )
    yield "GO5", "a handle on the door", updated(latch, link_parents=[-1, 0, 1]), touched
    yield "GO5", "a handle on the base", updated(latch, link_parents=[-1, 0, 0]), untouched
    yield "GO5", "a handle on either", latch, unknown
    two = handled({"door": OPENS, "lid": OPENS}, 10, [1, 1], link_parents=[-1, 0, 0])
    yield "GO5", "one joint of two is touched", two, untouched

    def driven(steps: int, force: float) -> Arrays:
        return handled(object_actuation=first(steps, force)[:, np.newaxis])

    def shoved(steps: int, force: PerJoint = 0) -> Arrays:
        return handled(force=force, environment_force=first(steps, 5)[:, np.newaxis] * [0, 1])

    unaided, motor = verdict("unassisted", None), PASSES | verdict("unassisted", "motor")
    yield "GO6", "a motor for a tenth of the way", driven(10, 2), unaided | share(motor=0.1)
    finely = np.linspace(0, 1, 1001)
    longer = handled(finely, object_actuation=(finely < 0.1045)[:, np.newaxis] * 2.0)
    yield "GO6", "a motor for longer", longer, motor
    yield "GO6", "a motor that only damps", driven(101, -2), unaided | share(motor=0)
    yield "GO6", "a solver's noise is no motor", driven(101, 0.0009), unaided | share(motor=0)
    closing = handled("1 .5 0", goal=[0], object_actuation=np.full((3, 1), -2.0))
    yield "GO6", "a motor that closes", closing, motor
    yield "GO6", "shoved for three quarters", shoved(75), unaided | share(environment=0.75)
    yield "GO6", "shoved for longer", shoved(76), verdict("unassisted", "environment")
    yield "GO6", "pulled along its rails", shoved(101, 10), unaided | share(environment=0)
    yield "GO6", "no forces of the environment", handled(environment_force=None), unaided


def cases() -> list[Case]:
    """Return all cases, under the shipped numbers."""
    config = load_protocol(NAMES[0]).config
    return [
        Case(clauses, name, rollout, config, expect)
        for clauses, name, rollout, expect in (*_goals(), *_causes())
    ]
