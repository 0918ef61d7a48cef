"""Cases of the papers on rigid objects: RePHO, OmniGrasp, DeVI, PhysHOI and InterMimic."""

import numpy as np

from pytest_arthoi.conformance.cases import PASSES, fails, passed
from pytest_arthoi.protocols.papers.case_list import CaseList
from pytest_arthoi.protocols.papers.replay import FRAMES, HAND, PELVIS, REPLAY, Replay, X, Z, cube

ONCE = np.s_[40:41]
TIME = np.arange(FRAMES)
_LIMBS = ("Hip", "Knee", "Ankle", "Toe", "Thorax", "Shoulder", "Elbow", "Wrist", "Index1")
_SMPL = ["Pelvis", "Torso", "Spine", "Chest", "Neck", "Head"]
_SMPL += [f"{side}_{limb}" for limb in _LIMBS for side in "LR"]


def _human_once(metres: float) -> Replay:
    return REPLAY.moved("body_pos", metres, ONCE)


def _object_once(metres: float) -> Replay:
    return REPLAY.moved("object_root_pos", metres, ONCE)


def _object_always(metres: float) -> Replay:
    return REPLAY.moved("object_root_pos", metres)


def _points_once(metres: float) -> Replay:
    return REPLAY.moved("link_pos", metres, ONCE)


def _early_termination(cases: CaseList, clause: str) -> None:
    """The limits that RePHO has from InterMimic."""

    def root_at(height_m: float) -> Replay:
        return REPLAY.set("body_pos", height_m, np.s_[40, PELVIS, Z])

    def base_once(metres: float) -> Replay:
        return _object_once(metres).without("link_points")

    cases.limit(clause, "root height", 0.3, root_at, under=fails("fall"), over=PASSES, at="over")
    cases.error_limit(clause, "human", 0.5, _human_once, may_equal=True)
    cases.error_limit(clause, "object", 0.5, _points_once, may_equal=True, name="points")
    cases.error_limit(clause, "object", 0.5, base_once, may_equal=True, name="base for no points")
    for reason, array, axis, metres in (
        ("fall", "body_pos", Z, -0.7),
        ("human", "body_pos", X, 0.6),
        ("object", "link_pos", X, 0.6),
    ):
        for frame, outcome in (1, PASSES), (2, fails(reason)), (98, fails(reason)), (99, PASSES):
            spoilt = REPLAY.moved(array, metres, np.s_[frame : frame + 1], axis)
            cases.add(clause, f"{reason} at frame {frame}", spoilt, outcome)
    still = np.zeros((FRAMES, len(_SMPL), 3)) + REPLAY["body_pos"][:, :1]
    smpl = REPLAY.without("body_quat").having(body_names=_SMPL, body_pos=still, ref_body_pos=still)
    fingers_off = smpl.moved("body_pos", 9, np.s_[:, -2:])
    cases.add(clause, "only key bodies count", fingers_off, PASSES, {"key_bodies.count": 21})


def repho(cases: CaseList) -> None:
    cases.verdict_basics("RP1", "body_pos")
    _early_termination(cases, "RP1")
    stretch = {"survival.longest_share": 0.59, "survival.longest_seconds": 1.18}
    cases.add("RP2", "the stretch after a failure is the longer", _points_once(1), stretch)
    cut = REPLAY.having(valid_frames=30)
    cases.add("RP2", "the length is the scheduled one", cut, {"survival.longest_share": 0.3})

    near, far = ({"contact_gap.recall": share} for share in (1, 0))
    cases.limit("RP3", "distance", 0.01, REPLAY.apart, under=near, over=far, at="over")
    late = REPLAY.set("ref_contact", False, np.s_[:50]).apart(0.04, np.s_[:75])
    figures = {"contact_gap.recall": 0.5, "contact_gap.mean_mm": 20}
    cases.add("RP3", "required frames alone count", late, figures)

    sunk = REPLAY.apart(-0.02, np.s_[:25])
    depths = {"penetration.max_depth_mm": 20, "penetration.mean_depth_mm": 5}
    cases.add("RP4", "penetration is no gap", sunk, depths, {"contact_gap.mean_mm": 0})
    in_air = REPLAY.having(object_free=True).set("environment_force", 0, np.s_[60:])
    floats, held = ({"support.float_share": share} for share in (0.4, 0))
    cases.limit("RP4", "force", 1.0, in_air.pressing, under=floats, over=held, at="over")
    fixed = in_air.without("object_free").pressing(0)
    cases.add("RP4", "a fixed object never floats", fixed, {"support.float_share": None})
    cubic = REPLAY.moved("object_root_pos", (TIME / 50) ** 3)
    cases.add("RP4", "the jerk of t cubed", cubic, {"control.object_jerk": 6})
    skin = REPLAY["body_pos"][:, :1] + cube(0.3)
    grown = REPLAY.having(
        ref_skin_points=skin, skin_points=skin + 1, link_pos=REPLAY["link_pos"] + 1
    )
    aligned = {"chamfer.human_mm": 0, "chamfer.object_mm": 0}
    cases.add("RP4", "alignment removes a common shift", grown, aligned)

    ten, lost = REPLAY.having(fps=30.0).pressing(0, np.s_[20:40:2]), fails("contact")
    cases.add("RP5", "10 steps without contact", ten, PASSES)
    cases.add("RP5", "an 11th much later", ten.pressing(0, np.s_[80:81]), lost)
    cases.add("RP5", "an 11th in the last frame but one", ten.pressing(0, np.s_[98:99]), lost)
    cases.add("RP5", "an 11th in the last frame", ten.pressing(0, np.s_[99:]), PASSES)
    cases.limit("RP5", "force", 0.1, REPLAY.pressing, under=lost, over=PASSES, at="under")
    by_palm = REPLAY.having(part_names=["right_palm", "right_index"])
    cases.add("RP5", "a palm that holds is enough", by_palm, PASSES)
    cases.add("RP5", "no forces", REPLAY.without("contact_force"), PASSES)


