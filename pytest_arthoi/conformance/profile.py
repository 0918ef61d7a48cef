"""The profile `sources`: ask only what the sources fix, and none of the † rules."""

import numpy as np

from pytest_arthoi.conformance.cases import Config
from pytest_arthoi.conformance.contract import suite_of
from pytest_arthoi.conformance.differences import Difference
from pytest_arthoi.conformance.sketch import Arrays
from pytest_arthoi.engine import Protocol, load_protocol
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.metric import measure
from pytest_arthoi.metrics.contact import Contact
from pytest_arthoi.metrics.phases import Phases
from pytest_arthoi.rollout.reader import read_rollout


def with_phases(arrays: Arrays, config: Config) -> Arrays:
    """Return the rollout with the engine's movement phases as `ref_phases`, if it has any."""
    if "ref_phases" in arrays:
        return arrays
    try:
        phases = measure(read_rollout(arrays), load_protocol(config)).get(Phases)
    except ArthoiError:
        return arrays
    if phases is None:
        return arrays
    rows = [(a.joint.column, p.start, p.end) for a in phases.active for p in a.phases]
    return {**arrays, "ref_phases": np.array(rows)}


def requires_several_pairs(arrays: Arrays, config: Config) -> bool:
    """Return whether the † rule of F10, that every required pair must be met, comes into play."""
    contact = measure(read_rollout(arrays), load_protocol(config)).get(Contact)
    return contact is not None and bool((contact.required_pairs.sum(axis=(1, 2)) > 1).any())


def excused(found: list[Difference], protocol: Protocol, several_pairs: bool) -> list[Difference]:
    """Return the differences on † rules, and those on the verdicts that such a figure feeds."""
    if any(each.field[-1] == "termination" and each.actual == "fall" for each in found):
        return found  # Its own rule for a fall cut the prefix, on which everything rests.
    profile = suite_of(protocol).profile
    fed = {verdict for each in found for verdict in profile.feeds.get(each.field[-1], ())}
    if several_pairs:
        fed.add("contact")
        for name, gates in protocol.verdicts.items():
            if any(gate.signal.startswith("contact.") for gate in gates or ()):
                fed.add(name)
    return [
        each
        for each in found
        if profile.clauses.issuperset(each.clauses)
        or each.field[-1] in profile.figures
        or (len(each.field) == 1 and (several_pairs or protocol.primary in fed))
        or (fed.intersection(each.field[1:3]) and each.field[-1] != "required_frames")
    ]
