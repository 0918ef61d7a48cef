"""A case as the controls see it: what is asked, and the arrays of a perfect performance."""

from collections.abc import Callable, Collection
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.engine import Protocol
from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metric import measure
from pytest_arthoi.metrics.contact import Contact, ContactSettings
from pytest_arthoi.metrics.phases import Phases
from pytest_arthoi.metrics.task_joints import MIN_RANGE
from pytest_arthoi.metrics.utils import Flags
from pytest_arthoi.metrics.utils.series import unwrap
from pytest_arthoi.metrics.utils.trees import subtrees
from pytest_arthoi.rollout.axes import rows_of
from pytest_arthoi.rollout.validated import Rollout

Arrays: TypeAlias = dict[str, NDArray[Any]]

JOINTS, GOAL, BASE = "object_joint_pos", "object_joint_goal", "object_root_pos"
POSES = (BASE, "object_root_quat", "link_pos", "link_quat")
_OF_THE_RUN = ("termination", "valid_frames")
_GOAL_SECONDS = (1.0, 2.5, 4.0)
"""Without a reference: when the joints start to move, reach their goals, and the episode ends."""
_FORCE_N, _FAR_M = 20.0, 0.5
_USUAL_CONTACT = ContactSettings(
    reference_source="annotation",
    simulation_source="pairwise_force",
    min_force_n=1,
    max_distance_m=0.01,
)


def as_rollout(arrays: Arrays) -> Rollout:
    """Return derived arrays as a rollout. They need none of the checks for users' files."""
    return Rollout({name: array.shape for name, array in arrays.items()}, arrays.__getitem__)


def arrays_for(protocol: Protocol) -> frozenset[str]:
    """Return the arrays that the protocol reads, and those that show what a control does."""
    shown = [JOINTS, BASE, "body_pos", "object_actuation", "contact", "contact_force"]
    shown += POSES if protocol.arrays.intersection(POSES[2:]) else ()
    return protocol.arrays.union(shown, (f"ref_{name}" for name in shown), ["ref_contact_distance"])


