"""F4: phases that the file states in `ref_phases`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pytest_arthoi.conformance.cases import Case
from pytest_arthoi.conformance.sketch import DOOR, OPEN_CLOSE, cut, series, sketch
from pytest_arthoi.protocols.final.cases.common import at_limit, case, phases, settings

OWED_BY = "progress object_motion"
"""The sections whose evaluator has to refuse what F3 and F4 refuse."""

_TWO = {"door": DOOR, "lid": DOOR}


def accepted_cases() -> Iterator[Case]:
    def frozen(name: str, r: Any, rows: Any, expect: dict[str, Any], **facts: Any) -> Case:
        rollout = sketch(r, ref_phases=rows, **facts)
        return case("F4", f"ref_phases {name}", rollout, expect, settings(max_gap_seconds=1.0))

    yield frozen("replaces detection", DOOR, [[0, 2, 7]], phases((2, 7)))
    yield frozen("may span every frame", DOOR, [[0, 0, 9]], phases((0, 9)))
    yield frozen("may run backwards", -series(DOOR), [[0, 2, 3]], phases((2, 3)))
    floats = sketch(ref_phases=[[0.0, 2.0, 7.0]])
    yield case("F4", "ref_phases may be whole floats", floats, phases((2, 7)), built_in_only=True)
    yield frozen("needs no speed", DOOR, [[0, 1, 5]], phases((1, 5)), fps=0.5)
    yield frozen("in any order", OPEN_CLOSE, [[0, 7, 11], [0, 0, 6]], phases((0, 6), (7, 11)))
    yield frozen("may share an end", DOOR, [[0, 3, 5], [0, 1, 3]], phases((1, 3), (3, 5)))
    yield frozen("holds for all joints", _TWO, [[0, 1, 4]], phases((1, 4)))
    rows = [[1, 0, 4], [0, 2, 5]]
    yield frozen("of two joints may overlap", _TWO, rows, phases((2, 5), lid=(0, 4)))
    yield frozen("yields to the marks", _TWO, rows, phases((2, 5)), joint_active=[True, False])
    # 0.125 is travel enough in metres and too little in radians.
    mixed = {"types": "revolute prismatic", "required": {"right drawer": 1}}
    r, expect = {"lid": 0, "drawer": "0*6 .125*4"}, phases(drawer=(5, 6))
    yield frozen("needs the travel of its own joint's type", r, [[1, 5, 6]], expect, **mixed)
    short = cut(sketch(ref_phases=[[0, 2, 9]]), 4)
    yield case("F4", "ref_phases may outlast the run", short, phases((2, 9)))
    for kind in ("revolute", "prismatic"):
        rollout, limit = sketch(types=kind, ref_phases=[[0, 1, 3]]), (f"min_travel.{kind}", 0.5)
        outcomes = phases((1, 3)), None
        name = "ref_phases needs min_travel"
        yield from at_limit("F4", name, rollout, limit, outcomes, sections=OWED_BY)


def refused_cases() -> Iterator[Case]:
    def refused(what: str, rows: Any, r: Any = _TWO, **facts: Any) -> Case:
        rollout, name = sketch(r, ref_phases=rows, **facts), f"ref_phases is refused with {what}"
        return case("F4", name, rollout, None, sections=OWED_BY, variant=str(rows))

    good = [0, 1, 3]
    yield refused("no such joint", [good, [2, 1, 5]])
    yield refused("no such joint", [good, [-1, 1, 5]])
    yield refused("a frame out of range", [[0, -1, 3]])
    yield refused("a frame out of range", [[0, -9, -5]])
    yield refused("a frame out of range", [[0, 1, 10]])
    yield refused("an end not after its start", [[0, 5, 1]])
    yield refused("an end not after its start", [good, [0, 4, 4]])
    for row in ([0, 1.5, 5], [0, 1, 5.25], [0.5, 1, 5]):
        yield refused("a fraction", [row])
    yield refused("too little travel", [good, [0, 6, 9]])
    yield refused("too little travel", [[0, 0, 12]], OPEN_CLOSE)
    yield refused("an overlap", [[0, 1, 4], [0, 3, 5]])
    yield refused("an overlap", [[0, 3, 5], [1, 1, 5], [0, 1, 4]])
    yield refused("an overlap", [[0, 0, 9], [0, 2, 4]])
    yield refused("an overlap", [good, good])
    yield refused("an overlap", [[0, 0, 2], [0, 2, 4], [0, 3, 6]])
    yield refused("a bad row of an unmarked joint", [good, [1, 6, 9]], joint_active=[True, False])
    still, config = sketch(ref_phases=[[0, 6, 9]]), settings({"min_travel.revolute": 1e-10})
    yield case("F4", "no travel is never enough", still, None, config, built_in_only=True)
    empty = sketch(ref_phases=np.zeros((0, 3), dtype=int))
    yield case("F4", "an empty ref_phases leaves no active joint", empty, None, sections=OWED_BY)
