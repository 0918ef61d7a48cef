"""Contact while the object moves (F21), on handles (F22), and without annotations (F23)."""

from collections.abc import Iterator
from typing import Any

from pytest_arthoi.conformance.cases import Case, under, verdict
from pytest_arthoi.conformance.sketch import DOOR, OPEN_CLOSE, Arrays, poked, sketch, updated
from pytest_arthoi.protocols.final.cases.contact import TWO_JOINTS
from pytest_arthoi.protocols.final.cases.version2 import RAMP, added, added_limit
from pytest_arthoi.protocols.final.keys import NO_CONTACT_GATES

_OWN_HANDS = {"right door": 1, "left lid": 1}
_PASSES, _FAILS = _EITHER = verdict("success_b", None), verdict("success_b", "contact")


def coverage_cases() -> Iterator[Case]:
    in_turn = {"right door": "9*6 0", "left lid": "0*7 9"}
    brief: tuple[Any, Any] = (
        {"right door": "1*3 0", "left lid": 1},
        {"right door": "9 9 0", "left lid": 9},
    )
    short_second_phase = sketch(OPEN_CLOSE, force="9*8 0")
    for name, rollout, coverage in (
        ("a hand at rest may lie lightly", sketch(force="0 9*5 0"), 1),
        ("a share of the movement frames", sketch(force="9*3 0"), 0.4),
        ("a share of the movement frames", sketch(required="1*3 0", force="9 9 0"), 0.5),
        ("all required frames if none moves", sketch(required="0*6 1", force="9*8 0"), 0.5),
        ("each joint on its own links", sketch(TWO_JOINTS, required=_OWN_HANDS), 0),
        ("each joint on its own links", sketch(TWO_JOINTS, required=_OWN_HANDS, force=in_turn), 1),
        ("each joint on its own links", sketch(TWO_JOINTS, required=brief[0], force=brief[1]), 0.5),
        ("a joint moved through another link", sketch(TWO_JOINTS, force="9*8 0"), 0.5),
        ("a long phase counts on its own", sketch(OPEN_CLOSE, force="0*6 9"), 0),
        (
            "a long phase counts on its own",
            sketch(OPEN_CLOSE, required="0 0 1", force="0*4 9"),
            0.5,
        ),
        ("a short phase does not", short_second_phase, 5 / 8),
        ("a short phase does not", sketch(OPEN_CLOSE, required="0*4 1", force="0*6 9"), 0.6),
        ("null before contact is due", sketch(required="0*4 1", valid_frames=4), None),
    ):
        yield added("F21", name, rollout, {"handling.coverage": coverage})
    limit, both = ("handling.long_phase_seconds", 0.3), (5 / 8, 0)
    expected = {"handling.coverage": both[0]}, {"handling.coverage": both[1]}
    yield from added_limit("F21", "what makes a phase long", short_second_phase, limit, expected)
    limit = "success_b.contact.max_missing_ratio", 0.6
    yield from added_limit("F21", "the missing ratio", sketch(force="9*3 0"), limit, _EITHER)
    off = {"success_b.contact.max_missing_ratio": False}
    yield added("F21", "the missing ratio can be switched off", sketch(force=0), _PASSES, off)
    disabled = {"contact.enabled": False, **NO_CONTACT_GATES}
    yield added("F21", "null with contact disabled", sketch(), {"handling": None}, disabled)


def stalls_cases() -> Iterator[Case]:
    def lasts(seconds: float) -> dict[str, Any]:
        return {"handling.longest_stall_seconds": seconds}

    stuck = sketch(q=0, force=0)
    one_phase: dict[str, Any] = {"ref_phases": [[0, 1, 5]], "force": 0}
    adjoining = sketch("0 1 2 1.5 1", q=0, force=0, ref_phases=[[0, 0, 2], [0, 2, 4]])
    lid_loose = sketch(TWO_JOINTS, q={"door": 0}, required=_OWN_HANDS)
    in_turn = sketch({"door": DOOR, "lid": "0*7 1*3"}, q={"door": 0, "lid": 0}, force=0)
    for name, rollout, seconds in (
        ("a door that is let go stalls", stuck, 0.5),
        ("a door that is let go stalls", updated(stuck, fps=20.0), 0.25),
        ("a door that coasts does not stall", sketch(force=0), 0),
        ("a door that is touched does not stall", sketch(q=0), 0),
        ("the longest run, not the sum", sketch(q=0, force="0*4 9 0"), 0.3),
        ("the wrong way is not following", sketch(q="0 0 -.25 -.5 -.75 -1", force=0), 0.5),
        ("each phase has its direction", sketch(OPEN_CLOSE, force=0), 0),
        ("a door that has arrived need not follow", sketch(q=0.90625, force=0), 0),
        ("a door that has arrived need not follow", sketch(q=0.875, force=0), 0.5),
        ("a door that falls back has not arrived", sketch(q="0 0 1 1 0", force=0), 0.2),
        ("the reference must move", sketch("0 0 .5*3 1*5", q=0, **one_phase), 0.2),
        ("the reference must move", sketch("0 0 .5*3 1*5", q="0*4 -.25", **one_phase), 0.2),
        ("a stall on its own link", lid_loose, 0),
        ("a stall of any joint", sketch(TWO_JOINTS, q={"door": 0, "lid": 0}, force=0), 0.5),
        ("stalls of two joints make one run", in_turn, 0.7),
        ("a slow reference moves too", sketch("0 0 .125 .25 .375 .5*5", q=0, force=0), 0.5),
        ("two phases may share a frame", adjoining, 0.3),
        ("a speed needs two frames", sketch(RAMP, q=0, force=0, valid_frames=1), 0),
        ("a speed needs two frames", sketch(RAMP, q=0, force=0, valid_frames=2), 0.2),
    ):
        yield added("F21", name, rollout, lasts(seconds))
    smooth = {"object_motion.phase_progress.smooth_seconds": 0.2}
    for q, seconds in (("0*5 .75", 0.3), ("0*4 .25 0", 0.5)):
        name = "the smaller of the plain and the smoothed speed"
        yield added("F21", name, sketch(q=q, **one_phase), lasts(seconds), smooth)
    slow, limit = sketch(q="0 0 .125 .25 .375 .5", force=0), ("handling.min_speed_share", 0.5)
    yield from added_limit("F21", "the share of the speed", slow, limit, (lasts(0), lasts(0.5)))
    limit = "success_b.contact.max_seconds", 0.5
    yield from added_limit("F21", "the longest stall", stuck, limit, _EITHER)
    never = {limit[0]: 0.0}
    yield added("F21", "a gap without a stall is not timed", sketch(force=0), _PASSES, never)


