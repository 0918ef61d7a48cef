"""An object's joints and its tree of links, from its URDF or MJCF file. No mesh is opened."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.errors import RolloutError, unknown_name
from pytest_arthoi.rollout.format import JOINT_TYPES
from pytest_arthoi.rollout.task_tree import link_parents
from pytest_arthoi.rollout.values import normalise
from pytest_arthoi.storage.files import StrPath

_MAX_BYTES = 64 << 20


class Joint(NamedTuple):
    type: str
    links: list[str]
    """The link that the joint moves, then those that are fixed to it."""


class _Link(NamedTuple):
    """One link of the file, with the name and type of each joint between it and its parent."""

    name: str
    parent: str | None
    joints: list[tuple[str, str]]


class Task(NamedTuple):
    path: str
    joints: dict[str, Joint]
    """The joints with one coordinate."""
    links: list[str]
    parents: dict[str, str]
    """The parent of each link that has one."""

    def joint_arrays(self, stated: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
        """Return the joints' names, types and links, and `link_parents`.

        Those that are `stated` are checked against the file. A stated `link_parents` is kept.
        """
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
        listed = text.get("link_names", [])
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
        arrays = {name: np.array(column, dtype=str) for name, column in columns.items()}
        if listed and "link_parents" not in stated:
            arrays["link_parents"] = self._link_parents(listed, links)
        return arrays

    def _link_parents(self, listed: list[str], joint_links: list[str]) -> NDArray[Any]:
        moved = {}
        for joint in self.joints.values():
            if found := [
                k for k in (*joint_links, *joint.links) if k in joint.links and k in listed
            ]:
                moved[joint.links[0]] = listed.index(found[0])
        return np.array(link_parents(listed, self.parents, moved))

    def _disagreement(self, array: str, joint: str, found: str, expected: str) -> RolloutError:
        return RolloutError(
            f"{array} has {found!r} for the joint {joint!r}, but {self.path} has {expected}; "
            "correct the one that is wrong"
        )


def load_task(path: StrPath) -> Task:
    """Return the joints and links of a URDF file, or of any model file that MuJoCo loads."""
    try:
        with Path(path).open("rb") as stream:
            content = stream.read(min(Path(path).stat().st_size, _MAX_BYTES) + 1)
    except OSError as error:
        raise RolloutError(f"{path}: cannot be read: {error.strerror}") from None
    if len(content) > _MAX_BYTES:
        raise RolloutError(f"{path}: is past the limit of 64 MiB for a URDF or MJCF file")
    # Files that this one includes or attaches may have changed, so it is read every time.
    parse = _parse.__wrapped__ if b"<include" in content or b"<attach" in content else _parse
    return parse(content, str(path))


@lru_cache(maxsize=16)
def _parse(content: bytes, path: str) -> Task:
    try:
        robot = _as_urdf(content)
        links = list(_mujoco_links(path) if robot is None else _urdf_links(robot))
        moving = [(link, *joint) for link in links for joint in link.joints if all(joint)]
        normalise("the list of joints", np.array([n for _, n, _ in moving], dtype=str), "names")
        parents = {link.name: link.parent for link in links if link.parent is not None}
        TopologicalSorter({child: [parent] for child, parent in parents.items()}).prepare()
    except CycleError as error:
        raise RolloutError(f"{path}: its links form a loop: {', '.join(error.args[1])}") from None
    except (ValueError, LookupError) as error:
        cause = " ".join(str(error).split())
        raise RolloutError(f"{path}: is not a valid URDF or MJCF file: {cause}") from None
    joints = {name: Joint(kind, [link.name]) for link, name, kind in moving}
    for _, welded in joints.values():
        for name in welded:  # grows as it is walked
            welded += [link.name for link in links if link.parent == name and not link.joints]
    return Task(path, joints, [link.name for link in links], parents)


def _as_urdf(content: bytes) -> ElementTree.Element | None:
    """A well-formed URDF is read without MuJoCo, which is slow to import."""
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, ValueError, LookupError):
        return None
    return root if root.tag == "robot" else None


def _urdf_links(robot: ElementTree.Element) -> Iterator[_Link]:
    children: dict[str, _Link] = {}
    for joint in robot.findall("joint"):
        name, kind = joint.get("name", ""), joint.get("type", "").lower()
        parent, child = (joint.find(f"{end}[@link]") for end in ("parent", "child"))
        if parent is None or child is None:
            raise ValueError(f"the joint {name!r} lacks its parent or child link")
        joints = [] if kind == "fixed" else [(name, JOINT_TYPES.get(kind, ""))]
        link = _Link(child.attrib["link"], parent.attrib["link"], joints)
        if children.setdefault(link.name, link) is not link:
            raise ValueError(f"the link {link.name!r} is the child of two joints")
    names = [link.get("name", "") for link in robot.findall("link")]
    yield from (_Link(name, None, []) for name in names if name not in children)
    yield from children.values()


def _mujoco_links(path: str) -> Iterator[_Link]:
    """MuJoCo resolves default classes and includes. The model is never compiled."""
    import mujoco

    from pytest_arthoi.rollout.task_model import body_names, read_model

    types = mujoco.mjtJoint
    kinds = {int(types.mjJNT_HINGE): "revolute", int(types.mjJNT_SLIDE): "prismatic"}
    numbers = count(1)  # A body without a name is called as in `body_names`.

    def below(body: Any, parent: str | None) -> Iterator[_Link]:
        for child in body.bodies:
            number = next(numbers)
            name = child.name or f"body_{number}"
            yield _Link(name, parent, [(j.name, kinds.get(int(j.type), "")) for j in child.joints])
            yield from below(child, name)

    model = read_model(path)
    if isinstance(model, mujoco.MjSpec):
        yield from below(model.worldbody, None)
        return
    names = body_names(model)
    for body in range(1, model.nbody):
        own, parent = np.flatnonzero(model.jnt_bodyid == body).tolist(), model.body_parentid[body]
        joints = [(model.joint(j).name, kinds.get(model.jnt_type[j], "")) for j in own]
        yield _Link(names[body], names[parent] if parent else None, joints)
