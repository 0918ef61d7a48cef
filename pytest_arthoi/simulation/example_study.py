"""Simulate a whole study, with its manifest: objects × controllers × conditions × seeds."""

from collections.abc import Callable, Sequence
from itertools import accumulate, product
from pathlib import Path
from typing import NamedTuple

from pytest_arthoi.errors import ArthoiError, unknown_name
from pytest_arthoi.parallel import in_batches
from pytest_arthoi.rollout.format import ROLLOUT_FILE
from pytest_arthoi.rollout.recorder import write_rollout
from pytest_arthoi.simulation.cabinet import UNITS
from pytest_arthoi.simulation.controllers import CONTROLLERS, END_S, LET_GO_S, START_S
from pytest_arthoi.simulation.run import simulate
from pytest_arthoi.simulation.scenario import Scenario
from pytest_arthoi.storage.files import StrPath, write_text
from pytest_arthoi.storage.sheets import csv_text


class Furniture(NamedTuple):
    """One object. `difficulty` scales every controller's errors on it, so objects differ."""

    kind: str
    width_m: float
    handle_height_m: float
    mass: float
    opening: float
    """In degrees or metres."""
    difficulty: float
    tasks: tuple[str, ...] = ("open",)
    split: str = "visible"


_BOTH = ("open", "close")
OBJECTS = {
    "spice_cupboard": Furniture("door", 0.28, 1.25, 0.5, 55, 0.6, _BOTH),
    "kitchen_cupboard": Furniture("door", 0.4, 1.08, 1, 60, 1.0, _BOTH),
    "locker": Furniture("door", 0.34, 1.18, 1.5, 50, 1.6),
    "sideboard": Furniture("door", 0.48, 1.02, 2, 45, 0.8),
    "desk_drawer": Furniture("drawer", 0.3, 1.02, 0.7, 0.2, 0.7, _BOTH),
    "dresser": Furniture("drawer", 0.55, 1.1, 2, 0.25, 1.2),
    "filing_cabinet": Furniture("drawer", 0.38, 1.2, 3, 0.3, 1.7),
    "tool_chest": Furniture("drawer", 0.46, 1.05, 4, 0.22, 0.9, _BOTH),
    "medicine_cabinet": Furniture("door", 0.31, 1.3, 0.8, 50, 1.1, split="private"),
    "linen_drawer": Furniture("drawer", 0.5, 1.14, 1.2, 0.28, 1.3, split="private"),
}
# Factors on the scene, and settings of the performance. The controller is told of neither, and
# each rollout is scored against the clean reference.
CONDITIONS: dict[str, tuple[dict[str, float], dict[str, float]]] = {
    "damping_x1": ({}, {}),
    "damping_x2": ({"damping": 2}, {}),
    "damping_x4": ({"damping": 4}, {}),
    "friction_x5": ({"friction": 5}, {}),
    "mass_x3": ({"mass": 3}, {}),
    "noisy_reference": ({}, {"tremor_m": 0.01}),
    "disturbed_start": ({}, {"start_error_rad": 0.4}),
}
CASES = [(name, task) for name, furniture in OBJECTS.items() for task in furniture.tasks]


def _scenario(method: str, case: int, condition: str, seed: int) -> Scenario:
    name, task = CASES[case]
    furniture, (factors, settings) = OBJECTS[name], CONDITIONS[condition]
    channel = f"{furniture.kind}_{UNITS[furniture.kind]}"
    start, goal = (0, furniture.opening) if task == "open" else (furniture.opening, 0)
    attempt = CONTROLLERS[method].perform(channel, start, goal, furniture.difficulty, [case, seed])
    nominal = {"damping": 5, "friction": 3, "mass": furniture.mass}  # stiff enough to matter
    return Scenario.model_validate(
        {
            "schema_version": 1,
            "description": f"{method} tries to {task} the {name}.",
            "seconds": 3.2,
            "scene": {
                "kind": furniture.kind,
                "width_m": furniture.width_m,
                "handle_height_m": furniture.handle_height_m,
                **{key: value * factors.get(key, 1) for key, value in nominal.items()},
            },
            "reference": {
                "motion": {channel: {START_S: start, END_S: goal}},
                "hands": {"right": {"holds": furniture.kind, "grips_s": [[0.7, LET_GO_S]]}},
            },
            "performance": attempt | settings,
            "premises": [{"measure": "motor_force", "of": channel, "equals": 0}],
        }
    )


def _write_all(work: Sequence[tuple[Scenario, Path]]) -> int:
    for scenario, path in work:
        write_rollout(path, simulate(scenario).arrays)
    return len(work)


def simulate_study(
    folder: StrPath,
    *,
    seeds: int = 3,
    conditions: Sequence[str] = tuple(CONDITIONS),
    jobs: int = -1,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Path:
    """Simulate the example study. Another study's manifest is never replaced.

    Args:
        folder: The folder for the rollouts and `manifest.csv`.
        seeds: The number of seeds.
        conditions: The names of the conditions.
        jobs: The number of workers, or −1 for one per core. The files do not depend on it.
        on_progress: Is called with the work done, and the whole work.

    Returns:
        The manifest's path.
    """
    for condition in conditions:
        if condition not in CONDITIONS:
            raise ArthoiError(unknown_name("condition", condition, CONDITIONS))
    if seeds < 1 or not conditions:
        raise ArthoiError("a study needs at least one seed and one condition")
    rows, work = [], []
    schedule = product(CONTROLLERS, range(len(CASES)), dict.fromkeys(conditions), range(seeds))
    for method, case, condition, seed in schedule:
        (name, task), scenario = CASES[case], _scenario(method, case, condition, seed)
        rollout = f"{method}/{name}_{task}/{condition}_seed{seed}/{ROLLOUT_FILE}"
        work.append((scenario, Path(folder, rollout).absolute()))
        rows.append(
            {
                "method": method,
                "case": f"{name}_{task}",
                "seed": seed,
                "object": name,
                "rollout": rollout,
                "condition": condition,
                "split": OBJECTS[name].split,
                "motion_type": "revolute" if OBJECTS[name].kind == "door" else "prismatic",
                "category": OBJECTS[name].kind,
                "scheduled_frames": scenario.frames,
            }
        )
    text = csv_text([rows[0], *(row.values() for row in rows)])

    manifest = Path(folder, "manifest.csv")
    if manifest.is_file() and manifest.read_bytes() != text.encode():
        raise ArthoiError(f"{manifest}: is the manifest of another study; choose a new folder")
    for done in accumulate(in_batches(_write_all, work, jobs)):
        on_progress(done, len(work))
    write_text(manifest, text)
    return manifest
