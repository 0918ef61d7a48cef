"""Cases of the papers on articulated objects: ArtiGrasp, DragMesh-2, CHORD and DexMachina."""

import math

import numpy as np

from pytest_arthoi.protocols.papers.replay import FRAMES, REPLAY, Replay, Z
from pytest_arthoi.protocols.papers.sheet import PASSES, Sheet, fails, passed

LAST, ONCE, LATE = np.s_[99:], np.s_[40:41], np.s_[50:]


def artigrasp(sheet: Sheet) -> None:
    def lifted(metres: float, frames: slice = LATE) -> Replay:
        return REPLAY.moved("object_root_pos", metres, frames, Z)

    held, lost = passed("grasp", True), passed("grasp", False)
    sheet.limit("AG1", "lift", 0.1, lifted, under=lost, over=held, at="under")
    sheet.limit("AG1", "force", 1.0, lifted(0.2).pressing, under=lost, over=held, at="over")
    sheet.add("AG1", "dropped before the end", lifted(0.2, np.s_[50:99]), lost)
    sheet.add("AG1", "left on a shelf", lifted(0.2).pressing(0, LAST), lost)
    sheet.add("AG1", "lowered is not lifted", lifted(-0.2), lost)
    sheet.add("AG1", "no forces", lifted(0.2).without("contact_force"), passed("grasp", None))

    opened, shut = passed("articulation", True), passed("articulation", False)
    sheet.limit("AG2", "turn", 0.3, REPLAY.opening, under=shut, over=opened, at="under")
    sheet.add("AG2", "slips back at the end", REPLAY.set("object_joint_pos", 0.1, LAST), shut)
    sheet.add("AG2", "either direction counts", REPLAY.opening(-0.4), opened)
    sheet.add("AG2", "a rigid object has none", REPLAY.rigid, passed("articulation", None))
    sheet.refuses("AG2", "a drawer", REPLAY.having(joint_types=["prismatic"]))
    sheet.refuses("AG2", "a joint without its reference", REPLAY.without("ref_object_joint_pos"))

    sheet.verdict_basics("AG3", "object_root_quat")
    for reason, limit, rollout_at in (
        ("position", 0.05, lambda m: REPLAY.moved("object_root_pos", m, LAST)),
        ("angle", 0.2, lambda rad: REPLAY.turned("object_root_quat", rad, LAST)),
        ("articulation", 0.5, lambda rad: REPLAY.opening(1 - rad)),
    ):
        sheet.error_limit("AG3", reason, limit, rollout_at, may_equal=False)
    sheet.add("AG3", "only the end counts", REPLAY.moved("object_root_pos", 1, np.s_[:99]), PASSES)
    figures = {"hinge.final_error_rad": 0.25, "base_drift.final_mm": 200}
    sheet.add("AG4", "error and displacement", lifted(0.2).opening(0.75), figures)


def dragmesh2(sheet: Sheet) -> None:
    sheet.verdict_basics("DM1", "ref_object_joint_pos", rigid=False)
    short = {**fails("progress"), **passed("attached", False)}
    far = {**PASSES, **passed("attached", True)}
    sheet.limit("DM1", "share of the range", 0.5, REPLAY.opening, under=short, over=far, at="over")
    swings_shut = REPLAY.set("object_joint_pos", 0, LATE)
    figures = {"stroke.progress": 0, "stroke.peak_progress": 0.98}
    sheet.add("DM1 DM2", "reaching it once is enough", swings_shut, PASSES, figures)
    closing = REPLAY.having(ref_object_joint_pos=1 - REPLAY["ref_object_joint_pos"])
    sheet.add("DM1", "an open door that is never closed", closing.set("object_joint_pos", 1), short)
    sheet.add("DM1", "a door that is closed", closing.opening(1), PASSES, {"stroke.progress": 1})
    sheet.add("DM1", "a drawer", REPLAY.having(joint_types=["prismatic"]).opening(0.6), PASSES)
    sheet.refuses("DM1", "a reference at rest", REPLAY.set("ref_object_joint_pos", 0))
    sheet.add("DM2", "overshoot is not clipped", REPLAY.opening(1.2), {"stroke.progress": 1.2})
    sheet.add("DM2", "the wrong way is 0", REPLAY.opening(-1), {"stroke.progress": 0})

    acting = REPLAY.having(action=np.full((FRAMES, 4), 0.98))
    saturated = acting.set("action", -0.99, np.s_[:10, 0]).set("action", 1, np.s_[5:20, 1])
    sheet.add("DM3", "frames count and not actions", saturated, {"control.clip099": 0.2})
    sheet.add("DM3", "no actions", REPLAY, {"control.clip099": None})

    kept = {"detachment.detached": False, **passed("attached", True), **PASSES}
    detached = {"detachment.detached": True, **passed("attached", False), **PASSES}

    def slips(metres: float) -> Replay:
        return REPLAY.apart(metres, np.s_[10:11])

    def lets_go_at(share: float) -> Replay:
        return REPLAY.set("object_joint_pos", share, np.s_[20:30]).apart(0.3, np.s_[20:30])

    sheet.limit("DM4", "distance", 0.1, slips, under=kept, over=detached, at="under")
    sheet.limit("DM4", "share done", 0.5, lets_go_at, under=detached, over=kept, at="over")
    sheet.add("DM4", "far before it attaches", REPLAY.apart(0.3, np.s_[:10]), kept)
    sheet.add("DM4", "no distances", REPLAY.without("distance"), passed("attached", None), PASSES)


