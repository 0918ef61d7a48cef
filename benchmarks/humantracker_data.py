"""Generated stand-ins for HumanTracker's files, for benchmarks and tests. Nothing here is measured.

The robot has the G1's joints and names but made-up sizes, motions are sums of sines, and a
"tracker" is its reference plus a slow error and jitter. Poses come from MuJoCo, frame by frame.
"""

import itertools
import json
from pathlib import Path

import mujoco
import numpy as np

from pytest_arthoi.rollout.humantracker.blocks import BLOCKS, FPS, JOINTS, KEYPOINTS

RUN = "20300101_000000"
CATEGORIES = ("Daily", "Ground", "HighlyDynamic", "Interaction")
_AXES = {"roll": "1 0 0", "yaw": "0 0 1"}


def robot_xml(shin_m: float = 0.3) -> str:
    """Return the MJCF of the stand-in robot, whose soles touch the floor at a height of 0.8 m."""

    def chain(joints: tuple[str, ...], steps: list[str], end: str = "") -> str:
        for joint, step in reversed(list(zip(joints, steps, strict=True))):
            name = joint.removesuffix("_joint")
            body = "torso" if name == "waist_pitch" else name
            tilt = 'euler="10 0 5"' if name.endswith("shoulder_pitch") else ""
            axis = _AXES.get(name.rpartition("_")[2], "0 1 0")
            end = (
                f'<body name="{body}_link" pos="{step}" {tilt}><geom size=".02"/>'
                f'<joint name="{joint}" axis="{axis}"/>{end}</body>'
            )
        return end

    legs = arms = ""
    for side, y, leg, arm in (("left", 0.1, 0, 15), ("right", -0.1, 6, 22)):
        steps = [f"0 {y} -.1", "0 0 -.03", "0 0 -.1", "0 0 -.213", f"0 0 {-shin_m}", "0 0 -.02"]
        legs += chain(JOINTS[leg : leg + 6], steps, f'<site name="{side}_foot" pos=".04 0 -.037"/>')
        steps = [f"0 {y} .25", f"0 {y / 2} 0", "0 0 -.1", "0 0 -.1", *[".06 0 0"] * 3]
        arms += chain(JOINTS[arm : arm + 7], steps)
    trunk = chain(JOINTS[12:15], ["0 0 0", "0 0 .04", "0 0 .01"], arms)
    pelvis = f'<body name="pelvis"><freejoint/><geom size=".05"/>{legs}{trunk}</body>'
    return f"<mujoco><worldbody>{pelvis}</worldbody></mujoco>"


def heading_frame(qpos: np.ndarray) -> np.ndarray:
    """Return G(qpos) as a 4 × 4 pose."""
    w, x, y, z = qpos[3:7]
    yaw = np.arctan2(2 * (x * y + w * z), w * w + x * x - y * y - z * z)
    cos, sin = np.cos(yaw), np.sin(yaw)
    return np.array([[cos, -sin, 0, qpos[0]], [sin, cos, 0, qpos[1]], [0, 0, 1, 0], [0, 0, 0, 1]])


