from pathlib import Path

import numpy as np

from pytest_arthoi import save_rollouts


def forces(logs: list[Path], out: Path = Path("runs"), method: str = "ours"):
    """Import text files with the hand's force on the door, one line for each frame."""
    rollouts = (
        {
            "fps": 50,
            "part_names": ["right_hand"],
            "link_names": ["door"],
            "contact_force": np.loadtxt(log).reshape(-1, 1, 1),
        }
        for log in logs
    )
    save_rollouts(rollouts, out, method=method, case="open", object="door")