def _on(wanted: str, touched: str, **others: Any) -> Arrays:
    """The grip is on the handle, and that on the door. Each argument names links, or is empty."""
    required = {f"right {link}": 1 for link in wanted.split()}
    force = {f"right {link}": 9 for link in touched.split()}
    stated: dict[str, Any] = {"required": required, "force": force, "link_parents": [-1, 0, 1, 2]}
    return sketch({"door": DOOR, "handle": 0, "grip": 0}, **(stated | others))


def handles_cases() -> Iterator[Case]:
    for name, rollout, coverage in (
        ("a handle is a target", _on("handle", "handle"), 1),
        ("a handle is a target", _on("door handle", "door"), 0),
        ("a link on a handle is a target too", _on("grip", "grip"), 1),
        ("a handle stands for its door", _on("door", "handle"), 1),
        ("a handle stands for its door", _on("door handle", "grip"), 1),
        ("a link may come before its parent", _on("door", "handle", link_parents=[-1, 0, 3, 1]), 1),
        ("a door does not stand for its handle", _on("handle", "door"), 0),
        (
            "a handle on the base is no target",
            _on("door handle", "door", link_parents=[-1, 0, 0, 2]),
            1,
        ),
        ("the base does not ride on the door", _on("door", "base"), 0),
        ("without a tree no link rides", _on("door", "handle", link_parents=None), 0),
    ):
        yield added("F22", name, rollout, under("contact", required_frames=10, coverage=coverage))
    near, expect = _on("door", "", distance={"right grip": 0}), {"contact.coverage": 1}
    by_distance = {"contact.simulation_source": "distance"}
    yield added("F22", "a handle stands for its door", near, expect, by_distance)
    unknown = _on("handle", "handle", link_parents=None)
    yield added("F22", "a handle without a tree is refused", unknown, None, sections="contact")
    pushed = poked(_on("door", "door"), "environment_force", (3, 2), 9)
    for rollout, hand, environment in (
        (_on("door", "grip"), 0, 0),
        (_on("grip", "door"), 0, 0),
        (_on("door", "", force={"left grip": 9}), 1, 0),
        (pushed, 0, 0.2),
    ):
        expect = under("shortcuts", wrong_hand=hand, wrong_link=0, environment_contact=environment)
        yield added("F22", "a door and its handle are one link for shortcuts", rollout, expect)


def near_cases() -> Iterator[Case]:
    by_distance, wanted = {"contact.reference_source": "distance"}, {"right door": 0}
    near = {"right door": ".03125*6 .0625"}
    grasp = sketch(force="0*3 9 0*5 9", distance=near, ref_distance=wanted)
    hover = sketch(force={"left door": 9}, distance=wanted, ref_distance=wanted)
    for name, rollout, changes, coverage in (
        ("near or pressed is met", grasp, by_distance, 0.7),
        ("an annotation asks for a force", grasp, {}, 0.2),
        ("a hand that never presses gets no credit", hover, by_distance, 0),
    ):
        yield added("F23", name, rollout, {"contact.coverage": coverage}, changes)
    blind = updated(grasp, contact_distance=None)
    for force, coverage in ((9, 1), (0, 0)):
        plain = sketch(force=force, ref_distance=wanted)
        name, expect = "distances that cannot matter are not needed", {"contact.coverage": coverage}
        yield added("F23", name, plain, expect, by_distance)
    name = "a rollout without distances is refused"
    yield added("F23", name, blind, None, by_distance, sections="contact")
