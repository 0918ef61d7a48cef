"""R12: the types and links of an object's joints, from its URDF or MJCF file. No mesh is opened."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.errors import RolloutError, unknown_name
from pytest_arthoi.rollout.format import JOINT_TYPES
from pytest_arthoi.rollout.values import normalise
from pytest_arthoi.storage.files import StrPath

_MAX_BYTES = 64 << 20


class Joint(NamedTuple):
    type: str
    links: list[str]
    """The link that the joint moves, then those that are fixed to it."""


_JointsAndLinks: TypeAlias = tuple[list[tuple[str, Joint]], list[str]]


class Task(NamedTuple):
    path: str
    joints: dict[str, Joint]
    """The joints with one coordinate."""
    links: list[str]

    def joint_arrays(self, stated: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
        """Return the joints' names, types and links: those `stated`, checked, and the rest."""
        text = {
            name: normalise(name, stated[name].reshape(-1), "text").tolist()
            for name in ("joint_names", "joint_types", "joint_links", "link_names")
            if name in stated
        }
        if "joint_names" not in text and len(self.joints) != 1:
            raise RolloutError(
                f"joint_names is missing, and the order of the joints in {self.path} need not be "
                f"that of the columns; state it, choosing from {', '.join(self.joints) or 'none'}"
            )
        names = text.get("joint_names", list(self.joints))
        for name in names:
            if name not in self.joints:
                problem = unknown_name(f"joint of {self.path}:", name, self.joints)
                raise RolloutError(f"joint_names: {problem}")
        joints = [self.joints[name] for name in names]
        types = text.get("joint_types", [joint.type for joint in joints])
        listed = text.get("link_names", ())
        moved = [next((k for k in joint.links if k in listed), joint.links[0]) for joint in joints]
        links = text.get("joint_links", moved)
        # Lists of unequal length are refused later, with the other shapes.
        for name, joint, found, link in zip(names, joints, types, links, strict=False):
            known = JOINT_TYPES.get(found.strip().lower())
            if known and (known == "prismatic") != (joint.type == "prismatic"):
                raise self._disagreement("joint_types", name, found, joint.type)
            if link not in joint.links:
                raise self._disagreement("joint_links", name, link, " or ".join(joint.links))
        columns = {"joint_names": names, "joint_types": types, "joint_links": links}
        return {name: np.array(column, dtype=str) for name, column in columns.items()}

    def _disagreement(self, array: str, joint: str, found: str, expected: str) -> RolloutError:
        return RolloutError(
            f"{array} has {found!r} for the joint {joint!r}, but {self.path} has {expected} (R12); "
            "correct the one that is wrong"
        )


def load_task(path: StrPath) -> Task:
    """Return the joints of a URDF or MJCF file."""
    try:
        with Path(path).open("rb") as stream:
            content = stream.read(min(Path(path).stat().st_size, _MAX_BYTES) + 1)
    except OSError as error:
        raise RolloutError(f"{path}: cannot be read: {error.strerror}") from None
    if len(content) > _MAX_BYTES:
        raise RolloutError(f"{path}: is past the limit of 64 MiB for a URDF or MJCF file")
    # Files that this one includes may have changed, so such a model is read every time.
    parse = _parse.__wrapped__ if b"<include" in content else _parse
    return parse(content, str(path))


@lru_cache(maxsize=16)
def _parse(content: bytes, path: str) -> Task:
    try:
        root = ElementTree.fromstring(content)
        if root.tag not in ("robot", "mujoco"):
            raise ValueError(f"its root element is <{root.tag}>, expected <robot> or <mujoco>")
        found, links = _urdf(root) if root.tag == "robot" else _mjcf(path)
        names = [name for name, _ in found]
        normalise("the list of joints", np.array(names, dtype=str), "names")
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        cause = " ".join(str(error).split())
        raise RolloutError(f"{path}: is no valid URDF or MJCF file: {cause}") from None
    return Task(path, dict(found), links)


def _urdf(robot: ElementTree.Element) -> _JointsAndLinks:
    moving, fixed = [], {}
    for joint in robot.findall("joint"):
        name, kind = joint.get("name", ""), joint.get("type", "").lower()
        ends = [joint.find(f"{end}[@link]") for end in ("parent", "child")]
        if ends[0] is None or ends[1] is None:
            raise ValueError(f"the joint {name!r} lacks its parent or child link")
        if kind == "fixed":
            fixed[ends[1].attrib["link"]] = ends[0].attrib["link"]
        elif kind in JOINT_TYPES:
            moving.append((name, Joint(JOINT_TYPES[kind], [ends[1].attrib["link"]])))
    for _, (_, links) in moving:
        for link in links:  # grows as it is walked
            links += [child for child, on in fixed.items() if on == link and child not in links]
    return moving, [link.get("name", "") for link in robot.findall("link")]


def _mjcf(path: str) -> _JointsAndLinks:
    """MuJoCo resolves default classes and includes. The model is never compiled."""
    import mujoco

    def welded(body: Any) -> list[str]:
        below = [child for child in body.bodies if not child.joints]
        return [body.name, *(name for child in below for name in welded(child))]

    kinds = {mujoco.mjtJoint.mjJNT_HINGE: "revolute", mujoco.mjtJoint.mjJNT_SLIDE: "prismatic"}
    spec = mujoco.MjSpec.from_file(path)
    joints = [
        (joint.name, Joint(kinds[joint.type], welded(body)))
        for body in spec.bodies
        for joint in body.joints
        if joint.type in kinds and joint.name
    ]
    return joints, [body.name for body in spec.bodies[1:]]
