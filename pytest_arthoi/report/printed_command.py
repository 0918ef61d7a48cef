"""The `arthoi view` command that a page prints for a rollout. `static/command.js` completes it.

Paths are relative to the page, so the page names no folder of this computer.
"""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import yaml

from pytest_arthoi.engine import Protocol, load_protocol
from pytest_arthoi.registry import PROTOCOLS
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.storage.publishing import save

if TYPE_CHECKING:
    from pytest_arthoi.rollout.layout import Layout

Word: TypeAlias = str | dict[str, str]
"""Text, or `{"path": …}` for a file."""


def view_options(
    protocols: Sequence[Protocol], layout: "Layout | None", folder: Path, way: str = ""
) -> list[Word]:
    """Return the options that score as the page's run did.

    A user's protocol and layout are copied into `folder`, because their files may be edited
    later. `way` leads from the page to that folder.
    """

    def copied(name: str, config: Any) -> Word:
        plain = json.loads(json.dumps(config))
        save(folder / name, yaml.safe_dump(plain, sort_keys=False, default_flow_style=None))
        return {"path": f"{way}{name}"}

    words: list[Word] = []
    for number, each in enumerate(protocols, 1):
        installed = each.name in PROTOCOLS and load_protocol(each.name).config == each.config
        named = each.name if installed else copied(f"protocol-{number}.yaml", each.config)
        words += ["--protocol", named]
    if layout:
        words += ["--layout", copied("layout.yaml", layout.config)]
    return words


def path_from(folder: StrPath, target: StrPath) -> str:
    """Return the way from a page's folder to a file or folder. It is absolute across drives."""
    target = os.path.realpath(target)
    with suppress(ValueError):
        target = os.path.relpath(target, os.path.realpath(folder))
    return Path(target).as_posix()
