"""Cases of the papers on articulated objects: ArtiGrasp, DragMesh-2, CHORD and DexMachina."""

import math

import numpy as np

from pytest_arthoi.conformance.cases import PASSES, fails, passed
from pytest_arthoi.protocols.papers.case_list import CaseList
from pytest_arthoi.protocols.papers.replay import FRAMES, REPLAY, Replay, Z

LAST, ONCE, LATE = np.s_[99:], np.s_[40:41], np.s_[50:]


def artigrasp(cases: CaseList) -> None:
    def lifted(metres: float, frames: slice = LATE) -> Replay:
        return REPLAY.moved("object_root_pos", metres, frames, Z)

    def ends_off(metres: float) -> Replay:
        return REPLAY.moved("object_root_pos", metres, LAST)

    def ends_at(angle_rad: float) -> Replay:
        return REPLAY.set("object_joint_pos", angle_rad, LAST)

    held, lost = passed("grasp", True), passed("grasp", False)
    cases.limit("AG1", "lift", 0.1, lifted, under=lost, over=held, at="under")
    cases.add("AG1", "dropped before the end", lifted(0.2, np.s_[50:99]), lost)
    cases.add("AG1", "lowered is not lifted", lifted(-0.2), lost)
    touched, left = passed("grasp_held", True), passed("grasp_held", False)
    cases.add("AG1 AG5", "left on a shelf", lifted(0.2).pressing(0, LAST), held, left)
    unknown = passed("grasp_held", None)
    cases.add("AG1 AG5", "no forces", lifted(0.2).without("contact_force"), held, unknown)
    cases.limit("AG5", "lift", 0.1, lifted, under=left, over=touched, at="under")
    cases.limit("AG5", "force", 1.0, lifted(0.2).pressing, under=left, over=touched, at="over")

    opened, shut = passed("articulation", True), passed("articulation", False)
    cases.limit("AG2", "turn", 0.3, REPLAY.opening, under=shut, over=opened, at="under")
    cases.limit("AG2", "overturning", 2, REPLAY.opening, under=opened, over=shut, at="under")
    cases.limit("AG2", "displacement", 0.4, ends_off, under=opened, over=shut, at="under")
    cases.add("AG2", "slips back at the end", REPLAY.set("object_joint_pos", 0.1, LAST), shut)
    cases.add("AG2", "either direction counts", REPLAY.opening(-0.4), opened)
    cases.add("AG2", "a rigid object has none", REPLAY.rigid, passed("articulation", None))
    cases.refuses("AG2", "a drawer", REPLAY.having(joint_types=["prismatic"]))
    cases.refuses("AG2", "a joint without its reference", REPLAY.without("ref_object_joint_pos"))

    cases.verdict_basics("AG3", "object_root_quat")
    for reason, limit, rollout_at in (
        ("position", 0.05, lambda m: REPLAY.moved("object_root_pos", m)),
        ("angle", 0.2, lambda rad: REPLAY.turned("object_root_quat", rad)),
        ("articulation", 0.5, lambda rad: REPLAY.opening(1 - rad)),
    ):
        cases.error_limit("AG3", reason, limit, rollout_at, may_equal=False)
        near, far = passed("task_at_end", True), passed("task_at_end", False)
        cases.limit("AG5", reason, limit, rollout_at, under=near, over=far, at="over")
    cases.error_limit("AG3", "fell", 1.0, ends_off, may_equal=False)
    cases.error_limit("AG3", "overturned", 2.0, ends_at, may_equal=False)
    cases.add("AG3 AG5", "a lid that falls shut was opened", ends_at(0), PASSES, far)
    cases.add("AG3 AG5", "an object that slides off had arrived", ends_off(0.3), PASSES, far)
    there_and_back = REPLAY.moved("ref_object_root_pos", 0.5, ONCE)
    stranded = there_and_back.moved("object_root_pos", 0.5, np.s_[40:])
    cases.add("AG3", "being at the goal at the start is no arrival", stranded, fails("position"))
    figures = {"hinge.final_error_rad": 0.25, "base_displacement.mean_mm": 100}
    cases.add("AG4", "error and displacement", lifted(0.2).opening(0.75), figures)


