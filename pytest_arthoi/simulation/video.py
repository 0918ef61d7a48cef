"""Draw a simulation, with the reference as a green ghost wherever the two differ."""

import os
import sys
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.rollout.recorder.names import Array
from pytest_arthoi.simulation.premises import Trace

_GHOST_RGBA = (0.1, 0.75, 0.4, 0.28)
_GHOST_FROM_M = 0.025
_COMMENT = "arthoi simulate"


def _open_context(width: int, height: int) -> Any:
    """Use the backend of MUJOCO_GL; where that is unset and there is no display, EGL."""
    chosen = any(os.environ.get(name) for name in ("MUJOCO_GL", "DISPLAY", "WAYLAND_DISPLAY"))
    try:
        backend = mujoco if chosen or sys.platform != "linux" else import_module("mujoco.egl")
        context = backend.GLContext(width, height)
        context.make_current()
    except Exception as error:  # each backend fails in its own way
        raise ArthoiError(
            f"--video: OpenGL cannot be started ({error}); install EGL (Debian: libegl1 and "
            "libgl1-mesa-dri), or install OSMesa (libosmesa6) and set MUJOCO_GL=osmesa"
        ) from None
    return context


def render(
    trace: Trace, frames: Iterable[int], width: int = 480, height: int = 480
) -> Iterator[Array]:
    """Yield an RGB picture of each frame."""
    model, context = trace.model, _open_context(width, height)
    model.vis.global_.offwidth, model.vis.global_.offheight = width, height
    model.vis.quality.shadowsize, model.stat.extent = 2048, 2
    data, scene = mujoco.MjData(model), mujoco.MjvScene(model, 200)
    camera, option, perturb = mujoco.MjvCamera(), mujoco.MjvOption(), mujoco.MjvPerturb()
    behind = max(0, -trace.qpos[:, 0].min(), -trace.reference_qpos[:, 0].min())  # the pelvis's x
    camera.lookat, camera.distance = (0.2 - behind / 2, -0.1, 0.85), 2.6 + 0.8 * behind
    camera.azimuth, camera.elevation = 62, -24
    drawing = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_100)
    viewport, kinds = mujoco.MjrRect(0, 0, width, height), mujoco.mjtCatBit
    try:
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, drawing)
        for frame in frames:
            mujoco.mj_camlight(model, trace.pose(data, frame))
            mujoco.mjv_updateScene(model, data, option, perturb, camera, kinds.mjCAT_ALL, scene)
            solid, places = scene.ngeom, data.geom_xpos.copy()
            trace.pose(data, frame, reference=True)
            mujoco.mjv_addGeoms(model, data, option, perturb, kinds.mjCAT_DYNAMIC, scene)
            apart = np.linalg.norm(data.geom_xpos - places, axis=1) > _GHOST_FROM_M
            for geom in scene.geoms[solid : scene.ngeom]:
                geom.rgba, geom.transparent = _GHOST_RGBA, 1
                geom.category = kinds.mjCAT_DECOR  # casts no shadow
                if not apart[geom.objid]:
                    geom.type = mujoco.mjtGeom.mjGEOM_NONE
            picture = np.empty((height, width, 3), np.uint8)
            mujoco.mjr_render(viewport, scene, drawing)
            mujoco.mjr_readPixels(picture, None, viewport, drawing)
            yield picture[::-1]
    finally:
        drawing.free()
        context.free()


def encode_video(trace: Trace) -> bytes:
    """Return the whole simulation as an MP4 file's content."""
    try:
        imageio = import_module("imageio.v3")
        import_module("imageio_ffmpeg")
    except ImportError:
        raise ArthoiError("--video needs an extra: pip install 'pytest-arthoi[video]'") from None
    pictures = list(render(trace, range(len(trace.qpos))))
    options = {"fps": trace.fps, "output_params": ["-metadata", f"comment={_COMMENT}"]}
    return bytes(imageio.imwrite("<bytes>", pictures, extension=".mp4", **options))


def is_our_video(file: Path) -> bool:
    """Return whether the file ends with the comment that `encode_video` writes there."""
    with file.open("rb") as stream:
        stream.seek(max(0, file.stat().st_size - len(_COMMENT)))
        return stream.read() == _COMMENT.encode()
