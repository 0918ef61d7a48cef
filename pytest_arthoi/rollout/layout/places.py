"""Which key of which file holds each array of the format."""

import numpy as np

from pytest_arthoi.errors import RolloutError, unknown_name
from pytest_arthoi.rollout.axes import ENDINGS, rows_of
from pytest_arthoi.rollout.checks.doubt import Doubt, DoubtError
from pytest_arthoi.rollout.format import ARRAYS, CHECKS
from pytest_arthoi.rollout.layout.files import File, Files, Place
from pytest_arthoi.rollout.layout.form import Layout, Origin
from pytest_arthoi.rollout.validated import skipped_checks


class Places(dict[str, Place]):
    """The place of every array that the rollout has. Finding them decodes nothing."""

    def __init__(self, layout: Layout, files: Files, *, reference_only: bool) -> None:
        self.layout, self.files = layout, files
        self.shapes: dict[str, tuple[int, ...]] = {}
        """Each array's shape as it is stored."""
        self.sides: dict[str | None, list[str]] = {"S": [], "T": [], None: []}
        """The names of the arrays, by `rows_of`."""
        self._reference = files.open(layout.reference.file)
        # A reference in a file of its own may be saved like a rollout, with no `ref_` prefixes.
        self._bare = self._reference is not files.main and not any(
            key in ARRAYS and rows_of(key) == "T" and key != "ref_contact"
            for key in self._reference.keys
        )
        offered = {*layout.arrays, *files.main.keys, *self._reference.keys}
        for name in ARRAYS if self._bare else [name for name in ARRAYS if name in offered]:
            rows = rows_of(name)
            if reference_only and (rows == "S" or name in ENDINGS):
                continue
            if place := self._find(name, rows):
                file, key = self[name] = place
                if key not in file.keys:
                    problem = unknown_name("key", key, file.keys)
                    raise RolloutError(f"arrays.{name} of the layout: {file.label}{problem}")
                self.shapes[name] = file.shape(key)
                self.sides[rows].append(name)
        files.check_size()
        self.first_rows: list[tuple[Place, str]] = []
        """The places that `first_row` has joined, each with the array that they make."""
        for name, entry in layout.arrays.items():
            if entry.first_row and name in self:
                self._put_in_front(name, entry.first_row)
        stated = layout.skip_checks
        self.skipped_checks = frozenset(CHECKS if "all" in stated else stated)
        if "skip_checks" in self:
            self.skipped_checks |= skipped_checks(self["skip_checks"].load())
        if "quaternion_order" not in self.skipped_checks:
            self._refuse_unstated_xyzw()

    def _find(self, name: str, rows: str | None) -> Place | None:
        entry = self.layout.entry(name)
        if entry.absent or (entry.flags and not entry.key):
            return None
        homes = [self.files.main]
        if rows == "T" or name == "ref_phases":
            homes = [self._reference]
        elif rows is None and name not in (*ENDINGS, "fps", "schema_version"):
            homes.append(self._reference)
        bare = self._bare and rows == "T" and name not in self._reference.keys
        place = self.locate(entry, name, homes, name.removeprefix("ref_") if bare else name)
        return place if name in self.layout.arrays or place.key in place.file.keys else None

    def locate(self, origin: Origin, name: str, homes: list[File], key: str) -> Place:
        """Return the place that a layout states. `homes` and `key` are the defaults."""
        if origin.value is not None:
            return self.files.constant(name, origin.value)
        if origin.file:
            file = self.files.open(origin.file)
            only = next(iter(file.keys)) if len(file.keys) == 1 else name
            return Place(file, origin.key or (key if key in file.keys else only))
        key = origin.key or key
        for home in homes:
            if key in home.keys:
                return Place(home, key)
        return Place(homes[0], key)

    def _put_in_front(self, name: str, first_key: str) -> None:
        file, key = self[name]
        first, rest = file.load(first_key), file.load(key)
        if not rest.ndim or first.shape not in (rest.shape[1:], (1, *rest.shape[1:])):
            raise RolloutError(
                f"arrays.{name}.first_row: {first_key} has shape {first.shape}, expected one row "
                f"of {key}, which has shape {rest.shape}"
            )
        joined = f"{first_key} + {key}"
        file.add({joined: np.concatenate((first.reshape(1, *rest.shape[1:]), rest))})
        self.first_rows += (Place(file, first_key), name), (self[name], name)
        self[name], self.shapes[name] = Place(file, joined), file.shape(joined)

    def _refuse_unstated_xyzw(self) -> None:
        for name, (file, _) in self.items():
            xyzw = getattr(file.source, "xyzw", False) and ARRAYS[name].kind == "quaternion"
            if xyzw and self.layout.entry(name).order != "xyzw":
                message = f"{name} comes from Isaac Lab 3, which stores x, y, z, w"
                line = f"arrays: {{{name}: {{order: xyzw}}}}"
                raise DoubtError(Doubt("quaternion_order", message, line))
