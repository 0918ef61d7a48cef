"""The general laws. Each makes two inputs from one example, and relates their records."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from numpy.random import Generator

from pytest_arthoi.conformance.generate import transforms
from pytest_arthoi.conformance.generate.examples import Example
from pytest_arthoi.conformance.generate.recipe import pick
from pytest_arthoi.conformance.sketch import Arrays, cut, simulated
from pytest_arthoi.engine import Protocol

PADDING = "padding changes nothing"
QUATERNIONS = "flipping quaternion signs changes nothing"
NAMES = "reordering names changes nothing"
MOVING = "moving the world changes nothing"
RAISING = "raising the world changes nothing"
TURNING = "turning the world changes nothing"
UP_AXIS = "another up axis changes nothing"
NEGATING = "negating a joint changes nothing"
OFFSETTING = "offsetting a joint changes nothing"
WRAPPING = "wrapping an angle changes nothing"
CUTTING = "cutting short never helps"
LOOSENING = "loosening a threshold never fails a pass"

_LOOSER = {"at_most": 2.0, "below": 2.0, "at_least": 0.5, "above": 0.5}
_ROUNDING = 2e-6


@dataclass(frozen=True)
class Law:
    """A change to the input. Without a `relation`, no compared field may change with it."""

    name: str
    """What must hold, as in `moving the world changes nothing`."""
    clauses: str
    """The clauses, beside P12, that make it true."""
    change: Callable[[Example, Generator], tuple[Example, Example]]
    """Takes an example and a random generator, and returns the two examples to compare."""
    relation: Callable[[Any, Any], bool] | None = None
    """Holds between a field's value before and after the change."""
    fields: tuple[str, ...] = ()
    """The fields that `relation` is about."""

    @property
    def test_name(self) -> str:
        """Its name as one word."""
        return "-".join(["P12", *self.name.split()])


Rewrite: TypeAlias = Callable[[Arrays, Generator], Arrays]


def rewriting(rewrite: Rewrite) -> Callable[[Example, Generator], tuple[Example, Example]]:
    """Return the change that rewrites an example's rollout."""
    return lambda before, rng: (before, before._replace(rollout=rewrite(before.rollout, rng)))


def unchanged_by(name: str, clauses: str, rewrite: Rewrite) -> Law:
    """Return the law that a rollout and its rewritten form have the same record."""
    return Law(name, clauses, rewriting(rewrite))


def _shortened(example: Example, rng: Generator) -> Example:
    rows = len(example.rollout[simulated(example.rollout)[0]])
    kept = pick(rng, (rows - 1, *rng.integers(rows, size=3)))
    return example._replace(rollout=cut(example.rollout, max(1, kept)))


def _padded(example: Example, rng: Generator) -> tuple[Example, Example]:
    short = _shortened(example, rng)
    return short, short._replace(rollout=transforms.with_padding(short.rollout, rng))


def loosened(example: Example, rng: Generator) -> tuple[Example, Example]:
    """Loosen about half of the limits of a protocol in gate form."""
    config = copy.deepcopy(example.protocol)
    for gate in config["metrics"]["verdicts"][config["metrics"]["primary"]]:
        for key in sorted(gate.keys() & _LOOSER.keys()):
            factor, limit = pick(rng, (1, _LOOSER[key])), gate[key]
            if isinstance(limit, dict):
                gate[key] = {kind: value * factor for kind, value in limit.items()}
            elif limit is not None:  # One that may be a share stays at most 1.
                gate[key] = limit * factor if limit > 1 else min(1.0, limit * factor)
    return example, example._replace(protocol=config)


def no_better(before: Any, after: Any) -> bool:
    """A verdict counts as 0 or 1. Values of any other type are for the worked cases to fail."""
    if isinstance(before, int | float) and isinstance(after, int | float):
        return after <= before + _ROUNDING
    return True


def no_worse(before: Any, after: Any) -> bool:
    """The reverse of `no_better`."""
    return no_better(after, before)


def verdict_fields(protocol: Protocol) -> tuple[str, ...]:
    """Return the fields that say whether each verdict passed."""
    passed = tuple(f"success.{name}.passed" for name in protocol.verdicts)
    return (*passed, "success") if passed else ()


def cut_short(example: Example, rng: Generator) -> tuple[Example, Example]:
    return example, _shortened(example, rng)


def general_laws(protocol: Protocol) -> list[Law]:
    """Return the laws that bear on the arrays and the verdicts of this protocol."""
    laws = [
        Law(PADDING, "F1", _padded),
        unchanged_by(QUATERNIONS, "R1", transforms.with_quaternions_rescaled),
        unchanged_by(NAMES, "R3", transforms.with_names_reordered),
        unchanged_by(MOVING, "", transforms.with_world_moved),
        unchanged_by(RAISING, "", transforms.with_world_raised),
        unchanged_by(TURNING, "", transforms.with_world_turned),
        unchanged_by(UP_AXIS, "", transforms.with_other_up_axis),
    ]
    if "object_joint_pos" in protocol.arrays:
        laws += [
            unchanged_by(NEGATING, "", transforms.with_joints_negated),
            unchanged_by(OFFSETTING, "", transforms.with_joints_offset),
            unchanged_by(WRAPPING, "F2", transforms.with_angles_wrapped),
        ]
    if protocol.primary:
        shares = protocol.figures.keys() & {"progress.hold"}
        laws += [
            Law(CUTTING, "", cut_short, no_better, (*shares, *verdict_fields(protocol))),
            Law(LOOSENING, "", loosened, no_worse, ("success",)),
        ]
    return laws
