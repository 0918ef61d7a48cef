"""A rollout in memory, with its types, shapes and values checked."""

import copy
import math
from collections.abc import Callable, Collection, Container, Iterator, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.errors import RolloutError, unknown_name
from pytest_arthoi.rollout.archive import PickledError
from pytest_arthoi.rollout.format import (
    ARRAYS,
    CHECKS,
    JOINT_TYPES,
    SCHEMA_VERSION,
    TERMINATIONS,
    UP_AXES,
)
from pytest_arthoi.rollout.shapes import Shape, check_shapes
from pytest_arthoi.rollout.values import check_parents, first_bad_row, normalise

_VERSION = np.array(SCHEMA_VERSION)
_VERSION.flags.writeable = False
_ALWAYS_KEPT = frozenset(
    {"body_pos", "ref_body_pos", "object_joint_pos", "ref_object_joint_pos", "contact_force"}
)
"""They decide where a padded rollout ends, which must not depend on the protocol."""


def _one_of(name: str, found: str, valid: Collection[str]) -> str:
    if (word := found.strip().lower()) not in valid:
        raise RolloutError(f"{name}: {unknown_name('value', found, valid)}")
    return word


def skipped_checks(stored: NDArray[Any]) -> frozenset[str]:
    """Return the names of the checks that a `skip_checks` array switches off."""
    words = normalise("skip_checks", stored.ravel(), "text").tolist()
    names = frozenset(_one_of("skip_checks", word, (*CHECKS, "all")) for word in words)
    return frozenset(CHECKS) if "all" in names else names


