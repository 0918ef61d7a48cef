"""Open any model file that MuJoCo loads, whatever its name ends in."""

import logging
import math
from pathlib import Path

import mujoco

from pytest_arthoi.storage.files import StrPath


def log_mujoco_warnings() -> None:
    """Send MuJoCo's warnings to `logging`, not to MUJOCO_LOG.TXT, unless they have a handler."""
    if mujoco.get_mju_user_warning() is None:
        mujoco.set_mju_user_warning(logging.getLogger("mujoco").warning)


def body_names(model: mujoco.MjModel) -> list[str]:
    """Return each body's name. One without a name is called by its number."""
    return [model.body(body).name or f"body_{body}" for body in range(model.nbody)]


def is_saved_model(path: StrPath) -> bool:
    """Return whether `mj_saveModel` wrote this file."""
    with Path(path).open("rb") as stream:
        return stream.read(4) == (54321).to_bytes(4, "little")


def read_model(path: StrPath) -> "mujoco.MjSpec | mujoco.MjModel":
    """Return the model of a saved `.mjb` file, or the spec of any other. Raises `ValueError`."""
    log_mujoco_warnings()
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise ValueError(error.strerror) from None
    if is_saved_model(path):
        return mujoco.MjModel.from_binary_path(str(path))
    if content.startswith(b"PK"):  # an .mjz archive
        return mujoco.MjSpec.from_file(str(path))
    # MuJoCo chooses its parser by the suffix, and looks for other files beside this one.
    as_xml = f"{Path(path).absolute()}.xml"
    return mujoco.MjSpec.from_file(as_xml, include={as_xml: content or b" "})


def compiled_model(path: StrPath, *, shapes: bool = True) -> mujoco.MjModel:
    """Return a model for kinematics: every body is kept, and any inertia is accepted.

    Without `shapes` the mesh files may be absent, and every geom is then a small sphere.
    Raises `ValueError`.
    """
    spec = read_model(path)
    if isinstance(spec, mujoco.MjModel):
        return spec
    try:
        return _compiled(spec)
    except ValueError:
        if shapes:
            raise
    return _compiled(_without_shapes(read_model(path)))


def _compiled(spec: mujoco.MjSpec) -> mujoco.MjModel:
    spec.compiler.fusestatic, spec.compiler.balanceinertia = False, True
    spec.compiler.boundmass = spec.compiler.boundinertia = 1e-3
    return spec.compile()


def _without_shapes(spec: mujoco.MjSpec) -> mujoco.MjSpec:
    for geom in spec.geoms:
        geom.type, geom.size = mujoco.mjtGeom.mjGEOM_SPHERE, [0.01] * 3
        geom.meshname = geom.hfieldname = ""
        geom.fromto = [math.nan] * 6
    for drawn in (*spec.geoms, *spec.sites, *spec.tendons, *spec.flexes):
        drawn.material = ""
    for asset in (*spec.meshes, *spec.hfields, *spec.skins, *spec.materials, *spec.textures):
        spec.delete(asset) if hasattr(spec, "delete") else asset.delete()  # older MuJoCo
    return spec
