"""Open a rollout through a layout. Scoring and every importer come this way."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from pytest_arthoi.rollout.format import MAX_DECODED_BYTES
from pytest_arthoi.rollout.layout.data_sets import Part
from pytest_arthoi.rollout.layout.files import Files
from pytest_arthoi.rollout.layout.form import Environments, LayoutForm
from pytest_arthoi.rollout.layout.loading import LayoutSource, load_layout
from pytest_arthoi.rollout.layout.mapped import Mapped
from pytest_arthoi.rollout.layout.places import Places
from pytest_arthoi.rollout.sources import RolloutSource, label_of, naming
from pytest_arthoi.rollout.task import load_task
from pytest_arthoi.storage.files import StrPath

_NO_LAYOUT = LayoutForm()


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
    batched: bool = False,
) -> Iterator[Mapped]:
    """Yield the file as a layout maps it. Without a layout, every array has its own name.

    `part` is one episode of the file, already open. `prepare` may add arrays to the files first.
    With `batched`, environments are the first axis unless the layout says otherwise.
    Errors of the block get the file's name.
    """
    form = _NO_LAYOUT if layout is None else load_layout(layout).form
    if batched and form.environments is None:
        form = form.model_copy(update={"environments": Environments(axis=0)})
    task = None if urdf is None else load_task(urdf)
    with (
        naming(f"{label_of(source)}: {part.name}" if part and part.name else source),
        ExitStack() as exits,
    ):
        files = Files(source, exits, limit_bytes, part or form.episodes)
        if prepare:
            prepare(files)
        places = Places(form, files, reference_only=reference_only)
        if not reference_only:
            places.refuse_unread_endings()
        yield Mapped(places, task)
