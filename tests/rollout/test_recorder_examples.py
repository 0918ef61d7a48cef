"""The scripts of `examples/`. The manual shows Meta-World's, and CI runs it."""

import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def test_the_manual_shows_the_script():
    script = (ROOT / "examples" / "metaworld_drawer.py").read_text("utf-8")
    assert f"```python\n{script}```" in (ROOT / "docs/simulators.md").read_text("utf-8")


def test_the_batched_log():
    """Against 200 N s/m, 0.2 m in 2 s takes 20 N: the upper half of the forces."""
    batch = runpy.run_path(ROOT / "examples/batched_log.py")["batch"]
    assert batch.summary()["success"] == pytest.approx(0.5, abs=0.01)
    assert (batch[120]["success"], batch[135]["success"]) == (False, True)
