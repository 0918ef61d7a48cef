"""Load a layout from a YAML file or from its content."""

import json
import os
from collections.abc import Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, TypeAlias

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.axes import ENDINGS
from pytest_arthoi.rollout.layout.form import LayoutForm
from pytest_arthoi.storage.config import parse_yaml, read_bytes, validate
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.storage.hashes import hash_of_data


class Layout:
    """What `load_layout` returns. Treat it as read-only: equal sources share one."""

    def __init__(self, form: LayoutForm) -> None:
        self.form = form

    @property
    def config(self) -> dict[str, Any]:
        """The layout as plain data, with every shorthand spelt out and no default stated."""
        return self.form.model_dump(exclude_defaults=True)

    @cached_property
    def signature(self) -> str:
        """Twelve hex digits of the layout's meaning, whatever its spelling and key order."""
        return hash_of_data(self.config)[:12]

    def files_read(self, rollout_path: StrPath) -> list[Path]:
        """Return every other file on which the reading of this rollout depends."""
        entries = self.form.arrays.values()
        origins = [each for e in entries for each in (e, e.names, e.link_names) if each]
        files = [self.form.reference.file, *(origin.file for origin in origins)]
        return sorted({beside(rollout_path, file) for file in files if file} - {Path(rollout_path)})

    def __repr__(self) -> str:
        return f"<Layout {self.signature}>"


LayoutSource: TypeAlias = StrPath | Mapping[str, Any] | Layout


def beside(rollout_path: StrPath, file: str) -> Path:
    """Return the path that a layout's `file` means for one rollout."""
    rollout = Path(rollout_path)
    return rollout.parent / file.replace("\\", "/").replace("{stem}", rollout.stem)


def load_layout(source: LayoutSource) -> Layout:
    """Return the layout for the path of a YAML file, or for that file's content.

    Raises `RolloutError`, naming the file, the key and what was found.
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


def _only_amends(form: LayoutForm) -> bool:
    """Whether a layout is for a file in the format, whose ending is read under its own names."""
    stated = form.model_dump(exclude_defaults=True)
    renames = any(entry.key or entry.file for entry in form.arrays.values())
    foreign = {"environments", "episodes"} & stated.keys() or {"termination", "fps"} & {
        *form.arrays
    }
    no_length = "valid_frames" in form.arrays and form.arrays["valid_frames"].absent
    return bool(stated) and not (renames or foreign or no_length)


def _compile(config: Any, source: str) -> Layout:
    form = validate(LayoutForm, config, source, RolloutError)
    unsaid = [name for name in ENDINGS if name not in form.arrays]
    if unsaid and not _only_amends(form):
        raise RolloutError(
            f"{source}: arrays: says nothing of {' and '.join(unsaid)}, so a padded crash could "
            "read as a completed run. Map each, as in `termination: {key: status, values: "
            f"{{0: completed, 1: crash}}}}`, or write `{unsaid[0]}: absent`"
        )
    return Layout(form)
