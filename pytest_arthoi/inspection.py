"""What a file holds, which protocols it can serve, and what looks wrong with it."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeAlias

import yaml

from pytest_arthoi.engine import Protocol, load_protocol, load_protocols
from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metric import build_record, measure
from pytest_arthoi.registry import DEFAULT_PROTOCOL
from pytest_arthoi.rollout.archive import Header
from pytest_arthoi.rollout.axes import ENDINGS, rows_of
from pytest_arthoi.rollout.checks import Checks
from pytest_arthoi.rollout.checks.doubt import Doubt, DoubtError
from pytest_arthoi.rollout.format import ARRAYS, MAX_DECODED_BYTES
from pytest_arthoi.rollout.layout import Layout, LayoutSource, load_layout
from pytest_arthoi.rollout.layout.data_sets import open_data_set, parts
from pytest_arthoi.rollout.layout.draft import TODO, draft_layout, draft_text
from pytest_arthoi.rollout.layout.form import Episodes
from pytest_arthoi.rollout.layout.mapped import Mapped
from pytest_arthoi.rollout.layout.reading import open_mapped
from pytest_arthoi.rollout.layout.unread_keys import keys_read
from pytest_arthoi.rollout.lookalikes import meaning_of
from pytest_arthoi.rollout.sources import Part, cause_of, naming
from pytest_arthoi.rollout.task import load_task
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.storage.files import StrPath

_Open: TypeAlias = Callable[..., AbstractContextManager[Mapped]]
"""Opens the inspected episode through a layout."""


@dataclass
class Inspection:
    """Everything that `arthoi inspect` prints."""

    file: str
    arrays: dict[str, dict[str, Any]]
    """By key: `shape`, `dtype`, and `read_as`, the arrays of the format that come from it."""
    problem: str | None = None
    """Why the file cannot be scored as it is."""
    summary: dict[str, Any] | None = None
    protocols: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By name: `usable`, the arrays that it `lacks`, and any other `refusal`."""
    warnings: list[dict[str, Any]] = field(default_factory=list)
    """Each doubt's `kind`, `message` and `layout` line, and whether it is `mended`, so
    that the file can be scored as it is."""
    episodes: int | None = None
    """How many episodes of a data set the layout selects. The first is described."""
    draft: str | None = None
    """A layout to start from, for a file that was given none and needs one."""


def inspect_rollout(
    path: StrPath, *, layout: LayoutSource | None = None, urdf: StrPath | None = None
) -> Inspection:
    """Describe a file. Only one that does not open at all raises `RolloutError`."""
    layout = None if layout is None else load_layout(layout)
    episodes = layout.episodes if layout else None
    if urdf is not None:
        load_task(urdf)
    with ExitStack() as exits, naming(path):
        data = open_data_set(path, exits, MAX_DECODED_BYTES) if layout is None else None
        if guess := data and data.guess():
            episodes = Episodes(**guess)
        found = parts(path, episodes, exits, MAX_DECODED_BYTES, one=False)
        source = found[0].open()
        headers = {key: source.header(key) for key in source.names}
        result = Inspection(str(path), {}, episodes=len(found) if episodes else None)
        for key, header in headers.items():
            read_as = [key] * (key in ARRAYS and layout is None)
            shape, dtype = list(header.shape), str(header.dtype)
            result.arrays[key] = {"shape": shape, "dtype": dtype, "read_as": read_as}
        through = partial(open_mapped, path, urdf=urdf, part=Part("", lambda: source))
        rollout = _read(result, through, layout)
        mapped = {name for array in result.arrays.values() for name in array["read_as"]}
        present = set(rollout or (mapped if layout is None else ARRAYS))
        for protocol in load_protocols(["all"]):
            scored = None if result.problem else rollout
            result.protocols[protocol.name] = _service(protocol, scored, present)
        serves = any(each["usable"] for each in result.protocols.values())
        if layout is None and (guess or result.warnings or not serves):
            drafted = draft_layout(source, headers, guess)
            _add_units(drafted, headers, result.problem, through)
            result.draft = _draft_text(drafted, result, urdf)
    return result


def _read(result: Inspection, through: _Open, layout: Layout | None) -> Rollout | None:
    """Read the file as scoring does, but go on past the first doubt."""
    try:
        with through(layout) as mapped:
            for key, names in keys_read(mapped.places).items():
                result.arrays.get(key, {})["read_as"] = names
            rollout, lag_frames = mapped.rollout(), mapped.layout.lag_frames
            rollout, doubts = Checks(rollout, mapped.stated_units).report(rollout, lag_frames)
    except RolloutError as error:
        result.problem = cause_of(error, result.file)
        return None
    refusals = (doubt for doubt in doubts if not doubt.mended)
    result.problem = next((str(DoubtError(doubt)) for doubt in refusals), None)
    facts = ("fps", "scheduled_frames", "valid_frames", "termination")
    result.summary = {name: getattr(rollout, name) for name in facts}
    unread = [key for key, array in result.arrays.items() if not array["read_as"]]
    of_keys = [_unread(k) for k in unread if meaning_of(k) and k not in mapped.layout.ignore]
    result.warnings = [doubt._asdict() for doubt in (*of_keys, *doubts)]
    return rollout


