"""The boundary that backends call, and `arthoi score`."""

import json

import pytest
import yaml

from pytest_arthoi import ArthoiError, RolloutError, evaluate, evaluate_physics_rollout
from tests.rollout.samples import FINAL, door, layout, save, score, without
from tests.rollout.test_task import URDF


@pytest.fixture
def foreign(tmp_path):
    """A rollout, a file beside it, its layout and its URDF."""
    arrays = without(door(), "body_pos", "ref_contact", "joint_types") | {"x": door()["body_pos"]}
    entries = {"body_pos": "x", "ref_contact": {"file": "labels.npz"}}
    (tmp_path / "layout.yaml").write_text(yaml.safe_dump(layout(entries)))
    (tmp_path / "door.urdf").write_text(URDF)
    save(tmp_path / "labels.npz", {"ref_contact": door()["ref_contact"]})
    options = {"layout": tmp_path / "layout.yaml", "urdf": tmp_path / "door.urdf"}
    return save(tmp_path / "r.npz", arrays), options


def test_the_record_is_written_beside_the_rollout_or_where_asked(foreign, tmp_path):
    path, options = foreign
    assert evaluate_physics_rollout(path, FINAL, **options) == score(door())
    evaluate_physics_rollout(path, FINAL, **options)  # Its own record may be replaced.
    evaluate_physics_rollout(door(), FINAL, output=tmp_path / "new" / "a.json")
    evaluate_physics_rollout(door(), FINAL, output=f"{tmp_path}/folder/")
    for written in ("evaluation.json", "new/a.json", "folder/evaluation.json"):
        assert json.loads((tmp_path / written).read_text()) == score(door())


def test_a_rollout_in_memory_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert evaluate_physics_rollout(door(), FINAL)["success"] is True
    assert not list(tmp_path.iterdir())


def test_another_evaluators_verdict_is_kept(tmp_path):
    (tmp_path / "evaluation.json").write_text('{"success": true}')
    with pytest.raises(RolloutError, match="another evaluator"):
        evaluate_physics_rollout(save(tmp_path / "r.npz", door()), FINAL)
    with pytest.raises(RolloutError, match="another evaluator"):
        evaluate_physics_rollout(door(), FINAL, output=tmp_path)
    assert (tmp_path / "evaluation.json").read_text() == '{"success": true}'


def test_a_record_or_a_schema_replaces_no_rollout(arthoi, tmp_path):
    path, other = (save(tmp_path / name, door()) for name in ("seed0.npz", "seed1.npz"))
    for command in (("score", path, "--protocol", FINAL), ("schema", "layout")):
        assert "is already there" in arthoi(*command, "--out", other).err
        assert arthoi(*command, "--out", tmp_path / command[0]).status == 0
    assert other.read_bytes() == path.read_bytes()


@pytest.mark.parametrize("name", ["r.npz", "labels.npz", "layout.yaml", "door.urdf"])
def test_r13_no_input_is_written_over(arthoi, foreign, tmp_path, name):
    (path, options), before = foreign, (tmp_path / name).read_bytes()
    with pytest.raises(ArthoiError, match="is an input"):
        evaluate_physics_rollout(path, FINAL, output=tmp_path / name, **options)
    flags = [f"--{key}={value}" for key, value in options.items()]
    assert arthoi("score", path, "--protocol", FINAL, *flags, "--out", tmp_path / name).status == 2
    assert (tmp_path / name).read_bytes() == before


def test_score_prints_and_writes_the_record(arthoi, foreign, tmp_path):
    path, options = foreign
    command = ("score", path, *(f"--{key}={value}" for key, value in options.items()), "--protocol")
    table = arthoi(*command, FINAL, "--out", tmp_path / "a.json")
    assert (table.status, table.out.splitlines()[1]) == (0, "Success: success_b passed")
    assert json.loads((tmp_path / "a.json").read_text()) == score(door())
    every = json.loads(arthoi(*command, "all", "--json").out)
    assert every[FINAL] == score(door())
    assert "part_force" in every["legacy_contact_actuation_v1"]["not_applicable"]


def test_diagnostics_add_figures_and_change_none(arthoi, tmp_path):
    plain, full = score(door()), evaluate(door(), FINAL, diagnostics=True)
    assert full["protocol"] == plain["protocol"]
    assert full["metrics"].keys() > plain["metrics"].keys()
    assert full["gates"] == plain["gates"]
    path = save(tmp_path / "r.npz", door())
    assert (
        json.loads(arthoi("score", path, "--protocol", FINAL, "--diagnostics", "--json").out)
        == full
    )
