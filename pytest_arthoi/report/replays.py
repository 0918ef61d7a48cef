"""The folder of replays behind a list: an audit's flips, or a sample of a study's rollouts."""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pytest_arthoi.engine import Protocol
from pytest_arthoi.engine.measurements import Shared
from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metric import read_by
from pytest_arthoi.parallel import in_batches
from pytest_arthoi.report.judgement import Judgement, judgement_of, measured_under
from pytest_arthoi.report.page import script_json, write_assets
from pytest_arthoi.report.printed_command import Word
from pytest_arthoi.report.rollout_page import rollout_page
from pytest_arthoi.report.scene import SCENE_ARRAYS
from pytest_arthoi.rollout.reader import read_rollout
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.storage.hashes import digest, hash_of_source
from pytest_arthoi.storage.publishing import save
from pytest_arthoi.study.cache import fingerprint
from pytest_arthoi.study.manifest import Row
from pytest_arthoi.study.runner import Scores

if TYPE_CHECKING:
    from pytest_arthoi.rollout.layout import Layout


class Replay(NamedTuple):
    """One page to write."""

    name: str
    """The file's name, without `.html`."""
    place: int
    """The row's index in the results."""
    row: Row
    sides: dict[str, Protocol | Judgement]
    """By label. A protocol measures the rollout again, for the plots."""
    model: Path | None
    command: Sequence[Word] = ()
    ran_whole: bool = False
    """Whether its records show that no array breaks down. `write_all` sets it."""


class ReplayFolder(NamedTuple):
    """The pages are written into `draft`, which becomes `out`."""

    draft: Path
    out: Path
    up: tuple[str, str]
    """The address and the name of the list that the pages belong to."""

    def write_all(
        self,
        replays: Sequence[Replay],
        scores: Sequence[Scores],
        layout: "Layout | None",
        jobs: int | None,
    ) -> str:
        """Write the pages that are not in the draft yet, and return what `write_order` does.

        `scores` are the results of the pages' protocols. Their cache, which must be open, tells
        which of the last run's pages still hold. A page holds until its rollout, a protocol, the
        model file or this package changes.
        """
        signatures = [each.protocol.signature for each in scores]
        rows = [text for replay in replays for text in (replay.name, *replay.row.key)]
        listed = write_order(self.draft, [replay.name for replay in replays], *signatures, *rows)
        whole = [each.column("completion.coverage") == 1 for each in scores]
        left, entries = [], []
        for replay in replays:
            name = f"{replay.name}.html"
            if scores:
                key = digest(self.up[0], scores[0].protocol.name, name)
                stamp = _stamp(replay, scores)
                with suppress(OSError):
                    known = scores[0].cache.get(key, stamp)
                    if known and known == _checksum(page := (self.out / name).read_bytes()):
                        (self.draft / name).write_bytes(page)
                        continue
                entries.append((key, stamp, self.draft / name))
                if (self.draft / name).exists():
                    continue
            left.append(replay._replace(ran_whole=any(each[replay.place] for each in whole)))
        list(in_batches(partial(self._read_and_write, layout), left, jobs))
        if entries:
            scores[0].cache.put((k, s, _checksum(file.read_bytes())) for k, s, file in entries)
        return listed

    def write(
        self, replay: Replay, rollout: Rollout | None, judgements: Sequence[Judgement]
    ) -> None:
        """Write one page."""
        page_of = partial(rollout_page, replay.row.label, index=self.up, command=replay.command)
        try:
            page = page_of(rollout, judgements, model=replay.model)
        except RolloutError:  # An evaluator may judge a file that cannot be drawn.
            page = page_of(None, judgements)
        save(self.draft / f"{replay.name}.html", page)

    def _read_and_write(self, layout: "Layout | None", replays: Sequence[Replay]) -> None:
        for replay in replays:
            rollout, judgements = _read(replay, layout), []
            shared: Shared = {}
            for label, side in replay.sides.items():
                if isinstance(side, Judgement):
                    judgements.append(side)
                elif rollout is not None:
                    judgements.append(judgement_of(measured_under(side, rollout, shared), label))
            self.write(replay, rollout, judgements)


def write_order(folder: Path, names: Sequence[str], *identity: str) -> str:
    """Write the scripts that the pages of a folder share, with the order of their `names`.

    Return the name under which a browser keeps what was watched. `identity` decides it.
    """
    listed = digest(*identity).hex()[:8]
    write_assets("view", folder)
    save(folder / "order.js", f"showOrder({script_json({'list': listed, 'names': names})});\n")
    return listed


def _checksum(page: bytes) -> bytes:
    return b"%d" % zlib.crc32(page)


def _stamp(replay: Replay, scores: Sequence[Scores]) -> bytes:
    model = b"absent"
    with suppress(OSError, ValueError):
        model = fingerprint(replay.model) if replay.model else b""
    results = (part for each in scores for part in (each.scope, each.stamps[replay.place]))
    shown = ascii((replay.row.label, replay.sides, replay.command))
    return digest(_page_source(), *results, model, shown)


@cache
def _page_source() -> bytes:
    here = Path(__file__).parent
    return hash_of_source(sorted([*here.glob("*.py"), *here.glob("templates/*.html")]))


def _read(replay: Replay, layout: "Layout | None") -> Rollout | None:
    """An array that only the replay draws may be refused. The verdict is then shown without it."""
    protocols = [side for side in replay.sides.values() if isinstance(side, Protocol)]
    read = partial(read_rollout, replay.row.file, layout=layout, known_finite=replay.ran_whole)
    try:
        return read(keep=read_by(*protocols) | SCENE_ARRAYS)
    except RolloutError:
        return read(keep=read_by(*protocols)) if protocols else None