class StandIn:
    """Makes motions and rollouts of the stand-in robot."""

    def __init__(self, seed: int = 0) -> None:
        self.random = np.random.default_rng(seed)
        self.model = mujoco.MjModel.from_xml_string(robot_xml())
        self.data = mujoco.MjData(self.model)
        self.bodies = [self.model.body(name).id for name in KEYPOINTS]

    def _waves(self, frames: int, columns: int, size: float) -> np.ndarray:
        hertz, phase = self.random.uniform((0.1, 0), (0.8, 7), (columns, 2)).T
        return size * np.sin(2 * np.pi * hertz * np.arange(frames)[:, None] / FPS + phase)

    def _state(self, path: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """From position, rotation vector and joints (T, 35) to qpos, qvel and poses in G."""
        angle = np.linalg.norm(path[:, 3:6], axis=1, keepdims=True)
        quat = np.hstack([np.cos(angle / 2), path[:, 3:6] * np.sinc(angle / (2 * np.pi)) / 2])
        qpos = np.hstack([path[:, :3], quat, path[:, 6:]]).astype(np.float32)
        poses = np.tile(np.eye(4), (len(qpos), len(KEYPOINTS), 1, 1))
        for row, pose in zip(qpos.astype(float), poses, strict=True):
            self.data.qpos = row
            mujoco.mj_kinematics(self.model, self.data)
            pose[:, :3, :3] = self.data.xmat[self.bodies].reshape(-1, 3, 3)
            pose[:, :3, 3] = self.data.xpos[self.bodies]
            pose[:] = np.linalg.inv(heading_frame(row)) @ pose
        qvel = np.diff(path, axis=0, prepend=path[:1]) * FPS
        return qpos, qvel.astype(np.float32), poses.astype(np.float32)

    def motion(self, frames: int) -> dict[str, np.ndarray]:
        """Return the arrays of a source motion, and its `path`, from which rollouts are made."""
        path = self._waves(frames, 35, 0.3) * np.r_[1, 1, 0.1, 0.3, 0.3, 9, np.ones(29)]
        path[:, 2] += 0.8
        qpos, qvel, poses = self._state(path)
        contact = (poses[:, [3, 6], 2, 3] < 0.09).astype(np.float32)
        arrays = {"qpos": qpos, "qvel": qvel, "kpt2gv_pose": poses, "foot_contact": contact}
        return arrays | {"path": path}

    def rollout(
        self, motion: dict[str, np.ndarray], *, error: float = 0.05, jitter: float = 0.0
    ) -> dict[str, np.ndarray]:
        """Return an exported rollout. Blocks that no metric reads hold faint noise."""
        frames = len(motion["path"])
        target = motion["path"] + self._waves(frames, 35, error)
        path = target.copy()
        path[:, 6:] += jitter * self.random.standard_normal((frames, 29))
        qpos, qvel, poses = self._state(path)
        ahead = motion["kpt2gv_pose"][np.minimum(np.arange(frames) + 1, frames - 1)]
        noise = {key: self.random.normal(0, 0.01, (frames, n)) for key, n in BLOCKS.items()}
        blocks = noise | {
            "qpos": qpos,
            "qvel": qvel,
            "ref_pose": motion["qpos"][:, :7],
            "ref_joint_pos": motion["qpos"][:, 7:],
            "ref_joint_vel": motion["qvel"][:, 6:],
            "ref_foot_contact": motion["foot_contact"],
            "sensor_pose": qpos[:, :7],
            "imu_pose": qpos[:, :7],
            "motor_target": target[:, 6:],
            "joint_pos": qpos[:, 7:],
            "joint_vel": qvel[:, 6:],
            "acu_kpt2gv_pose": poses.reshape(frames, -1),
            "next_ref2acu_kpt_pose": (np.linalg.inv(poses) @ ahead).reshape(frames, -1),
        }
        return {key: np.ascontiguousarray(block, np.float32) for key, block in blocks.items()}


def write_motions(folder: Path, motions: dict[str, dict[str, np.ndarray]]) -> None:
    """Write source motions, named like `Daily/walk`, and their `test.json`."""
    for name, arrays in motions.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        np.savez_compressed(folder / f"{name}.npz", **arrays)
    listed = [{"path": f"{name}.npz", "category": name.split("/")[0]} for name in motions]
    (folder / "test.json").write_text(json.dumps(listed))


def write_rollout(
    root: Path, tracker: str, motion: str, blocks: dict[str, np.ndarray], **meta: object
) -> Path:
    """Add the rollout of a motion, named like `Daily/walk`, to the export at `root`."""
    motion_id = motion.replace("/", "_")
    line = {
        "motion_id": motion_id,
        "tracker": tracker,
        "category": motion.split("/")[0],
        "source_motion_path": f"/elsewhere/motions/{motion}.npz",
        "log_folder": f"{RUN}_{tracker}_['rlhf_rollout']",
        "npz_name": f"{RUN}_{motion_id}.npz",
        "fps": FPS,
        "num_frames": len(blocks["qpos"]),
        "truncated_nonfinite_at": None,
    } | meta
    path = root / str(line["log_folder"]) / "traj_csv" / str(line["npz_name"])
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(path, **blocks)
    with (root / "rollouts.jsonl").open("a") as index:
        print(json.dumps(line), file=index)
    return path


def write_preferences(folder: Path, annotations: list[dict], per_file: int = 100) -> None:
    """Write annotations as numbered Parquet files."""
    import pyarrow.parquet

    rows = [
        {
            "record_idx": index,
            "record_id": annotation["record_id"],
            "pair_id": annotation["pair_id"],
            "choice_type": annotation["preference"]["choice_type"],
            "invalid": annotation["preference"]["choice_type"] == "bad_traj",
            "annotation_json": json.dumps(annotation),
        }
        for index, annotation in enumerate(annotations)
    ]
    folder.mkdir(parents=True, exist_ok=True)
    for first in range(0, len(rows), per_file):
        part = rows[first : first + per_file]
        name = f"hf_records_idx_{first:06}-{first + len(part) - 1:06}.parquet"
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(part), folder / name)


def annotation(
    record: int, motion: str, clips: list[tuple[str, object]], rows: range, preferred: int | None
) -> dict:
    """Return one record, which compares `rows` of two (tracker, file) of a motion."""
    return {
        "record_id": f"record{record}",
        "pair_id": f"pair{record}",
        "motion_id": motion.replace("/", "_"),
        "category": motion.split("/")[0],
        "tracker_pair_key": "|".join(sorted(tracker for tracker, _ in clips)),
        "meta": {"annotator_id": "generated"},
        "preference": {
            "choice_type": "similar" if preferred is None else "preference",
            "preferred_candidate_idx": preferred,
        },
        "candidates": [
            {"candidate_idx": index, "tracker": tracker, "traj_path": str(path)}
            | {"start_frame": rows.start, "end_frame": rows.stop}
            for index, (tracker, path) in enumerate(clips)
        ],
    }


def smoother_wins(root: Path, motions: int, frames: int, seed: int = 0) -> list[dict]:
    """Export four trackers to `root`, and return preferences for the smoother clip of each pair.

    Which tracker jitters most is drawn anew for each motion, and each has a slow error of its own
    that is larger than the jitter. Neither a tracker's name nor its accuracy gives the label away.
    """
    stand_in, annotations = StandIn(seed), []
    for number in range(motions):
        name, motion = f"{CATEGORIES[number % 4]}/{number}", stand_in.motion(frames)
        jitters = stand_in.random.permutation([0.002, 0.006, 0.015, 0.035])
        clips = []
        for tracker, jitter in zip("abcd", jitters, strict=True):
            error = stand_in.random.uniform(0.05, 0.3)
            blocks = stand_in.rollout(motion, error=error, jitter=jitter)
            clips.append((tracker, write_rollout(root, tracker, name, blocks).relative_to(root)))
        for i, j in itertools.combinations(range(4), 2):
            pair, smoother = [clips[i], clips[j]], int(jitters[j] < jitters[i])
            annotations.append(annotation(len(annotations), name, pair, range(frames), smoother))
    return annotations


def shuffled_labels(annotations: list[dict], seed: int = 0) -> list[dict]:
    """Return the same records with their choices dealt out at random."""
    order = np.random.default_rng(seed).permutation(len(annotations))
    return [
        record | {"preference": annotations[other]["preference"]}
        for record, other in zip(annotations, order, strict=True)
    ]
