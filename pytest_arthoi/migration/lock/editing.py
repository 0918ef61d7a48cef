"""Set one value in a user's YAML file, and leave every other character as it is."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.storage.config import parse_yaml, read_bytes


def one_line(value: Any) -> str:
    """Return YAML for text, a number, or lists and plainly keyed mappings of them."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {one_line(each)}" for key, each in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


def with_value(path: Path, keys: Sequence[str], value: Any) -> str:
    """Return the file's text with `value` under `keys`. The result is parsed to prove it."""
    content = read_bytes(path)
    expected = place = parse_yaml(content, path)
    for key in keys[:-1]:
        place[key] = dict(place.get(key) or {})
        place = place[key]
    place[keys[-1]] = value
    try:
        text = _set(content.decode(), keys, value)
        if parse_yaml(text.encode(), path) == expected:
            return text
    except (ValueError, yaml.YAMLError):
        pass
    raise ArthoiError(
        f"{path}: {'.'.join(keys)}: cannot be set without changing the rest; save the file as "
        f"UTF-8, with a plain line `{keys[0]}:` and no anchor under it"
    )


def _set(text: str, keys: Sequence[str], value: Any) -> str:
    node = root = yaml.compose(text, yaml.SafeLoader)
    key_node = None
    for depth, key in enumerate(keys):
        if not isinstance(node, yaml.MappingNode) or not node.value:
            return _replace(text, key_node, node, _nested(keys[depth:], value))
        entry = next((pair for pair in node.value if pair[0].value == key), None)
        if entry is None:
            line = f"{key}: {one_line(_nested(keys[depth + 1 :], value))}"
            return _insert(text, node, line, at_end=node is root)
        key_node, node = entry
    if isinstance(node, yaml.MappingNode) and {k.value for k, _ in node.value} == set(value):
        for key, each in value.items():  # One by one, as comments may stand between them.
            text = _set(text, [*keys, key], each)
        return text
    return _replace(text, key_node, node, value)


def _nested(keys: Sequence[str], value: Any) -> Any:
    return {keys[0]: _nested(keys[1:], value)} if keys else value


def _replace(text: str, key: Any, old: Any, value: Any) -> str:
    while isinstance(old, yaml.MappingNode) and not old.flow_style:
        old = old.value[-1][1]  # A block's own end lies beyond the comments that follow it.
    return f"{text[: key.end_mark.index]}: {one_line(value)}{text[old.end_mark.index :]}"


def _insert(text: str, mapping: yaml.MappingNode, line: str, *, at_end: bool) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    first = mapping.value[0][0].start_mark
    if at_end and not mapping.flow_style:
        return f"{text.removesuffix(newline)}{newline}{' ' * first.column}{line}{newline}"
    gap = ", " if mapping.flow_style else newline + " " * first.column
    return f"{text[: first.index]}{line}{gap}{text[first.index :]}"
