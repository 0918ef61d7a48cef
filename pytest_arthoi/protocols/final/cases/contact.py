"""F10. A force counts from 2 N, and a distance up to 1/32 m."""

from collections.abc import Iterator
from typing import Any

from pytest_arthoi.conformance.cases import Case, Config, under
from pytest_arthoi.conformance.sketch import DOOR, Arrays, cut, sketch, updated
from pytest_arthoi.protocols.final.cases.common import BASE, case, settings
from pytest_arthoi.protocols.final.keys import NO_CONTACT_GATES

DISABLED = settings(NO_CONTACT_GATES, enabled=False)
PROXY = settings(NO_CONTACT_GATES, simulation_source="part_force")
BY_DISTANCE = settings(simulation_source="distance")
REQUIRED_BY_DISTANCE = settings(reference_source="distance")
TWO_JOINTS = {"door": DOOR, "lid": "0*8 1 1"}
"""The lid's phase is [7, 8]."""


def _has(name: str, rollout: Arrays, config: Config = BASE, **figures: Any) -> Case:
    return case("F10", name, rollout, under("contact", **figures), config)


def shares_cases() -> Iterator[Case]:
    whole = {"required_frames": 10, "coverage": 1, "longest_missing_seconds": 0}
    yield _has("touching throughout", sketch(), BASE, pairwise=True, movement_coverage=1, **whole)
    yield _has("never touching", sketch(force=0), coverage=0, longest_missing_seconds=1)
    # Frames 2 to 7 are required, and 3, 6 and 7 are missing.
    gaps = sketch(required="0 0 1*6 0", force="9 0 9 0 9 9 0 0 0 9")
    yield _has("coverage is among required frames", gaps, required_frames=6, coverage=0.5)
    yield _has("movement coverage is among both", gaps, movement_coverage=0.75)
    yield _has("the longest run, not the sum", gaps, longest_missing_seconds=0.2)
    yield _has("a run is in seconds", updated(gaps, fps=12.5), longest_missing_seconds=0.16)
    for force in ("0*3 9 0 9", "9*5 0 9 0"):
        yield _has("a run at either end", sketch(force=force), longest_missing_seconds=0.3)
    long = sketch("0 1*399", force="9*99 0*300 9")
    yield _has("a long run", long, required_frames=400, longest_missing_seconds=30)
    broken = sketch(required="1 1 0 1 1 1 0", force=0)
    yield _has("a frame that is not required ends a run", broken, longest_missing_seconds=0.3)
    edges = sketch(force="9 0 9*3 0 9")
    yield _has("both ends of a phase are movement frames", edges, movement_coverage=0.6)
    for short in (cut(gaps, 7), updated(gaps, valid_frames=7)):
        figures = {"required_frames": 5, "coverage": 0.6, "longest_missing_seconds": 0.1}
        yield _has("only valid frames count", short, BASE, **figures)
    yield _has("only valid frames count", cut(gaps, 4), movement_coverage=0.5)
    for n in (2, 0):
        none = {"coverage": None, "movement_coverage": None, "longest_missing_seconds": 0}
        short = updated(gaps, valid_frames=n)
        yield _has("nothing required yet", short, BASE, required_frames=0, **none)
    resting = sketch(required="0*7 1")
    yield _has("nothing required while moving", resting, coverage=1, movement_coverage=None)
    weak = sketch(force="2*3 1.9999998 9")
    yield _has("min_force_n is enough", weak, coverage=0.9)
    yield _has("min_force_n is enough", weak, settings(min_force_n=9), coverage=0.6)
    yield _has("min_force_n is enough", weak, settings(min_force_n=0.5), coverage=1)
    yield _has("min_force_n may be 0", sketch(force=0), settings(min_force_n=0), coverage=1)


