"""Which parts touch the object and which should: the plot's lanes, and the replay's marks."""

from typing import NamedTuple

import numpy as np

from pytest_arthoi.metrics.contact import Contact
from pytest_arthoi.metrics.utils import Flags
from pytest_arthoi.report.timeline import MOST_LANES, Plot
from pytest_arthoi.rollout.validated import Rollout

_SOURCES = {
    "pairwise_force": "force between the part and the moving link",
    "distance": "distance between the part and the moving link",
    "part_force": "force on the part from anything, a proxy",
}


class Part(NamedTuple):
    """One part of the robot, with flags over the valid frames."""

    name: str
    flags: dict[str, Flags]
    """`required`, `met` and `missing`; or only `stray`, if the reference never uses the part."""


def contact_parts(contact: Contact, rollout: Rollout) -> list[Part]:
    """Return the parts that should touch a moving link, most missed first, and any that do."""
    met = contact.met_pairs()
    pairs = contact.reference.take(contact.targets, axis=2), contact.required_pairs & ~met, met
    required, missing, touching = (np.asarray(flags.any(axis=2)).T for flags in pairs)
    numbered = [f"part {part}" for part in range(len(required))]
    names = rollout.names("part_names") if rollout.holds("part_names") else numbered
    wanted, strays = [], []
    for name, needed, missed, touches in zip(names, required, missing, touching, strict=True):
        if needed.any():
            wanted.append(Part(name, {"required": needed, "met": touches, "missing": missed}))
        elif touches.any() and contact.settings.simulation_source != "part_force":
            strays.append(Part(name, {"stray": touches}))
    return sorted(wanted, key=lambda part: -np.count_nonzero(part.flags["missing"])) + strays


def contact_plot(contact: Contact, rollout: Rollout, label: str) -> Plot:
    """Return a plot with one lane per part."""
    note = _SOURCES[contact.settings.simulation_source]
    plot, parts = (
        Plot(f"Contact, {label}" if label else "Contact", note),
        contact_parts(contact, rollout),
    )
    if sum("required" in part.flags for part in parts) > 1:
        plot.lanes["all parts"] = {"required": contact.required, "missing": contact.missing}
    if len(parts) > MOST_LANES:
        plot.note += f"; {MOST_LANES} of {len(parts)} parts"
    plot.lanes |= {part.name: part.flags for part in parts[:MOST_LANES]}
    return plot
