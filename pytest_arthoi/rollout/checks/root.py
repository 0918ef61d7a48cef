"""The world among the human's bodies, as in MuJoCo's `xpos`, and a root that is not the human's."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pytest_arthoi.metrics.utils.geometry import lengths
from pytest_arthoi.rollout.checks.doubt import Doubt, spaced
from pytest_arthoi.rollout.checks.up_axis import FOOT
from pytest_arthoi.rollout.validated import Rollout

_WORLD = re.compile(r"(.*[/:])?(world|ground|floor|terrain)[ _]?(body|link|frame|plane)?", re.I)
_PELVIS = re.compile(r"(.*[/:_ ])?(pelvis|hips)([ _]?link)?", re.I)
_ROOT = re.compile(r"(.*[/:_ ])?(pelvis|hips?|root|base|torso|trunk)([ _]?link)?", re.I)
_STILL_M, _TRAVEL_M = 1e-5, 0.02


class World(NamedTuple):
    column: int
    name: str


@lru_cache(maxsize=64)
def _first_match(pattern: re.Pattern[str], names: tuple[str, ...]) -> int | None:
    return next((column for column, name in enumerate(names) if pattern.fullmatch(name)), None)


def _travels(rollout: Rollout) -> list[float]:
    """Return how far each body gets in the reference, along any axis."""
    bodies = rollout["ref_body_pos"]
    travels: list[float] = np.ptp(bodies[spaced(0, len(bodies), 16)], axis=0).max(axis=1).tolist()
    return travels


def world_body(rollout: Rollout) -> World | None:
    """Return the body that is named like the world and stands still, unless it is the root."""
    if not (rollout.holds("body_names") and rollout.holds("ref_body_pos")):
        return None
    names = rollout.names("body_names")
    column = _first_match(_WORLD, tuple(names))
    if column is None or len(names) < 2 or _travels(rollout)[column] > _STILL_M:
        return None
    if rollout.holds("root_body") and rollout["root_body"].item() == names[column]:
        return None
    return World(column, names[column])


def root(rollout: Rollout, world: World | None) -> Iterator[Doubt]:
    """Doubt the root and the bodies of a rollout from which `world` has been taken out."""
    if world is not None:
        yield _after_the_world(rollout, world)
    elif "root_body" not in rollout and rollout.holds("ref_body_pos"):
        bodies = rollout["ref_body_pos"]
        if bodies.shape[1] > 1 and bodies[0, 0].tolist() == bodies[-1, 0].tolist():
            yield from _fixed_first_body(rollout)


def _after_the_world(rollout: Rollout, world: World) -> Doubt:
    """A file that holds the world may hold the whole scene, with any body next."""
    names, travels = rollout.names("body_names"), _travels(rollout)
    stated = "root_body" in rollout or world.column > 0
    guess = rollout.root_body if stated else _first_match(_ROOT, tuple(names))
    links = rollout.names("link_names") if rollout.holds("link_names") else []
    walks = guess is not None and travels[guess] > _STILL_M
    still = [name for name, travel in zip(names, travels, strict=True) if travel <= _STILL_M]
    scenery = {*links, *filter(_WORLD.fullmatch, still)}
    scenery |= {name for name in still if walks and not FOOT.search(name)}
    others = [name for column, name in enumerate(names) if column != guess and name in scenery]
    first = next((name for name in names if name not in others), world.name)
    line = (
        f"arrays: {{body_names: {{drop: {[world.name, *others]}}}, "
        f"root_body: {{value: {first if guess is None else names[guess]!r}}}}}"
    )
    message = f"the body {world.name!r} is the world, and no part of the human"
    if others:
        message += f"; nor, it seems, {', '.join(others[:8])}. Keep only the root and its bodies"
    elif stated or guess == 0:
        return Doubt("root", f"{message}. It is left out of every figure", line, mended=True)
    else:
        message += ". It would be taken for the root, so name the right one"
    return Doubt("root", message, line)


def _fixed_first_body(rollout: Rollout) -> Iterator[Doubt]:
    """The base of an arm stands still too, but it holds another body at a constant distance."""
    travels, bodies = _travels(rollout), rollout["ref_body_pos"]
    if travels[0] > 0:
        return
    names = rollout.names("body_names") if rollout.holds("body_names") else []
    pelvis = _first_match(_PELVIS, tuple(names))
    at_the_origin = not bodies[0, 0].any()
    if pelvis and (at_the_origin or travels[pelvis] > _STILL_M) and not _ROOT.fullmatch(names[0]):
        line = f"body_names: {{drop: [{names[0]!r}]}}, root_body: {{value: {names[pelvis]!r}}}"
    elif len(travels) > 2 and at_the_origin and not (names and _ROOT.fullmatch(names[0])):
        reach = lengths(bodies[spaced(0, len(bodies), 16), 1:])
        if np.ptp(reach, axis=0).min() <= _STILL_M or max(travels) < _TRAVEL_M:
            return
        arrays = (n for n in rollout if n.removeprefix("ref_") in ("body_pos", "body_quat"))
        line = ", ".join(f"{name}: {{drop: 0}}" for name in (["body_names"] if names else arrays))
    else:
        return
    yield Doubt(
        "root",
        "the first body never moves and carries no other, like MuJoCo's world. It would be taken "
        "for the human's root, so no fall could be seen",
        f"arrays: {{{line}}}",
    )
