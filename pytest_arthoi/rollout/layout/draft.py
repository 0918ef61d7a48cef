"""Draft a layout from a foreign file's keys and shapes. What a name cannot tell is a TODO."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import yaml

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.archive import Header
from pytest_arthoi.rollout.axes import rows_of
from pytest_arthoi.rollout.format import ARRAYS, TERMINATIONS
from pytest_arthoi.rollout.layout.form import ABSENT, as_word
from pytest_arthoi.rollout.lookalikes import alarm_of, meaning_of, words_of
from pytest_arthoi.rollout.sources import Source

TODO = "TODO"

_OF_REFERENCE = {"ref", "reference", "target", "goal", "desired", "des", "mocap", "gt", "demo"}
_OBJECT = r"(?=.*\b(obj|object|door|drawer|cabinet|hinge|lid)\b)"
_POSITION = r"(?=.*\b(x?pos|positions?|xyz|trans|keypoints?)\b)"
_ROTATION = r"(?=.*\b(x?quat|quaternions?|rot|rotations?|orientations?|xyzw|wxyz)\b)"
_NO_VELOCITY = r"(?!.*\b(q?vel|velocity|acc|torque|force|effort)\b)"
# The first rule wins whose words and shape fit, and whose array is still free.
_RULES = {
    "fps": r".*\b(fps|hz|freq|frequency|frame ?rate|rate)\b",
    "body_names": r"(?=.*\b(body|bodies|keypoints?)\b)",
    "link_names": r"(?=.*\blinks?\b)",
    "part_names": r"(?=.*\b(parts?|hands?|eef?)\b)",
    "dof_names": r"(?=.*\b(dofs?|robot)\b)",
    "joint_types": r"(?=.*\btypes?\b)",
    "joint_names": r"(?=.*\bjoints?\b)",
    "object_root_quat": _OBJECT + _ROTATION,
    "object_root_pos": _OBJECT + _POSITION + r"(?!.*\bjoints?\b)",
    "link_quat": r"(?=.*\blinks?\b)(?!.*\bbody\b)" + _ROTATION,
    "link_pos": r"(?=.*\blinks?\b)(?!.*\bbody\b)" + _POSITION,
    "body_quat": _ROTATION,
    "body_pos": _POSITION,
    "contact_distance": r".*\b(dist|distances?)\b",
    "contact_force": r"(?=.*\bforces?\b)(?!.*\bnet\b)",
    "contact": r".*\b(contacts?|touch|touching)\b",
    "object_joint_pos": _OBJECT + _NO_VELOCITY + r"(?=.*\b(q|qpos|joints?|dof|angle|pos|deg)\b)",
    "dof_vel": r"(?=.*\b(dofs?|joints?)\b)(?=.*\bvel)",
    "dof_pos": r"(?=.*\b(dofs?|joints?)\b)(?=.*\b(pos|angles?)\b)",
}
_WORDS = {
    **{word: word for word in TERMINATIONS},
    **dict.fromkeys(("complete", "finished"), "completed"),
    **dict.fromkeys(("fell", "fallen"), "fall"),
    **dict.fromkeys(("crashed", "diverged"), "crash"),
    **dict.fromkeys(("terminated", "failed", "aborted"), "early_termination"),
}


def draft_layout(
    source: Source, headers: Mapping[str, Header], episodes: Mapping[str, str] | None = None
) -> dict[str, Any]:
    """Return a layout's content for a file, or each of its `episodes`, with these arrays."""
    arrays: dict[str, Any] = {}
    layout: dict[str, Any] = {"schema_version": 1, "arrays": arrays}
    if episodes:
        layout["episodes"] = dict(episodes)
    foreign = {key: header for key, header in headers.items() if key not in ARRAYS}
    batch = _batch_axis(headers)
    if batch is not None:
        layout["environments"] = {"axis": batch, "index": 0}
    for key, header in foreign.items():
        meaning = meaning_of(key)
        if meaning == "done" and episodes:  # Each episode has a place of its own already.
            layout.setdefault("ignore", []).append(key)
        elif meaning == "done":
            done = layout.setdefault("done", {"key": [], "shows_next_episode": TODO})
            done["key"].append(key)
        elif meaning == "origins" and batch is not None:
            layout["environments"]["origins"] = key
        elif meaning in ARRAYS and meaning != "termination" and meaning not in headers:
            arrays.setdefault(meaning, key)
        elif not meaning and not key.endswith("_fps") and not re.fullmatch(r"ref_\w+_names", key):
            taken = {*arrays, *headers}
            if name := _guess(key, header, batch is not None, taken):
                arrays[name] = _entry(key, name, xyzw=getattr(source, "xyzw", False))
    if "fps" not in {*arrays, *headers}:
        arrays["fps"] = TODO
    if "ref_fps" in headers and headers["ref_fps"].nbytes <= 8:
        with suppress(RolloutError, ValueError, TypeError):
            layout["reference"] = {"fps": float(source.load("ref_fps").item())}
    arrays["termination"] = _termination(source, headers)
    arrays["valid_frames"] = arrays.pop("valid_frames", None) or (
        "valid_frames" if "valid_frames" in headers else ABSENT
    )
    return layout


