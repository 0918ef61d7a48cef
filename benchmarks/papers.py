"""All protocols against one, and penetration against trimesh: `python -m benchmarks.papers`."""

import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from benchmarks import engine
from benchmarks.timing import best_seconds, show
from pytest_arthoi import evaluate, load_protocol
from pytest_arthoi.engine import load_protocols
from pytest_arthoi.metric import evaluate_many

FRAMES, TRIMESH_FRAMES = 300, 3


def with_every_array(frames: int) -> dict[str, Any]:
    """Return the engine's benchmark rollout, with all that the papers read but meshes."""
    arrays, random = engine.rollout(frames), np.random.default_rng(0)

    def noise(*shape: int) -> Any:
        return random.normal(0, 0.02, shape).astype(np.float32)

    kinds = ["body"] * 16 + ["foot"] * 4 + ["wrist"] * 2 + ["finger"] * 30  # as in SMPL-H
    arrays["body_names"] = np.array([f"{kind}{b}" for b, kind in enumerate(kinds)])
    for side in ("", "ref_"):
        arrays |= {
            f"{side}link_pos": noise(frames, 2, 3),
            f"{side}link_quat": 1 + noise(frames, 2, 4),
            f"{side}dof_pos": noise(frames, 29),
        }
    return arrays | {
        "link_points": noise(2, 32, 3),
        "contact_distance": noise(frames, 5, 2),
        "action": noise(frames, 29),
        "substep_frames": np.array([10, 100]),
    }


def all_against_one(label: str, rollout: Any) -> None:
    protocols = load_protocols(["all"])
    applicable = sum(isinstance(result, dict) for result in evaluate_many(rollout, protocols))
    one, every, diagnosed = best_seconds(
        partial(evaluate, rollout, engine.PROTOCOL),
        partial(evaluate_many, rollout, protocols),
        partial(evaluate, rollout, load_protocol(engine.PROTOCOL, diagnostics=True)),
    )
    show(f"{label}: {applicable} protocols / final_metrics_v1", every / one, at_most=3)
    show(f"{label}: with diagnostics / without", diagnosed / one)


def penetration() -> None:
    """A body of 10,242 vertices walks into a sphere of 1,280 faces, and out again."""
    body, thing = trimesh.creation.icosphere(5), trimesh.creation.icosphere(3, radius=0.3)
    path = np.outer(0.55 - 0.15 * np.sin(np.linspace(0, np.pi, FRAMES)), [1, 0, 0])
    skin = (body.vertices * [0.2, 0.25, 0.85] + path[:, np.newaxis]).astype(np.float32)
    arrays = {
        "fps": 30,
        "skin_points": skin,
        "skin_faces": body.faces,
        "link_pos": np.zeros((FRAMES, 1, 3)),
        "link_quat": np.tile([1.0, 0, 0, 0], (FRAMES, 1, 1)),
        "mesh_points": thing.vertices,
        "mesh_faces": thing.faces,
        "mesh_face_links": np.zeros(len(thing.faces), dtype=int),
    }
    # Every frame would take trimesh minutes, so a few are timed, spread over the walk.
    sample = skin[FRAMES // (2 * TRIMESH_FRAMES) :: FRAMES // TRIMESH_FRAMES]
    start = time.perf_counter()
    for points in sample:
        trimesh.proximity.signed_distance(thing, points)
    theirs = (time.perf_counter() - start) * FRAMES / len(sample)
    for what, figure in ("depth", ".max_depth_mm"), ("depth and volume", ""):
        report = [f"mesh_penetration{figure}"]
        protocol = {"metrics": {"schema_version": 1, "protocol": "meshes", "report": report}}
        (ours,) = best_seconds(partial(evaluate, arrays, protocol))
        show(f"trimesh on each frame / {what} ({ours:.2f} s)", theirs / ours, at_least=5)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for frames in (300, 3_000, 30_000):
            arrays, path = with_every_array(frames), Path(folder, "common_rollout.npz")
            all_against_one(f"{frames:,} frames, in memory", arrays)
            unnamed = {name: array for name, array in arrays.items() if name != "body_names"}
            all_against_one(f"{frames:,} frames, unnamed bodies", unnamed)
            for save in (np.savez, np.savez_compressed):
                save(path, **arrays)
                all_against_one(f"{frames:,} frames, {save.__name__}", path)
    penetration()


if __name__ == "__main__":
    main()
