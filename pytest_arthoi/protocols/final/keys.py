"""The dotted paths of the file's keys, for the cases, the laws and the generated settings."""

from collections.abc import Iterator, Mapping
from typing import Any

from pytest_arthoi.protocols.final.verdicts import SuccessSection, SuccessSectionV1

PHASES, A, B = "object_motion.phase_progress", "success.success_a", "success.success_b"


def _keys_of_verdicts(section: type[SuccessSectionV1]) -> list[str]:
    return [
        f"success.{verdict}.{key}"
        for verdict, field in section.model_fields.items()
        for key in getattr(field.annotation, "model_fields", ())
    ]


_FIRST = _keys_of_verdicts(SuccessSectionV1)
GATES = tuple(path for path in _FIRST if path.startswith((A, B)))
"""The gates of version 1. `false` switches one off."""
ADDED_GATES = tuple(path for path in _keys_of_verdicts(SuccessSection) if path not in _FIRST)
"""The gates that version 2 adds."""
OPEN_LIMITS = (
    f"{A}.object_joint.max_idle_ratio",
    f"{B}.object_joint.max_idle_ratio",
    f"{B}.contact.max_missing_ratio",
)
"""The † limits within the gates of version 1. `false` switches one off alone."""
NO_CONTACT_GATES = {f"{A}.contact": False, f"{B}.contact": False}


def is_share(path: str) -> bool:
    """Return whether the setting at a dotted path is a share, which is at most 1."""
    return path.endswith(("share", "max_missing_ratio", "min_hold", "min_coverage"))


def by_path(section: Mapping[str, Any], at: str = "") -> Iterator[tuple[str, Any]]:
    """Yield the dotted path and the value of every key, sections included."""
    for key, value in section.items():
        yield at + key, value
        if isinstance(value, Mapping):
            yield from by_path(value, f"{at}{key}.")


def limits_of(config: Mapping[str, Any], *sections: str) -> dict[str, float]:
    """Return the numbers below these sections of a file."""
    return {
        path: value
        for path, value in by_path(config["metrics"])
        if path.startswith(sections) and type(value) in (int, float)
    }
