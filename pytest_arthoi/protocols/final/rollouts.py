"""Generated rollouts with what only version 2 reads: riding links, and a motor that keeps on."""

import numpy as np

from pytest_arthoi.conformance.generate.recipe import Recipe, pick, stretches
from pytest_arthoi.conformance.sketch import Arrays, updated


def with_handles_and_motors(arrays: Arrays, recipe: Recipe) -> Arrays:
    """Return the rollout with a tree of its links and with actuation, if the recipe has them."""
    if recipe.twist("more pairs") and (rng := recipe.stream("tree")).random() < 0.7:
        order = rng.permutation(len(arrays["link_names"]))
        parents = np.full(len(order), -1)
        for place in range(1, len(order)):
            parents[order[place]] = order[rng.integers(place)]
        arrays = updated(arrays, link_parents=parents)
    if recipe.twist("drive") and "object_actuation" in arrays:
        rng, effort = recipe.stream("motor"), arrays["object_actuation"].copy()
        for column in range(effort.shape[1] * (rng.random() < 0.7)):
            effort[stretches(rng, len(effort), 16), column] += pick(rng, (-1, 1, 2**-10, -(2**-9)))
        arrays = updated(arrays, object_actuation=effort)
    return arrays