def dragmesh2(cases: CaseList) -> None:
    cases.verdict_basics("DM1", "ref_object_joint_pos", rigid=False)
    short = {**fails("progress"), **passed("reached", False)}
    far = {**PASSES, **passed("reached", True)}
    cases.limit("DM1", "share of the range", 0.5, REPLAY.opening, under=short, over=far, at="over")
    swings_shut = REPLAY.set("object_joint_pos", 0, LATE)
    figures = {"stroke.progress": 0.5, "stroke.peak_progress": 0.98, "episode.steps": 26}
    cases.add("DM1 DM2", "reaching it once is enough", swings_shut, PASSES, figures)
    stopped = REPLAY.having(valid_frames=26, termination="success")
    cases.add("DM1", "a log that stops on success", stopped, PASSES, {"stroke.progress": 0.5})
    closing = REPLAY.having(ref_object_joint_pos=1 - REPLAY["ref_object_joint_pos"])
    cases.add("DM1", "an open door that is never closed", closing.set("object_joint_pos", 1), short)
    cases.add("DM1", "a door that is closed", closing.opening(1), PASSES, {"stroke.progress": 0.5})
    cases.add("DM1", "a drawer", REPLAY.having(joint_types=["prismatic"]).opening(0.6), PASSES)
    two = REPLAY.without("joint_links").having(
        joint_names=["narrow", "wide"],
        joint_types=["revolute"] * 2,
        ref_object_joint_pos=REPLAY["ref_object_joint_pos"] * [0.9, 1],
    )
    for name, gains, outcome in ("wide", [0, 1], PASSES), ("narrow", [1, 0], short):
        moved = two.having(object_joint_pos=two["ref_object_joint_pos"] * gains)
        cases.add("DM1", f"only the {name} joint moves", moved, outcome)
    cases.refuses("DM1", "a reference at rest", REPLAY.set("ref_object_joint_pos", 0))
    leaps = REPLAY.set("object_joint_pos", 1.2, np.s_[10:])
    cases.add("DM2", "overshoot is not clipped", leaps, {"stroke.progress": 1.2})
    cases.add("DM2", "a failure counts to its end", REPLAY.opening(0.4), {"stroke.progress": 0.4})
    cases.add("DM2", "the wrong way is 0", REPLAY.opening(-1), {"stroke.progress": 0})

    acting = REPLAY.having(action=np.full((FRAMES, 4), 0.98))
    saturated = acting.set("action", -0.99, np.s_[:10, 0]).set("action", 1, np.s_[5:20, 1])
    cases.add("DM3", "frames count and not actions", saturated, {"control.clip099": 20 / 26})
    late = acting.set("action", 1, np.s_[26:])
    cases.add("DM3", "actions after the episode do not count", late, {"control.clip099": 0})
    cases.add("DM3", "no actions", REPLAY, {"control.clip099": None})

    kept = {"detachment.detached": False, **PASSES}
    detached = {"detachment.detached": True, **passed("reached", True), **fails("detachment")}

    def slips(metres: float) -> Replay:
        return REPLAY.apart(metres, np.s_[10:11])

    def lets_go_at(share: float) -> Replay:
        return REPLAY.set("object_joint_pos", share, np.s_[20:30]).apart(0.3, np.s_[20:30])

    cases.limit("DM4", "distance", 0.1, slips, under=kept, over=detached, at="under")
    cases.limit("DM4", "share done", 0.5, lets_go_at, under=detached, over=kept, at="over")
    cases.add("DM4", "far before it attaches", REPLAY.apart(0.3, np.s_[:10]), kept)
    cases.add("DM4", "no distances", REPLAY.without("distance"), PASSES)
    figures = {"stroke.progress": 0.2, "episode.steps": 11}
    cases.add("DM2 DM4", "detachment stops the episode", slips(0.3), figures)


