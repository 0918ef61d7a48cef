"""Ways to move the object that the reference never takes (F11)."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pytest_arthoi.metric_base import Metric, figure
from pytest_arthoi.metrics.contact import Contact
from pytest_arthoi.metrics.phases import Phases
from pytest_arthoi.metrics.utils import Flags
from pytest_arthoi.metrics.utils.compare import at_most
from pytest_arthoi.metrics.utils.reduce import any_per_entry, any_per_row
from pytest_arthoi.metrics.utils.stacks import count, share

_NO_ACTUATION = 1e-9


class _Watched(NamedTuple):
    """Where a force counts for each figure: (H, L) pairs, and (L,) links for the last."""

    wrong_hand: Flags
    wrong_link: Flags
    environment_contact: Flags


@lru_cache(maxsize=64)
def _watched(used: bytes, shape: tuple[int, ...], targets: tuple[int, ...]) -> _Watched:
    """A *stray* pair is a (part, link) that the reference has in contact at none of its frames."""
    stray = ~np.frombuffer(used, dtype=bool).reshape(shape)
    is_target = np.isin(np.arange(shape[1]), targets)
    meant = (~stray & is_target).any(axis=1, keepdims=True)
    return _Watched(stray & is_target, stray & ~is_target & meant, is_target)


class Shortcuts(Metric):
    """Shares of the valid movement frames on which something is pressed that should not be."""

    clauses = ("F11",)
    stacks = True
    may_use = (Phases, Contact)

    def prepare(self) -> None:
        self._contact = self.context.get(Contact)
        self._pressed: dict[str, Flags] = {}
        if self._contact is not None:
            used = any_per_entry(self._contact.reference)
            if (carried := self._contact.carried) is not None:
                targets = self._contact.targets  # A link and all that ride on it count as one.
                used[:, targets] = used[:, targets] @ carried.T @ carried
            self._watched = _watched(used.tobytes(), used.shape, tuple(self._contact.targets))
            self._moving = self.of(Phases).moving

    def _share_pressed(self, forces: str, watched: Flags) -> float | None:
        if forces not in self._pressed:
            self._pressed[forces] = self.of(Contact).settings.pressed(self.prefix(forces))
        pressed = any_per_row(self._pressed[forces], among=watched, axes=watched.ndim)
        return share(pressed, among=self._moving)

    @figure("", "contact_force")
    def wrong_hand(self) -> float | None:
        """The share of movement frames with a stray pair on a target link, by any part."""
        if self._contact is None:
            return None
        return self._share_pressed("contact_force", self._watched.wrong_hand)

    @figure("", "contact_force")
    def wrong_link(self) -> float | None:
        """The share with a stray pair on another link, by a part meant for a target link."""
        if self._contact is None:
            return None
        return self._share_pressed("contact_force", self._watched.wrong_link)

    @figure("", "environment_force")
    def environment_contact(self) -> float | None:
        """The share on which something other than the human presses a target link."""
        if self._contact is None:
            return None
        return self._share_pressed("environment_force", self._watched.environment_contact)

    @figure("", "object_actuation")
    def active_drive(self) -> bool:
        """Whether an actuator acts on any of the object's joints."""
        driven = ~at_most(np.abs(self.prefix("object_actuation")), _NO_ACTUATION, 0)
        return count(any_per_row(driven, axes=1)) > 0
