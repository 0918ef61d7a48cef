from types import SimpleNamespace

import pytest

from benchmarks.humantracker_data import StandIn, robot_xml, write_motions


@pytest.fixture
def world(tmp_path):
    """A generated robot, two source motions, and a good rollout of each, not yet exported."""
    stand_in = StandIn()
    sources = {"Daily/walk": stand_in.motion(20), "Ground/roll": stand_in.motion(12)}
    write_motions(tmp_path / "motions", sources)
    (tmp_path / "robot.xml").write_text(robot_xml())
    return SimpleNamespace(
        stand_in=stand_in,
        sources=sources,
        blocks={name: stand_in.rollout(source, error=0.01) for name, source in sources.items()},
        export=tmp_path / "export",
        motions=tmp_path / "motions",
        robot=tmp_path / "robot.xml",
        out=tmp_path / "out",
    )