def chord(cases: CaseList) -> None:
    cases.verdict_basics("CH1", "object_root_quat")
    lid, unposed = (ONCE, 1), REPLAY.without("link_pos", "link_quat")
    drawer = unposed.having(joint_types=["prismatic"])

    def base_off(metres: float) -> Replay:
        return REPLAY.moved("object_root_pos", metres, ONCE)

    def base_turned(angle_rad: float) -> Replay:
        return REPLAY.turned("object_root_quat", angle_rad, ONCE)

    for reason, name, limit, rollout_at in (
        ("position", "base", 0.15, base_off),
        ("position", "lid", 0.15, lambda m: REPLAY.moved("link_pos", m, lid)),
        ("position", "slide", 0.15, lambda m: drawer.opening(1 - m)),
        ("rotation", "base", 0.7, base_turned),
        ("rotation", "lid", 0.7, lambda rad: REPLAY.turned("link_quat", rad, lid)),
        ("rotation", "hinge", 0.7, lambda rad: unposed.opening(1 - rad)),
    ):
        cases.error_limit("CH1", reason, limit, rollout_at, may_equal=True, name=f"{name} {reason}")
    for clause, verdict, name, limit, rollout_at in (
        ("CH3", "training_limits", "position", 0.2, base_off),
        ("CH3", "training_limits", "rotation", 0.7, base_turned),
        ("CH4", "base_only", "position", 0.15, base_off),
        ("CH4", "base_only", "rotation", math.radians(40), base_turned),
    ):
        near, far = passed(verdict, True), passed(verdict, False)
        cases.limit(clause, name, limit, rollout_at, under=near, over=far, at="under")
    cases.add("CH4", "a lid that stays shut", unposed.opening(0), passed("base_only", True))
    cases.add("CH2", "40 frames", base_off(1), {"survival.seconds": 0.8, "survival.ratio": 0.4})
    cases.add("CH2", "a cut counts", REPLAY.having(valid_frames=25), {"survival.ratio": 0.25})


def dexmachina(cases: CaseList) -> None:
    def off(metres: float) -> Replay:
        return REPLAY.moved("link_pos", metres)

    lid = np.s_[:, 1]
    no_verdict = {"success": None, "failure_reason": None}
    perfect = {"sweep.auc": 1, "task_reward.mean": 1}
    cases.add("DX2 DX3", "a perfect replay has no verdict", REPLAY, no_verdict, perfect)
    moved = REPLAY.moved("link_pos", 0.06, lid)
    cases.add("DX1", "one link of two is 60 mm off", moved, {"link_tracking.add_mm": 30})
    # A turn of 60° moves a point by as much as its distance from the axis.
    turned = REPLAY.turned("link_quat", math.pi / 3, lid)
    cases.add("DX1", "one link of two is turned", turned, {"link_tracking.add_mm": 50})
    for place, limit in enumerate(centimetres / 100 for centimetres in range(1, 10)):
        under, over = ({f"sweep.shares.{place}": share} for share in (1, 0))
        cases.limit("DX2", f"grid point {place}", limit, off, under=under, over=over, at="over")
    cases.add("DX2", "trapezoids", off(0.035), {"sweep.auc": (1 / 2 + 5) / 8})
    lid_lost = REPLAY.moved("link_pos", 1, lid)
    cases.add("DX2", "each link has its own curve", lid_lost, {"sweep.auc": 0.5})
    halves = {"sweep.auc": 0.5, "task_reward.mean": 0.5}
    cases.add("DX2 DX3", "frames that never ran count", REPLAY.having(valid_frames=50), halves)
    cases.add("DX2", "no points", REPLAY.without("link_points"), {"sweep.auc": None})
    for name, rollout, cost in (
        ("position", REPLAY.moved("object_root_pos", 0.1), 10 * 0.1),
        ("rotation", REPLAY.turned("object_root_quat", 0.3), 1 * 0.3),
        ("joint", REPLAY.having(object_joint_pos=REPLAY["object_joint_pos"] + 0.4), 5 * 0.08),
        ("a rigid object", REPLAY.rigid.moved("object_root_pos", 0.2), 10 * 0.2),
    ):
        cases.add("DX3", f"reward of {name}", rollout, {"task_reward.mean": math.exp(-cost)})
    drawer = REPLAY.having(joint_types=["prismatic"])
    cases.add("DX3", "metres are no angle", drawer, {"task_reward.mean": None})
