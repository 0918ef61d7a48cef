"""Forces gathered over the physics steps of a frame, so that a one-step contact is seen (R11)."""

import mujoco
import numpy as np

from pytest_arthoi.rollout.recorder.names import Array, Grouping, Tree


class Forces:
    """Copies the solver's output after each step, and reduces a frame's worth at once.

    Within a step, normal forces add up over contact points. Over steps, the largest is kept.
    """

    def __init__(self, human: Tree, thing: Tree, parts: Grouping, links: Grouping) -> None:
        model = human.model
        self._parts, self._links = len(parts.names), len(links.names)
        self._pyramidal = model.opt.cone == mujoco.mjtCone.mjCONE_PYRAMIDAL
        # Each geom is on one side: a part, a link, the rest of the object, or the environment.
        # A flex has no geom (−1), and reads the last entry.
        self._sides = self._parts + self._links + 2
        side = np.where(thing.has_geom, self._sides - 2, self._sides - 1)
        side = np.where(links.of_geom >= 0, self._parts + links.of_geom, side)
        side = np.where(parts.of_geom >= 0, parts.of_geom, side)
        self._side = np.append(side, self._sides - 1)
        self._link_of_body = links.of_body[:, None] == np.arange(self._links)
        self._object_dofs = model.jnt_dofadr[list(thing.joints.values())]
        self._steps: list[tuple[Array, ...]] = []

    def gather(self, data: mujoco.MjData) -> None:
        """Keep the forces of the step that has just run."""
        contact = data.contact
        self._steps.append(
            (
                contact.geom.copy(),
                contact.efc_address.copy(),
                contact.dim.copy(),
                data.efc_force.copy(),
                data.qfrc_actuator + data.qfrc_applied,
                data.xfrc_applied.copy(),
            )
        )

    def clear(self) -> None:
        """Start the next frame."""
        self._steps.clear()

    def row(self) -> dict[str, Array]:
        """Return the force arrays' row for the steps gathered so far."""
        geoms, addresses, dims, solved, driven, applied = zip(*self._steps, strict=True)
        steps, sides, parts = len(solved), self._sides, self._parts
        step = np.repeat(np.arange(steps), [len(address) for address in addresses])
        address, dim = np.concatenate(addresses), np.concatenate(dims)
        # A contact's normal force is its first constraint row, or the sum of its pyramid's edges.
        rows = np.maximum(2 * (dim - 1), 1) if self._pyramidal else 1
        active = address >= 0
        first = np.cumsum([0, *map(len, solved)])[step] + address * active
        running = np.cumsum(np.concatenate([[0.0], *solved]))
        normal = running[first + rows * active] - running[first]

        one, other = self._side[np.concatenate(geoms)].T
        cells = (step * sides + one) * sides + other
        between = np.bincount(cells, normal, steps * sides**2).reshape(steps, sides, sides)
        between = between + between.transpose(0, 2, 1)
        between[:, range(sides), range(sides)] = 0  # two fingers of one hand
        pushed = np.linalg.norm(np.array(applied)[..., :3], axis=-1) @ self._link_of_body
        row = {
            "contact_force": between[:, :parts, parts:-2].max(axis=0),
            "part_force": between[:, :parts].sum(axis=-1).max(axis=0),
            "environment_force": (between[:, parts:-2, -1] + pushed).max(axis=0),
        }
        if len(self._object_dofs):
            drive = np.array(driven)[:, self._object_dofs]
            row["object_actuation"] = drive[abs(drive).argmax(axis=0), range(drive.shape[1])]
        return row