def omnigrasp(cases: CaseList) -> None:
    def off_the_table(frames: int) -> Replay:
        return REPLAY.set("environment_force", 0, np.s_[20 : 20 + frames])

    def lifted(metres: float, frames: slice = np.s_[20:46]) -> Replay:
        return REPLAY.set("environment_force", 0).moved("object_root_pos", metres, frames, Z)

    held, lost = passed("grasp", True), passed("grasp", False)
    cases.limit("OG1", "height", 0.03, lifted, under=lost, over=held, at="under")
    cases.limit("OG1", "force", 1.0, lifted(0.1).pressing, under=lost, over=held, at="under")
    cases.add("OG1", "25 frames are not more than 0.5 s", lifted(0.1, np.s_[20:45]), lost)
    cases.add("OG1", "26 frames with breaks", lifted(0.1, np.s_[20:72:2]), held)
    on_a_shelf = lifted(0.1).pressing(0).set("environment_force", 10)
    cases.add("OG1", "any contact counts", on_a_shelf, held)
    cases.add("OG1", "no forces", lifted(0.1).without("force"), passed("grasp", None), PASSES)

    held, lost = passed("grasp_unbroken", True), passed("grasp_unbroken", False)
    cases.add("OG5", "held for 25 frames", off_the_table(25), held)
    cases.add("OG5", "held for 24 frames", off_the_table(24), lost)
    cases.add("OG5", "two short holds", off_the_table(41).pressing(0, ONCE), lost)
    cases.limit("OG5", "force", 1.0, off_the_table(30).pressing, under=lost, over=held, at="over")
    cases.add("OG5", "no forces", REPLAY.without("environment"), passed("grasp_unbroken", None))
    for frame, outcome in (1, PASSES), (2, fails("object")), (99, fails("object")):
        spoilt = REPLAY.moved("object_root_pos", 1, np.s_[frame : frame + 1])
        cases.add("OG2", f"off at frame {frame}", spoilt, outcome)
    cases.verdict_basics("OG2", "object_root_pos")
    cases.error_limit("OG2", "object", 0.25, _object_once, may_equal=True)
    near, far = ({"within.share": share} for share in (1, 0.99))
    cases.limit("OG3", "error", 0.12, _object_once, under=near, over=far, at="over")
    cases.add("OG3", "a cut counts", REPLAY.having(valid_frames=40), {"within.share": 0.4})
    # One spike of 100 mm has the steps 1, −1 and the second differences 1, −2, 1.
    errors = {
        "object_tracking.position_mm": 1,
        "object_tracking.rotation_rad": 0.3,
        "object_tracking.velocity_mm_frame": 200 / 99,
        "object_tracking.acceleration_mm_frame2": 400 / 98,
    }
    cases.add("OG4", "one spike", _object_once(0.1).turned("object_root_quat", 0.3), errors)


def devi(cases: CaseList) -> None:
    cases.verdict_basics("DV1", "body_pos")
    cases.error_limit("DV1", "human", 0.2, lambda m: REPLAY.moved("body_pos", m), may_equal=False)
    cases.error_limit("DV1", "object", 0.2, _object_always, may_equal=False)
    cases.add("DV1", "a spike is averaged away", _object_once(5), PASSES)
    hand_off = REPLAY.moved("body_pos", 0.04).moved("body_pos", 0.08, np.s_[:, HAND])
    split = {"body_groups.hand_mpjpe_mm": 120.0, "body_groups.body_mpjpe_mm": 40}
    cases.add("DV2", "hands by name", hand_off, split, {"human.mpjpe_global_mm": 60})
    marked = hand_off.having(body_is_hand=[False, True, True, True])
    split = {"body_groups.hand_mpjpe_mm": 200 / 3, "body_groups.body_mpjpe_mm": 40}
    cases.add("DV2", "hands by their marks", marked, split)
    cases.add("DV2", "no names", hand_off.without("body_names"), dict.fromkeys(split))


