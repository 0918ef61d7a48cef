"""Generated rollouts for the published protocols."""

from importlib.util import find_spec

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.conformance.generate.recipe import Recipe
from pytest_arthoi.conformance.sketch import Arrays, cut
from pytest_arthoi.engine import Protocol
from pytest_arthoi.protocols.papers.replay import FRAMES, REPLAY

HAS_MESH_EXTRA = all(map(find_spec, ("igl", "manifold3d")))


def generated(recipe: Recipe, protocol: Protocol) -> Arrays:
    """Return a rollout that strays from a moving reference, each array by an amount of its own."""
    random = recipe.stream("wandering")
    meshes = HAS_MESH_EXTRA and "mesh_points" in protocol.arrays

    def walk(name: str, reach: float) -> NDArray[np.float64]:
        return np.cumsum(random.normal(0, reach / FRAMES**0.5, np.shape(REPLAY[name])), axis=0)

    def strays() -> float:
        return float(random.choice([0.003, 0.03, 0.1, 0.4], p=[0.4, 0.3, 0.2, 0.1]))

    rollout = REPLAY.poking(random.uniform(-0.01, 0.04)) if meshes else REPLAY
    for name in (
        f"{pose}_{part}" for pose in ("body", "object_root", "link") for part in ("pos", "quat")
    ):
        reference = REPLAY[name] + walk(name, 0.03)
        rollout = rollout.having(
            **{f"ref_{name}": reference, name: reference + walk(name, strays())}
        )
    start = int(random.integers(FRAMES))
    spell = np.s_[start : start + int(random.choice([0, 0, 10, 20, 40]))]
    rollout = (
        rollout.opening(random.uniform(0, 1.3))
        .pressing(random.choice([0, 0.5]), spell)
        .apart(random.uniform(-0.02, 0.3), spell)
        .set("environment_force", 0, np.s_[int(random.integers(FRAMES)) :])
        .having(
            action=random.uniform(-1.05, 1.05, (FRAMES, 3)).clip(-1, 1),
            substep_frames=random.integers(-20, FRAMES, 2).clip(min=-1),
            object_free=True,
        )
    )
    return (
        cut(rollout, int(rng.integers(1, FRAMES)))
        if (rng := recipe.twist("short"))
        else dict(rollout)
    )
