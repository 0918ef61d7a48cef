"""H21: what loads, and what is refused."""

from pathlib import Path

import pytest
import torch

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.humanscore.checkpoint import load_model, read_checkpoint
from pytest_arthoi.humanscore.tokens import feature_keys


def edit(path, section, **changes):
    content = read_checkpoint(path)
    content[section] = {k: v for k, v in (content[section] | changes).items() if v is not None}
    torch.save(content, path)


def test_paths_and_other_keys_are_harmless(checkpoint, untrained):
    edit(checkpoint, "args", data_dir=Path("preferences"), bf16=False)
    loaded = load_model(checkpoint, device="cpu").network.state_dict()
    torch.testing.assert_close(loaded, untrained().network.state_dict())


def test_code_in_a_checkpoint_is_never_run(checkpoint, tmp_path):
    class MakesAFile:
        def __reduce__(self):
            return open, (str(tmp_path / "made"), "w")

    edit(checkpoint, "args", extra=MakesAFile())
    with pytest.raises(ArthoiError, match=r"model\.pt: is refused, as it needs unsafe loading"):
        load_model(checkpoint)
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize("content", [b"", b"version 1 of a pointer to a large file", b"PK\x03\x04"])
def test_a_damaged_file_is_refused(checkpoint, content):
    checkpoint.write_bytes(content)
    with pytest.raises(ArthoiError, match=r"model\.pt: cannot be loaded safely"):
        load_model(checkpoint)


@pytest.mark.parametrize(
    ("section", "changes", "message"),
    [
        ("dataset", {"feature_dim": 540}, "feature_dim is 540, but feature_keys make 539"),
        ("dataset", {"feature_keys": feature_keys()[::-1]}, "must not repeat, and follow"),
        ("dataset", {"feature_keys": ["tail"]}, "unknown block 'tail'"),
        ("dataset", {"feature_keys": ["ref_pose"], "feature_dim": 7}, r"need \(16, 7\)"),
        ("dataset", {"seq_len": 100}, "seq_len: found 100"),
        ("args", {"nhead": None}, "args lacks nhead"),
        ("args", {"nhead": 3}, "not a multiple of nhead"),
        ("args", {"d_model": 16384}, "but args and feature_keys need"),
        ("args", {"num_layers": 1}, "need no such entry"),
        ("args", {"pooling": "cls"}, "cls_token: found no tensor"),
        ("args", {"padding": "left_zero"}, "not 'right_zero'"),
        ("model", {"reward_head.6.bias": torch.tensor([torch.nan])}, "is not finite"),
        ("arthoi", {"version": 2}, "version 2 is newer"),
    ],
)
def test_what_does_not_fit_is_refused(checkpoint, section, changes, message):
    edit(checkpoint, section, **changes)
    with pytest.raises(ArthoiError, match=rf"model\.pt: .*{message}"):
        load_model(checkpoint)
