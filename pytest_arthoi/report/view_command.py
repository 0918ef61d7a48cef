"""The `arthoi view` command that a page prints for a rollout. `static/command.js` completes it.

Paths are relative to the page, so the page names no folder of this computer.
"""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import yaml

from pytest_arthoi.engine import Protocol, load_protocol
from pytest_arthoi.registry import PROTOCOLS
from pytest_arthoi.storage.files import StrPath

if TYPE_CHECKING:
    from pytest_arthoi.rollout.layout import Layout

Word: TypeAlias = str | dict[str, str]
"""Text, or `{"path": …}` for a file."""


def view_options(
    protocols: Sequence[Protocol], layout: "Layout | None", folder: str
) -> tuple[list[Word], dict[str, str]]:
    """Return the options that score as the page's run did, and the files to save in `folder`.

    A user's protocol and layout are copied, because their files may be edited later.
    """
    words: list[Word] = []
    files = {}

    def copied(name: str, config: Any) -> Word:
        plain = json.loads(json.dumps(config))
        files[name] = yaml.safe_dump(plain, sort_keys=False, default_flow_style=None)
        return {"path": f"{folder}{name}"}

    for number, each in enumerate(protocols, 1):
        installed = each.name in PROTOCOLS and load_protocol(each.name).config == each.config
        words += [
            "--protocol",
            each.name if installed else copied(f"protocol-{number}.yaml", each.config),
        ]
    if layout:
        words += ["--layout", copied("layout.yaml", layout.config)]
    return words, files


def path_from(folder: StrPath, target: StrPath) -> str:
    """Return the way from a page's folder to a file or folder. It is absolute across drives."""
    try:
        return Path(os.path.relpath(target, os.path.realpath(folder))).as_posix()
    except ValueError:
        return Path(target).absolute().as_posix()
