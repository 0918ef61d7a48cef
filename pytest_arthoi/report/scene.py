"""What the replay draws: both skeletons, and as much of the object as the file holds.

It reads the rollout alone and no protocol, so it gives no verdict away. The simulated side runs for
as long as it is finite, past the cut too: that is where a fall can be seen.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.report.page import packed
from pytest_arthoi.report.skeleton import infer_parents
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.storage.files import StrPath

_MOVING = (
    *("body_pos", "link_pos", "link_quat"),
    *("object_root_pos", "object_root_quat", "object_joint_pos"),
)
SCENE_ARRAYS = frozenset(_MOVING) | {f"ref_{name}" for name in _MOVING}
"""The per-frame arrays to keep in memory for a replay."""
_MOST_POINTS = 200
_MOST_INFERRED_BODIES = 300


def shown_frames(rollout: Rollout) -> int:
    """Return how many simulated frames really ran and can be drawn."""
    return min(rollout.valid_frames, rollout.finite_frames)


def scene_data(
    rollout: Rollout, frames: NDArray[np.intp], model_file: StrPath | None = None
) -> dict[str, Any]:
    """Return the replay of these frames. `model_file` gives the object a shape that it lacks.

    `undrawn` says what the replay cannot show. It names no file, as raters read it too.
    """
    model, lack = None, ""
    if not (rollout.holds("link_pos") and rollout.holds("link_points")):
        lack = "the rollout does not hold its shape, and no model file is given"
        if model_file is not None:
            from pytest_arthoi.report.object_model import ObjectModel, Undrawable  # imports MuJoCo

            try:
                model = ObjectModel(model_file, rollout)
            except Undrawable as cause:
                lack = str(cause)
    simulated = frames[: frames.searchsorted(shown_frames(rollout))]
    data: dict[str, Any] = {
        "fps": rollout.fps,
        "total": rollout.scheduled_frames,
        "ran": shown_frames(rollout),
        "frames": packed(frames),
        "y_up": rollout.up_axis == 1,
        "parents": _parents(rollout),
        "root": rollout.root_body,
        "undrawn": _undrawn(rollout, "" if model else lack, model.absent if model else 0),
        **{name: names_in(rollout, name) for name in ("body_names", "joint_names", "joint_types")},
    }
    if rollout.holds("object_joint_goal"):
        data["goal"] = rollout["object_joint_goal"].tolist()
    for side, prefix, rows in (("simulated", "", simulated), ("reference", "ref_", frames)):
        held = (name for name in _MOVING if rollout.holds(prefix + name))
        arrays = {name: rollout[prefix + name].take(rows, axis=0) for name in held}
        arrays |= model.poses(prefix, rows) if model else {}
        if "body_pos" in arrays:
            arrays |= _about_the_root(arrays.pop("body_pos"), rollout.root_body)
        data[side] = {name: packed(array) for name, array in arrays.items()}
    if model:
        return data | {"link_points": packed(model.points), "moving": model.moving}
    moved = names_in(rollout, "joint_links")
    data["moving"] = [name in moved or not moved for name in names_in(rollout, "link_names")]
    if rollout.holds("link_points"):
        points = rollout["link_points"]
        data["link_points"] = packed(points[:, :: 1 + points.shape[1] // _MOST_POINTS])
    return data


def _undrawn(rollout: Rollout, lack: str, absent_meshes: int) -> str:
    has_robot = rollout.holds("body_pos") or rollout.holds("ref_body_pos")
    sentences = [] if has_robot else ["The rollout has no bodies, so no robot is drawn."]
    if lack:
        sentences.append(f"The object is not drawn: {lack}.")
    if absent_meshes:
        sentences.append(f"Meshes of the model that cannot be read: {absent_meshes}.")
    return " ".join(sentences)


@np.errstate(all="ignore")  # A diverging rollout may overflow.
def _about_the_root(positions: Floats, root: int) -> dict[str, NDArray[Any]]:
    """The bodies are most of a page. As whole millimetres from the root they take half the room."""
    offsets_mm = np.rint(1000 * (positions - positions[:, root, np.newaxis]))
    return {"root_pos": positions[:, root], "body_mm": offsets_mm.clip(-3e4, 3e4).astype(np.int16)}


def names_in(rollout: Rollout, name: str) -> list[str]:
    """Return a list of names, which is empty if the rollout does not hold it."""
    return rollout.names(name) if rollout.holds(name) else []


def _parents(rollout: Rollout) -> list[int]:
    if rollout.holds("body_parents"):
        parents: list[int] = rollout["body_parents"].tolist()
        return parents
    if rollout.holds("ref_body_pos"):
        positions = rollout["ref_body_pos"]
    elif rollout.holds("body_pos") and shown_frames(rollout):
        positions = rollout["body_pos"][: shown_frames(rollout)]
    else:
        return []
    if not 0 < positions.shape[1] <= _MOST_INFERRED_BODIES:
        return []
    return infer_parents(positions, names_in(rollout, "body_names"), rollout.root_body)
