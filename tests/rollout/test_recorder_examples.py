"""The manual shows the scripts of `examples/` as they are. CI runs Meta-World's."""

import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", ["metaworld_drawer", "robosuite_latch_door", "batched_log"])
def test_the_manual_shows_the_script(name):
    script = (ROOT / "examples" / f"{name}.py").read_text("utf-8")
    assert f"```python\n{script}```" in (ROOT / "docs/simulators.md").read_text("utf-8")


def test_the_batched_log():
    """Against 200 N s/m, 0.2 m in 2 s takes 20 N: the upper half of the forces."""
    batch = runpy.run_path(ROOT / "examples/batched_log.py")["batch"]
    assert batch.summary()["success"] == pytest.approx(0.5, abs=0.01)
    assert (batch[120]["success"], batch[135]["success"]) == (False, True)
