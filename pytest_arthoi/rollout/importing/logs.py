"""Import logs through a layout: single rollouts, or every episode of every environment."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.format import MAX_DECODED_BYTES
from pytest_arthoi.rollout.importing.folder import (
    Destination,
    Imported,
    stored_arrays,
    write_rollouts,
)
from pytest_arthoi.rollout.layout import Layout, LayoutSource, load_layout
from pytest_arthoi.rollout.layout.files import Files
from pytest_arthoi.rollout.layout.form import LayoutForm
from pytest_arthoi.rollout.layout.reading import open_mapped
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
    return Layout(validate(LayoutForm, config, "layout", RolloutError))


def import_logs(
    logs: Sequence[StrPath],
    to: Destination,
    layout_of: Callable[[StrPath], Layout],
    *,
    urdf: StrPath | None = None,
    episodes: int | None = None,
    limit_bytes: float = MAX_DECODED_BYTES,
    prepare: Callable[[Files], None] | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Imported:
    """Write one rollout for each episode of each log, at most `episodes` per environment.

    A later episode counts only if it begins early enough for the log to hold its last frame.
    That rule does not look at how it went: among later ones only the failures could be seen to end.
    """
    layouts, late = [(log, layout_of(log)) for log in logs], 0
    inputs = [path for log, layout in layouts for path in (log, *layout.files_read(log))]
    if len({os.path.realpath(log) for log in logs}) < len(logs):
        raise RolloutError("one log is given twice, and would count twice; give each once")

    def rollouts() -> Iterator[tuple[Rollout, str]]:
        nonlocal late
        for log, layout in layouts:
            batched = layout.form.environments
            with open_mapped(log, layout, urdf, limit_bytes=limit_bytes, prepare=prepare) as mapped:
                every = batched and batched.index is None and mapped.batch.size
                chosen = range(mapped.batch.size) if every else [mapped.batch.chosen()]
                for done, environment in enumerate(chosen, 1):
                    for number, episode in enumerate(
                        islice(mapped.episodes(environment), episodes)
                    ):
                        if number and not mapped.fits(episode):
                            late += 1
                            continue
                        where = f"environment {environment}, " * bool(batched)
                        where += f"episode {number}, from row {episode.start}"
                        try:
                            rollout = mapped.validated(mapped.arrays(environment, episode))
                            mapped.refuse_unflagged_restart(rollout)
                        except RolloutError as error:
                            if batched or number:
                                raise RolloutError(f"{where}: {error}") from None
                            raise
                        if not mapped.has_both_sides:
                            raise RolloutError(
                                "has no reference array or no simulated one; give --reference, "
                                "or a layout that maps both (`arthoi inspect` drafts one)"
                            )
                        yield rollout, f"{where} of {Path(log).name}"
                    progress(done, len(chosen))

    result = write_rollouts(rollouts(), to, inputs)
    result.late_episodes = late
    return result


def import_reference(layout: Layout, urdf: StrPath | None, path: Path, *, replace: bool) -> None:
    """Write the reference that a layout names in the format, with no simulated array."""
    source = str(layout.form.reference.file)
    if path.exists() and not replace:
        raise RolloutError(f"{path}: is already there; give another --case, or --replace")
    with open_mapped(source, layout, urdf, reference_only=True) as mapped:
        arrays: dict[str, Any] = stored_arrays(mapped.validated(mapped.reference_arrays()))
    with whole_file(path, inputs=[source, *layout.files_read(source)]) as stream:
        np.savez(stream, **arrays)
