"""The worked cases of `legacy_contact_actuation_v1`: L1 to L3, and the clauses it shares."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from pytest_arthoi.conformance import core
from pytest_arthoi.conformance.cases import PASSES, Case, Config, edited, fails, under, verdict
from pytest_arthoi.conformance.contract import Profile, Suite
from pytest_arthoi.conformance.sketch import OPEN_CLOSE, Arrays, cut, moved, poked, sketch, updated
from pytest_arthoi.engine import Protocol, load_protocol
from pytest_arthoi.protocols.final.cases.common import BASE, HAIR, ROUNDING
from pytest_arthoi.protocols.final.suite import OLD_AND_NEW, worked_cases
from pytest_arthoi.protocols.legacy import NAMES

_SENTENCES = {
    "L1": "Legacy progress is the median near each phase's end, all phases weighing the same.",
    "L2": "Legacy contact counts a required part that presses on anything.",
    "L3": "The legacy verdict tests termination, progress, contact, human and base, in order.",
}
_SHARED = {"F1", "F2", "F3", "F4", "F8", "F9"}
_LIMITS = {"progress": 0.5, "contact": 0.5, "human": 0.25, "object_root": 0.125}


def suite(protocol: Protocol) -> Suite:
    """Return the suite. Progress and contact have clauses of their own here."""
    shared = {clause: core.SENTENCES[clause] for clause in sorted(_SHARED)}
    return Suite(
        cases=lambda: [*_shared(), *own_cases()],
        core_cases=False,
        clauses=shared | _SENTENCES,
        field_clauses={"progress.value": "L1", "progress.phases": "L1", "contact": "L2"},
        profile=Profile(clauses=core.OPEN_RULES.union(_SENTENCES)),
        old_and_new=OLD_AND_NEW,
    )


def own_cases() -> list[Case]:
    """Return the cases of L1 to L3."""
    return [*_progress(), *_contact(), *_verdict(), *_general_form()]


def _config(final: Config = BASE, **limits: float) -> Config:
    """Return the shipped file with a final protocol's settings, and with these limits."""
    metrics, legacy = final["metrics"], load_protocol(NAMES[0]).config
    motion, settings = metrics["object_motion"], legacy["metrics"]["settings"]
    stated = motion | motion["phase_progress"] | metrics["completion"] | metrics["contact"]
    del stated["simulation_source"]
    for section in settings.values():
        section.update({key: stated[key] for key in section if key in stated})
    gates = [
        gate | {"at_least" if "at_least" in gate else "at_most": (_LIMITS | limits)[gate["name"]]}
        for gate in legacy["metrics"]["verdicts"]["legacy"]
    ]
    return edited(legacy, {"verdicts.legacy": gates})


def _shared() -> Iterator[Case]:
    for case in worked_cases():
        if case.clauses.split()[0] in _SHARED:
            expect = case.expect and {
                field: value for field, value in case.expect.items() if field != "progress.value"
            }
            control = case.control and (case.control[0], _config(case.control[1]))
            yield replace(case, config=_config(case.config), expect=expect, control=control)


def _case(clause: str, name: str, rollout: Arrays, expect: dict[str, Any], **limits: float) -> Case:
    return Case(clause, name, rollout, _config(BASE, **limits), expect, open_rule=True)


def _progress() -> Iterator[Case]:
    # The window is [4, 6], and that of the second phase [9, 11].
    for name, rollout, value in (
        ("the median of the window", sketch(q="1*4 .125 .875 .25 1"), 0.25),
        ("the median when closing", sketch("1 1 .75 .5 .25 0*5", q="0*4 .125 .875 .25 0"), 0.75),
        ("the median of the valid frames", sketch(valid_frames=6), 0.875),
        ("clipping follows the median", sketch(q="0*4 .25 1.5", valid_frames=6), 0.875),
        ("overshoot is clipped", sketch(q=1.5), 1),
        ("the wrong way earns nothing", sketch(q=-0.5), 0),
        ("phases weigh the same", sketch(OPEN_CLOSE, q="0 0 .25 .5 .75"), 0.5),
        ("an unreached phase counts", cut(sketch(OPEN_CLOSE), 8), 0.5),
    ):
        yield _case("L1", name, rollout, {"progress.value": value})


def _contact() -> Iterator[Case]:
    weak = sketch(force="2*3 1.999", contact_force=None)
    for name, rollout, coverage in (
        ("a hand that presses anything counts", sketch(force={"right base": 9}), 1),
        ("the other hand does not", sketch(force={"left door": 9}), 0),
        ("min_force_n is enough", weak, 0.3),
        ("coverage is among required frames", updated(weak, valid_frames=4), 0.75),
    ):
        yield _case("L2", name, rollout, under("contact", coverage=coverage, pairwise=False))


def _verdict() -> Iterator[Case]:
    def off(*gates: str, **facts: Any) -> Arrays:
        """Each named gate has the value 0.375, and the others are perfect."""
        progress, contact, human, base = (gate in gates for gate in _LIMITS)
        rollout = sketch(
            q=0.375 if progress else None,
            required="1*8 0",
            force="9*3 0" if contact else 9,
            human=0.375 * human,
            **facts,
        )
        return moved(rollout, "object_root_pos", np.s_[:, 0], 0.375 * base)

    def says(reason: str | None) -> dict[str, Any]:
        return verdict("legacy", reason) | (fails(reason) if reason else PASSES)

    order = list(_LIMITS)
    for first, reason in enumerate([*order, None]):
        yield _case("L3", "the first test that fails", off(*order[first:]), says(reason))
    yield _case("L3", "the termination is first", off(*order, termination="crash"), says("crash"))
    for gate in order:
        stricter = 1 if gate in ("progress", "contact") else -1
        for by, reason in ((0, None), (HAIR, gate), (ROUNDING, None)):
            limit = {gate: 0.375 + stricter * by}
            yield _case("L3", f"the limit on {gate}", off(gate), says(reason), **limit)
    baseless = updated(off("object_root"), ref_object_root_pos=None)
    yield _case("L3", "the base is skipped without its arrays", baseless, says(None))
    driven = poked(sketch(), "object_actuation", 3, 1)
    yield _case("L3", "actuation has no say", driven, says(None))


def _general_form() -> Iterator[Case]:
    """Yield what a user's own variant of this file can ask of the built-in engine."""

    def only(gate: dict[str, Any], **more: Any) -> Config:
        gates = [{"name": "gate", "clause": "L3", **gate}]
        return edited(_config(), {"verdicts.legacy": gates, **more})

    # All but the last limit are exactly 1e-9 from the progress, and so equal to it.
    for progress, comparison, limit, reason in (
        (0.5, "at_most", 0.5 - 1e-9, None),
        (0.5, "above", 0.5 - 1e-9, "gate"),
        (0, "at_least", 1e-9, None),
        (0, "below", 1e-9, "gate"),
        (0, "below", 0.75, None),
    ):
        config = only({"signal": "progress.value", comparison: limit})
        rollout, expect = sketch(q=progress), verdict("legacy", reason)
        yield Case("L3", "each comparison", rollout, config, expect, built_in_only=True)
    gate, bodiless = {"signal": "progress.value", "at_least": 0.5}, sketch(body_pos=None)
    for fall_drop_m, says in ((False, verdict("legacy", None)), (0.25, None)):
        config = only(gate, report=["progress"], **{"settings.completion.fall_drop_m": fall_drop_m})
        yield Case(
            "R2", "only a fall limit needs bodies", bodiless, config, says, built_in_only=True
        )
