"""Read the clips of preference pairs. Each file is decoded once."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

import numpy as np

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.humanscore.preferences import Pair
from pytest_arthoi.humanscore.tokens import Tokens, feature_dim, join
from pytest_arthoi.rollout.humantracker.export import Blocks, locate, read_blocks

_DISTINCT_PARTS = 3
"""<run and tracker>/traj_csv/<file>: trackers of one run give their files the same name."""


def read_clips(
    pairs: Sequence[Pair], root: Path, keys: Sequence[str], context_frames: int
) -> Iterator[tuple[int, int, Blocks]]:
    """Yield (index of the pair, 0 for clip a or 1 for b, its first `context_frames`), by file."""
    wanted: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for index, pair in enumerate(pairs):
        for side, clip in enumerate(pair.clips):
            wanted[clip.traj_path].append((index, side))
    paths = {stored: _find(stored, root) for stored in wanted}
    for stored, places in wanted.items():
        blocks = read_blocks(paths[stored], keys)
        frames = len(blocks[keys[0]])
        for index, side in places:
            clip = pairs[index].clips[side]
            where = f"{paths[stored]}: record {pairs[index].record_id!r}"
            if clip.end_frame > frames:
                raise ArthoiError(f"{where} ends at frame {clip.end_frame}, the file at {frames}")
            rows = slice(clip.start_frame, clip.start_frame + min(clip.frames, context_frames))
            own = {key: block[rows] for key, block in blocks.items()}
            if not all(np.isfinite(block).all() for block in own.values()):
                raise ArthoiError(f"{where} has a non-finite frame; mark it as bad_traj")
            yield index, side, own


def _find(stored: str, root: Path) -> Path:
    path = locate(stored, root, _DISTINCT_PARTS) or Path(stored)
    if not path.is_file():
        raise ArthoiError(
            f"{stored}: this rollout is not at that path, and not under {root}; "
            "name the folder of the exports with --clips"
        )
    return path


class ClipStore:
    """The tokens of many pairs, in a temporary file: a real set has more of them than memory."""

    def __init__(self, keys: Sequence[str]) -> None:
        self._keys = keys
        self._file: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115
        self._places: dict[tuple[int, int], tuple[int, int]] = {}  # first byte, frames

    def __enter__(self) -> "ClipStore":
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # What did not fit has been reported, and is not needed now.
            self._file.close()

    def put(self, index: int, side: int, blocks: Blocks) -> None:
        tokens = join(blocks, self._keys)
        self._places[index, side] = self._file.seek(0, 2), len(tokens)
        try:
            self._file.write(tokens.tobytes())
            self._file.flush()
        except OSError as cause:
            raise ArthoiError(
                f"{tempfile.gettempdir()}: cannot hold the clips: {cause.strerror}; "
                "set TMPDIR to a folder with more room"
            ) from None

    def get(self, index: int, side: int) -> Tokens:
        start, frames = self._places[index, side]
        self._file.seek(start)
        content = bytearray(self._file.read(4 * frames * feature_dim(self._keys)))
        return np.frombuffer(content, np.float32).reshape(frames, -1)