def chord(sheet: Sheet) -> None:
    sheet.verdict_basics("CH1", "object_root_quat")
    for reason, limit, rollout_at in (
        ("position", 0.15, lambda m: REPLAY.moved("object_root_pos", m, ONCE)),
        ("rotation", math.radians(40), lambda rad: REPLAY.turned("object_root_quat", rad, ONCE)),
    ):
        sheet.error_limit("CH1", reason, limit, rollout_at, may_equal=True)
    sheet.add("CH1", "the hinge is not watched", REPLAY.opening(0), PASSES)
    ended = REPLAY.moved("object_root_pos", 1, ONCE)
    sheet.add("CH2", "40 frames survived", ended, {"survival.seconds": 0.8, "survival.ratio": 0.4})
    sheet.add("CH2", "a cut counts", REPLAY.having(valid_frames=25), {"survival.ratio": 0.25})


def dexmachina(sheet: Sheet) -> None:
    def off(metres: float) -> Replay:
        return REPLAY.moved("link_pos", metres)

    lid = np.s_[:, 1]
    no_verdict = {"success": None, "failure_reason": None}
    perfect = {"sweep.auc": 1, "task_reward.mean": 1}
    sheet.add("DX2 DX3", "a perfect replay has no verdict", REPLAY, no_verdict, perfect)
    moved = REPLAY.moved("link_pos", 0.06, lid)
    sheet.add("DX1", "one link of two is 60 mm off", moved, {"link_tracking.add_mm": 30})
    # A turn of 60° moves a point by as much as its distance from the axis.
    turned = REPLAY.turned("link_quat", math.pi / 3, lid)
    sheet.add("DX1", "one link of two is turned", turned, {"link_tracking.add_mm": 50})
    for place, limit in enumerate((0.01, 0.02, 0.04, 0.06, 0.08, 0.1)):
        under, over = ({f"sweep.shares.{place}": share} for share in (1, 0))
        sheet.limit("DX2", f"grid point {place}", limit, off, under=under, over=over, at="over")
    sheet.add("DX2", "trapezoids", off(0.03), {"sweep.auc": (0.02 / 2 + 0.06) / 0.09})
    halves = {"sweep.auc": 0.5, "task_reward.mean": 0.5}
    sheet.add("DX2 DX3", "frames that never ran count", REPLAY.having(valid_frames=50), halves)
    sheet.add("DX2", "no points", REPLAY.without("link_points"), {"sweep.auc": None})
    for name, rollout, cost in (
        ("position", REPLAY.moved("object_root_pos", 0.1), 10 * 0.1),
        ("rotation", REPLAY.turned("object_root_quat", 0.3), 1 * 0.3),
        ("joint", REPLAY.having(object_joint_pos=REPLAY["object_joint_pos"] + 0.1), 5 * 0.1),
        ("a rigid object", REPLAY.rigid.moved("object_root_pos", 0.2), 10 * 0.2),
    ):
        sheet.add("DX3", f"reward of {name}", rollout, {"task_reward.mean": math.exp(-cost)})
    drawer = REPLAY.having(joint_types=["prismatic"])
    sheet.add("DX3", "metres are no angle", drawer, {"task_reward.mean": None})
