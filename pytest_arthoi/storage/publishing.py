"""The rule for every output: a command replaces only what it wrote itself.

A single file is known by its content. The files of a folder are known by a list of their
checksums, which the command keeps there. So a file that the user has edited is the user's.
"""

import json
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.storage.drafts import drafting, files_in, move_in, settled
from pytest_arthoi.storage.files import StrPath, encoded, json_text, whole_file

WAIT_S = 30.0
_LIST_VERSION = 1
_GENERATOR = b'<meta name="generator" content="pytest-arthoi '
_MAX_JSON_BYTES = 1 << 28


class Kind(NamedTuple):
    """What a command writes as a single file."""

    name: str
    recognises: Callable[[Path], bool]


def json_kind(name: str, test: Callable[[Any], object]) -> Kind:
    """Return the kind of the JSON files whose content passes `test`."""

    def recognises(file: Path) -> bool:
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            small = file.stat().st_size <= _MAX_JSON_BYTES
            return small and bool(test(json.loads(file.read_bytes())))
        return False

    return Kind(name, recognises)


def page_kind(name: str, page: str) -> Kind:
    """Return the kind of the pages that were made from the template `page`."""
    return Kind(name, partial(_is_page, page))


def _is_page(page: str, file: Path) -> bool:
    with file.open("rb") as stream:
        head = stream.read(1 << 18)
    return _GENERATOR in head and f'<body class="{page}"'.encode() in head


def check_replaceable(path: StrPath, kind: Kind) -> None:
    """Refuse a file that has content of another kind."""
    file = Path(path)
    if file.is_file() and file.stat().st_size and not kind.recognises(file):
        raise ArthoiError(
            f"{path}: is already there, and is not {kind.name}; move it, or write to another path"
        )


def publish_file(path: StrPath, text: str, kind: Kind, inputs: Iterable[object] = ()) -> None:
    """Write a file whole. It replaces only one of the same kind, and none of `inputs`."""
    with whole_file(path, inputs=_paths(inputs)) as stream:
        check_replaceable(path, kind)
        stream.write(encoded(text))


class Outputs(NamedTuple):
    """What a command writes into a folder."""

    command: str
    fronts: Sequence[str]
    """The files that people open first. They mark a whole set, and come in this order."""
    unlisted: Callable[[Path], Iterable[str]] = lambda folder: ()
    """Finds the files that release 0.1, which kept no checksums, wrote into a folder."""


def beside_page(front: str, page: str, *patterns: str) -> Callable[[Path], list[str]]:
    """Return an `unlisted` that takes these files as ours if `front` is one of our pages."""

    def unlisted(folder: Path) -> list[str]:
        if not (folder / front).is_file() or not _is_page(page, folder / front):
            return []
        found = (file for pattern in (front, *patterns) for file in folder.glob(pattern))
        return [file.relative_to(folder).as_posix() for file in found]

    return unlisted


@contextmanager
def publishing(out: StrPath, outputs: Outputs, inputs: Iterable[object] = ()) -> Iterator[Path]:
    """Yield an empty folder whose files replace the command's last ones in `out`, as one set.

    The block has `out` to itself. If it fails, or if a file of the user's is in the way, nothing
    changes. `inputs` may hold anything; the paths among them are never replaced.
    """
    folder, listing = Path(out), f".arthoi-{outputs.command.replace(' --', '-')}.json"
    protected = {path.resolve() for path in _paths(inputs)}

    def objection(name: str) -> str | None:
        """Say why a file that exists is not as the command's last run left it."""
        file = folder / name
        if file.is_dir():
            return "is a folder"
        if file.resolve() in protected:
            return "is an input of this command"
        if name not in listed:
            return f"is already there, and `arthoi {outputs.command}` did not write it"
        if not file.is_file() or listed[name] not in (None, _checksum(file)):
            return f"was changed after `arthoi {outputs.command}` wrote it"
        return None

    def require_free(names: Iterable[str]) -> None:
        if taken := [name for name in names if (folder / name).exists() and objection(name)]:
            more = f" (also in the way: {', '.join(taken[1:6])})" * (len(taken) > 1)
            raise ArthoiError(
                f"{folder / taken[0]}: {objection(taken[0])}; move it, or write to another "
                f"folder{more}"
            )

    with drafting(folder) as draft, settled(folder, wait_s=WAIT_S):
        listed = _last_files(folder / listing, outputs)
        require_free(outputs.fronts)  # before the work, where that is known
        yield draft
        new = {name: _checksum(draft / name) for name in files_in(draft)}
        require_free(new)
        left = (name for name in listed if name not in new and (folder / name).is_file())
        stale = [name for name in left if not objection(name)]
        save_json(draft / listing, {"schema_version": _LIST_VERSION, "files": new})
        move_in(draft, folder, outputs.fronts, stale)


def _last_files(listing: Path, outputs: Outputs) -> dict[str, int | None]:
    """Return the files of the command's last run, each with its checksum if that was kept."""
    if not listing.exists():
        return dict.fromkeys(outputs.unlisted(listing.parent))
    with suppress(OSError, ValueError, LookupError, TypeError):
        return dict(json.loads(listing.read_bytes())["files"])
    return {}  # A damaged list is empty.


def _paths(inputs: Iterable[object]) -> list[Path]:
    return [Path(each) for each in inputs if isinstance(each, str | Path)]


def _checksum(file: Path) -> int:
    """Return a file's CRC-32. Carriage returns do not count, as git may add them."""
    checksum = 0
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            checksum = zlib.crc32(block.replace(b"\r", b""), checksum)
    return checksum


def save(file: Path, text: str) -> None:
    """Write text into a draft."""
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(encoded(text))


def save_json(file: Path, content: object) -> None:
    """Write JSON into a draft."""
    save(file, json_text(content))
