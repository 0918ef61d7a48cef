"""F11: ways to move the object that the reference never takes."""

import numpy as np

from pytest_arthoi.metrics.base import Metric, figure
from pytest_arthoi.metrics.contact import Contact
from pytest_arthoi.metrics.phases import Phases
from pytest_arthoi.metrics.utils import Flags, Floats
from pytest_arthoi.metrics.utils.reduce import any_per_row, share

_NO_ACTUATION = np.float64(1e-9)


class Shortcuts(Metric):
    """A *stray* pair is a (part, link) that the reference has in contact at none of its frames."""

    clauses = ("F11",)
    may_use = (Phases, Contact)

    def prepare(self) -> None:
        self._contact = self.context.get(Contact)
        if self._contact is not None:
            reference = self._contact.reference
            self._stray = np.ones(reference.shape[1:], dtype=bool)
            self._stray.put(reference.ravel().nonzero()[0] % self._stray.size, False)
            self._is_target = np.zeros(reference.shape[2], dtype=bool)
            self._is_target[self._contact.targets] = True

    def _share_pressed(self, force_n: Floats, watched: Flags) -> float | None:
        """The share of valid movement frames on which any watched entry is pressed."""
        columns = force_n.reshape(self.frames, watched.size).compress(watched.ravel(), axis=1)
        pressed = any_per_row(self.of(Contact).settings.pressed(columns))
        return share(pressed, among=self.of(Phases).moving)

    @figure("", "contact_force")
    def wrong_hand(self) -> float | None:
        """The share of movement frames with a stray pair on a target link, by any part."""
        if self._contact is None:
            return None
        return self._share_pressed(self.prefix("contact_force"), self._stray & self._is_target)

    @figure("", "contact_force")
    def wrong_link(self) -> float | None:
        """The share with a stray pair on another link, by a part meant for a target link."""
        if self._contact is None:
            return None
        meant = (~self._stray & self._is_target).any(axis=1, keepdims=True)
        watched = self._stray & ~self._is_target & meant
        return self._share_pressed(self.prefix("contact_force"), watched)

    @figure("", "environment_force")
    def environment_contact(self) -> float | None:
        """The share on which something other than the human presses a target link."""
        if self._contact is None:
            return None
        return self._share_pressed(self.prefix("environment_force"), self._is_target)

    @figure("", "object_actuation")
    def active_drive(self) -> bool:
        """Whether an actuator acts on any of the object's joints."""
        return bool(np.count_nonzero(np.abs(self.prefix("object_actuation")) > _NO_ACTUATION))
