"""The manual shows the scripts of `examples/` as they are. CI runs Meta-World's."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", ["metaworld_drawer", "robosuite_latch_door"])
def test_the_manual_shows_the_script(name):
    script = (ROOT / "examples" / f"{name}.py").read_text("utf-8")
    assert f"```python\n{script}```" in (ROOT / "docs/simulators.md").read_text("utf-8")
