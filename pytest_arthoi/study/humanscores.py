"""H35: HumanScore as one more figure of a study."""

import hashlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.intervals.resampling import Floats
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.study.cache import Cache, digest
from pytest_arthoi.study.runner import Progress, Scores


class HumanScores:
    """A checkpoint, loaded before any rollout is scored so that a bad one costs no time."""

    def __init__(self, checkpoint: StrPath) -> None:
        from pytest_arthoi.humanscore.column import humanscore_of

        self._score: Callable[[Path], float] = humanscore_of(checkpoint)
        with Path(checkpoint).open("rb") as stream:
            self.signature = hashlib.file_digest(stream, "sha256").hexdigest()[:12]

    def column(self, studies: Sequence[Scores], cache: Cache, progress: Progress | None) -> Floats:
        """Return each row's score, or NaN if no protocol scored it or it has no tokens."""
        rows = studies[0].rows
        values, refusal = np.full(len(rows), np.nan), None
        for index, row in enumerate(rows):
            if all(scores.states[index] != "scored" for scores in studies):
                continue
            key, stamp = digest(self.signature) + os.fsencode(row.path), studies[0].stamps[index]
            if (body := cache.get(key, stamp)) is None:
                try:
                    body = repr(float(self._score(row.path))).encode()
                except RolloutError as error:
                    refusal = refusal or error
                    continue
                cache.put([(key, stamp, body)])
            values[index] = float(body)
            if progress:
                progress(index + 1, len(rows))
        if refusal and np.isnan(values).all():
            raise refusal
        return values