class Task:
    """The reference of one file, or a straight path to its goal if the protocol asks for that.

    A control has the same simulated arrays as the file, so it meets the gates that the real
    rollouts meet. A file that holds only a reference gets all that can be derived.
    """

    def __init__(self, rollout: Rollout, protocol: Protocol) -> None:
        stored = rollout.held()
        simulated = {name: array for name, array in stored.items() if rows_of(name) == "S"}
        self.protocol, self.fps, self.up_axis = protocol, rollout.fps, rollout.up_axis
        self.has_reference = GOAL not in protocol.required and any(
            rows_of(name) == "T" for name in stored
        )
        kept = (None, "T") if self.has_reference else (None,)
        self.stated = {
            k: a for k, a in stored.items() if rows_of(k) in kept and k not in _OF_THE_RUN
        }
        """The arrays that every control shares."""
        self.stated["skip_checks"] = np.array(["all"])
        self._recorded: Collection[str] | None = {
            name for name in rollout if rows_of(name) == "S"
        } or None
        configured = protocol.metrics.get(Contact)
        settings = configured.settings if configured else None
        self._contact = settings if isinstance(settings, ContactSettings) else _USUAL_CONTACT
        self.has_links = {"link_names", "joint_links"} <= self.stated.keys()
        self._slides = self.stated.get("joint_types", np.array("")) == "prismatic"
        if self.has_reference:
            self.frames = rollout.scheduled_frames
            self.perfect = self._replay(simulated)
            """The simulated arrays of a perfect performance."""
        else:
            self.frames = round(_GOAL_SECONDS[-1] * self.fps) + 1
            self.perfect = self._path_to_goal(simulated)
        self.touch = self._reference_touch()
        """(T, H, L): where each part is on each link; None if the case does not say."""
        if self.touch is not None:
            self.perfect |= self.touching(self.touch)
        self.columns = self._task_joints()
        """The columns of the joints that the task is about."""

    def performed(self, changes: Arrays) -> Arrays:
        """Return a whole rollout, which is perfect but for these arrays."""
        return self.stated | self.perfect | changes

    def records(self, name: str) -> bool:
        """Return whether the case's rollouts have this simulated array."""
        return self._recorded is None or name in self._recorded

    def _replay(self, simulated: Arrays) -> Arrays:
        twins = {k[4:]: a for k, a in self.stated.items() if k.startswith("ref_") and rows_of(k)}
        perfect = {  # An array without a reference stays constant. No quaternion may be zero.
            name: np.full((self.frames, *array.shape[1:]), 0.5 * name.endswith("_quat"))
            for name, array in simulated.items()
            if name not in twins
        }
        perfect |= {k: a for k, a in twins.items() if k != "contact" and self.records(k)}
        if JOINTS in perfect:
            unwrapped = unwrap(perfect[JOINTS].astype(np.float64))
            perfect[JOINTS] = np.where(self._slides, perfect[JOINTS], unwrapped)
            if self.records("object_actuation"):
                perfect["object_actuation"] = np.zeros(perfect[JOINTS].shape)
        return perfect

    def _path_to_goal(self, simulated: Arrays) -> Arrays:
        """All else stays as in the file's first row. The joints' poses are left out."""
        if GOAL not in self.stated or not len(simulated.get(JOINTS, ())):
            raise RolloutError(f"has no reference, and no {GOAL} with a first row of {JOINTS}")
        first = {k: a[:1] for k, a in simulated.items() if not k.startswith("link_")}
        perfect = {name: row.repeat(self.frames, axis=0) for name, row in first.items()}
        start, goal = first[JOINTS].astype(np.float64), self.stated[GOAL].astype(np.float64)
        goal = np.where(self.stated.get("joint_active", True), goal, start)
        share = np.interp(np.arange(self.frames) / self.fps, _GOAL_SECONDS[:2], (0, 1))[:, None]
        perfect[JOINTS] = (1 - share) * start + share * goal
        for name in perfect.keys() & {"object_actuation", "environment_force"}:
            perfect[name] = np.zeros_like(perfect[name])
        return perfect

    def _reference_touch(self) -> Flags | None:
        stated = self.stated
        by_distance = self._contact.reference_source == "distance" or "ref_contact" not in stated
        if by_distance and "ref_contact_distance" in stated:
            return self._contact.near(stated["ref_contact_distance"])
        if self.has_reference or not self.has_links:
            return stated.get("ref_contact")
        if (pairs := self.perfect.get("contact_force")) is None:
            return None
        touch = np.zeros(pairs.shape, dtype=bool)  # The first part presses each joint's link.
        touch[:, :1] = np.isin(stated["link_names"], stated["joint_links"])
        return touch

    def touching(self, touch: Flags) -> Arrays:
        """Return the contact arrays of a performance that makes exactly these contacts."""
        force_n = touch * np.float32(max(_FORCE_N, 2 * self._contact.min_force_n))
        distance_m = ~touch * np.float32(_FAR_M)
        made: dict[str, Callable[[], NDArray[Any]]] = {
            "contact_force": lambda: force_n,
            "contact_distance": lambda: distance_m,
            "part_force": lambda: force_n.sum(axis=2),
            "contact_target_distance": lambda: distance_m.min(axis=2, initial=_FAR_M),
        }
        return {name: make() for name, make in made.items() if self.records(name)}

    def _task_joints(self) -> list[int]:
        """This also raises the protocol's refusal of the case."""
        phases = measure(as_rollout(self.performed({})), self.protocol).get(Phases)
        if phases is not None:
            return [active.joint.column for active in phases.active]
        if JOINTS not in self.perfect:
            return []
        ranges = np.ptp(self.perfect[JOINTS], axis=0)
        moves = ranges > 0
        if self.has_reference and "joint_active" not in self.stated:
            moves = ranges >= np.where(self._slides, MIN_RANGE["prismatic"], MIN_RANGE["revolute"])
        columns: list[int] = np.flatnonzero(moves & self.stated.get("joint_active", True)).tolist()
        return columns

    def links_of(self, column: int) -> Flags:
        """Return, for each link, whether a joint moves it."""
        names = self.stated["link_names"]
        parents = self.stated.get("link_parents", np.full(len(names), -1)).tolist()
        own = names == self.stated["joint_links"][column]
        moved: Flags = own @ subtrees(parents)
        return moved

    def moved_links(self) -> Flags | bool:
        """Return the links that the task's joints move. Without such joints, that is all links."""
        if not self.columns or not self.has_links:
            return True
        moved: Flags = np.logical_or.reduce([self.links_of(column) for column in self.columns])
        return moved
