"""G8: a private row's file stays shut, under whatever name something else points at it."""

import os
from collections.abc import Hashable, Iterable, Sequence

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.study.manifest import Row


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
