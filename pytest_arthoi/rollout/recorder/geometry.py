"""The geoms of parts and links, and points on the links' surfaces."""

from functools import lru_cache

import mujoco
import numpy as np

from pytest_arthoi.rollout.recorder.names import Array, Grouping

POINTS_PER_LINK = 48

_GEOM = mujoco.mjtGeom
_GRID = np.mgrid[-1:1:5j, -1:1:5j, -1:1:5j].reshape(3, -1).T
_CUBE = _GRID[abs(_GRID).max(axis=1) == 1]
_SPHERE = _CUBE / np.linalg.norm(_CUBE, axis=1, keepdims=True)


def solid_geoms(model: mujoco.MjModel, grouping: Grouping) -> list[Array]:
    """Return each group's geoms that collide; all of its geoms if none does."""
    collides = (model.geom_contype | model.geom_conaffinity) > 0
    collides[model.pair_geom1] = collides[model.pair_geom2] = True
    groups = [np.flatnonzero(grouping.of_geom == index) for index in range(len(grouping.names))]
    return [geoms[collides[geoms]] if collides[geoms].any() else geoms for geoms in groups]


def link_points(data: mujoco.MjData, model: mujoco.MjModel, links: Grouping) -> Array:
    """Return points spread over each link's geoms, in the frame of the link's body."""
    clouds = []
    for body, geoms in zip(links.bodies, solid_geoms(model, links), strict=True):
        world = [
            _surface(model, geom) @ data.geom_xmat[geom].reshape(3, 3).T + data.geom_xpos[geom]
            for geom in geoms
        ] or [data.xpos[body, None]]
        local = (np.concatenate(world) - data.xpos[body]) @ data.xmat[body].reshape(3, 3)
        # Rounded, so that ties break alike everywhere.
        clouds.append(_spread(local.round(6).tobytes()))
    return np.array(clouds)


def _surface(model: mujoco.MjModel, geom: int) -> Array:
    """Points on a geom, in its own frame."""
    kind, size = _GEOM(model.geom_type[geom]), model.geom_size[geom]
    points: Array
    if kind in (_GEOM.mjGEOM_MESH, _GEOM.mjGEOM_SDF):
        mesh = model.geom_dataid[geom]
        start, count = model.mesh_vertadr[mesh], model.mesh_vertnum[mesh]
        points = model.mesh_vert[start : start + count : 1 + count // 2000]
    elif kind == _GEOM.mjGEOM_SPHERE:
        points = _SPHERE * size[0]
    elif kind == _GEOM.mjGEOM_ELLIPSOID:
        points = _SPHERE * size
    elif kind == _GEOM.mjGEOM_CAPSULE:
        points = _SPHERE * size[0] + np.sign(_SPHERE) * [0, 0, size[1]]
    elif kind == _GEOM.mjGEOM_CYLINDER:
        points = _CUBE * [size[0], size[0], size[1]]
        points[:, :2] /= np.maximum(np.linalg.norm(_CUBE[:, :2], axis=1, keepdims=True), 1)
    else:
        points = _CUBE * size
    return points


@lru_cache(maxsize=32)  # Each episode of an environment has the same links.
def _spread(packed: bytes) -> Array:
    """Choose each point as the one farthest from those already chosen."""
    points = np.frombuffer(packed).reshape(-1, 3)
    chosen, gap = [], np.square(points - points.mean(axis=0)).sum(axis=1)
    for count in range(POINTS_PER_LINK):
        chosen.append(points[gap.argmax()])
        to_new = np.square(points - chosen[-1]).sum(axis=1)
        gap = np.minimum(gap, to_new) if count else to_new
    return np.array(chosen)
