"""Read an export: its index `rollouts.jsonl`, and the blocks of each rollout."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal, TypeAlias

from numpy.typing import NDArray
from pydantic import AfterValidator, ConfigDict, Field

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.archive import Archive
from pytest_arthoi.rollout.format import MAX_DECODED_BYTES, MAX_FRAMES
from pytest_arthoi.rollout.humantracker.blocks import BLOCKS, STATE
from pytest_arthoi.rollout.sources import naming
from pytest_arthoi.rollout.values import normalise
from pytest_arthoi.storage.config import Model, validate
from pytest_arthoi.storage.files import StrPath

Blocks: TypeAlias = dict[str, NDArray[Any]]

INDEX = "rollouts.jsonl"
_WIDTHS = STATE | BLOCKS


def _one_name(name: str) -> str:
    if name in ("", ".", "..") or set(name) & set("/\\\0"):
        raise ValueError(f"found {name!r}, expected the name of one file or folder")
    return name


class Entry(Model):
    """One line of the index. Its stored `metrics` are not read: we compute our own."""

    model_config = ConfigDict(extra="ignore", strict=False)

    root: Path
    motion_id: str = Field(min_length=1)
    tracker: str = Field(min_length=1)
    category: str
    source_motion_path: str
    log_folder: Annotated[str, AfterValidator(_one_name)]
    npz_name: Annotated[str, AfterValidator(_one_name)]
    fps: Literal[50]
    num_frames: int
    source_start_frame: Literal[0] = 0
    truncated_nonfinite_at: int | None = None

    @property
    def path(self) -> Path:
        """The rollout. The stored paths are those of the machine that ran it."""
        return self.root / self.log_folder / "traj_csv" / self.npz_name

    def read(self, keys: Iterable[str] = tuple(_WIDTHS)) -> Blocks:
        """Return these blocks of the rollout, and decode no others."""
        blocks = read_blocks(self.path, keys)
        if (frames := len(next(iter(blocks.values())))) != self.num_frames:
            raise RolloutError(
                f"{self.path}: has {frames} frames, but its line in {INDEX} says "
                f"{self.num_frames}; export it again"
            )
        return blocks


def parse_json(content: bytes, where: object) -> Any:
    """Return the value of a JSON text, in which `Infinity` is allowed."""
    try:
        return json.loads(content)
    except (RecursionError, ValueError) as cause:
        raise RolloutError(f"{where}: is cut off or is not JSON: {cause}") from None


def read_export(export: StrPath) -> list[Entry]:
    """Return one entry per tracker and motion. Of a rerun's repeated lines, the last counts."""
    index = Path(export) if Path(export).is_file() else Path(export) / INDEX
    try:
        lines = index.read_bytes().splitlines()
    except OSError as cause:
        raise RolloutError(
            f"{index}: cannot be read: {cause.strerror}; give the folder that holds {INDEX}"
        ) from None
    entries: dict[tuple[str, str], Entry] = {}
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        where = f"{index}: line {number}"
        fields = parse_json(line, where)
        fields = {**fields, "root": index.parent} if isinstance(fields, dict) else fields
        entry = validate(Entry, fields, where, RolloutError)
        entries[entry.tracker, entry.motion_id] = entry
    if not entries:
        raise RolloutError(f"{index}: lists no rollout")
    return [entries[key] for key in sorted(entries)]


def locate(stored: str, root: Path, parts: int) -> Path | None:
    """Find under `root` a file whose path was stored elsewhere, by the longest end of that path.

    The end has at least `parts` names, if the path has so many: fewer could name another file.
    """
    names = PurePosixPath(stored.replace("\\", "/").lstrip("/")).parts
    ends = (names[start:] for start in range(max(len(names) - parts, 0) + 1))
    return next((root.joinpath(*end) for end in ends if root.joinpath(*end).is_file()), None)


def read_blocks(path: Path, keys: Iterable[str]) -> Blocks:
    """Return the named blocks of an exported rollout, each (frames, its width)."""
    with naming(path), Archive(path) as archive:
        return read_frames(archive, {key: (_WIDTHS[key],) for key in keys})


def read_frames(archive: Archive, shapes: Mapping[str, tuple[int, ...]]) -> Blocks:
    """Return arrays of numbers that all have one length, given the shape of a frame of each."""
    if missing := [name for name in shapes if name not in archive.names]:
        raise RolloutError(f"lacks {', '.join(missing)}, which HumanTracker's files have")
    headers = {name: archive.header(name) for name in shapes}
    frames = next(iter(headers.values())).shape[:1]
    for name, header in headers.items():
        if not frames or header.shape != frames + shapes[name]:
            raise RolloutError(
                f"{name} has shape {header.shape}, expected {frames + shapes[name]}; only the "
                "Unitree G1 with 29 joints can be scored, and every array needs every frame"
            )
    if frames[0] > MAX_FRAMES or sum(h.nbytes for h in headers.values()) > MAX_DECODED_BYTES:
        raise RolloutError(f"has {frames[0]:,} frames, past the limit of 2 GiB decoded")
    arrays = {name: archive.load(name) for name in shapes}
    return {
        name: array if array.dtype == bool else normalise(name, array, "number")
        for name, array in arrays.items()
    }
