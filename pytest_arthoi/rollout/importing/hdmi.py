"""HDMI's references: a `motion.npz` and a `meta.json`, with the object among the robot's bodies."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.archive import Archive
from pytest_arthoi.rollout.importing.logs import combined
from pytest_arthoi.rollout.layout import Layout
from pytest_arthoi.rollout.sources import naming
from pytest_arthoi.rollout.task import load_task
from pytest_arthoi.storage.config import read_yaml
from pytest_arthoi.storage.files import StrPath

_FORCES = ("contact_force", "contact_distance")


def hdmi_layout(
    folder: Path, urdf: Path, parts: Sequence[str], layout: Path | None, rollout: StrPath | None
) -> Layout:
    """Return the layout of a reference's folder, and of a rollout that is saved like it.

    `parts` names the part behind each column of `object_contact`. The rollout's columns are those
    of a `meta.json` beside it, or else the reference's. Its own `object_contact` is a label and
    no measurement, so it is never read. The entries of the user's `layout` replace those made here.
    """
    meta_file, task = folder / "meta.json", load_task(urdf)
    meta = _meta(meta_file)
    joints = [name for name in meta["joint_names"] if name in task.joints]
    things = [name for name in meta["body_names"] if name in task.links]
    if not joints or not things or len(things) == len(meta["body_names"]):
        raise RolloutError(
            f"{meta_file}: expected a joint and a body of {urdf} among its own, and that file "
            f"to hold the object alone; its joints are {', '.join(task.joints) or 'none'}"
        )
    links = list(dict.fromkeys(task.joints[name].links[0] for name in joints))
    if parts and len(links) > 1:
        raise RolloutError(
            f"{meta_file}: object_contact does not say which of {', '.join(links)} is touched; "
            "leave --part out, and map `ref_contact` with `pairs` in a layout"
        )
    pairs = {"pairs": [[part, links[0]] for part in parts]}
    arrays: dict[str, Any] = {
        "fps": meta["fps"],
        "body_names": [name for name in meta["body_names"] if name not in things],
        "dof_names": [name for name in meta["joint_names"] if name not in joints],
        "joint_names": joints,
        "link_names": links,
    }
    own_names: set[str] = set()
    sides = [("ref_", folder / "motion.npz", meta_file)]
    if rollout is not None:
        own = Path(rollout).absolute().with_name("meta.json")
        sides.append(("", Path(rollout), own if own.exists() else meta_file))
    for prefix, file, names_file in sides:
        with naming(file), Archive(file) as archive:
            keys = archive.names
            flat = [key for key in _FORCES if key in keys and len(archive.header(key).shape) < 3]
        bodies, dofs = (
            {"names": key if key in keys else {"file": str(names_file), "key": key}}
            for key in ("body_names", "joint_names")
        )
        entries = {
            "body_pos": {"key": "body_pos_w", **bodies},
            "body_quat": {"key": "body_quat_w", **bodies},
            "object_root_pos": {"key": "body_pos_w", "columns": things[0], **bodies},
            "object_root_quat": {"key": "body_quat_w", "columns": things[0], **bodies},
            "object_joint_pos": {"key": "joint_pos", **dofs},
            "dof_pos": {"key": "joint_pos", **dofs},
            "dof_vel": {"key": "joint_vel", **dofs},
        }
        for name, entry in entries.items():
            if entry["key"] in keys or name in ("body_pos", "object_joint_pos"):
                arrays[prefix + name] = entry
        if not prefix:
            arrays |= dict.fromkeys(flat if parts else (), pairs)
            own_names = {"part_names", "link_names"}.intersection(keys)
            arrays["fps"] = "fps" if "fps" in keys else _meta(names_file)["fps"]
    if parts:
        arrays |= {"part_names": list(parts), "ref_contact": {"key": "object_contact", **pairs}}
    arrays |= {name: name for name in own_names}  # so that every measured pair is kept
    preset = {"arrays": arrays, "reference": {"file": str(folder / "motion.npz")}}
    return combined(layout, None, preset)


def _meta(path: Path) -> dict[str, Any]:
    meta = read_yaml(path, RolloutError)
    for key, kind in ("body_names", list), ("joint_names", list), ("fps", int | float):
        if not isinstance(meta, dict) or not isinstance(meta.get(key), kind):
            raise RolloutError(f"{path}: has no valid {key}; expected the meta.json of HDMI")
    content: dict[str, Any] = meta
    return content
