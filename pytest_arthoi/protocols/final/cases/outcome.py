"""F14, and C5 where it shows in a record."""

from collections.abc import Iterator
from typing import Any

from pytest_arthoi.conformance.cases import Case
from pytest_arthoi.conformance.sketch import cut, poked, sketch
from pytest_arthoi.protocols.final.cases.common import BASE, at_limit, case, settings
from pytest_arthoi.protocols.final.cases.contact import BY_DISTANCE, DISABLED, PROXY
from pytest_arthoi.protocols.final.cases.success import TIGHT
from pytest_arthoi.protocols.final.keys import NO_CONTACT_GATES


def _passes(outcome: bool, full_horizon: bool | None, qualified: bool | None) -> dict[str, Any]:
    verdicts = {"outcome": outcome, "full_horizon": full_horizon, "contact_qualified": qualified}
    return {f"success.{name}.passed": passed for name, passed in verdicts.items()}


def cases() -> Iterator[Case]:
    """Yield the cases."""
    all_pass, all_fail = _passes(True, True, True), _passes(False, False, False)
    no_contact = _passes(True, True, False)
    shut = "0 0 .25 .5 .75 1 1 0"
    driven = poked(sketch(), "object_actuation", 8, 1)
    strays = sketch(force={"right door": 9, "left door": 9, "right base": 9})
    for name, rollout, expect in (
        ("a perfect replay", sketch(), all_pass),
        ("hold decides, not progress", sketch(q=shut), all_fail),
        ("hold decides, not progress", sketch(q="0*7 1"), all_pass),
        ("the run must be completed", sketch(termination="timeout"), all_fail),
        ("a drive fails full_horizon alone", driven, _passes(True, False, True)),
        ("no touch fails contact_qualified alone", sketch(force=0), no_contact),
        ("other shortcuts have no say", poked(strays, "environment_force", 3, 9), all_pass),
        ("an unknown drive is null", sketch(object_actuation=None), _passes(True, None, True)),
        (
            "an unknown drive is null",
            sketch(q=0, object_actuation=None),
            _passes(False, None, False),
        ),
        (
            "an unknown drive is null",
            cut(sketch(object_actuation=None), 5),
            _passes(False, None, False),
        ),
        ("no movement coverage is no failure", sketch(required="0*7 1"), all_pass),
        ("a movement coverage of 0 fails", sketch(force="9 0*5 9", required="0 1"), no_contact),
        ("coverage counts without movement", sketch(required="0*7 1", force=0), no_contact),
    ):
        yield case("F14", name, rollout, expect)
    low = settings(min_coverage=0.25)
    yield case("F14", "a movement coverage of 0 fails", sketch(force="9 0*5 9"), no_contact, low)
    wild = sketch(human=1, error=0.5, force="0*3 9")
    yield case("F14", "the gates of A and B have no say", wild, all_pass, settings(TIGHT))
    gateless = settings(NO_CONTACT_GATES)
    yield case("F14", "the gates of A and B have no say", sketch(force=0), no_contact, gateless)
    anything = settings(min_hold=0, min_coverage=0)
    yield case("F14", "limits of 0 ask only completion", sketch(q=0, force=0), all_pass, anything)
    yield case("F14", "limits of 0 ask only completion", cut(sketch(), 9), all_fail, anything)

    outcomes = all_pass, all_fail
    yield from at_limit("F14", "min_hold", sketch(q=0.75), ("min_hold", 0.75), outcomes)
    # Each has a coverage of 0.6: the first over all frames, the second over movement frames.
    for force in ("9*6 0", "9 0 0 9"):
        limit = ("min_coverage", 0.6)
        yield from at_limit(
            "F14", "min_coverage", sketch(force=force), limit, (all_pass, no_contact)
        )
    for q, outcome in ((None, True), (0, False)):
        rollout, expect = sketch(q=q, distance={"right door": 0}), _passes(outcome, outcome, None)
        for config in (BY_DISTANCE, DISABLED):
            yield case("F14", "only pairwise contact qualifies", rollout, expect, config)
        name, control = "the proxy qualifies nothing", (rollout, BASE)
        yield case("C5 F14", name, rollout, expect, PROXY, control=control)
