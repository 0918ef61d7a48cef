"""Which bodies, joints and geoms of a MuJoCo model stand for the names of a rollout."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import mujoco
import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.errors import RolloutError, unknown_name
from pytest_arthoi.rollout.task_model import body_names
from pytest_arthoi.rollout.task_tree import link_parents

Array: TypeAlias = NDArray[Any]
Groups: TypeAlias = Sequence[str] | Mapping[str, str | Sequence[str]]
"""Names of bodies or geoms, one to a group, or each group's name with its bodies and geoms."""

REST_OF_BODY = "rest_of_body"
FREE, BALL, SLIDE = (
    int(getattr(mujoco.mjtJoint, f"mjJNT_{kind}")) for kind in ("FREE", "BALL", "SLIDE")
)


def unique(kind: str, names: Iterable[str]) -> list[str]:
    """Return `names` as a list, refusing any that stands twice."""
    listed = [names] if isinstance(names, str) else list(names)
    if len(set(listed)) < len(listed):
        twice = next(name for name in listed if listed.count(name) > 1)
        raise RolloutError(f"{kind}: {twice!r} stands twice; give each name once")
    return listed


def find(kind: str, name: str, ids: Mapping[str, int]) -> int:
    """Return the id of a name, or list the valid ones."""
    if name not in ids:
        raise RolloutError(unknown_name(kind, name, ids))
    return ids[name]


def columns_of(kind: str, names: Iterable[str], known: Iterable[str]) -> list[int]:
    """Return the place of each name among the `known` ones, or list those."""
    places = {str(name): column for column, name in enumerate(known)}
    return [find(kind, name, places) for name in names]


def marked(count: int, indices: Sequence[int]) -> Array:
    """Return `count` booleans that are true at these indices."""
    flags = np.zeros(count, bool)
    flags[indices] = True
    return flags


def first_index(model: mujoco.MjModel, kind: Literal["ctrl", "out"]) -> Array:
    """Return where each actuator's controls or outputs begin. In older MuJoCo each has one."""
    return np.array(getattr(model, f"actuator_{kind}adr", range(model.nu)), int)


def flex_vertex_bodies(model: mujoco.MjModel) -> Array:
    """Return the body of each flex vertex; for an interpolated one, of its flex's first node."""
    bodies: Array = model.flex_vertbodyid.copy()
    nodes = np.repeat(model.flex_nodeadr, model.flex_vertnum)
    bodies[bodies < 0] = model.flex_nodebodyid[nodes[bodies < 0]]
    return bodies


@dataclass(frozen=True)
class Grouping:
    """Parts or links: their names, the body that gives each its pose, and each geom's group."""

    names: list[str]
    bodies: list[int]
    of_body: Array
    of_geom: Array
    """The index of each geom's group, or −1."""


