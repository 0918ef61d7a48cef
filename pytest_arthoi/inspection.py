"""R10: what a file holds, which protocols it can serve, and what looks wrong with it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pytest_arthoi.engine import Protocol, load_protocol, load_protocols
from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metric import build_record, measure
from pytest_arthoi.rollout.archive import Archive
from pytest_arthoi.rollout.axes import ENDINGS, rows_of
from pytest_arthoi.rollout.doubts import Doubt, doubts
from pytest_arthoi.rollout.format import ARRAYS
from pytest_arthoi.rollout.layout import LayoutSource, load_layout
from pytest_arthoi.rollout.layout.draft import TODO, draft_layout, draft_text
from pytest_arthoi.rollout.layout.reading import open_mapped
from pytest_arthoi.rollout.lookalikes import meaning_of
from pytest_arthoi.rollout.reader import naming
from pytest_arthoi.rollout.task import load_task
from pytest_arthoi.rollout.units import UnitError
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.storage.files import StrPath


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
    warnings: list[dict[str, str]] = field(default_factory=list)
    draft: str | None = None
    """A layout to start from, for a file that was given none and needs one."""


def inspect_rollout(
    path: StrPath, *, layout: LayoutSource | None = None, urdf: StrPath | None = None
) -> Inspection:
    """Describe a file. Only one that does not open at all raises `RolloutError`."""
    lag_frames = 0 if layout is None else load_layout(layout).form.lag_frames
    if urdf is not None:
        load_task(urdf)
    with naming(path), Archive(path) as archive:
        headers = {key: archive.header(key) for key in archive.names}
        drafted = draft_layout(archive, headers) if layout is None else None
    read_as = {key: [key] for key in headers if key in ARRAYS and layout is None}
    result, rollout = Inspection(str(path), {}), None
    try:
        with open_mapped(path, layout, urdf) as mapped:
            read_as = mapped.places.keys_read()
            rollout = mapped.rollout()
    except RolloutError as error:
        result.problem = str(error).removeprefix(f"{path}: ")
    for key, header in headers.items():
        shape, dtype = list(header.shape), str(header.dtype)
        result.arrays[key] = {"shape": shape, "dtype": dtype, "read_as": read_as.get(key, [])}
    if rollout is not None:
        facts = ("fps", "scheduled_frames", "valid_frames", "termination")
        result.summary = {name: getattr(rollout, name) for name in facts}
        found = [*_unread_flags(result.arrays, layout), *doubts(rollout, lag_frames)]
        result.warnings = [doubt._asdict() for doubt in found]
    present = {name for names in read_as.values() for name in names} if layout is None else ARRAYS
    for protocol in load_protocols(["all"]):
        result.protocols[protocol.name] = _service(protocol, rollout, set(rollout or present))
    if drafted and (rollout is None or result.warnings or not _serves(result)):
        result.draft = _finished(drafted, result, urdf)
    return result


def _serves(result: Inspection) -> bool:
    return any(each["usable"] for each in result.protocols.values())


def _unread_flags(arrays: Mapping[str, Any], layout: LayoutSource | None) -> Iterator[Doubt]:
    ignored = [] if layout is None else load_layout(layout).form.ignore
    for key, array in arrays.items():
        if not array["read_as"] and key not in ignored and (meaning := meaning_of(key)):
            message = f"the key {key!r} looks like `{meaning}`, and nothing reads it. Map it, or"
            yield Doubt("unread_key", f"{message} say that it is harmless", f"ignore: [{key}]")


def _service(protocol: Protocol, rollout: Rollout | None, present: set[str]) -> dict[str, Any]:
    lacks, refusal = [name for name in protocol.required if name not in present], None
    if not lacks and rollout is not None:
        try:
            build_record(measure(rollout, protocol), protocol)
        except RolloutError as error:
            refusal = str(error)
    usable = rollout is not None and not lacks and not refusal
    return {"usable": usable, "lacks": lacks, "refusal": refusal}


def _finished(layout: dict[str, Any], result: Inspection, urdf: StrPath | None) -> str:
    """Add the units that R5 finds in the reference as the draft reads it, and say what is left."""
    arrays, units = layout["arrays"], {}
    trial = {key: value for key, value in layout.items() if key != "done"}
    trial["arrays"] = arrays | dict.fromkeys(ENDINGS, "absent")
    if arrays.get("fps") == TODO:
        trial["arrays"]["fps"] = 1
    with suppress(RolloutError), open_mapped(result.file, trial, urdf, reference_only=True) as file:
        try:
            file.reference()
        except UnitError as error:
            units = error.units
    for name in [name for name in units if name in arrays or name in result.arrays]:
        entry, unit = arrays.get(name, {}), units[name]
        entry = {"key": entry} if isinstance(entry, str) else entry
        arrays[name] = entry | {"unit": entry.get("unit") or (unit[0] if len(unit) == 1 else unit)}
    text = repr(layout)
    unused = [
        k for k, array in result.arrays.items() if not array["read_as"] and repr(k) not in text
    ]
    supplied = {*arrays, *result.arrays, *(["joint_types", "joint_links"] if urdf else ())}
    required = load_protocol("final_metrics_v1").required
    return draft_text(layout, unused, [name for name in required if name not in supplied])


def describe_inspection(result: Inspection) -> str:
    """Return the page that `arthoi inspect` prints."""
    rows = [
        (key if key.isprintable() else ascii(key), str(tuple(a["shape"])), a["dtype"], _use(key, a))
        for key, a in result.arrays.items()
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [result.file, *("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)]
    facts = result.summary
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
        lines.append("\nWarnings" if result.warnings else "\nNo warnings")
    for warning in result.warnings:
        lines += [f"  - {warning['message']}", f"    Layout: {warning['layout']}"]
    if result.draft:
        lines += ["\nA layout to start from (--draft FILE saves it)\n", result.draft.rstrip()]
    return "\n".join(lines)


def _use(key: str, array: Mapping[str, Any]) -> str:
    if array["read_as"] == [key]:
        return ""
    return f"-> {', '.join(array['read_as'])}" if array["read_as"] else "not read"
