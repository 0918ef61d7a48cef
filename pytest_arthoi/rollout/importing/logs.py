"""Import logs through a layout: single rollouts, or every episode of every environment."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pytest_arthoi.errors import ArthoiError, RolloutError
from pytest_arthoi.rollout.axes import GOAL, Arrays
from pytest_arthoi.rollout.checker import Checker
from pytest_arthoi.rollout.checks import checked
from pytest_arthoi.rollout.checks.doubt import DoubtError
from pytest_arthoi.rollout.format import MAX_DECODED_BYTES
from pytest_arthoi.rollout.importing.folder import Destination, stored_arrays, write_rollouts
from pytest_arthoi.rollout.layout import Layout, LayoutSource, load_layout
from pytest_arthoi.rollout.layout.data_sets import parts
from pytest_arthoi.rollout.layout.files import Files
from pytest_arthoi.rollout.layout.mapped import Mapped
from pytest_arthoi.rollout.layout.reading import open_mapped
from pytest_arthoi.rollout.reader import read_rollout
from pytest_arthoi.rollout.sources import RolloutSource, named, naming
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.storage.config import validate
from pytest_arthoi.storage.files import StrPath, whole_file


def combined(
    layout: LayoutSource | None, reference: StrPath | None, preset: Mapping[str, Any] | None = None
) -> Layout:
    """Return a source's own layout, with the user's entries over it and the reference's file."""
    base, own = preset or {}, {} if layout is None else load_layout(layout).config
    config = {**base, **own}
    for section in ("arrays", "reference"):
        config[section] = {**base.get(section, {}), **own.get(section, {})}
    if reference is not None:
        config["reference"]["file"] = str(Path(reference).absolute())
    return validate(Layout, config, "layout", RolloutError)


class Reading(NamedTuple):
    """How an import reads its logs."""

    layout_of: Callable[[StrPath], Layout]
    urdf: StrPath | None = None
    episodes: int | None = None
    """How many episodes of each environment to take, at most."""
    limit_bytes: float = MAX_DECODED_BYTES
    prepare: Callable[[Files], None] | None = None
    """Adds arrays to a log's files before the layout maps them."""


def import_logs(
    logs: Sequence[StrPath],
    to: Destination,
    reading: Reading,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> tuple[list[Path], int]:
    """Write one rollout for each episode of each log. Return them, and how many were left out.

    A later episode counts only if it begins early enough for the log to hold its last frame.
    That rule does not look at how it went: among later ones only the failures could be seen to end.
    """
    layout_of, urdf, episodes, limit_bytes, prepare = reading
    layouts, late = [(log, layout_of(log)) for log in logs], 0
    inputs = [path for log, layout in layouts for path in (log, *layout.files_read(log))]
    if len({os.path.realpath(log) for log in logs}) < len(logs):
        raise RolloutError("one log is given twice, and would count twice; give each once")

    def rollouts() -> Iterator[tuple[Rollout, str]]:
        nonlocal late
        for log, layout in layouts:
            with ExitStack() as exits:
                with naming(log):
                    opened = parts(log, layout.episodes, exits, limit_bytes, one=False)
                for done, part in enumerate(opened, 1):
                    with open_mapped(
                        log, layout, urdf, limit_bytes=limit_bytes, prepare=prepare, part=part
                    ) as mapped:
                        for rollout, where in _episodes(mapped, part.name, episodes, progress):
                            if rollout is None:
                                late += 1
                            else:
                                yield rollout, f"{where} of {Path(log).name}"
                    if part.name:
                        progress(done, len(opened))

    return write_rollouts(rollouts(), to, inputs), late


def _episodes(
    mapped: Mapped, part: str, most: int | None, progress: Callable[[int, int], None]
) -> Iterator[tuple[Rollout | None, str]]:
    """Yield each episode of one open log with its place there, or None for one that is too late."""
    batched, sides, check = mapped.layout.environments, mapped.places.sides, mapped.checker()
    every = batched and batched.index is None and mapped.batch.size
    chosen = range(mapped.batch.size) if every else [mapped.batch.chosen()]
    for done, environment in enumerate(chosen, 1):
        for number, episode in enumerate(islice(mapped.episodes(environment), most)):
            where = f"environment {environment}, " * bool(batched)
            where += f"episode {number}, from row {episode.start}"
            rollout = None
            try:
                if not number or mapped.fits(episode):
                    rollout = _to_store(mapped, mapped.arrays(environment, episode), check)
            except RolloutError as error:
                raise named(where, error) if batched or number else error from None
            if not (sides["S"] and (sides["T"] or GOAL in mapped.places)):
                raise RolloutError(
                    "has no simulated array, or no reference array and no goal; give --reference, "
                    "or a layout that maps both (`arthoi inspect` drafts one)"
                )
            if part:
                where = f"{part}, {where}" if batched or mapped.layout.done else part
            yield rollout, where
        if not part:
            progress(done, len(chosen))


def _to_store(mapped: Mapped, arrays: Arrays, check: Checker) -> Rollout:
    """Check a rollout. If only a stated unit lets it pass, say so in the stored file."""
    rollout = check(arrays)
    try:
        return checked(rollout) if mapped.stated_units else rollout
    except DoubtError:
        skipped = np.array(sorted({"unit", *rollout.skipped_checks}))
        return checked(mapped.validated(arrays | {"skip_checks": skipped}))


def save_rollouts(
    rollouts: Iterable[RolloutSource],
    out: StrPath,
    *,
    method: str,
    case: str,
    object: str,
    condition: str = "",
    seed: int = 0,
    replace: bool = False,
    columns: Mapping[str, str] | None = None,
) -> list[Path]:
    """Check rollouts and add them to a folder and its `manifest.csv`, as `arthoi import` does.

    Args:
        rollouts: Mappings of arrays in the format, or paths of such files.
        out: The folder. If any rollout is refused, it stays as it was.
        method: The controller's name in the manifest.
        case: The task's name in the manifest.
        object: The object's name in the manifest.
        condition: A test condition, such as `damping_x4`.
        seed: The first rollout's seed. The others count on from it.
        replace: Whether to drop earlier rollouts of this method, case and condition.
        columns: Further cells for each of these rows, such as `{"category": "door"}`.

    Returns:
        The paths of the files that were written.
    """
    to = Destination(out, method, case, object, condition, seed, replace)
    if taken := {"method", "case", "seed", "object", "condition", "rollout"} & {*(columns or ())}:
        raise ArthoiError(f"columns: {min(taken)!r} is written by the import; leave it out")
    inputs: list[StrPath] = []

    def each() -> Iterator[tuple[Rollout, str]]:
        for source in rollouts:
            inputs.extend([] if isinstance(source, Mapping) else [source])
            yield read_rollout(source), "" if isinstance(source, Mapping) else Path(source).name

    return write_rollouts(each(), to, inputs, dict(columns or {}))


def import_reference(layout: Layout, urdf: StrPath | None, path: Path, *, replace: bool) -> None:
    """Write the reference that a layout names in the format, with no simulated array."""
    source = str(layout.reference.file)
    if path.exists() and not replace:
        raise RolloutError(f"{path}: is already there; give another --case, or --replace")
    with open_mapped(source, layout, urdf, reference_only=True) as mapped:
        task = mapped.task_arrays(mapped.batch.chosen())
        arrays = stored_arrays(_to_store(mapped, task, mapped.checker()))
    with whole_file(path, inputs=[source, *layout.files_read(source)]) as stream:
        np.savez(stream, **arrays)
