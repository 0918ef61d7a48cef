"""Lost contact as InterMimic and RePHO count it: a hand that should touch, and feels no force."""

import re
from functools import cached_property

import numpy as np

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metric_base import Metric, signal
from pytest_arthoi.metric_base.settings import Threshold
from pytest_arthoi.metrics.body_groups import FINGER_WORDS, hand_parts
from pytest_arthoi.metrics.reference_contact import ReferenceContact
from pytest_arthoi.metrics.utils import Flags, Floats
from pytest_arthoi.metrics.utils.compare import above
from pytest_arthoi.metrics.utils.patterns import matching
from pytest_arthoi.metrics.utils.runs import run_lengths
from pytest_arthoi.storage.config import Model

_SIDE = re.compile(r"(l)eft|(r)ight|(?<![a-z])([lr])h?(?![a-z])")


def _by_hand(hands: Flags, flags: Flags) -> Flags:
    """Return (hands, n): whether any of a hand's parts has a flag, of (n, H) or (n, H, L)."""
    links = flags.shape[2] if flags.ndim == 3 else 1
    columns = hands.repeat(links, axis=1).astype(np.float32)
    found: Flags = columns @ flags.reshape(len(flags), columns.shape[1]).astype(np.float32).T > 0
    return found


class HandContactSettings(Model):
    min_force_n: Threshold
    """A hand touches above this force."""


class HandContact(Metric):
    """A hand is all hand parts of one side. It touches when more than `min_force_n` acts on one.

    The force is `part_force`, from any source, or `contact_force`. Frame 0 is not counted.
    """

    Settings = HandContactSettings
    settings: HandContactSettings
    reads = ("part_force", "contact_force")
    uses = (ReferenceContact,)

    def prepare(self) -> None:
        self._wanted = self.of(ReferenceContact).pairs
        self.lacks_arrays = self.rollout.present.isdisjoint(self.reads)
        parts = self._wanted.shape[1]
        named = "part_names" in self.rollout
        self._names = self.rollout.names("part_names") if named else list(map(str, range(parts)))

    @cached_property
    def _hands(self) -> Flags:
        """(hands, H). A part whose name tells no side is a hand of its own."""
        hands: dict[str, Flags] = {}
        for part in hand_parts(self.rollout, len(self._names)).nonzero()[0]:
            side = _SIDE.search(name := self._names[part].lower())
            key = "".join(side.groups("")) if side else name
            hands.setdefault(key, np.zeros(len(self._names), dtype=bool))[part] = True
        return np.array(list(hands.values()), dtype=bool).reshape(len(hands), len(self._names))

    @cached_property
    def _pressed(self) -> list[Flags]:
        """(n, H) or (n, H, L), for each array of forces."""
        found = (name for name in self.reads if name in self.rollout)
        return [above(self.prefix(name), self.settings.min_force_n) for name in found]

    def _lost(self, among: Flags | None = None) -> Flags:
        """(hands, n). Only the parts `among` can touch, in a hand that has any of these."""
        hands = feeling = self._hands
        if among is not None:
            feeling = np.where((hands & among).any(axis=1, keepdims=True), hands & among, hands)
        lost = _by_hand(hands, self._wanted)
        for pressed in self._pressed:
            lost &= ~_by_hand(feeling, pressed)
        lost[:, :1] = False
        return lost

    @signal("s")
    def lost_seconds(self) -> Floats:
        """The longest time for which a hand has been without its contact, with no break."""
        if self.lacks_arrays:
            raise RolloutError(
                "part_force and contact_force are both missing, and the rule on lost contact "
                "needs one of them"
            )
        frames: Floats = run_lengths(self._lost()).max(axis=0, initial=0) / self.rollout.fps
        return frames

    @signal("s")
    def total_lost_seconds(self) -> Floats | None:
        """The time so far without contact, of the worst palm or the worst fingers: the shorter."""
        if self.lacks_arrays:
            return None
        digits = matching(self._names, [f"*{word}*" for word in FINGER_WORDS])
        fingers = digits & ~matching(self._names, ["*thumb*"])
        kinds = [~digits, fingers] if digits.any() else [None]
        totals = [self._lost(each).cumsum(axis=1).max(axis=0, initial=0) for each in kinds]
        seconds: Floats = np.min(totals, axis=0) / self.rollout.fps
        return seconds
