"""What each clause says, in one sentence, and which clauses a protocol has."""

from pytest_arthoi.engine import Protocol
from pytest_arthoi.protocols.final.file import NAME

FINAL = NAME
LEGACY = "legacy_contact_actuation_v1"

SENTENCES = {
    "C1": "A protocol is one `metrics` mapping; the old wrappers and unknown keys are refused.",
    "C2": "Each setting must be stated and in range, and only `false` switches a gate off.",
    "C3": "Every metric and every verdict takes its numbers from its own section.",
    "C4": "A record names its protocol and signs its meaning; `final` cannot be typed in.",
    "C5": "The `part_force` proxy may be reported, but no contact gate may rest on it.",
    "F1": "Only frames before the padding, the first non-finite value and the first fall count.",
    "F2": "Angles are unwrapped and put on the reference's turn; lengths are left alone.",
    "F3": "The active joints are those that move and are marked, and share one stated type.",
    "F4": "Movement phases follow from the reference's smoothed speed, or from `ref_phases`.",
    "F5": "Progress is the best share of each phase's travel near its end, weighted by frames.",
    "F6": "The idle baseline is the progress of an object that never leaves r[0].",
    "F7": "Hold is the worst share of travel that is kept, as a median, after each phase.",
    "F8": "Joint errors are taken per active joint over its valid movement frames.",
    "F9": "Body and base errors are means over the valid prefix, in millimetres and degrees.",
    "F10": "Contact needs every required part on its own target link, frame by frame.",
    "F11": "Shortcuts are stray contacts while the object moves, and any actuation of it.",
    "F12": "Success A needs a completed run whose mean errors are all within their limits.",
    "F13": "Success B needs a completed run with no unbroken stretch of bad frames too long.",
    "F14": "The outcome is a completed run that holds; its wrappers add passivity and contact.",
    "F15": "The record's own verdict is the one that `success.primary` names.",
    "L1": "Legacy progress is the median near each phase's end, all phases weighing the same.",
    "L2": "Legacy contact counts a required part that presses on anything at all.",
    "L3": "The legacy verdict tests termination, progress, contact, human and base, in order.",
    "R1": "Units are SI, and a quaternion is w, x, y, z of any length and either sign.",
    "R2": "Only arrays that a metric needs are required, and an absent diagnostic is null.",
    "R3": "Bodies, joints, links and parts are matched by their names.",
    "R4": "An invalid file is refused, with the array and what is wrong with it.",
    "R5": "A reference that is plainly in degrees or millimetres is refused.",
    "R6": "The result does not depend on how the arrays were saved.",
    "P3": "A protocol's own thresholds must not let a negative scenario pass.",
    "P4": "A scenario's expectations come from its physics and from the protocol's page.",
    "P5": "A scenario's premise must hold in the simulator's own state.",
    "P7": "Neither the record of a frozen rollout nor the live simulation may drift.",
    "P8": "The legacy and final verdicts disagree only where the golden table says so.",
    "P9": "Every scenario has an intact golden, and every golden has a scenario.",
    "P11": "Given a valid rollout, an evaluator returns every core field and leaves the file be.",
    "P12": "A change that means nothing physically leaves the record as it is.",
    "P13": "An evaluator agrees with the built-in engine on generated rollouts and settings.",
}

OPEN_RULES = frozenset({"C5", "F4", "F6", "F7", "F11", "L1", "L2", "L3"})
"""Clauses that are † as a whole. F1, F8, F10, F12, F13 and F15 each hold one † rule."""


def sentence(clause: str, protocol: Protocol) -> str:
    """Return what a clause says. A protocol's own clauses are worded in its file."""
    return SENTENCES.get(clause) or protocol.clauses.get(clause, f"A rule of {protocol.name}.")


def clauses_of(protocol: Protocol) -> tuple[str, ...]:
    """Return the clauses that a protocol's suite must cite (P14)."""
    if protocol.name == FINAL:
        return tuple(clause for clause in SENTENCES if clause[0] in "CF")
    if protocol.name == LEGACY:
        return "F1", "F2", "F3", "F4", "F8", "F9", "L1", "L2", "L3"
    gated = (g.clause for gates in protocol.verdicts.values() for g in gates or () if g.clause)
    return tuple(dict.fromkeys([*protocol.clauses, *gated]))
