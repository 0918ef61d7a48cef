"""F10 and L2: whether the right part is on the right link when the reference has it there."""

from typing import Literal

import numpy as np

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metric_base import Metric, figure, signal
from pytest_arthoi.metric_base.settings import Threshold
from pytest_arthoi.metrics.phases import Phases
from pytest_arthoi.metrics.utils import Flags, Floats
from pytest_arthoi.metrics.utils.reduce import any_per_row, share
from pytest_arthoi.metrics.utils.runs import longest_run
from pytest_arthoi.storage.config import Model

_REFERENCE_ARRAY = {"annotation": "ref_contact", "distance": "ref_contact_distance"}
_SIMULATION_ARRAY = {
    "pairwise_force": "contact_force",
    "distance": "contact_distance",
    "part_force": "part_force",
}


class ContactSettings(Model):
    reference_source: Literal["annotation", "distance"]
    simulation_source: Literal["pairwise_force", "distance", "part_force"]
    min_force_n: Threshold
    max_distance_m: Threshold

    def pressed(self, force_n: Floats) -> Flags:
        """force ≥ `min_force_n`, compared in float64."""
        return force_n >= np.float64(self.min_force_n)

    def near(self, distance_m: Floats) -> Flags:
        """distance ≤ `max_distance_m`, compared in float64."""
        return distance_m <= np.float64(self.max_distance_m)


class Contact(Metric):
    """A frame is *required* if any (part, target link) pair is, and *missing* if any is unmet."""

    clauses = ("F10", "L2")
    Settings = ContactSettings
    settings: ContactSettings
    uses = (Phases,)

    @classmethod
    def needed_arrays(cls, settings: ContactSettings) -> tuple[str, ...]:
        reference = _REFERENCE_ARRAY[settings.reference_source]
        return "joint_links", "link_names", reference, _SIMULATION_ARRAY[settings.simulation_source]

    def prepare(self) -> None:
        links = self.rollout.names("joint_links")
        moved = {links[active.joint.column] for active in self.of(Phases).active}
        self.targets = sorted(self.rollout.index("link_names", n, "joint_links") for n in moved)
        """Columns of the links that the active joints move."""
        array = _REFERENCE_ARRAY[self.settings.reference_source]
        stored = self.rollout[array]
        self.reference: Flags = stored if array == "ref_contact" else self.settings.near(stored)
        """(T, H, L): where the reference has each part on each link."""
        pairs = self.reference.take(self.targets, axis=2)
        if not np.count_nonzero(pairs):
            raise RolloutError(
                f"{array} has no part on {' or '.join(sorted(moved))} at any frame (F10); "
                "mark the reference's contacts, or disable contact in the protocol"
            )
        self.required_pairs: Flags = pairs[: self.frames]
        """(n, H, targets)."""

    def met_pairs(self) -> Flags:
        """Return where each pair is met, in a shape that broadcasts to `required_pairs`."""
        source = self.settings.simulation_source
        values = self.prefix(_SIMULATION_ARRAY[source])
        if source == "part_force":
            return self.settings.pressed(values)[:, :, np.newaxis]
        values = values.take(self.targets, axis=2)
        return self.settings.near(values) if source == "distance" else self.settings.pressed(values)

    @figure()
    def pairwise(self) -> bool:
        """Whether contact is a measured force between that part and that link."""
        return self.settings.simulation_source == "pairwise_force"

    @figure("frames")
    def required_frames(self) -> int:
        """The number of valid frames that require contact."""
        return int(np.count_nonzero(self.required))

    @figure()
    def coverage(self) -> float | None:
        """The share of required frames that are not missing."""
        return share(~self.missing, among=self.required)

    @figure()
    def movement_coverage(self) -> float | None:
        """The same share among the required frames that are movement frames."""
        return share(~self.missing, among=self.required & self.of(Phases).moving)

    @figure("s")
    def longest_missing_seconds(self) -> float:
        """The longest run of missing frames."""
        return longest_run(self.missing) / self.rollout.fps

    @signal()
    def required(self) -> Flags:
        """Whether the reference requires any pair."""
        return any_per_row(self.required_pairs)

    @signal()
    def missing(self) -> Flags:
        """Whether any required pair is unmet."""
        return any_per_row(self.required_pairs & ~self.met_pairs())
