"""Forces gathered at every physics step, so that a contact of a single step is seen."""

from collections.abc import Callable, Mapping, Sequence
from operator import call

import mujoco
import numpy as np

from pytest_arthoi.rollout.recorder.names import Array, first_index
from pytest_arthoi.rollout.recorder.poses import Poses
from pytest_arthoi.rollout.recorder.snapshots import CHUNK_FRAMES, joined, span

_EDGES = np.arange(10)
"""A friction pyramid has at most ten edges."""


class Forces:
    """Copies the solver's output after each step, and reduces many frames at once.

    Within a step, normal forces add up over contact points. Over a frame, the largest is kept.
    """

    def __init__(self, data: mujoco.MjData, poses: Poses) -> None:
        model, thing, self._data, self._sides = poses.model, poses.thing, data, poses.sides
        self._pyramidal = model.opt.cone == mujoco.mjtCone.mjCONE_PYRAMIDAL
        bodies = span(np.flatnonzero(thing.has_body))
        self._link_of_body = poses.links.of_body[bodies, None] == np.arange(poses.sides.links)
        dofs = model.jnt_dofadr[list(thing.joints.values())]
        self._dofs = dofs - span(dofs).start
        on_body = np.flatnonzero(model.actuator_trntype == mujoco.mjtTrn.mjTRN_BODY.value)
        cups = on_body[poses.human.has_body[model.actuator_trnid[on_body, 0]]]
        self._suction_cups = first_index(model, "out")[cups].tolist()
        self._suction = np.zeros(model.nv)
        self._applied = {
            "motor": data.qfrc_actuator[span(dofs)],
            "by_user": data.qfrc_applied[span(dofs)],
            "suction": self._suction[span(dofs)],
            "pushed": data.xfrc_applied[bodies],
        }
        self._fields = ["geom", "efc_address", "dim"]
        if poses.sides.has_flex:
            self._fields += ["flex", "elem", "vert"]
        if hasattr(data.contact, "adhesion"):  # Older MuJoCo has none.
            self._fields.append("adhesion")
        self._views: dict[tuple[mujoco.MjData, int], list[Callable[[], bytes]]] = {}
        self._steps: list[list[bytes]] = []
        self._ends: list[int] = []
        self._chunks: list[dict[str, Array]] = []

    def gather(self, solved: mujoco.MjData) -> None:
        """Keep the forces of the step that has just run. `solved` holds its contacts."""
        if self._suction_cups:
            self._measure_suction()
        # Contacts begin at a fixed address, so the views of one count stay valid. Forces do not.
        if (views := self._views.get(key := (solved, count := solved.ncon))) is None:
            live = [*self._applied.values(), *(getattr(solved.contact, x) for x in self._fields)]
            views = self._views[key] = [array.tobytes for array in live]
        self._steps.append([*map(call, views), solved.efc_force.tobytes() if count else b""])

    def end_frame(self) -> None:
        """Close a frame over the steps gathered since the last one."""
        self._ends.append(len(self._steps))
        if len(self._ends) == CHUNK_FRAMES:
            self._chunks.append(self._drain())

    def arrays(self) -> dict[str, Array]:
        """Return the rows of all closed frames."""
        if self._ends:
            self._chunks.append(self._drain())
        return joined(self._chunks)

    def _drain(self) -> dict[str, Array]:
        """Return the rows of the frames that were closed since the last call."""
        starts, steps, sides = [0, *self._ends[:-1]], self._ends[-1], self._sides
        names = [*self._applied, *self._fields, "force"]
        copies = dict(zip(names, zip(*self._steps[:steps], strict=True), strict=True))
        del self._steps[:steps], self._ends[:]
        applied = {
            name: np.frombuffer(b"".join(copies[name])).reshape(steps, *live.shape)
            for name, live in self._applied.items()
        }
        step, low, high, normal = self._normal_forces(copies)

        def summed(chosen: Array, columns: Array, count: int) -> Array:
            sums = np.bincount(step[chosen] * count + columns, normal[chosen], steps * count)
            return abs(sums.reshape(steps, count).astype(float))  # Adhesion can make it a pull.

        of_low, of_high = low < sides.parts, high < sides.parts
        on_parts = summed(of_low, low[of_low], sides.parts)
        on_parts += summed(of_high, high[of_high], sides.parts)
        outside = ~of_low & (low < sides.parts + sides.links) & (high == sides.environment)
        on_links = summed(outside, low[outside] - sides.parts, sides.links)
        if applied["pushed"].any():
            on_links += np.linalg.norm(applied["pushed"][..., :3], axis=-1) @ self._link_of_body
        between = summed(*sides.cells(low, high), sides.parts * sides.links)
        drive = (applied["motor"] + applied["by_user"] - applied["suction"])[:, self._dofs]
        most, least = np.maximum.reduceat(drive, starts), np.minimum.reduceat(drive, starts)
        return {
            "contact_force": np.maximum.reduceat(between, starts).reshape(
                len(starts), sides.parts, sides.links
            ),
            "part_force": np.maximum.reduceat(on_parts, starts),
            "environment_force": np.maximum.reduceat(on_links, starts),
            "object_actuation": np.where(most >= -least, most, least),
        }

    def _normal_forces(self, copies: Mapping[str, Sequence[bytes]]) -> tuple[Array, ...]:
        """Return each contact's step, its two sides, and what `mj_contactForce` gives for it."""

        def read(field: str, dtype: type = np.intc) -> Array:
            return np.frombuffer(b"".join(copies.get(field, ())), dtype)

        ids = (read(field).reshape(-1, 2) for field in ("geom", "flex", "elem", "vert"))
        (low, high), address = self._sides.of(*ids), read("efc_address")
        counts = np.fromiter(map(len, copies["dim"]), int) // 4
        step = np.repeat(np.arange(len(counts)), counts)
        kept = (address >= 0) & (low != high)  # not two fingers of one hand
        first = np.cumsum([0, *map(len, copies["force"])])[step[kept]] // 8 + address[kept]
        # The normal force is the first constraint row, or the sum of the pyramid's edges.
        rows = np.maximum(2 * (read("dim")[kept, None] - 1) * self._pyramidal, 1)
        edges = _EDGES[: rows.max(initial=0)]
        values = read("force", float).take(first[:, None] + edges, mode="clip")
        normal = np.where(edges < rows, values, 0).sum(axis=1)
        if "adhesion" in copies:
            normal -= read("adhesion", float)[kept]
        return step[kept], low[kept], high[kept], normal

    def _measure_suction(self) -> None:
        """The human's adhesion actuators pull the object's joints, but are not its motors."""
        data = self._data
        self._suction[:] = 0
        for row in self._suction_cups:
            entries = slice(start := data.moment_rowadr[row], start + data.moment_rownnz[row])
            pull = data.actuator_moment[entries] * data.actuator_force[row]
            self._suction[data.moment_colind[entries]] += pull
