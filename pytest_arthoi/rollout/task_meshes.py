"""The object's surface as arrays, from the collision geometry of its URDF or MJCF file."""

import warnings
from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.rollout.task_model import compiled_model

_GEOM = mujoco.mjtGeom
_SEGMENTS = 64
"""Around a cylinder or capsule. Its facets lie within 0.12 % of the radius of the true surface."""


def mesh_arrays(path: str, link_names: Sequence[str]) -> dict[str, NDArray[Any]]:
    """Return `mesh_points`, `mesh_faces` and `mesh_face_links`.

    Meshes may be absent, and a part of an object would understate its penetration, so a file
    that does not give the whole surface gives none, with a warning that says why.
    """
    try:
        pieces = _pieces(compiled_model(path), link_names)
    except ValueError as error:
        cause = " ".join(str(error).split())
        warnings.warn(f"{path}: mesh penetration is null: {cause}", stacklevel=2)
        return {}
    links, points, faces = zip(*pieces, strict=True)
    starts = np.cumsum([0, *map(len, points)])
    return {
        "mesh_points": np.vstack(points),
        "mesh_faces": np.vstack([each + start for each, start in zip(faces, starts, strict=False)]),
        "mesh_face_links": np.repeat(links, [len(each) for each in faces]),
    }


def _pieces(model: Any, link_names: Sequence[str]) -> list[tuple[int, NDArray[Any], NDArray[Any]]]:
    """Each colliding geom of the object: its link, and its triangles in that link's frame."""
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    names = [model.body(body).name for body in range(model.nbody)]
    if unknown := [name for name in link_names if name not in names]:
        raise ValueError(f"it has no link {unknown[0]!r}")
    pieces = []
    for geom in np.flatnonzero(model.geom_contype | model.geom_conaffinity).tolist():
        body, loose = model.geom_bodyid[geom], None
        while body and names[body] not in link_names:
            loose = names[body] if model.body_jntnum[body] else loose
            body = model.body_parentid[body]
        if not body:
            continue  # It belongs to the scene around the object.
        if loose is not None:
            raise ValueError(f"the link {loose!r} moves, but link_names does not list it")
        points, faces = _triangles(model, geom)
        world = points @ data.geom_xmat[geom].reshape(3, 3).T + data.geom_xpos[geom]
        local = (world - data.xpos[body]) @ data.xmat[body].reshape(3, 3)
        pieces.append((link_names.index(names[body]), local, faces))
    if not pieces:
        raise ValueError("the object has no collision geometry")
    return pieces


def _triangles(model: Any, geom: int) -> tuple[NDArray[Any], NDArray[Any]]:
    kind, size = _GEOM(model.geom_type[geom]), model.geom_size[geom]
    if kind == _GEOM.mjGEOM_MESH:
        mesh = model.mesh(model.geom_dataid[geom])
        points = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
        return points, model.mesh_face[mesh.faceadr[0] :][: mesh.facenum[0]]
    try:
        from trimesh import creation
    except ImportError:
        raise ArthoiError(
            "mesh penetration needs trimesh: pip install 'pytest-arthoi[mesh]'"
        ) from None
    if kind == _GEOM.mjGEOM_BOX:
        shape = creation.box(2 * size)
    elif kind == _GEOM.mjGEOM_CYLINDER:
        shape = creation.cylinder(size[0], 2 * size[1], sections=_SEGMENTS)
    elif kind == _GEOM.mjGEOM_CAPSULE:
        shape = creation.capsule(2 * size[1], size[0], count=[_SEGMENTS // 2, _SEGMENTS])
    elif kind in (_GEOM.mjGEOM_SPHERE, _GEOM.mjGEOM_ELLIPSOID):
        shape = creation.icosphere(4)
        shape.apply_scale(size if kind == _GEOM.mjGEOM_ELLIPSOID else size[0])
    else:
        raise ValueError(f"a geom of the type {kind.name} encloses no volume")
    return np.asarray(shape.vertices), np.asarray(shape.faces)
