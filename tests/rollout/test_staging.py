"""An import is whole or absent, whatever stops it and whatever runs beside it."""

import errno
import shutil
from pathlib import Path

import pytest

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.rollout.importing import staging
from pytest_arthoi.rollout.importing.folder import Destination, write_rollouts
from pytest_arthoi.rollout.reader import read_rollout
from pytest_arthoi.storage.folder_lock import alone_in
from pytest_arthoi.study.manifest import read_manifest
from tests.rollout.samples import door


class Killed(BaseException):
    """No handler of the package takes this."""


def add(out, method="m", *, fps=50, count=3, replace=False, meanwhile=lambda: None):
    def rollouts():
        for _ in range(count):
            yield read_rollout(door(fps=fps)), "a test"
        meanwhile()

    write_rollouts(rollouts(), Destination(out, method, "c", "o", replace=replace), [])


def listed(out):
    return [(row.key[0], read_rollout(row.path).fps) for row in read_manifest(out / "manifest.csv")]


def hidden(out):
    return [path.name for path in out.glob(".*")]


def stop_at_second_move(monkeypatch, error):
    move, errors = shutil.move, [None, error]

    def moving(source, target):
        if errors and (now := errors.pop(0)):
            raise now
        move(source, target)

    monkeypatch.setattr(shutil, "move", moving)


def test_an_import_that_ends_during_another_keeps_its_rows(tmp_path):
    add(tmp_path, "slow", meanwhile=lambda: add(tmp_path, "quick"))
    assert sorted(listed(tmp_path)) == [("quick", 50)] * 3 + [("slow", 50)] * 3


def test_of_two_imports_under_one_name_the_later_is_refused(tmp_path):
    with pytest.raises(ArthoiError, match="seed 0 of m on c is already there"):
        add(tmp_path, meanwhile=lambda: add(tmp_path, fps=25))
    assert listed(tmp_path) == [("m", 25)] * 3


def test_no_manifest_lists_a_mix_after_a_kill_and_the_next_import_completes_it(
    tmp_path, monkeypatch
):
    add(tmp_path, count=4)
    stop_at_second_move(monkeypatch, Killed)
    with pytest.raises(Killed):
        add(tmp_path, fps=25, replace=True)
    assert not (tmp_path / "manifest.csv").exists()
    add(tmp_path, "next", count=1)
    assert sorted(listed(tmp_path)) == [("m", 25)] * 3 + [("next", 50)]
    assert (len(list(tmp_path.rglob("*.npz"))), hidden(tmp_path)) == (4, [".arthoi-lock"])


def test_ctrl_c_while_files_move_lets_them_all_arrive(tmp_path, monkeypatch):
    add(tmp_path)
    stop_at_second_move(monkeypatch, KeyboardInterrupt)
    with pytest.raises(KeyboardInterrupt):
        add(tmp_path, fps=25, replace=True)
    assert listed(tmp_path) == [("m", 25)] * 3


def test_a_disk_without_room_for_the_manifest_keeps_the_earlier_rollouts(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    add(tmp_path)
    monkeypatch.setattr(staging, "write_rows", full)
    with pytest.raises(ArthoiError, match="cannot be written: No space"):
        add(tmp_path, fps=25, replace=True)
    assert (listed(tmp_path), hidden(tmp_path)) == ([("m", 50)] * 3, [".arthoi-lock"])


def test_the_draft_of_a_killed_import_is_removed(tmp_path):
    (tmp_path / ".arthoi-draft-abc/files/rollouts").mkdir(parents=True)
    add(tmp_path)
    assert hidden(tmp_path) == [".arthoi-lock"]


def test_a_file_that_no_row_lists_is_never_replaced(tmp_path):
    (mine := tmp_path / "rollouts/m/c/1.npz").parent.mkdir(parents=True)
    mine.write_text("mine")
    with pytest.raises(ArthoiError, match=r"1\.npz: is already there, and no row"):
        add(tmp_path, replace=True)
    assert mine.read_text() == "mine"


@pytest.mark.parametrize(
    ("method", "folder"), [("方法 v1.5", "方法%20v1.5"), ("门" * 40,) * 2, ("../x", "%2E%2E%2Fx")]
)
def test_names_stay_readable_and_inside_the_folder(tmp_path, method, folder):
    add(tmp_path, method, count=1)
    assert listed(tmp_path) == [(method, 50)]
    assert Path(tmp_path, "rollouts", folder, "c/0.npz").exists()


def test_a_lock_has_one_holder(tmp_path):
    with (
        alone_in(tmp_path, wait_s=0),
        pytest.raises(ArthoiError, match="another run is writing there"),
        alone_in(tmp_path, wait_s=0),
    ):
        pass