def physhoi(cases: CaseList) -> None:
    cases.verdict_basics("PH1", "ref_contact")
    cases.error_limit("PH1", "object", 0.2, _object_once, may_equal=False)
    cases.error_limit("PH1", "human", 0.1, _human_once, may_equal=False)
    weak = fails("contact")
    cases.limit("PH1", "force", 0.1, REPLAY.pressing, under=weak, over=PASSES, at="over")
    stray = REPLAY.set("contact_force", 5, np.s_[:20, 1, 0])
    cases.add("PH1 PH3", "a stray contact", stray, weak, {"contact_graph.error": 20 / 400})
    spoilt = stray.moved("body_pos", 1, np.s_[10:30]).moved("object_root_pos", 1, np.s_[90:])
    cases.add("PH2", "each frame is judged alone", spoilt, {"survival.good_share": 0.6})
    cases.add("PH2", "a cut counts", stray.having(valid_frames=50), {"survival.good_share": 0.3})


def intermimic(cases: CaseList) -> None:
    cases.verdict_basics("IM1", "contact_force")
    _early_termination(cases, "IM1")

    at_30_hz, lost = REPLAY.having(fps=30.0), fails("contact")
    cases.add("IM2", "lost for 10 steps", at_30_hz.pressing(0, np.s_[20:30]), PASSES)
    eleven = at_30_hz.pressing(0, np.s_[20:31])
    cases.add("IM2 IM3", "lost for 11 steps", eleven, lost, {"survival.seconds": 1})
    cases.limit("IM2", "force", 0.1, REPLAY.pressing, under=lost, over=PASSES, at="under")
    on_the_base = eleven.set("contact_force", 5, np.s_[:, 0, 0])
    cases.add("IM2", "any link will do", on_the_base, PASSES)
    cases.add("IM2", "another part will not", eleven.set("contact_force", 5, np.s_[:, 1]), lost)
    in_turn = at_30_hz.pressing(0, np.s_[20:30]).set("ref_contact", True, np.s_[30:40, 1, 1])
    cases.add("IM2", "each hand has its own count", in_turn, PASSES)
    cases.add("IM2", "frame 0 is not counted", at_30_hz.pressing(0, np.s_[:11]), PASSES)
    cases.add("IM2", "the 11th step is the last frame", at_30_hz.pressing(0, np.s_[89:]), PASSES)
    cases.add("IM2", "it is the last but one", at_30_hz.pressing(0, np.s_[88:]), lost)
    kick = eleven.having(part_names=["right_foot", "right_hand"])
    cases.add("IM2", "a foot is not watched", kick, PASSES)
    by_a_finger = eleven.having(part_names=["R_Wrist", "R_Index3"])
    cases.add("IM2", "a finger will do", by_a_finger.set("contact_force", 5, np.s_[:, 1]), PASSES)
    leaning = eleven.having(part_force=np.ones((FRAMES, 2)))
    cases.add("IM2", "a force from anything will do", leaning, PASSES)

    ended = _human_once(1).moved("body_pos", 0.1).moved("link_pos", 0.039, np.s_[:21])
    figures = {"seconds": 0.8, "human_error_mm": 100, "point_error_mm": 20, "base_error_mm": 0}
    cases.add("IM3", "errors stop", ended, {f"survival.{k}": v for k, v in figures.items()})
    ends_off = REPLAY.moved("body_pos", 0.4, np.s_[::99])
    figures = {"survival.seconds": 1.98, "survival.human_error_mm": 0}
    cases.add("IM3", "100 frames are 99 steps", ends_off, figures)

    def hand_off(metres: float, frame: int = 40) -> Replay:
        return REPLAY.moved("body_pos", metres, (frame, HAND))

    for frame, breaks in (1, False), (2, True), (98, True), (99, False):
        outcome = fails("interaction") if breaks else PASSES
        cases.add("IM4", f"a hand far off at frame {frame}", hand_off(1.5, frame), outcome)

    # The hand is 0.1 m from a point, so the edge counts as 0.5 m long.
    cases.error_limit("IM4", "interaction", 2 * 0.5, hand_off, may_equal=True)
    far_hand = hand_off(1.5).moved("ref_body_pos", 2, np.s_[:, HAND])
    cases.add(
        "IM4", "a long edge may change more", far_hand.moved("body_pos", 2, np.s_[:, HAND]), PASSES
    )
