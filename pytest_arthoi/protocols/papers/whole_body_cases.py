"""Cases of HDMI and VLM-RMD, and of the two sets of diagnostics: CoDA and OpenHOI."""

from collections.abc import Callable
from functools import partial

import numpy as np

from pytest_arthoi.conformance.cases import PASSES, fails, passed
from pytest_arthoi.protocols.papers.case_list import CaseList
from pytest_arthoi.protocols.papers.replay import FOOT, FRAMES, HAND, REPLAY, Replay, Z

LONG_ENOUGH, TOO_SHORT = np.s_[10:35], np.s_[10:34]
BOX = REPLAY.rigid
_KEYPOINTS = ["pelvis", "torso_link", "left_knee_link", "left_elbow_link", "left_hip_yaw_link"]
NO_VERDICT = {"success": None, "failure_reason": None}

_HDMI_ERRORS: dict[str, tuple[str, float, Callable[[slice, float], Replay]]] = {
    "robot_position": ("HD1", 0.5, lambda at, m: REPLAY.moved("body_pos", m, at)),
    "robot_rotation": ("HD1", 1.2, lambda at, rad: REPLAY.facing(rad, at)),
    "body_position": ("HD2", 0.5, lambda at, m: REPLAY.moved("body_pos", m, (at, HAND))),
    "body_rotation": ("HD2", 1.2, lambda at, rad: REPLAY.turned("body_quat", rad, (at, HAND))),
    "object_position": ("HD3", 0.5, lambda at, m: BOX.moved("object_root_pos", m, at)),
    "object_rotation": ("HD3", 0.8, lambda at, rad: BOX.turned("object_root_quat", rad, at)),
    "contact": ("HD4", 0.2, lambda at, m: REPLAY.apart(m, at)),
}


def hdmi(cases: CaseList) -> None:
    cases.verdict_basics("HD1", "body_quat")
    for reason, (clause, limit, spoilt) in _HDMI_ERRORS.items():
        for verdict in ("tracked", "base_config", "paper_text"):
            stated = 1.2 if (verdict, reason) == ("paper_text", "object_rotation") else limit
            near, far = passed(verdict, True), {f"success.{verdict}.failure_reason": reason}
            cited = clause if verdict == "tracked" else f"{clause} HD6"
            name, rollout_at = f"{verdict} {reason}", partial(spoilt, LONG_ENOUGH)
            cases.limit(cited, name, stated, rollout_at, under=near, over=far, at="over")
            cases.add(cited, f"{name} for 24 steps", spoilt(TOO_SHORT, 2 * stated), near)
    door = REPLAY.moved("object_root_pos", 1).turned("object_root_quat", 2)
    cases.add("HD3 HD6", "a door is not watched", door, PASSES, passed("base_config", False))
    six = {name: REPLAY[name][:, [0] * 6] for name in REPLAY if name.endswith(("y_pos", "y_quat"))}
    g1 = REPLAY.having(body_names=[*_KEYPOINTS, "left_wrist_pitch_link"], **six)
    for body, outcome in (4, fails("body_rotation")), (5, PASSES):
        turned = g1.turned("body_quat", 2, np.s_[:, body])
        cases.add("HD2", f"the G1's {g1['body_names'][body]} is turned", turned, outcome)
    turned = REPLAY.facing(1.0, np.s_[:]).moved("body_pos", 0.35, np.s_[:, HAND])
    cases.add("HD2", "the heading is taken out", turned, PASSES)
    in_turn = BOX.moved("object_root_pos", 1, TOO_SHORT).pressing(0, np.s_[34:58])
    cases.add("HD3 HD4", "each rule has its own count", in_turn, PASSES)
    twice = BOX.moved("object_root_pos", 1, TOO_SHORT).moved("object_root_pos", 1, np.s_[35:59])
    cases.add("HD3", "one good step resets the count", twice, PASSES)

    lost, weak = fails("contact"), partial(REPLAY.pressing, frames=LONG_ENOUGH)
    cases.limit("HD4", "force", 1.0, weak, under=lost, over=PASSES, at="over")
    astray = REPLAY.having(contact_target_distance=np.full((FRAMES, 2), 0.3))
    cases.add("HD4", "pressing far from the target", astray, lost)
    cases.add("HD4", "forces alone", weak(0).without("distance"), lost)
    cases.add("HD4", "none required", weak(0).set("ref_contact", False, np.s_[20]), PASSES)
    cases.add(
        "HD5", "ends at frame 34", weak(0), {"survival.seconds": 0.68, "survival.ratio": 0.34}
    )
    slower = REPLAY.having(fps=20.0)
    cases.add("HD5", "10 steps at 20 Hz", slower.pressing(0, np.s_[:10]), lost)
    cases.add("HD5", "9 steps at 20 Hz", slower.pressing(0, np.s_[:9]), PASSES)


