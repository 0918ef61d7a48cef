"""Guesses about a skeleton: its bones, and where its parts are. They are only for drawing."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from pytest_arthoi.metrics.utils import Floats

_SAMPLED_FRAMES = 8
_STRETCH_WEIGHT = 10.0
_ACROSS_M = 10.0
_SIDE = re.compile(r"(left|^l_|_l$)|(right|^r_|_r$)", re.IGNORECASE)

_NEAREST = {"hand": ("palm", "gripper", "wrist"), "foot": ("toe", "ankle")}
"""For a part that no body is named after: words of the bodies that lie closest to it."""


@lru_cache(maxsize=1024)
def _words(name: str) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return {
        {"l": "left", "r": "right"}.get(word, word) for word in re.findall(r"[a-z]+|\d+", spaced)
    }


def body_of(part: str, bodies: Sequence[str]) -> int | None:
    """Return the body at which to mark a part, by name: `right_hand` is at the right wrist."""
    if part in bodies:
        return bodies.index(part)
    words = _words(part)
    stand_ins = [words - {word} | {near} for word in words for near in _NEAREST.get(word, ())]
    for wanted in filter(None, (words, *stand_ins)):
        if found := [index for index, body in enumerate(bodies) if wanted <= _words(body)]:
            return found[-1]  # Bodies are listed from the root outwards.
    return None


@lru_cache(maxsize=16)
def _opposite(names: tuple[str, ...]) -> Floats:
    """(B, B): 1 where the names put two bodies on opposite sides."""
    matches = map(_SIDE.search, names)
    side = np.array([0 if match is None else 1 if match[1] else -1 for match in matches])
    return (np.outer(side, side) < 0).astype(np.float64)


def infer_parents(positions: Floats, names: Sequence[str], root: int) -> list[int]:
    """Return the parents of the cheapest tree over the (T, B, 3) bodies, grown from the root.

    A bone is short and keeps its length, so joining two bodies costs their largest distance plus
    ten times its range over the motion. Left is joined to right only if nothing else is left.
    """
    poses = positions[:: -(-len(positions) // _SAMPLED_FRAMES)].astype(np.float64)
    poses -= poses[:, root, np.newaxis]
    products = poses @ poses.transpose(0, 2, 1)
    squares = products.diagonal(axis1=1, axis2=2)
    squared = np.abs(squares[:, np.newaxis] + squares[:, :, np.newaxis] - 2 * products)
    longest, shortest = np.sqrt(squared.max(axis=0)), np.sqrt(squared.min(axis=0))
    cost = longest + _STRETCH_WEIGHT * (longest - shortest)
    if names:
        cost += _ACROSS_M * _opposite(tuple(names))

    parents = [-1] * len(cost)
    waiting = {
        body: (price, root) for body, price in enumerate(cost[root].tolist()) if body != root
    }
    while waiting:
        joined = min(waiting, key=waiting.__getitem__)
        parents[joined] = waiting.pop(joined)[1]
        prices = cost[joined].tolist()
        for body, (price, _) in waiting.items():
            if prices[body] < price:
                waiting[body] = prices[body], joined
    return parents
