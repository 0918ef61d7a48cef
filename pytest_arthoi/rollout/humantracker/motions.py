"""The source motions, and the list of those that each tracker must run."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal, Self

import numpy as np
from pydantic import ConfigDict, model_validator

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.archive import Archive
from pytest_arthoi.rollout.humantracker.export import Blocks, Entry, locate, parse_json, read_frames
from pytest_arthoi.rollout.sources import naming
from pytest_arthoi.rollout.values import first_bad_row
from pytest_arthoi.storage.config import Model, validate

_LONGEST_ID = 180
_QPOS_PARTS = {"root_pos": (3,), "root_rot": (4,), "dof_pos": (29,)}


@dataclass(frozen=True)
class Motion:
    """One source motion."""

    motion_id: str
    category: str
    path: Path

    def read(self) -> Blocks:
        """Return `qpos`, `qvel`, `foot_contact`, and `kpt2gv_pose` if the file has it."""
        with naming(self.path), Archive(self.path) as archive:
            in_parts = "qpos" not in archive.names and "root_pos" in archive.names
            shapes: dict[str, tuple[int, ...]] = {"qvel": (35,), "foot_contact": (2,)}
            shapes |= _QPOS_PARTS if in_parts else {"qpos": (36,)}
            if "kpt2gv_pose" in archive.names:
                shapes["kpt2gv_pose"] = (14, 4, 4)
            arrays = read_frames(archive, shapes)
            for name, array in arrays.items():
                if (row := first_bad_row(array, "number")) is not None:
                    raise RolloutError(
                        f"{name} is not finite in row {row}; a reference must be finite"
                    )
        if in_parts:
            arrays["qpos"] = np.hstack([arrays.pop(name) for name in _QPOS_PARTS])
        return arrays


class _Listed(Model):
    model_config = ConfigDict(extra="ignore")

    path: str
    category: Literal["Daily", "HighlyDynamic", "Interaction", "Ground"]

    @model_validator(mode="after")
    def _inside_its_category(self) -> Self:
        parts = PurePosixPath(self.path).parts
        if parts[:1] != (self.category,) or ".." in parts:
            raise ValueError(f"path {self.path!r} must start with {self.category}/ and have no ..")
        return self


def _motion_id(listed: _Listed) -> str:
    """The name that an export would give the motion; needed where no tracker has run it."""
    name = f"{listed.category}_{PurePosixPath(listed.path).stem}".replace(".npz", "")
    name = re.sub(r"[^A-Za-z0-9.+=@-]+", "_", name).strip("._")
    if len(name) <= _LONGEST_ID:
        return name
    digest = hashlib.md5(name.encode(), usedforsecurity=False).hexdigest()
    return f"{name[: _LONGEST_ID - 11]}_{digest[:10]}"


def read_motion_list(path: Path, root: Path) -> list[Motion]:
    """Return the motions of a `test.json`, whose paths are relative to `root`."""
    try:
        items = parse_json(path.read_bytes(), path)
    except OSError as cause:
        raise RolloutError(f"{path}: cannot be read: {cause.strerror}") from None
    if not isinstance(items, list):
        raise RolloutError(f"{path}: expected a list of motions, each with path and category")
    motions: dict[Path, Motion] = {}
    for number, item in enumerate(items, 1):
        listed = validate(_Listed, item, f"{path}: motion {number}", RolloutError)
        file = root / listed.path
        if file in motions:
            raise RolloutError(f"{path}: lists {listed.path} twice; keep one")
        if not file.is_file():
            raise RolloutError(f"{file}: is listed in {path}, but there is no such file")
        motions[file] = Motion(_motion_id(listed), listed.category, file)
    return list(motions.values())


def motion_of(entry: Entry, root: Path) -> Motion:
    """Return the motion under `root` that an exported rollout followed."""
    name = PurePosixPath(entry.source_motion_path).name
    path = locate(entry.source_motion_path, root, 2) or root / entry.category / name
    if not path.is_file():
        raise RolloutError(
            f"{root}: has no {entry.source_motion_path}, the motion of {entry.path.name}; "
            "--motions is the folder that holds the category folders"
        )
    return Motion(entry.motion_id, entry.category, path)