def vlm_rmd(cases: CaseList) -> None:
    cases.verdict_basics("VR1", "substep_frames")
    skipped = REPLAY.having(substep_frames=[10, -1, 90, 99])
    cases.add("VR1", "one step undone", skipped, fails("substeps"), {"substeps.ratio": 0.75})
    cases.add("VR1", "done after the cut", REPLAY.having(valid_frames=50), {"substeps.ratio": 0.25})
    cases.refuses("VR1", "a frame past the end", REPLAY.having(substep_frames=[100]))
    ends_off = partial(REPLAY.moved, "body_pos", where=np.s_[99:])
    cases.error_limit("VR2", "root", 0.2, ends_off, may_equal=False)
    cases.add("VR2", "a detour does no harm", REPLAY.moved("body_pos", 2, np.s_[:99]), PASSES)
    aiming = REPLAY.having(contact_target_distance=np.full((FRAMES, 2), 0.5))
    aiming = aiming.set("contact_target_distance", 0.03, np.s_[50:, 0])
    aiming = aiming.set("ref_contact", False, np.s_[:50])
    cases.add("VR3", "required frames alone count", aiming, {"contact_gap.target_mm": 30})
    cases.add("VR3", "no targets", REPLAY, {"contact_gap.target_mm": None})


def coda(cases: CaseList) -> None:
    def sliding(speed_m_s: float) -> Replay:
        return REPLAY.moved("body_pos", speed_m_s * np.arange(FRAMES) / 50, np.s_[:, FOOT])

    def swinging(height_m: float) -> Replay:
        return sliding(1).moved("body_pos", height_m, np.s_[:, FOOT], Z)

    def hovering(gap_m: float) -> Replay:
        return REPLAY.poking(-gap_m)

    inside = {"mesh_penetration.hand_vertices": 4, "mesh_penetration.hand_depth_mm": 20}
    cases.add("CD1", "four corners 20 mm deep", REPLAY.poking(0.02), inside)
    cases.add("CD1", "no corner inside", hovering(0.001), dict.fromkeys(inside, 0))
    upper = REPLAY.poking(0.02).having(skin_is_hand=[False, True] * 4)
    cases.add("CD1", "only the hands count", upper, dict.fromkeys(inside, 0))
    cases.add("CD1", "no meshes and no verdict", REPLAY, {"mesh_penetration": None}, NO_VERDICT)
    near, far = ({"mesh_penetration.hand_near_share": share} for share in (0.5, 0))
    cases.limit("CD2", "gap", 0.005, hovering, under=near, over=far, at="over")
    cases.add("CD2", "deep inside is not near", REPLAY.poking(0.02), far)
    skates, firm = ({"feet.skating_share": share} for share in (1, 0))
    cases.limit("CD4", "speed", 0.5, sliding, under=firm, over=skates, at="under")
    cases.limit("CD4", "height", 0.05, swinging, under=skates, over=firm, at="over")
    unknown = {"feet.skating_share": None, "lower_foot.speed_m_s": None}
    cases.add("CD3 CD4", "no feet", sliding(1).without("body_names"), unknown)
    cases.add("CD3", "a sliding foot", sliding(0.3), {"lower_foot.speed_m_s": 0.3})
    stepping = sliding(0.99).having(body_names=["pelvis", "torso", "left_foot", "right_foot"])
    stepping = stepping.moved("body_pos", -1, np.s_[33:, 2], Z)
    cases.add("CD3", "it is the lower for 33 steps", stepping, {"lower_foot.speed_m_s": 0.33})


def openhoi(cases: CaseList) -> None:
    hand_off = REPLAY.rigid.moved("body_pos", 0.07, np.s_[:, HAND])
    cases.add("OH1", "the hand alone", hand_off, {"body_groups.hand_mpjpe_mm": 70}, NO_VERDICT)
    ends_off = REPLAY.moved("object_root_pos", 0.3, np.s_[99:])
    cases.add("OH2", "the last frame alone", ends_off, {"object_tracking.final_position_mm": 300})
    carried = REPLAY.moved("ref_object_root_pos", 0.4, np.s_[60:]).having(valid_frames=50)
    cases.add("OH2", "a cut stops short", carried, {"object_tracking.final_position_mm": 400})
    volume = "mesh_penetration.mean_volume_cm3"
    cases.add("OH3", "10 by 10 by 2 cm", REPLAY.poking(0.02), {volume: 200})
    briefly = REPLAY.poking(0.02).moved("skin_points", 1, np.s_[25:])
    cases.add("OH3", "in a quarter of the frames", briefly, {volume: 50})
    cases.add("OH3", "no meshes", REPLAY, {"mesh_penetration": None})
