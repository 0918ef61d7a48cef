"""An import's files and its rows arrive together, beside those of any other import.

Many imports may write their drafts at once. They then change the manifest one at a time.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from pytest_arthoi.rollout.importing.listed_rows import MANIFEST, Row, read_rows, write_rows
from pytest_arthoi.storage.drafts import drafting, move_in, settled

_WAIT_S = 600


class Change(NamedTuple):
    rows: list[Row]
    """The whole new manifest."""
    stale: list[str]
    """Earlier rollouts to delete, by their paths in the folder."""


def rows_in(out: Path) -> list[Row]:
    """Return a folder's rows. Its manifest is absent while another import moves in, so wait."""
    if not out.is_dir():
        return []
    with settled(out, wait_s=_WAIT_S):
        return read_rows(out / MANIFEST)


@contextmanager
def importing_into(out: Path, change: Callable[[list[Row]], Change]) -> Iterator[Path]:
    """Yield an empty folder whose files move to the same places in `out` if the block ends well.

    `change` gets the manifest's rows as they are by then, and may still refuse.
    """
    with drafting(out) as draft:
        yield draft
        with settled(out, wait_s=_WAIT_S):
            earlier = read_rows(out / MANIFEST)
            rows, stale = change(earlier)
            write_rows(draft / MANIFEST, rows, out / MANIFEST)
            rollouts = (out / "rollouts").resolve()
            stale = [n for n in stale if (out / n).parent.resolve().is_relative_to(rollouts)]
            move_in(draft, out, [MANIFEST], stale)
