"""Which parts touch the object and which should: the plot's lanes, and the replay's marks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.metrics.contact import Contact
from pytest_arthoi.metrics.utils import Flags
from pytest_arthoi.report.page import packed
from pytest_arthoi.report.scene import names_in
from pytest_arthoi.report.skeleton import body_of
from pytest_arthoi.report.timeline import MOST_LANES, Plot
from pytest_arthoi.rollout.validated import Rollout

_SOURCES = {
    "pairwise_force": "force between the part and the moving link",
    "distance": "distance between the part and the moving link",
    "part_force": "force on the part from anything, a proxy",
}
_TOUCHES = ("missing", "met", "stray")
"""A part's states, in the order that the page's script knows. The first that holds is shown."""


def _parts(contact: Contact, rollout: Rollout) -> list[tuple[str, dict[str, Flags]]]:
    """The parts that should touch a moving link, most missed first, and any others that do.

    Each has its name and flags over the valid frames: `required`, `met` and `missing`, or only
    `stray` if the reference never uses the part.
    """
    met = contact.met_pairs()
    pairs = contact.reference.take(contact.targets, axis=2), contact.required_pairs & ~met, met
    required, missing, touching = (np.asarray(flags.any(axis=2)).T for flags in pairs)
    names = names_in(rollout, "part_names") or [f"part {part}" for part in range(len(required))]
    wanted, strays = [], []
    for name, needed, missed, touches in zip(names, required, missing, touching, strict=True):
        if needed.any():
            wanted.append((name, {"required": needed, "met": touches, "missing": missed}))
        elif touches.any() and contact.settings.simulation_source != "part_force":
            strays.append((name, {"stray": touches}))
    return sorted(wanted, key=lambda part: -np.count_nonzero(part[1]["missing"])) + strays


def contact_plot(contact: Contact, rollout: Rollout, label: str) -> Plot:
    """Return a plot with one lane per part."""
    note, parts = _SOURCES[contact.settings.simulation_source], _parts(contact, rollout)
    plot = Plot(f"Contact, {label}" if label else "Contact", note)
    if sum("required" in flags for _, flags in parts) > 1:
        plot.lanes["all parts"] = {"required": contact.required, "missing": contact.missing}
    if len(parts) > MOST_LANES:
        plot.note += f"; {MOST_LANES} of {len(parts)} parts"
    plot.lanes.update(parts[:MOST_LANES])
    return plot


def part_marks(
    contact: Contact, rollout: Rollout, frames: NDArray[np.intp]
) -> list[dict[str, Any]]:
    """Return the body at which the replay marks each part, and its state at these frames."""
    bodies, marks = names_in(rollout, "body_names"), []
    for name, flags in _parts(contact, rollout)[:MOST_LANES]:
        states = np.zeros(rollout.scheduled_frames, dtype=np.int16)
        for code, state in reversed(list(enumerate(_TOUCHES, 1))):
            states[np.flatnonzero(flags.get(state, ()))] = code
        marks.append(
            {"name": name, "body": body_of(name, bodies), "states": packed(states[frames])}
        )
    return marks
