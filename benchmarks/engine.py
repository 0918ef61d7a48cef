"""The engine against plain NumPy and against reading the file: `python -m benchmarks.engine`."""

import tempfile
import tracemalloc
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.timing import best_seconds, show
from pytest_arthoi import evaluate

PROTOCOL = "final_metrics_v1"


def rollout(
    frames: int, bodies: int = 52, joints: int = 1, links: int = 2, dtype: str = "float32"
) -> dict[str, Any]:
    """Return a noisy rollout whose joints open or close once every 300 frames."""
    random = np.random.default_rng(frames)

    def noisy(values: Any, scale: float) -> Any:
        return (values + random.normal(0, scale, np.shape(values))).astype(dtype)

    opening = 0.5 - 0.5 * np.clip(1.3 * np.cos(np.pi * np.arange(frames) / 300), -1, 1)
    reference = {
        "object_joint_pos": noisy(opening[:, None].repeat(joints, axis=1), 0),
        "body_pos": noisy(np.zeros((frames, bodies, 3)), 0.3),
        "body_quat": noisy(np.zeros((frames, bodies, 4)), 1),
        "object_root_pos": noisy(np.zeros((frames, 3)), 0),
        "object_root_quat": noisy(np.ones((frames, 4)), 0),
    }
    touching = np.zeros((frames, 5, links), dtype=bool)
    touching[:, 0, 1] = True
    return {
        "fps": np.array(50.0),
        "joint_names": np.array([f"joint{j}" for j in range(joints)]),
        "joint_types": np.array(["revolute"] * joints),
        "joint_links": np.array([f"link{1 + j % (links - 1)}" for j in range(joints)]),
        "link_names": np.array([f"link{k}" for k in range(links)]),
        "body_names": np.array([f"body{b}" for b in range(bodies)]),
        "part_names": np.array([f"part{h}" for h in range(5)]),
        **{f"ref_{name}": values for name, values in reference.items()},
        **{name: noisy(values, 0.02) for name, values in reference.items()},
        "ref_contact": touching,
        "contact_force": np.abs(noisy(touching * 5.0, 0.3)) * (random.random((frames, 1, 1)) > 0.1),
        "part_force": np.abs(noisy(touching.any(axis=2) * 5.0, 0.3)),
        "environment_force": np.zeros((frames, links), dtype),
        "object_actuation": np.zeros((frames, joints), dtype),
    }


def untuned(frames: int) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield rollouts unlike the usual one, each in one respect."""
    usual, time = rollout(frames), np.arange(frames)[:, np.newaxis]

    def with_joint(angles: Any) -> dict[str, Any]:
        return usual | {"object_joint_pos": angles + 0.01, "ref_object_joint_pos": angles}

    yield "float64", rollout(frames, dtype="float64")
    yield "15 bodies", rollout(frames, bodies=15)
    yield "20 active joints", rollout(frames, joints=20)
    yield "50 links", rollout(frames, links=50)
    yield f"{frames // 15} phases", with_joint(np.cos(np.pi * time / 15))
    jitter = np.random.default_rng(0).normal(0, 0.02, time.shape)
    yield "a noisy reference", with_joint(usual["ref_object_joint_pos"] + jitter)
    away = np.array([100, 0, 0], dtype=np.float32)
    yield "100 m away", usual | {name: usual[name] + away for name in ("body_pos", "ref_body_pos")}


def two_mpjpes(a: Any, b: Any) -> None:
    """What a user would write for the global and the root-aligned MPJPE."""
    np.linalg.norm(a - b, axis=-1).mean()
    np.linalg.norm((a - a[:, :1]) - (b - b[:, :1]), axis=-1).mean()


def from_memory(label: str, arrays: dict[str, Any], target: float | None) -> None:
    plain = partial(two_mpjpes, arrays["body_pos"], arrays["ref_body_pos"])
    ours, theirs = best_seconds(partial(evaluate, arrays, PROTOCOL), plain)
    show(f"{label}: record ({ours * 1e3:.2f} ms) / two MPJPEs", ours / theirs, at_most=target)


def from_files(label: str, arrays: dict[str, Any], path: Path) -> None:
    for save in (np.savez, np.savez_compressed):
        save(path, **arrays)
        ours, theirs = best_seconds(partial(evaluate, path, PROTOCOL), lambda: dict(np.load(path)))
        show(f"{label}: record from {save.__name__} / np.load", ours / theirs, at_most=1.8)
    tracemalloc.start()
    evaluate(path, PROTOCOL)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    show(f"{label}: peak memory / arrays", peak / sum(a.nbytes for a in arrays.values()), at_most=2)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for frames in (300, 3_000, 30_000):
            arrays = rollout(frames)
            from_memory(f"{frames:,} frames", arrays, 0.8 if frames == 300 else 0.4)
            from_files(f"{frames:,} frames", arrays, Path(folder, "common_rollout.npz"))
    for label, arrays in untuned(3_000):
        from_memory(f"3,000 frames, {label}", arrays, 0.4 if label == "float64" else None)
    lists = {name: array.tolist() for name, array in rollout(300).items()}
    ours, theirs = best_seconds(
        partial(evaluate, lists, PROTOCOL), lambda: [np.array(each) for each in lists.values()]
    )
    show("300 frames, lists: record / np.array of each", ours / theirs)


if __name__ == "__main__":
    main()
