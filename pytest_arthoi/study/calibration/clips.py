"""Which rollouts raters see, in which order, and the key that they do not see."""

import hashlib
import json
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pytest_arthoi.errors import ArthoiError, RolloutError
from pytest_arthoi.rollout.layout import LayoutSource
from pytest_arthoi.rollout.reader import read_rollout
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.storage.hashes import hash_of_content
from pytest_arthoi.study.manifest import Row, read_manifest
from pytest_arthoi.study.schedule import plan
from pytest_arthoi.study.sealed import Sealed

KEY_VERSION = 1
REPEATED_SHARE = 0.2
"""This share of the rollouts is shown twice, which measures each rater against themselves."""
_NAMES = ("method", "case", "seed", "condition")


class Clip(NamedTuple):
    """One showing of a rollout."""

    name: str
    """Says nothing of the rollout, and belongs to no other set of clips."""
    row: Row
    sha256: str


def _visible(manifest: StrPath) -> list[Row]:
    listed = read_manifest(manifest)
    rows = [row for row in plan(listed).rows if row.rollout]
    Sealed(listed).refuse_rows(rows)
    return rows


def choose_clips(
    manifest: StrPath, *, count: int, seed: int, layout: LayoutSource | None = None
) -> tuple[list[Clip], int]:
    """Return a random sample of the visible rollouts, shuffled, and how many could not be read.

    No verdict plays a part. Repeats come from the first half and return in the second.
    """
    chance, rows = random.Random(seed), _visible(manifest)
    chance.shuffle(rows)
    chosen, unreadable = [], 0
    for row in rows:
        try:
            read_rollout(row.path, keep=(), layout=layout)
            chosen.append((row, hash_of_content(row.path)))
        except (RolloutError, OSError):
            unreadable += 1
        if len(chosen) == count:
            break
    if not chosen:
        raise ArthoiError(f"{manifest}: no visible rollout can be read; `arthoi study` says why")
    half, repeats = (len(chosen) + 1) // 2, math.ceil(REPEATED_SHARE * len(chosen))
    later = chosen[half:] + chance.sample(chosen[: max(repeats, half - 1)], repeats)
    chance.shuffle(later)
    shown = chosen[:half] + later
    whole = json.dumps([(row.key, digest) for row, digest in shown])
    mark = hashlib.sha256(whole.encode()).hexdigest()[:6]
    clips = [Clip(f"clip-{mark}-{number}", *each) for number, each in enumerate(shown, 1)]
    return clips, unreadable


def key_of(clips: Sequence[Clip]) -> dict[str, Any]:
    """Return the content of `key.json`."""
    entries = [
        {"clip": clip.name, **dict(zip(_NAMES, clip.row.key, strict=True))}
        | {"rollout": clip.row.rollout, "sha256": clip.sha256}
        for clip in clips
    ]
    return {"schema_version": KEY_VERSION, "clips": entries}


def read_key(path: Path, manifest: StrPath) -> list[Clip]:
    """Return the clips of a key, if each is still a visible row with the file that was rated."""
    rows = {row.key: row for row in _visible(manifest)}
    try:
        content = json.loads(path.read_bytes())
        if content["schema_version"] != KEY_VERSION:
            raise ArthoiError(f"{path}: has another version; it needs a newer pytest-arthoi")
        return list(_checked(content["clips"], rows, manifest))
    except FileNotFoundError:
        raise ArthoiError(f"{path}: is absent; give the --out that holds the rated pages") from None
    except ArthoiError:
        raise
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise ArthoiError(f"{path}: is damaged ({type(error).__name__}: {error})") from None


def _checked(
    entries: Sequence[Mapping[str, str]], rows: Mapping[Any, Row], manifest: StrPath
) -> Iterator[Clip]:
    for entry in entries:
        row = rows.get(tuple(entry[name] for name in _NAMES))
        if row is None:
            raise ArthoiError(f"{manifest}: has no visible row for {entry['clip']} of key.json")
        if not row.path.is_file() or hash_of_content(row.path) != entry["sha256"]:
            raise ArthoiError(f"{row.path}: is not the file that was rated; restore it")
        yield Clip(entry["clip"], row, entry["sha256"])
