"""F2: angles on one branch."""

import math
from collections.abc import Iterator
from typing import Any

from pytest_arthoi.conformance.cases import Case
from pytest_arthoi.conformance.sketch import DOOR, Arrays, series, sketch
from pytest_arthoi.protocols.final.cases.common import BASE, case

TURN = math.tau
_MAE, _DRIFT = "object_motion.active_position_mae", "object_motion.per_joint.lid.drift"


def _wrapped(angles: Any) -> Any:
    return (angles + math.pi) % TURN - math.pi


def cases() -> Iterator[Case]:
    """Yield the cases."""
    door = series(DOOR)
    r, q = 2.5 + door, 2.375 + door
    behind = {_MAE: 0.125, "progress.value": 0.875, "progress.hold": 0.875}
    for kind in ("revolute", "continuous"):
        for stored_r, stored_q in ((_wrapped(r), _wrapped(q)), (r, _wrapped(q)), (_wrapped(r), q)):
            yield case("F2", "angles are unwrapped", sketch(stored_r, stored_q, types=kind), behind)
    frozen = sketch(_wrapped(r), q, ref_phases=[[0, 1, 5]])
    yield case("F2", "angles are unwrapped under ref_phases", frozen, behind)
    whole_turn = sketch(_wrapped(TURN * door), types="continuous", ref_phases=[[0, 1, 5]])
    yield case("F2 F4", "the travel of ref_phases is unwrapped", whole_turn, {"progress.value": 1})
    yield case("F2", "angles are unwrapped backwards", sketch(_wrapped(-r), _wrapped(-q)), behind)
    for turns in (1, -1, 3):
        yield case("F2", "q is put on the reference's turn", sketch(r, q + turns * TURN), behind)
    yield case("F2", "the reference may be on any turn", sketch(r + TURN, q), behind)
    across = sketch(_wrapped(3.2 + door), _wrapped(3.075 + door))
    yield case("F2", "a start on the other side of pi", across, behind)
    for offset, error in ((3, 3), (-3, 3), (3.5, TURN - 3.5), (-3.5, TURN - 3.5)):
        yield case("F2", "the nearest turn", sketch(error=offset), {_MAE: error})
    yield case("F2", "frame 0 decides the turn", sketch("0 1*9", error=-2.5), {_MAE: 2.5})
    spun = sketch({"door": DOOR, "lid": 0}, q={"lid": "0 1.7 -1.7 0"})
    yield case("F2", "a quick whole turn", spun, {_DRIFT: TURN})
    # The reference turns 8 rad while the knob stays put: off by 0, 2, 4, 6 and 8.
    knob = sketch(_wrapped(8 * door), q=0, types="continuous")
    small = sketch(door, q=0, types="continuous")
    expect = {_MAE: 4, "object_motion.endpoint_error": 8}
    yield case("F2", "an error may pass a whole turn", knob, expect, control=(small, BASE))
    both = sketch({"door": DOOR, "lid": DOOR}, error={"lid": TURN})
    yield case("F2", "each joint has its own turn", both, {_MAE: 0})
    for types in ("revolute revolute", "prismatic continuous"):
        lid = sketch({"door": DOOR, "lid": 3}, q={"lid": [3, 3.5 - TURN]}, types=types)
        yield case("F2", "an inactive joint is unwrapped", lid, {_DRIFT: 0.5})

    def metres(size: float) -> list[Arrays]:
        lid = {"door": DOOR, "lid": "0"}
        return [
            sketch(error=size, types="prismatic"),
            sketch(error=[0, size], types="prismatic"),
            sketch(size * series("0*5 1*5"), q=0, types="prismatic"),
            sketch(lid, q={"lid": [0, size]}, types="revolute prismatic"),
        ]

    expected = ({_MAE: 4}, {_MAE: 4}, {"object_motion.endpoint_error": 4}, {_DRIFT: 4})
    for long, short, values in zip(metres(4), metres(1), expected, strict=True):
        yield case("F2", "metres are never wrapped", long, values, control=(short, BASE))
