"""The ways in which a real rollout is larger or more extreme than a worked case."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from pytest_arthoi.conformance.cases import Config
from pytest_arthoi.conformance.generate.examples import Example
from pytest_arthoi.conformance.limits import scaled
from pytest_arthoi.conformance.profile import with_phases
from pytest_arthoi.conformance.realistic.scene import FORCE_N, Scene
from pytest_arthoi.conformance.sketch import Arrays, moved, poked, updated
from pytest_arthoi.engine.limit_keys import leaves, with_values

_FORCES = ("contact_force", "part_force", "environment_force")
_POSITIONS = ("body_pos", "ref_body_pos", "object_root_pos", "ref_object_root_pos")
_JOINTS = ("object_joint_pos", "ref_object_joint_pos")
_SIZES = ("frames", "bodies", "parts", "links", "joints", "phases")


class Ramp(NamedTuple):
    """Rollouts from an ordinary one up to an extreme one, which is the one that is tried."""

    example: Callable[[int], Example]
    ordinary: int
    extreme: int
    needs: Callable[[int], str]
    """Says what is special about the rollout at a step."""
    every_gate: bool = False
    """Whether each gate is also made to fail, which takes several more calls."""
    besides: str = ""
    """The other sizes that are large at every step."""


def by_distance(config: Config) -> Config:
    """Return the protocol with contact read from distances, if it reads pairwise forces."""
    stated = leaves(config)
    keys = [key for key in stated if key[-1] in ("reference_source", "simulation_source")]
    is_pairwise = any(stated[key] == "pairwise_force" for key in keys)
    return with_values(config, dict.fromkeys(keys * is_pairwise, "distance"))


def with_nan(name: str, arrays: Arrays) -> Arrays:
    """Return the rollout with a NaN in the last column of an array, in one of the last frames."""
    frames = len(arrays["body_pos"])
    if name == "dof_pos":
        motors = [f"motor_{i}" for i in range(3 * len(arrays["body_names"]))]
        arrays = updated(arrays, dof_names=motors, dof_pos=np.ones((frames, len(motors))) / 8)
    return poked(arrays, name, (frames - 3, *[-1] * (arrays[name].ndim - 1)), np.nan)


def with_fall(arrays: Arrays) -> Arrays:
    """Return the rollout with a fall of the last body, for one of the last frames."""
    return moved(updated(arrays, root_body=arrays["body_names"][-1]), "body_pos", (-4, -1, 2), -0.5)


def _stopped(arrays: Arrays) -> Arrays:
    return updated(arrays, valid_frames=len(arrays["body_pos"]) - 5, termination="timeout")


def _marked(arrays: Arrays) -> Arrays:
    return updated(arrays, joint_active=np.arange(len(arrays["joint_names"]))[::-1] % 5 == 0)


def _float32(arrays: Arrays) -> Arrays:
    floats = [name for name, array in arrays.items() if array.dtype.kind == "f" and array.ndim]
    return arrays | {name: arrays[name].astype(np.float32) for name in floats}


def sizes(base: Scene, config: Config) -> Iterator[tuple[str, Ramp]]:
    """Yield the ramps of each size. Each ends beyond 255, where a byte overflows."""

    def ramp(
        size: str,
        extreme: int,
        change: Callable[[Arrays], Arrays] = dict,
        config: Config = config,
        every_gate: bool = False,
        needs: Callable[[int], str] | None = None,
        **kind: Any,
    ) -> tuple[str, Ramp]:
        def example(n: int) -> Example:
            fields: dict[str, Any] = {**kind, size: n}
            scene = base._replace(**fields)
            scene = scene._replace(frames=max(scene.frames, 14 * scene.phases))
            return Example(change(scene.arrays()), config)

        large = [f"{kind[n]} {n}" for n in _SIZES if kind.get(n, 0) > getattr(base, n)]
        needs = needs or f"{{}} {size}".format
        made = Ramp(example, getattr(base, size), extreme, needs, every_gate, ", ".join(large))
        return "many " + ("links" if size == "riders" else size), made

    def nan_in(name: str) -> Callable[[Arrays], Arrays]:
        return partial(with_nan, name)

    near = by_distance(config)
    yield ramp("bodies", 270, every_gate=True)
    yield ramp("bodies", 270, with_fall)
    yield ramp("bodies", 65, _float32, root_last=True)
    for skeleton in (22, 24, 52, 55):  # Code may know SMPL and its relatives by their size.
        yield ramp("bodies", skeleton, lean=True)
    for name in ("body_pos", "body_quat"):
        yield ramp("bodies", 140, nan_in(name))
    yield ramp("bodies", 140, nan_in("dof_pos"), needs=lambda n: f"{3 * n} columns of dof_pos")
    for size in ("parts", "links"):
        yield ramp(size, 270, every_gate=True)
        yield ramp(size, 270, config=near, crowded=True)
        yield ramp(size, 70, crowded=True, seed=1)
        for name in ("contact_force", "contact_distance"):
            yield ramp(size, 140, nan_in(name))
    yield ramp("parts", 140, nan_in("part_force"))
    yield ramp("links", 140, nan_in("environment_force"))
    yield ramp("links", 70, parts=52, frames=32, crowded=True, lean=True)
    yield ramp("riders", 40, needs="{} links in a chain".format)
    yield ramp("joints", 70, every_gate=True, crowded=True)
    yield ramp("joints", 270, joint_type="continuous", lean=True, frames=32)
    for name in ("object_joint_pos", "object_actuation"):
        yield ramp("joints", 70, nan_in(name))
    yield ramp("joints", 70, _marked, crowded=True)
    small: dict[str, Any] = {"bodies": 2, "parts": 2, "links": 2, "joints": 1, "lean": True}
    # Its late events straddle frames 4,000 and 4,096, and so every usual size of block up to those.
    crank: dict[str, Any] = small | {"fps": 50.0, "joint_type": "continuous"}
    yield ramp("frames", 4400, every_gate=True, **crank)
    yield ramp("frames", 10200, **crank)
    yield ramp("frames", 4200, with_fall, **crank)
    yield ramp("frames", 4200, nan_in("contact_force"), **crank)
    yield ramp("frames", 2100, _stopped, **crank)
    yield ramp("frames", 2049, config=near, fps=120.0, phases=3, joints=1)
    yield ramp("frames", 1024, _float32, fps=60.0, bodies=52, parts=6, links=6, lean=True)
    # Many phases take many frames, so these come after the frames alone.
    yield ramp("phases", 21, every_gate=True, joints=1)
    yield ramp("phases", 70, partial(with_phases, config=config), lean=True)
    yield ramp("phases", 270, **small)
    # One of each invites a squeeze, and equal sizes a wrong guess at the axes.
    for n in (1, 3, 32):
        scene = base._replace(frames=32, bodies=n, parts=n, links=n, joints=n if n < 32 else 30)
        needs = f"{n} of each: bodies, parts and links"
        example = partial(_either, Example(base.arrays(), config), Example(scene.arrays(), config))
        yield "equal sizes", Ramp(example, 0, 1, needs.format)


def _either(ordinary: Example, special: Example, step: int) -> Example:
    return special if step else ordinary


def _times(arrays: Arrays, factor: float, *names: str) -> Arrays:
    return arrays | {name: arrays[name] * factor for name in names}


def _diverging(name: str, scene: Scene, by: float) -> Arrays:
    """Each entry drifts away from half way on, by an amount of its own. Nothing sinks."""
    arrays = scene.arrays()
    growth = np.arange(scene.frames).clip(scene.frames // 2) - scene.frames // 2
    each = np.random.default_rng(0).integers(8, 17, arrays[name].shape[1:]) / 16
    arrays[name] = arrays[name] + by / 32 * np.multiply.outer(growth, each)
    return arrays if name == "object_joint_pos" else _float32(arrays)


def _flailing(arrays: Arrays, size: float) -> Arrays:
    """Add the arrays that only F1 reads. They are large, but finite."""
    frames, links = len(arrays["body_pos"]), len(arrays["link_names"])
    values = size * np.linspace([0, 0, 0], [1, -1, 0.5], frames)
    return updated(
        arrays,
        dof_names=["motor_0", "motor_1", "motor_2"],
        link_pos=values[:, None].repeat(links, axis=1),
        **dict.fromkeys(("dof_pos", "dof_vel", "dof_torque"), values),
    )


def _nearly_perfect(arrays: Arrays, factor: float) -> Arrays:
    names = ("body_pos", "object_root_pos", "object_joint_pos")
    return arrays | {
        n: arrays[f"ref_{n}"] + (arrays[n] - arrays[f"ref_{n}"]) * factor for n in names
    }


def magnitudes(base: Scene, config: Config) -> Iterator[tuple[str, Ramp]]:
    """Yield the ramps of each magnitude. A step doubles or halves it."""
    plain, drawer = base.arrays(), base._replace(joint_type="prismatic")

    def ramp(
        example: Callable[[float], Arrays | Example],
        steps: int,
        needs: str,
        size: float = 1,
        every_gate: bool = False,
    ) -> Ramp:
        def factor(step: int) -> float:
            return float(2.0 ** (step if steps > 0 else -step))

        def at(step: int) -> Example:
            made = example(factor(step))
            return made if isinstance(made, Example) else Example(made, config)

        return Ramp(
            at, 0, abs(steps), lambda n: needs.format(f"{size * factor(n):.3g}"), every_gate
        )

    def pressing(factor: float) -> Example:
        return Example(_times(plain, factor, *_FORCES), scaled(config, factor, "min_force_n"))

    def impacts(factor: float) -> Arrays:
        hit = np.where(np.arange(base.frames) % 5 == 2, factor, 1)
        return plain | {name: (plain[name].T * hit).T for name in _FORCES}

    name, needs = "forces", "forces of {} N"
    yield name, ramp(lambda f: _times(plain, f, *_FORCES, "object_actuation"), 30, needs, FORCE_N)
    yield name, ramp(impacts, 12, "impacts of {} N", FORCE_N)
    yield name, ramp(pressing, -20, needs + ", with min_force_n to match", FORCE_N)
    yield name, ramp(pressing, 10, needs + ", with min_force_n to match", FORCE_N)

    name = "a diverged run"
    for array, what in (("body_pos", "bodies"), ("object_root_pos", "a base")):
        yield name, ramp(partial(_diverging, array, base), 7, what + " {} m off", 0.75, True)
        yield name, ramp(partial(_diverging, array, base), 44, what + " {} m off", 0.75)
    yield name, ramp(partial(_diverging, _JOINTS[0], base), 6, "a joint {} rad off", 0.75, True)
    yield name, ramp(partial(_diverging, _JOINTS[0], drawer), 44, "a joint {} m off", 0.75)
    yield name, ramp(partial(_flailing, plain), 44, "dof and link arrays that reach {}")
    sunk = updated(with_fall(plain))
    yield name, ramp(lambda f: moved(sunk, "body_pos", (-4, -1, 2), -f), 12, "a fall of {} m")

    def away(arrays: Arrays, direction: tuple[int, int, int], by: float) -> Arrays:
        return arrays | {each: arrays[each] + (by - 1) * np.array(direction) for each in _POSITIONS}

    name, needs = "a world far from the origin", "a world {} m from the origin"
    yield name, ramp(partial(away, plain, (1, -1, 0)), 14, needs, every_gate=True)
    yield name, ramp(partial(away, sunk, (0, 1, 1)), 14, needs)
    yield name, ramp(partial(away, _float32(plain), (-1, 0, -1)), 10, needs)
    far_joint = drawer.arrays()
    needs = "a joint {} m from its zero"
    yield name, ramp(lambda f: far_joint | {n: far_joint[n] + f - 1 for n in _JOINTS}, 14, needs)
    # Where a scene wraps its continuous joints, a simulator keeps counting.
    wheel = updated(plain, joint_types=["continuous"] * base.joints)
    needs = "a continuous joint {} rad from its zero"
    yield name, ramp(lambda f: wheel | {n: wheel[n] + f - 1 for n in _JOINTS}, 12, needs)

    def travelling(scene: Scene, factor: float) -> Example:
        arrays = _times(scene.arrays(), factor, *_JOINTS)
        return Example(arrays, scaled(config, factor, "min_speed", "min_travel"))

    def cranking(factor: float) -> Arrays:
        arrays = _times(base._replace(frames=400, lean=True).arrays(), factor, *_JOINTS)
        return updated(arrays, joint_types=wheel["joint_types"])

    name = "travels and errors"
    yield name, ramp(partial(travelling, base), -13, "a travel of {} rad")
    yield name, ramp(partial(travelling, drawer), -13, "a travel of {} m", 0.25)
    yield name, ramp(partial(travelling, drawer), 2, "a travel of {} m", 0.25)
    yield name, ramp(partial(travelling, base), 2, "a travel of {} rad")
    yield name, ramp(cranking, 5, "a travel of {} rad, not wrapped")
    yield name, ramp(partial(_nearly_perfect, plain), -11, "errors of {} m or rad", 0.1)

    def paced(factor: float) -> Example:
        scene = base._replace(fps=base.fps * factor)
        times = [str(key[-1]) for key in leaves(config) if str(key[-1]).endswith("_seconds")]
        return Example(
            scene.arrays(), scaled(scaled(config, 1 / factor, *times), factor, "min_speed")
        )

    def sampled(factor: float) -> Arrays:
        return base._replace(
            fps=base.fps * factor, frames=max(48, int(12 * factor)), lean=True
        ).arrays()

    yield "frame rates", ramp(paced, 8, "{} frames a second", base.fps, True)
    yield "frame rates", ramp(paced, -4, "{} frames a second", base.fps)
    yield "frame rates", ramp(sampled, 7, "{} frames a second", base.fps)