def pairs_cases() -> Iterator[Case]:
    yield _has("another part does not count", sketch(force={"left door": 9}), coverage=0)
    yield _has("another link does not count", sketch(force={"right base": 9}), coverage=0)
    spread = sketch(force=dict.fromkeys(("right door", "left door", "right base"), 1.5))
    yield _has("forces do not add up", spread, coverage=0)
    extra = sketch(force={"right door": 9, "left door": 9})
    yield _has("a further touch does no harm", extra, coverage=1)
    handover = sketch(required={"right door": "1*4 0", "left door": "0*4 1"})
    yield _has("the pair is that of the frame", handover, required_frames=10, coverage=0.4)
    two_hands = sketch(
        required={"right door": 1, "left door": "1*4 0"},
        force={"right door": "9 9 0 9", "left door": "9 0 9 9 0"},
    )
    yield _has("every required pair must be met", two_hands, required_frames=10, coverage=0.8)
    yield _has("a run may change its pair", two_hands, longest_missing_seconds=0.2)
    elsewhere = sketch(required={"right door": "1*6 0", "left base": 1})
    yield _has("only target links are required", elsewhere, required_frames=6, coverage=1)
    on_lid = {"right door": "1*6 0", "left lid": "0*6 1"}
    both = sketch(TWO_JOINTS, required=on_lid, force={"right door": 9, "left lid": "0*8 9"})
    figures = {"required_frames": 10, "coverage": 0.8, "movement_coverage": 6 / 7}
    yield _has("each active joint's link is a target", both, BASE, **figures)
    unmarked = updated(both, joint_active=[True, False])
    yield _has("an inactive joint's link is no target", unmarked, required_frames=6, coverage=1)
    late = sketch(TWO_JOINTS, force="9*7 0")
    yield _has("any active joint makes a movement frame", late, movement_coverage=5 / 7)
    late = updated(late, joint_active=[True, False])
    yield _has("an inactive joint makes no movement frame", late, movement_coverage=1)
    crossed = sketch({"door": DOOR, "lid": 0}, required={"right lid": "1*4 0", "right door": 1})
    crossed = updated(crossed, joint_links=["lid_link", "door_link"])
    yield _has("joint_links names the target", crossed, required_frames=4, coverage=0)
    one_link = sketch(TWO_JOINTS, force="0 9", joint_links=["door_link", "door_link"])
    yield _has("two joints may move one link", one_link, required_frames=10, coverage=0.9)


def sources_cases() -> Iterator[Case]:
    # Four of these ten distances are contacts. The forces and the annotation say otherwise.
    distances = {"right door": ".03125 0 -.0078125 -.5 .0312501 .0625 1 inf"}
    near = sketch(distance=distances, ref_distance=distances, force="0*7 9")
    yield _has("met by distance", near, BY_DISTANCE, pairwise=False, coverage=0.4)
    wider = settings(simulation_source="distance", max_distance_m=0.0625)
    yield _has("met by distance", near, wider, coverage=0.6)
    yield _has("met by distance", updated(near, contact_force=None), BY_DISTANCE, coverage=0.4)
    others = sketch(distance={"left door": 0, "right base": 0})
    yield _has("distance is per pair", others, BY_DISTANCE, coverage=0)
    yield _has("required by distance", near, REQUIRED_BY_DISTANCE, pairwise=True, required_frames=4)
    wider = settings(reference_source="distance", max_distance_m=0.0625)
    yield _has("required by distance", updated(near, ref_contact=None), wider, required_frames=6)
    yield _has("the stated sources are read", near, required_frames=10, coverage=0.3)
    pressing = updated(sketch(), part_force=[[0.0, 2.0]] * 3 + [[9.0, 1.9999998]] * 7)
    yield _has("met by the part's own force", pressing, PROXY, pairwise=False, coverage=0.3)
    yield _has("the proxy is read only when named", pressing, coverage=1)
    yield _has("the proxy is read only when named", sketch(part_force=None), coverage=1)
    gateless = settings(NO_CONTACT_GATES)
    yield _has("contact is measured without its gates", sketch(force="0 9"), gateless, coverage=0.9)

    bare = sketch(contact_force=None, ref_contact=None, part_force=None)
    for rollout in (sketch(), sketch(required=0), bare):
        yield case("F10", "disabled contact is null", rollout, {"contact": None}, DISABLED)
    lid_only = sketch(TWO_JOINTS, required={"right lid": 1}, joint_active=[True, False])
    for rollout, config in (
        (sketch(required=0), BASE),
        (sketch(required=0), gateless),
        (sketch(required=0, valid_frames=4), BASE),
        (sketch(required={"right base": 1}, termination="timeout"), gateless),
        (updated(lid_only, termination="timeout"), gateless),
        (sketch(ref_distance={"right door": 0.0625}), REQUIRED_BY_DISTANCE),
    ):
        name = "a reference that requires no contact is refused"
        yield case("F10", name, rollout, None, config, sections="contact")
