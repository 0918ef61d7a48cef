"""Make the goldens of the HumanTracker protocols: python -m tests.conformance.humantracker_goldens

Each is a generated motion of 20 frames with one departure. Its values come from the loop.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.humantracker_data import StandIn, robot_xml
from benchmarks.humantracker_loop import frame_by_frame, sonic_frame_by_frame
from pytest_arthoi.rollout.humantracker.convert import SCORED_BLOCKS, to_rollout
from pytest_arthoi.rollout.humantracker.robot import load_robot
from pytest_arthoi.storage.files import shipped, write_json

RAMP = np.linspace(0, 1, 20)
# Column of the path (2 is height; 3 to 5 are the rotation vector), and what is added to it.
DEPARTURES = {
    "steady": (2, 0 * RAMP),
    "sinking": (2, -0.5 * RAMP),
    "leaning": (4, 1.6 * RAMP),
    "turning": (5, 1.8 * RAMP),
    "offset": (2, np.full(20, 0.3)),
}


def _fields(figures: dict, success: bool) -> dict:
    plain = {name: v if isinstance(v, int) else float(f"{v:.9g}") for name, v in figures.items()}
    return {"success": success} | {f"tracking.{name}": value for name, value in plain.items()}


def goldens() -> Iterator[tuple[str, dict, dict]]:
    """Yield each golden's name, rollout and values."""
    stand_in = StandIn(3)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "robot.xml").write_text(robot_xml())
        robot = load_robot(Path(folder, "robot.xml"))
    for name, (column, departure) in DEPARTURES.items():
        source = stand_in.motion(len(RAMP))
        path = source["path"].copy()
        path[:, column] += departure
        export = stand_in.rollout(source | {"path": path}, error=0.02, jitter=0.005)
        code, paper = (
            frame_by_frame(stand_in.model, export, source),
            sonic_frame_by_frame(export, source),
        )
        success = paper.pop("success")
        values = {
            "schema_version": 1,
            "humantracker_v1": _fields(code, code["length_ratio"] >= 1),
            "sonic_v1": _fields(paper, success),
        }
        rollout = to_rollout({key: export[key] for key in SCORED_BLOCKS}, source, robot)
        arrays = {key: np.asarray(array) for key, array in rollout.items()}
        yield (
            name,
            {k: a.astype(np.float32) if a.dtype == float else a for k, a in arrays.items()},
            values,
        )


if __name__ == "__main__":
    for name, rollout, values in goldens():
        write_json(shipped("golden") / "humantracker" / f"{name}.json", values)
        np.savez_compressed(shipped("golden") / "humantracker" / f"{name}.npz", **rollout)
