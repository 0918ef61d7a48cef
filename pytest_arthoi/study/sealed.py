"""Keep private rows sealed, and ask the migration gate whether a study is `final`."""

import os
import pkgutil
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pytest_arthoi import registry
from pytest_arthoi.engine import Protocol, load_protocol
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.study.manifest import Row

if TYPE_CHECKING:
    from pytest_arthoi.rollout.layout import Layout

GATE_FILE = "gate.yaml"


class Request(NamedTuple):
    """What a study is about to score. The gate decides on this alone."""

    manifest: StrPath
    rows: Sequence[Row]
    protocol: Protocol
    layout: "Layout | None"
    unseal: bool


def status_of(study: Request, gate: StrPath | None) -> str:
    """Return `final` if the gate's lock is for this study, or else the protocol's own status.

    Without `gate`, it is the gate.yaml beside the manifest, in the working folder, or above the
    manifest. For `study.unseal` the lock records the unsealing, or this raises `ArthoiError`.
    """
    if gate is not None and not Path(gate).is_file():
        raise ArthoiError(f"{gate}: is not a file; `arthoi gate init` writes one")
    beside = Path(study.manifest).with_name(GATE_FILE)
    places = [beside, Path(GATE_FILE), *(x / GATE_FILE for x in beside.resolve().parents)]
    file = Path(gate or next(filter(os.path.exists, places), beside))
    if study.unseal and not file.exists():
        raise ArthoiError(
            f"--unseal needs a gate and its lock, and there is no {beside}; name the gate with "
            "--gate, or start one with `arthoi gate init MANIFEST`"
        )
    asked = study.unseal or file.resolve().with_suffix(".lock").exists()
    if asked and pkgutil.resolve_name(registry.GATE)(file, study):
        return "final"
    return load_protocol(study.protocol.config).status  # A lock as the protocol is not enough.


class Sealed:
    """The files of a manifest's private rows. Nothing here opens one."""

    def __init__(self, manifest: Sequence[Row]) -> None:
        private = (row.path for row in manifest if row.split == "private")
        self._files = set(map(_identity, private)) - {None}

    def refuse(self, files: Iterable[StrPath], named_by: str) -> None:
        """Raise if one of `files` is a private row's, or a link to one."""
        for file in files if self._files else ():
            if _identity(file) in self._files:
                raise ArthoiError(
                    f"{file}: is a private row's file, which stays sealed; "
                    f"{named_by} must name another"
                )

    def refuse_rows(self, visible: Iterable[Row]) -> None:
        """Raise if a visible row names a private row's file."""
        self.refuse((row.path for row in visible if row.rollout), "a visible row")


def _identity(file: StrPath) -> Hashable:
    """Some network drives number every file 0."""
    try:
        stat = os.stat(file)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return (stat.st_dev, stat.st_ino) if stat.st_ino else os.path.realpath(file)
