"""A training batch against plain NumPy and against a loop: `python -m benchmarks.batch`."""

import tracemalloc
from functools import partial
from typing import Any

import numpy as np

from benchmarks.engine import PROTOCOL, rollout, two_mpjpes
from benchmarks.timing import best_seconds, show
from pytest_arthoi import evaluate, evaluate_batch
from pytest_arthoi.rollout.axes import rows_of

LAYOUT = {
    "schema_version": 1,
    "arrays": {"termination": "termination", "valid_frames": "valid_frames"},
}


def batch(size: int, frames: int = 300, bodies: int = 52, short: float = 0) -> dict[str, Any]:
    """Return noisy environments with one reference. The share `short` of them falls early."""
    random, arrays = np.random.default_rng(size), rollout(frames, bodies)
    for name in [name for name in arrays if rows_of(name) == "S"]:
        noise = random.random((size, *arrays[name].shape), np.float32)
        noise *= 0 if name == "object_actuation" else 0.01
        arrays[name] = np.add(noise, arrays[name], out=noise)
    falls = random.random(size) < short
    arrays["valid_frames"] = np.where(falls, random.integers(1, frames, size), frames)
    return arrays | {"termination": np.where(falls, "fall", "completed")}


def all_mpjpes(a: Any, b: Any) -> None:
    """Both MPJPEs of every environment, in one expression each."""
    np.linalg.norm(a - b, axis=-1).mean(axis=(1, 2))
    np.linalg.norm((a - a[:, :, :1]) - (b - b[:, :1]), axis=-1).mean(axis=(1, 2))


def compare(label: str, arrays: dict[str, Any], target: float | None = None, **how: Any) -> None:
    bodies, reference = arrays["body_pos"], arrays["ref_body_pos"]
    own = [name for name in arrays if rows_of(name) == "S" or name in LAYOUT["arrays"]]

    def loop() -> None:
        for index in range(len(bodies)):
            evaluate(arrays | {name: arrays[name][index] for name in own}, PROTOCOL)

    ours, at_once, in_turn, looped = best_seconds(
        lambda: evaluate_batch(arrays, PROTOCOL, **how).summary(),
        partial(all_mpjpes, bodies, reference),
        lambda: [two_mpjpes(each, reference) for each in bodies],
        loop,
    )
    show(f"{label} ({ours:.3f} s) / two MPJPEs at once", ours / at_once, at_most=target)
    show("  / two MPJPEs, environment by environment", ours / in_turn, at_most=target)
    show("  / a loop over `evaluate`", ours / looped)


def main() -> None:
    arrays = batch(1024)
    compare("1,024 × 300 × 52", arrays, 0.4)
    tracemalloc.start()
    evaluate_batch(arrays, PROTOCOL).table()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    show("  extra memory / arrays", peak / sum(a.nbytes for a in arrays.values()), at_most=0.25)
    compare("the same through a layout", arrays, layout=LAYOUT)
    compare("the same, 30 % falling early", batch(1024, short=0.3))
    compare("4,096 × 100 × 15", batch(4096, 100, 15))
    compare("16 × 3,000 × 52", batch(16, 3000))


if __name__ == "__main__":
    main()
