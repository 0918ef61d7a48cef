"""Make a recorded run the reference for other runs."""

from collections.abc import Sequence

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.axes import NAMED_BY
from pytest_arthoi.rollout.reader import read_rollout
from pytest_arthoi.rollout.recorder.names import Array
from pytest_arthoi.rollout.recorder.reference import MOTION, marked_joints
from pytest_arthoi.rollout.sources import RolloutSource, naming


def reference_from(
    run: RolloutSource, *, joints: Sequence[str] | None = None, min_force_n: float = 1.0
) -> dict[str, Array]:
    """Return a recorded run as the reference for other runs, contact included.

    Args:
        run: A rollout's file or arrays. Its simulated side becomes the reference.
        joints: The object's joints that the task is about. The default is the run's own choice,
            such as the joints of its goal, or else the joints that move.
        min_force_n: From this force on, a part is in contact with a link. Keep it equal to the
            protocol's, so that the run passes against itself.

    Returns:
        Arrays for the `reference` of `Recorder` and of `record_episodes`.
    """
    rollout = read_rollout(run)
    frames = min(rollout.valid_frames, rollout.finite_frames)
    with naming(run):
        if rollout.termination == "crash" or frames < max(2, rollout.valid_frames):
            raise RolloutError("has crashed or has fewer than 2 frames; choose another run")
        kept = ("fps", "joint_active", "object_joint_goal", *NAMED_BY.values())
        arrays = {key: rollout[key] for key in kept if key in rollout}
        for key in MOTION:
            if (own := key.removeprefix("ref_")) in rollout:
                arrays[key] = rollout[own][:frames]
        if "contact_force" in rollout:
            arrays["ref_contact"] = rollout["contact_force"][:frames].astype(float) >= min_force_n
        if joints is not None:
            active = marked_joints("joints", joints, arrays)
            if (active > arrays.get("joint_active", True)).any():  # Some of them have no goal.
                arrays.pop("object_joint_goal", None)
            arrays["joint_active"] = active
    return arrays
