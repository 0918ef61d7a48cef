"""A figure that a model gives each rollout's file, as one more column of a study."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.storage.hashes import digest, hash_of_content
from pytest_arthoi.study.cache import Cache
from pytest_arthoi.study.columns import Column
from pytest_arthoi.study.extensions import extra_columns, trait_of
from pytest_arthoi.study.runner import Progress, Scores


class ModelColumn:
    """The model is loaded before any rollout is scored, so that a bad one costs no time."""

    def __init__(self, name: str, model: StrPath) -> None:
        stated = extra_columns()[name]
        self.column = Column(name, stated.unit, trait_of(name).better, ceiling=stated.ceiling)
        self._score = stated.load(model)
        self.signature = hash_of_content(Path(model))[:12]

    def values(self, studies: Sequence[Scores], cache: Cache, progress: Progress | None) -> Floats:
        """Return each row's score, or NaN if no protocol scored it or the model refuses it."""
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