def _batch_axis(headers: Mapping[str, Header]) -> int | None:
    """Body positions with four axes are batched. Origins, or a flag per step, tell which way."""
    shapes = [
        header.shape[:2]
        for key, header in headers.items()
        if len(header.shape) == 4 and re.match(_POSITION, " ".join(words_of(key)))
    ]
    if not shapes:
        return None
    first, second = Counter(shapes).most_common(1)[0][0]
    counts = [h.shape[:1] for key, h in headers.items() if meaning_of(key) == "origins"]
    return int((second,) in counts if counts else second < first)


def _guess(key: str, header: Header, batched: bool, taken: set[str]) -> str | None:
    words = words_of(key)
    prefix = "ref_" * bool(_OF_REFERENCE.intersection(words))
    for own, rule in _RULES.items():
        name = prefix + own
        if name not in ARRAYS or name in taken or not re.match(rule, " ".join(words)):
            continue
        kind, sizes, _ = ARRAYS[name]
        if (header.dtype.kind in "USO") != (kind in ("text", "names")):
            continue
        spare = batched and rows_of(name)
        ranks = {len(sizes) + 1} if spare == "S" else {len(sizes), len(sizes) + bool(spare)}
        if sizes[-1:] == ("J",):
            ranks.add(min(ranks) - 1)
        last_fits = not sizes or isinstance(sizes[-1], str) or header.shape[-1:] == sizes[-1:]
        if (len(header.shape) in ranks and last_fits) or (not sizes and header.shape == (1,)):
            return name
    return None


def _entry(key: str, name: str, *, xyzw: bool) -> Any:
    words, entry = words_of(key), {"key": key}
    if unit := next((word for word in words if word in ("mm", "cm", "deg")), None):
        entry["unit"] = unit
    if ARRAYS[name].kind == "quaternion":
        entry["order"] = next(
            (word for word in words if word in ("wxyz", "xyzw")), "xyzw" if xyzw else "wxyz"
        )
    return entry if len(entry) > 1 else key


def _ending_of(flag: str) -> str:
    return next((_WORDS[word] for word in words_of(flag) if word in _WORDS), TODO)


def _termination(source: Source, headers: Mapping[str, Header]) -> Any:
    flags = [k for k, h in headers.items() if h.dtype.kind == "b" and alarm_of(k) == "failure"]
    keys = [key for key in headers if meaning_of(key) == "termination" or key in flags]
    if "termination" in keys and (flags := [key for key in flags if key != "termination"]):
        return {"key": "termination", "flags": {key: _ending_of(key) for key in flags}}
    keys = ["termination"] if "termination" in keys else keys
    if not keys:
        return ABSENT
    if all(headers[key].dtype.kind == "b" for key in keys):
        return {"flags": {key: _ending_of(key) for key in keys}}
    key, values = next(key for key in keys if headers[key].dtype.kind != "b"), []
    if headers[key].nbytes < 64 << 20:
        with suppress(RolloutError):
            values = [as_word(value) for value in np.unique(source.load(key))[:20].tolist()]
    if values and set(values) <= set(TERMINATIONS):
        return key
    return {"key": key, "values": {value: _WORDS.get(value, TODO) for value in values or [TODO]}}


def draft_text(layout: Mapping[str, Any], unused: list[str], lacking: list[str]) -> str:
    """Return the draft as a YAML file, one line to an array, with what is left to do."""

    def line(key: str, value: Any) -> str:
        return yaml.safe_dump({key: value}, default_flow_style=True, width=1e9, sort_keys=False)[
            1:-2
        ]

    lines = [
        "# Drafted from key names and shapes. Check every line, and replace each TODO.",
        f"# A termination is one of: {', '.join(TERMINATIONS)}.",
        *(line(key, value) for key, value in layout.items() if key != "arrays"),
        "arrays:",
        *(f"  {line(name, entry)}" for name, entry in layout["arrays"].items()),
    ]
    if lacking:
        lines += [
            "  # Not found. Give each a key, a file or a constant, if your protocol needs it:"
        ]
        lines += [f"  # {name}:" for name in lacking]
    if unused:
        lines.append(f"# Keys that nothing reads: {ascii(', '.join(unused[:50]))[1:-1]}")
    return "\n".join(lines) + "\n"