class Tree:
    """The human or the object: one or more root bodies, with all that hangs from them."""

    def __init__(self, model: mujoco.MjModel, role: str, root: str | Sequence[str]) -> None:
        self.model, self.role = model, role
        names = body_names(model)
        ids = {name: body for body, name in enumerate(names) if body}
        self._roots = [find(f"{role} body", name, ids) for name in unique(role, root) or [""]]
        self.root = self._roots[0]
        self.on_mocap = bool(model.body_mocapid[model.body_rootid[self.root]] >= 0)
        self.parent_of: dict[int, int] = {}
        """The parent of each of its bodies."""
        for body, parent in enumerate(model.body_parentid.tolist()):  # Parents come first.
            if body in self._roots or parent in self.parent_of:
                self.parent_of[body] = parent
        self.bodies = {names[body]: body for body in self.parent_of}
        self.has_body = marked(model.nbody, list(self.parent_of))
        self.has_geom = self.has_body[model.geom_bodyid]
        geoms = {model.geom(geom).name: geom for geom in np.flatnonzero(self.has_geom).tolist()}
        self.geoms = {name: geom for name, geom in geoms.items() if name}
        jointed = self.has_body[model.jnt_bodyid] & (model.jnt_type != FREE)
        self.joints = {
            model.joint(joint).name or f"joint_{joint}": joint
            for joint in np.flatnonzero(jointed).tolist()
        }

    def moving_bodies(self) -> list[str]:
        """Return the names of the roots and of each body that has a joint."""
        joints = self.model.body_jntnum
        return [name for name, body in self.bodies.items() if body in self._roots or joints[body]]

    def root_opens(self) -> bool:
        """Return whether the root is itself a door or a drawer, with no body for its frame.

        Joints that let a whole object wander do not count: three or more, two slides, or a slide
        without limits that carries other joints.
        """
        model = self.model
        own = [joint for joint in self.joints.values() if model.jnt_bodyid[joint] == self.root]
        slides = [joint for joint in own if model.jnt_type[joint] == SLIDE]
        carriage = len(self.joints) > 1 and not model.jnt_limited[slides].all()
        return 0 < len(own) < 3 and len(slides) < 2 and not carriage

    def follows_mocap(self, data: mujoco.MjData) -> bool:
        """Return whether an equality constraint ties one of these bodies to a mocap body."""
        model, kinds = self.model, mujoco.mjtEq
        ties = np.isin(model.eq_type, [kinds.mjEQ_CONNECT.value, kinds.mjEQ_WELD.value])
        for tie in np.flatnonzero(ties & (data.eq_active > 0)):
            ends = np.array([model.eq_obj1id[tie], model.eq_obj2id[tie]])
            if model.eq_objtype[tie] == mujoco.mjtObj.mjOBJ_SITE.value:
                ends = model.site_bodyid[ends]
            own = self.has_body[ends]
            if own.sum() == 1 and model.body_mocapid[model.body_rootid[ends[~own][0]]] >= 0:
                return True
        return False

    def group(self, kind: str, groups: Groups, rest: str | None = None) -> Grouping:
        """Give each geom to the group that names it, else to the one that names its nearest body.

        Geoms that are left over form one more group, if `rest` names it.
        """
        model = self.model
        if not isinstance(groups, Mapping):
            groups = {name: name for name in unique(kind, groups)}
        members = [unique(kind, names) for names in groups.values()]
        unique(kind, [name for names in members for name in names])
        known = self.geoms | self.bodies
        of_body, named_geoms, anchors = np.full(model.nbody, -1), {}, []
        for index, (group, names) in enumerate(zip(groups, members, strict=True)):
            if not names:
                raise RolloutError(f"{kind}: {group!r} is empty; name a body or a geom")
            for name in names:
                found = find(f"body or geom of the {self.role}", name, known)
                if name in self.bodies:
                    of_body[found] = index
                else:
                    named_geoms[found] = index
            first = known[names[0]]
            anchors.append(first if names[0] in self.bodies else int(model.geom_bodyid[first]))
        for body, parent in self.parent_of.items():
            if of_body[body] < 0:
                of_body[body] = of_body[parent]
        of_geom = of_body[model.geom_bodyid]
        of_geom[list(named_geoms)] = list(named_geoms.values())
        left_over = self.has_geom & (of_geom < 0)
        loose = self.has_body & (of_body < 0)
        if rest is None or not (left_over.any() or loose[flex_vertex_bodies(model)].any()):
            return Grouping(list(groups), anchors, of_body, of_geom)
        of_geom[left_over] = of_body[loose] = len(groups)
        return Grouping(unique(kind, [*groups, rest]), [*anchors, self.root], of_body, of_geom)


def describe_object(thing: Tree, links: Grouping) -> dict[str, Array]:
    """Return the names, types and links of the object's joints, and the tree of its links."""
    model, types, joint_links, moved = thing.model, [], [], {}
    welds = model.body_weldid[links.bodies].tolist()
    for name, joint in thing.joints.items():
        if model.jnt_type[joint] == BALL:
            raise RolloutError(f"object joint {name!r} is a ball joint; model it as three hinges")
        hinge = "revolute" if model.jnt_limited[joint] else "continuous"
        types.append("prismatic" if model.jnt_type[joint] == SLIDE else hinge)
        body = int(model.jnt_bodyid[joint])
        if body not in welds:
            raise RolloutError(
                f"links: none moves with joint {name!r}; add its body, {model.body(body).name!r}"
            )
        named = int(links.of_body[body])
        moved[body] = named if named >= 0 and welds[named] == body else welds.index(body)
        joint_links.append(links.names[moved[body]])
    columns: dict[str, list[Any]] = {
        "joint_names": list(thing.joints),
        "joint_types": types,
        "joint_links": joint_links,
        "link_names": links.names,
        "link_parents": link_parents(links.bodies, thing.parent_of, moved),
    }
    return {key: np.array(column) for key, column in columns.items() if column}
