"""The clauses of `final_metrics_v1`, each in one sentence."""

from pytest_arthoi.conformance import core

SENTENCES = {
    "C1": "A protocol is one `metrics` mapping; the old wrappers and unknown keys are refused.",
    "C2": "Each setting must be stated and in range, and only `false` switches a gate off.",
    "C3": "Every metric and every verdict takes its numbers from its own section.",
    "C4": "A record names its protocol and signs its meaning; `final` cannot be typed in.",
    "C5": "The `part_force` proxy may be reported, but no contact gate may rest on it.",
    **core.METRIC_SENTENCES,
    "F12": "Success A needs a completed run whose mean errors are all within their limits.",
    "F13": "Success B needs a completed run with no unbroken stretch of bad frames too long.",
    "F14": "The outcome is a completed run that holds; its wrappers add passivity and contact.",
    "F15": "The record's own verdict is the one that `success.primary` names.",
}
ADDED = {
    "F16": "Each active joint must get near each phase's goal, and end near its reference.",
    "F17": "While the reference rests after a phase, a joint must not stay far short of it.",
    "F18": "A joint must not start far ahead of its reference.",
    "F19": "A motor may push the way that a phase goes in only a few of the movement frames.",
    "F20": "The object's base must stay near its reference.",
    "F21": "Contact counts while the reference moves; a gap is timed while the joint stalls.",
    "F22": "A link that rides on a moving link belongs to it for contact.",
    "F23": "Where the reference gives only distances, a part that is near meets it too.",
    "F24": "A joint arrives when it has covered 90 % of a phase's travel, however late.",
}
"""The clauses of version 2."""

OPEN_RULES = core.OPEN_RULES | {"C5", *ADDED}
"""Clauses that are † as a whole. F12, F13 and F15 each hold one † rule."""
