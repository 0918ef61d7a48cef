"""Load a layout from a YAML file or from its content."""

import json
import os
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, TypeAlias

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.axes import ENDINGS
from pytest_arthoi.rollout.layout.form import Layout
from pytest_arthoi.storage.config import parse_yaml, read_bytes, validate
from pytest_arthoi.storage.files import StrPath

LayoutSource: TypeAlias = StrPath | Mapping[str, Any] | Layout


def load_layout(source: LayoutSource) -> Layout:
    """Return the layout for the path of a YAML file, or for that file's content.

    Equal sources share one layout, so do not change it. Raises `RolloutError`, naming the file,
    the key and what was found.
    """
    if isinstance(source, Layout):
        return source
    if isinstance(source, str | os.PathLike):
        return _from_yaml(read_bytes(source, RolloutError), os.fspath(source))
    try:
        text = json.dumps(source, default=lambda x: dict(x) if hasattr(x, "keys") else x.tolist())
    except (AttributeError, TypeError, ValueError, RecursionError) as error:
        raise RolloutError(f"layout: expected a path or plain data: {error}") from None
    return _from_json(text)


@lru_cache(maxsize=64)
def _from_yaml(content: bytes, source: str) -> Layout:
    return _compile(parse_yaml(content, source, RolloutError), source)


@lru_cache(maxsize=64)
def _from_json(text: str) -> Layout:
    return _compile(json.loads(text), "layout")


def _only_amends(layout: Layout) -> bool:
    """Whether a layout is for a file in the format, whose ending is read under its own names."""
    return bool(layout.config) and not (
        any(entry.key or entry.file for entry in layout.arrays.values())
        or layout.environments
        or layout.episodes
        or layout.arrays.keys() & {"termination", "fps"}
        or layout.entry("valid_frames").absent
    )


def _compile(config: Any, source: str) -> Layout:
    layout = validate(Layout, config, source, RolloutError)
    unsaid = [name for name in ENDINGS if name not in layout.arrays]
    if unsaid and not _only_amends(layout):
        raise RolloutError(
            f"{source}: arrays: says nothing of {' and '.join(unsaid)}, so a padded crash could "
            "read as a completed run. Map each, as in `termination: {key: status, values: "
            f"{{0: completed, 1: crash}}}}`, or write `{unsaid[0]}: absent`"
        )
    return layout