def _unread(key: str) -> Doubt:
    message = f"the key {key!r} looks like `{meaning_of(key)}`. It is not read, and changes nothing"
    return Doubt("unread_key", message, f"ignore: [{key}]", mended=True)


def _service(protocol: Protocol, rollout: Rollout | None, present: set[str]) -> dict[str, Any]:
    lacks, refusal = [name for name in protocol.required if name not in present], None
    if not lacks and rollout is not None:
        try:
            build_record(measure(rollout, protocol), protocol)
        except RolloutError as error:
            refusal = str(error)
    usable = rollout is not None and not lacks and not refusal
    return {"usable": usable, "lacks": lacks, "refusal": refusal}


def _add_units(
    draft: dict[str, Any], headers: Mapping[str, Header], problem: str | None, through: _Open
) -> None:
    """Add to a draft the units that the reference seems to have, as that draft reads it."""
    arrays = draft["arrays"]
    size = sum(h.nbytes for key, h in headers.items() if key in ARRAYS or repr(key) in repr(draft))
    if size > MAX_DECODED_BYTES or "past the limit" in (problem or ""):
        return
    known = arrays | dict.fromkeys(ENDINGS, "absent")
    if known.get("fps") == TODO:
        known["fps"] = 1
    trial = draft | {"done": None, "arrays": known}
    with suppress(RolloutError), through(trial, reference_only=True) as mapped:
        reference = mapped.reference()
        doubts = Checks(reference, mapped.stated_units).report(reference)[1]
        line = next((doubt.layout for doubt in doubts if doubt.kind == "unit"), "arrays: {}")
        for name, found in yaml.safe_load(line)["arrays"].items():
            if name in arrays or name in headers:
                entry = arrays.get(name, {})
                entry = {"key": entry} if isinstance(entry, str) else entry
                arrays[name] = entry | {"unit": entry.get("unit") or found["unit"]}


def _draft_text(draft: dict[str, Any], result: Inspection, urdf: StrPath | None) -> str:
    """Return a draft with what is left to do."""
    text = repr(draft)
    unused = [k for k, a in result.arrays.items() if not a["read_as"] and repr(k) not in text]
    supplied = {*draft["arrays"], *result.arrays, *(["joint_types", "joint_links"] if urdf else ())}
    required = load_protocol(DEFAULT_PROTOCOL).required
    return draft_text(draft, unused, [name for name in required if name not in supplied])


def describe_inspection(result: Inspection) -> str:
    """Return the page that `arthoi inspect` prints."""
    rows = [
        (key if key.isprintable() else ascii(key), str(tuple(a["shape"])), a["dtype"], _use(key, a))
        for key, a in result.arrays.items()
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [result.file, *("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)]
    if result.episodes:
        lines.insert(1, f"The first of {result.episodes} episodes:")
    facts = None if result.problem else result.summary
    read_as = (name for array in result.arrays.values() for name in array["read_as"])
    if facts and not facts["valid_frames"] and "S" not in map(rows_of, ARRAYS.keys() & read_as):
        frames, fps = facts["scheduled_frames"], facts["fps"]
        lines.append(f"\nNo simulated array; a reference of {frames} frames, at {fps:g} fps")
    elif facts:
        lines.append(
            f"\n{facts['valid_frames']} of {facts['scheduled_frames']} frames ran, at "
            f"{facts['fps']:g} fps; termination: {facts['termination']}"
        )
    else:
        lines.append(f"\nCannot be scored: {result.problem}")
    if facts:
        lines.append("\nProtocols")
        width = max(map(len, result.protocols))
        for name, each in result.protocols.items():
            why = each["refusal"] or f"lacks {', '.join(each['lacks'])}"
            lines.append(f"  {name:<{width}}  {'yes' if each['usable'] else f'no: {why}'}")
    if facts or result.warnings:
        lines.append("\nWarnings" if result.warnings else "\nNo warnings")
    for warning in result.warnings:
        lines.append(f"  - {warning['message']}")
        lines += [f"    Layout: {warning['layout']}"] * bool(warning["layout"])
    if result.draft:
        lines += ["\nA layout to start from (--draft FILE saves it)\n", result.draft.rstrip()]
    return "\n".join(lines)


def _use(key: str, array: Mapping[str, Any]) -> str:
    if array["read_as"] == [key]:
        return ""
    return f"-> {', '.join(array['read_as'])}" if array["read_as"] else "not read"
