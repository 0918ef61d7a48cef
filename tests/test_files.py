import errno

import pytest

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.storage.files import whole_file, write_text


@pytest.mark.parametrize(
    ("accident", "seen"),
    [
        (KeyboardInterrupt(), KeyboardInterrupt),
        (OSError(errno.ENOSPC, "No space left on device"), ArthoiError),
    ],
)
def test_an_interrupted_write_leaves_the_old_file_alone(tmp_path, accident, seen):
    path = tmp_path / "record.json"
    path.write_text("old")
    with pytest.raises(seen), whole_file(path) as stream:
        stream.write(b"half")
        raise accident
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [(path.name, "old")]


def test_an_input_is_never_overwritten_under_any_name(tmp_path):
    source, link = tmp_path / "rollout.npz", tmp_path / "link"
    source.write_text("data")
    link.symlink_to(source)
    with pytest.raises(ArthoiError, match="is an input"):
        write_text(link, "record", inputs=[source])
    assert source.read_text() == "data"


def test_folders_are_made_but_never_replaced(tmp_path):
    write_text(tmp_path / "门 a" / "b.txt", "text")
    with pytest.raises(ArthoiError, match="is a folder"):
        write_text(tmp_path / "门 a", "text")
    assert (tmp_path / "门 a" / "b.txt").read_text() == "text"
