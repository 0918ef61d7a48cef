"""Whether the right part is on the right link when the reference has it there (F10, L2)."""

from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

import numpy as np

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metric_base import Metric, figure, signal
from pytest_arthoi.metric_base.settings import Threshold
from pytest_arthoi.metrics.phases import Phases
from pytest_arthoi.metrics.utils import Flags, Floats
from pytest_arthoi.metrics.utils.compare import at_least, at_most
from pytest_arthoi.metrics.utils.reduce import any_per_row
from pytest_arthoi.metrics.utils.runs import longest_run
from pytest_arthoi.metrics.utils.stacks import count, share
from pytest_arthoi.metrics.utils.trees import subtrees
from pytest_arthoi.storage.config import Model

_REFERENCE_ARRAY = {"annotation": "ref_contact", "distance": "ref_contact_distance"}
_SIMULATION_ARRAY = {
    "pairwise_force": "contact_force",
    "distance": "contact_distance",
    "part_force": "part_force",
}


class ContactSources(Model):
    reference_source: Literal["annotation", "distance"]
    """What says that contact is required: `ref_contact`, or `ref_contact_distance`."""
    simulation_source: Literal["pairwise_force", "distance", "part_force"]
    """What says that it is made: `contact_force`, `contact_distance`, or `part_force`."""
    min_force_n: Threshold
    """The smallest force that counts as contact."""
    max_distance_m: Threshold
    """The largest distance that counts as contact."""

    def pressed(self, force_n: Floats) -> Flags:
        """force ≥ `min_force_n`, compared in float64."""
        pressed: Flags = at_least(force_n, self.min_force_n, 0)
        return pressed

    def near(self, distance_m: Floats) -> Flags:
        """distance ≤ `max_distance_m`, compared in float64."""
        near: Flags = at_most(distance_m, self.max_distance_m, 0)
        return near


class ContactSettings(ContactSources):
    riding_links: bool = False
    """Whether a link that rides on a moving link, such as a handle, belongs to it (F22)."""
    near_meets_near: bool = False
    """Whether a near part meets a reference that says only that the part is near (F23)."""

    @property
    def accepts_near(self) -> bool:
        """Whether a distance can stand in for the force that `simulation_source` asks for."""
        sources = self.reference_source, self.simulation_source
        return self.near_meets_near and sources == ("distance", "pairwise_force")


class _Targets(NamedTuple):
    columns: list[int]
    of_joints: Flags
    """(active joints, targets): the links that each joint moves."""
    carried: Flags | None
    """(targets, targets): true where the second is the first or rides on it; None if none rides."""


@lru_cache(maxsize=64)
def _targets(moved: tuple[int, ...], parents: tuple[int, ...] | None) -> _Targets:
    below = subtrees(parents or [-1] * (max(moved) + 1))
    columns = np.flatnonzero(below[list(moved)].any(axis=0)).tolist()
    carried = below[np.ix_(columns, columns)]
    any_rides = np.count_nonzero(carried) > len(columns)
    return _Targets(columns, below[np.ix_(moved, columns)], carried if any_rides else None)


class Contact(Metric):
    """A frame is *required* if any (part, target link) pair is, and *missing* if any is unmet."""

    clauses = ("F10", "L2")
    stacks = True
    Settings = ContactSettings
    settings: ContactSettings
    uses = (Phases,)
    reads = ("link_parents", "contact_distance")

    @classmethod
    def needed_arrays(cls, settings: ContactSettings) -> tuple[str, ...]:
        reference = _REFERENCE_ARRAY[settings.reference_source]
        return "joint_links", "link_names", reference, _SIMULATION_ARRAY[settings.simulation_source]

    def prepare(self) -> None:
        rollout, links = self.rollout, self.rollout.names("joint_links")
        moved = tuple(
            rollout.index("link_names", links[active.joint.column], "joint_links")
            for active in self.of(Phases).active
        )
        has_tree = self.settings.riding_links and "link_parents" in rollout
        parents = tuple(rollout["link_parents"].tolist()) if has_tree else None
        self.targets, self.links_of_joints, self.carried = _targets(moved, parents)
        """`targets` holds the columns of the links that the active joints move."""
        array = _REFERENCE_ARRAY[self.settings.reference_source]
        stored = rollout[array]
        self.reference: Flags = stored if array == "ref_contact" else self.settings.near(stored)
        """(T, H, L): where the reference has each part on each link."""
        pairs = self.reference.take(self.targets, axis=2)
        if not np.count_nonzero(pairs):
            raise RolloutError(self._no_contact_on_targets(array))
        self.required_pairs: Flags = pairs[: self.frames]
        """(n, H, targets)."""

    def _no_contact_on_targets(self, array: str) -> str:
        names = self.rollout.names("link_names")
        targets = " or ".join(sorted(names[column] for column in self.targets))
        problem = f"{array} has no part on {targets} at any frame (F10)"
        touched = ", ".join(names[k] for k in np.flatnonzero(self.reference.any(axis=(0, 1))))
        if not touched:
            return f"{problem}; mark the reference's contacts, or disable contact in the protocol"
        if not self.settings.riding_links:
            advice = "name it in joint_links, as this protocol does not read link_parents"
        elif "link_parents" in self.rollout:
            advice = "correct link_parents, which says that it does not"
        else:
            advice = (
                "give the object's model with --urdf (urdf= in Python), or save link_parents: "
                "for each of link_names, the index of the link that it rides on, or -1"
            )
        return f"{problem}, only on {touched}. If such a link rides on {targets}, {advice}"

    def _on_targets(self, flags: Flags) -> Flags:
        """A part that is on a riding link is also on the links that carry it."""
        return flags if self.carried is None else flags @ self.carried.T

    def _near_pairs(self) -> Flags:
        distance_m = self.prefix("contact_distance").take(self.targets, axis=-1)
        return self._on_targets(self.settings.near(distance_m))

    def met_pairs(self) -> Flags:
        """Return where each pair is met, in a shape that broadcasts to `required_pairs`."""
        source = self.settings.simulation_source
        if source == "distance":
            return self._near_pairs()
        force_n = self.prefix(_SIMULATION_ARRAY[source])
        if source == "part_force":
            return self.settings.pressed(force_n)[..., np.newaxis]
        met = self._on_targets(self.settings.pressed(force_n.take(self.targets, axis=-1)))
        return self._or_near(met) if self.settings.accepts_near else met

    def _or_near(self, pressed: Flags) -> Flags:
        """A hand that only ever hovers gets no credit for being near."""
        presses = (pressed & self.required_pairs).sum(axis=(-3, -2, -1), keepdims=True)
        if "contact_distance" in self.rollout:
            met: Flags = pressed | np.logical_and(self._near_pairs(), presses)
            return met
        if ((presses > 0) & (presses < np.count_nonzero(self.required_pairs))).any():
            raise RolloutError(
                "contact_distance is missing. With reference_source: distance, the reference says "
                "only which parts are near a link, and a force does not show that (F23); save "
                "contact_distance, or mark the reference's contacts in ref_contact"
            )
        return pressed

    @cached_property
    def missing_pairs(self) -> Flags:
        """(n, H, targets): where a required pair is not met."""
        return self.required_pairs & ~self.met_pairs()

    @figure()
    def pairwise(self) -> bool:
        """Whether contact is a measured force between that part and that link."""
        return self.settings.simulation_source == "pairwise_force"

    @figure("frames")
    def required_frames(self) -> int:
        """The number of valid frames that require contact."""
        return count(self.required)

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
        return any_per_row(self.missing_pairs, axes=2)