class Rollout:
    """Arrays by their names in the format, in its types and shapes.

    `stored` gives each array's stored shape, and `load` decodes it. Every array is searched for
    values that are not finite. With `keep`, per-frame arrays that it does not name may be dropped.
    `passed` names arrays that come from another `Rollout`, and so are not searched again.
    With `known_finite`, an array that would be dropped is not even decoded.
    """

    def __init__(
        self,
        stored: Mapping[str, Shape],
        load: Callable[[str], NDArray[Any]],
        keep: Container[str] | None = None,
        passed: Container[str] = (),
        *,
        known_finite: bool = False,
    ) -> None:
        if "schema_version" in stored:
            self.check_version(load("schema_version"))
        if "fps" not in stored:
            raise RolloutError(
                "fps is missing, and every rollout needs it; for a file with other key names, "
                "`arthoi inspect` drafts a layout"
            )
        shapes = check_shapes(tuple(stored.items()))
        self.simulated_frames = shapes.simulated_frames
        self.scheduled_frames = shapes.scheduled_frames
        self.finite_frames = self.simulated_frames
        """The number of rows before the first in which a simulated array is not finite."""
        self.present, self._in_order = shapes.present, shapes.arrays
        self._pickled: set[str] = set()
        self._arrays: dict[str, NDArray[Any]] = {}
        for name, reshape, kind, screened, simulated, per_frame in shapes.plan:
            if name in passed:
                self._arrays[name] = load(name)
                continue
            kept = not per_frame or keep is None or name in keep or name in _ALWAYS_KEPT
            if known_finite and not kept:
                continue
            try:
                array = load(name) if name != "schema_version" else _VERSION
            except PickledError:
                if simulated:  # F1 needs every simulated array.
                    raise
                self._pickled.add(name)
                continue
            array = normalise(name, array if reshape is None else array.reshape(reshape), kind)
            row = first_bad_row(array, kind, any_infinity=not simulated) if screened else None
            if row is not None:
                self._break_down(name, array, row, simulated=simulated)
            if kept:
                self._arrays[name] = array
            del array  # One that is not kept goes before the next is decoded.
        self._arrays["schema_version"] = _VERSION
        self._read_facts()

    @staticmethod
    def check_version(stored: NDArray[Any]) -> None:
        """Refuse a file of another version, before anything else is made of it."""
        version = normalise("schema_version", stored, "integer").ravel().tolist()
        if version != [SCHEMA_VERSION]:
            raise RolloutError(
                f"schema_version is {', '.join(map(str, version))}, expected {SCHEMA_VERSION}; "
                "a newer file needs a newer pytest-arthoi"
            )

    def _break_down(self, name: str, array: NDArray[Any], row: int, *, simulated: bool) -> None:
        if not simulated:
            what = "a zero quaternion" if np.isfinite(array[row]).all() else "NaN or infinity"
            raise RolloutError(
                f"{name} holds {what} in row {row}, expected finite values throughout: "
                "only a simulated array may break down"
            )
        self.finite_frames = min(self.finite_frames, row)

    def _read_facts(self) -> None:
        self.fps = float(self["fps"])
        if not 0 < self.fps < math.inf:
            raise RolloutError(f"fps is {self.fps}, expected a finite number above 0")
        self.valid_frames = int(self._scalar("valid_frames", self.simulated_frames))
        if not 0 <= self.valid_frames <= self.simulated_frames:
            raise RolloutError(
                f"valid_frames is {self.valid_frames}, expected 0 to {self.simulated_frames}, "
                "the number of simulated rows"
            )
        declared = self._scalar("termination", "completed")
        self.termination = _one_of("termination", declared, TERMINATIONS)
        self.skipped_checks: frozenset[str] = frozenset()
        if "skip_checks" in self.present:
            self.skipped_checks = skipped_checks(self["skip_checks"])
        if "link_parents" in self._arrays:
            check_parents("link_parents", self["link_parents"].tolist())
        self.up_axis = UP_AXES[_one_of("up_axis", self._scalar("up_axis", "z"), UP_AXES)]
        if "joint_types" in self._arrays:
            types = [_one_of("joint_types", t, JOINT_TYPES) for t in self.names("joint_types")]
            self._arrays["joint_types"] = np.array([JOINT_TYPES[t] for t in types], dtype=str)

    def _scalar(self, name: str, default: Any) -> Any:
        return self[name].item() if name in self.present else default

    def __contains__(self, name: str) -> bool:
        return name in self.present

    def __iter__(self) -> Iterator[str]:
        return iter(self._in_order)

    def __getitem__(self, name: str) -> NDArray[Any]:
        try:
            return self._arrays[name]
        except KeyError:
            if name in self._pickled:
                raise PickledError(name) from None
            raise

    def holds(self, name: str) -> bool:
        """Return whether the array is there, decoded and kept."""
        return name in self._arrays

    def held(self) -> dict[str, NDArray[Any]]:
        """Return every array that it `holds`, in the format's order."""
        return {name: self[name] for name in self if self.holds(name)}

    def replace(self, name: str, array: NDArray[Any]) -> None:
        """Give an array other values, without writing to the one that was passed in."""
        self._arrays[name] = array

    def end_at(self, frames: int) -> None:
        """Drop the simulated rows from this one on, as if they had never been saved."""
        for name, array in self._arrays.items():
            if ARRAYS[name].sizes[:1] == ("S",):
                self._arrays[name] = array[:frames]
        if "valid_frames" in self._arrays:
            self._arrays["valid_frames"] = np.array(frames)
        if not any(ARRAYS[name].sizes[:1] == ("T",) for name in self.present):
            self.scheduled_frames = frames
        self.simulated_frames = self.valid_frames = frames
        self.finite_frames = min(self.finite_frames, frames)

    def without_body(self, column: int) -> Self:
        """Return the rollout without one body."""
        result = copy.copy(self)
        result._arrays = arrays = dict(self._arrays)
        vars(result).pop("root_body", None)
        for name, array in self._arrays.items():
            if "B" in (sizes := ARRAYS[name].sizes):
                arrays[name] = np.ascontiguousarray(np.delete(array, column, sizes.index("B")))
        if (parents := arrays.get("body_parents")) is not None:
            arrays["body_parents"] = np.where(parents == column, -1, parents - (parents > column))
        return result

    def names(self, name: str) -> list[str]:
        """Return a text array as a list."""
        entries: list[str] = self[name].tolist()
        return entries

    def index(self, name: str, wanted: str, named_by: str) -> int:
        """Return the place of `wanted`, which the array `named_by` gave, in a list of names."""
        if name not in self:
            raise RolloutError(f"{name} is missing, and {named_by} needs it to find {wanted!r}")
        if wanted not in (names := self.names(name)):
            raise RolloutError(f"{named_by}: {unknown_name(f'entry of {name}', wanted, names)}")
        return names.index(wanted)

    @cached_property
    def root_body(self) -> int:
        """The column of the human's root: the first, unless the file names another."""
        if "root_body" not in self.present:
            return 0
        return self.index("body_names", self["root_body"].item(), "root_body")
