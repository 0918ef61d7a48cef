"""Open a rollout through a layout. Scoring and every importer come this way."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from pytest_arthoi.rollout.format import MAX_DECODED_BYTES
from pytest_arthoi.rollout.layout.data_sets import parts
from pytest_arthoi.rollout.layout.files import Files
from pytest_arthoi.rollout.layout.first_frame import lacks_first_frame
from pytest_arthoi.rollout.layout.form import Layout
from pytest_arthoi.rollout.layout.loading import LayoutSource, load_layout
from pytest_arthoi.rollout.layout.mapped import Mapped
from pytest_arthoi.rollout.layout.places import Places
from pytest_arthoi.rollout.layout.unread_keys import refuse_unread_endings
from pytest_arthoi.rollout.sources import Part, RolloutSource, label_of, naming
from pytest_arthoi.rollout.task import load_task
from pytest_arthoi.storage.files import StrPath


@contextmanager
def open_mapped(
    source: RolloutSource,
    layout: LayoutSource | None,
    urdf: StrPath | None,
    *,
    reference_only: bool = False,
    limit_bytes: float = MAX_DECODED_BYTES,
    prepare: Callable[[Files], None] | None = None,
    part: Part | None = None,
) -> Iterator[Mapped]:
    """Yield the file as a layout maps it. Without a layout, every array has its own name.

    `part` is one episode of the file, already open. `prepare` may add arrays to the files first.
    Errors of the block get the file's name.
    """
    layout = Layout() if layout is None else load_layout(layout)
    task = None if urdf is None else load_task(urdf)
    path = label_of(source)
    with naming(f"{path}: {part.name}" if part and part.name else path), ExitStack() as exits:
        if part is None:
            (part,) = parts(source, layout.episodes, exits, limit_bytes, one=True)
        files = Files(path, part.open(), exits, limit_bytes)
        if prepare:
            prepare(files)
        places = Places(layout, files, reference_only=reference_only)
        if not reference_only:
            refuse_unread_endings(places)
        mapped = Mapped(places, task, layout.lag_frames)
        yield Mapped(places, task, lag=-1) if lacks_first_frame(mapped) else mapped
