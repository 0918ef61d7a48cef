"""Nested data by dotted paths, such as `metrics.progress.hold`."""

from collections.abc import Mapping
from typing import Any


def flattened(value: Any, path: str = "") -> dict[str, Any]:
    """Return nested data by dotted paths. A list of mappings is numbered from 0."""
    if isinstance(value, list | tuple):
        value = dict(enumerate(value)) if value and isinstance(value[0], dict) else list(value)
    if not isinstance(value, dict):
        return {path: value}
    inner = (flattened(each, f"{path}.{key}" if path else key) for key, each in value.items())
    return {key: each for part in inner for key, each in part.items()}


def nested(flat: Mapping[str, Any]) -> dict[str, Any]:
    """Return the nested mappings that dotted paths describe."""
    whole: dict[str, Any] = {}
    for path, value in flat.items():
        place, (*sections, name) = whole, path.split(".")
        for section in sections:
            place = place.setdefault(section, {})
        place[name] = value
    return whole


def value_at(value: Any, *keys: str) -> Any:
    """Return what stands under these keys, or None if the data has another form."""
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value
