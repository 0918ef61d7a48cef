"""A rollout in memory, with everything that R4 asks of a file checked."""

import math
from collections.abc import Callable, Collection, Container, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.errors import RolloutError, unknown_name
from pytest_arthoi.rollout.archive import PickledError
from pytest_arthoi.rollout.format import JOINT_TYPES, SCHEMA_VERSION, TERMINATIONS, UP_AXES
from pytest_arthoi.rollout.shapes import Shape, check_shapes
from pytest_arthoi.rollout.values import check_parents, first_bad_row, normalise

_VERSION = np.array(SCHEMA_VERSION)
_VERSION.flags.writeable = False


def _one_of(name: str, found: str, valid: Collection[str]) -> str:
    if (word := found.strip().lower()) not in valid:
        raise RolloutError(f"{name}: {unknown_name('value', found, valid)}")
    return word


class Rollout:
    """Arrays by their names in the format, in its types and shapes.

    `stored` gives each array's stored shape, and `load` decodes it. Every array is screened, as
    F1 and R4 ask, but a per-frame one stays in memory only if `keep` is None or holds its name.
    """

    def __init__(
        self,
        stored: Mapping[str, Shape],
        load: Callable[[str], NDArray[Any]],
        keep: Container[str] | None = None,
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
            if not per_frame or keep is None or name in keep:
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
        if name in self._pickled:
            raise PickledError(name)
        return self._arrays[name]

    def holds(self, name: str) -> bool:
        """Return whether the array is there, decoded and kept."""
        return name in self._arrays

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

    @property
    def root_body(self) -> int:
        """The column of the human's root: the first, unless the file names another."""
        if "root_body" not in self.present:
            return 0
        return self.index("body_names", self["root_body"].item(), "root_body")
