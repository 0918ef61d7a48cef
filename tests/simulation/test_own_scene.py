"""Another package adds a kind of scene through the entry-point group `arthoi.scenes`."""

import os
import re
import subprocess
import sys
from pathlib import Path

from pytest_arthoi import evaluate

MANUAL = (Path(__file__).parents[2] / "docs" / "scenarios.md").read_text(encoding="utf-8")
SCENARIO = """
schema_version: 2
description: The hand pulls a slider.
scene: {kind: slider, friction_n: 3}
reference:
  motion: {slider_m: {0.8: 0, 2.2: 0.2}}
premises:
  - {measure: final, of: slider_m, equals: 0.2, within: 0.01}
"""


def test_the_scene_of_the_manual_is_simulated_and_scored(tmp_path):
    (tmp_path / "lab.py").write_text(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1])
    (info := tmp_path / "lab-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: lab\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[arthoi.scenes]\nslider = lab:Slider\n")
    (tmp_path / "pull.yaml").write_text(SCENARIO)
    command = [sys.executable, "-m", "pytest_arthoi", "simulate", "pull.yaml", "--out", "run"]
    subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path)}, check=True
    )
    assert evaluate(tmp_path / "run" / "common_rollout.npz", "final_metrics_v1")["success"]
