"""Which rows of a log belong to which episode, and how each episode ended."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.errors import RolloutError, unknown_name
from pytest_arthoi.metrics.utils.runs import final_run, first_from
from pytest_arthoi.rollout.axes import ENDINGS
from pytest_arthoi.rollout.format import TERMINATIONS
from pytest_arthoi.rollout.format.spec import Kind
from pytest_arthoi.rollout.layout.files import Place
from pytest_arthoi.rollout.layout.form import as_word
from pytest_arthoi.rollout.layout.places import Places
from pytest_arthoi.rollout.values import normalise

_OWN_WORDS = {word: word for word in TERMINATIONS}
_SUCCESS = TERMINATIONS.index("success")
"""The last index, so that an index modulo this is 0 unless it stands for a failure."""


class Episode(NamedTuple):
    start: int
    stop: int
    """The row after the last one that really ran."""
    termination: str
    restart: int | None
    """The first row of the next episode, if the log has one."""
    first_frame: int | None
    """The reference's frame that row `start` shows, if a reset or a counter tells."""


Load = Callable[[Place, str], NDArray[Any]]
"""Returns what a place holds for one environment. The text is the format's name for it."""


def leading(flags: NDArray[Any]) -> int:
    """Return how many flags are true before the first that is false."""
    return first_from(~flags.ravel(), 0)


def episodes(places: Places, load: Load, steps: int) -> Iterator[Episode]:
    """Yield the episodes of one environment's `steps` rows, in order. There is at least one."""
    done = places.layout.done
    if not (done or places.layout.entry("termination").flags or places.keys() & set(ENDINGS)):
        yield Episode(0, steps, "completed", None, None)
        return

    def marks(key: str, kind: Kind) -> NDArray[Any]:
        values = _per_row(key, load(Place(places.files.main, key), "termination"), steps)
        if not values.ndim:
            raise RolloutError(f"done: {key} is a single value, expected one for each row")
        return normalise(key, values, kind)

    flagged, counter = np.zeros(steps, bool), None
    for key in done.key if done else ():
        flagged |= marks(key, "flag")
    if done and done.counter:
        counter = marks(done.counter, "integer") - done.counter_start
        flagged[1:] |= counter[1:] <= counter[:-1]
    shows_next = bool(done and done.shows_next_episode)
    # A log that begins with a flag has every reset, so its episodes are all offset alike.
    resets_tell = shows_next and not flagged[:1].any()
    if shows_next:
        flagged[:1] = False  # That is the reset with which the log begins.
    endings, valid = _endings(places, load, steps), _valid(places, load, steps)
    # A flag that stays true to the end marks padding: it ends one episode, not one a row.
    padding = steps - final_run(flagged)
    start = first_flag = 0
    for row in [*np.flatnonzero(flagged).tolist(), steps]:
        restart = min(steps, row if shows_next else row + 1)
        stop, termination, failed_at = restart, "completed", -1
        for reasons in endings:
            at = None
            if not reasons.ndim:
                found = int(reasons)
            elif (marked := np.flatnonzero(reasons[first_flag : row + 1] % _SUCCESS)).size:
                at = first_flag + int(marked[0])
                found, stop = int(reasons[at]), stop if at == row else min(stop, at)
            else:  # Success cuts no row off. It is the ending if the episode ends with it.
                found = int(reasons[min(row, steps - 1)]) if steps else 0
            is_earlier = at is not None and at < failed_at
            if found and (is_earlier or termination in ("completed", "success")):
                termination, failed_at = TERMINATIONS[found], -1 if at is None else at
        if valid.ndim:
            stop = start + leading(valid[start:stop])
        else:
            stop = max(start, min(stop, int(valid)))
        frame = 0 if start and resets_tell else None
        if counter is not None and start < steps:
            frame = int(counter[start])
        yield Episode(start, stop, termination, restart if restart < steps else None, frame)
        if restart >= steps or row >= padding or (not valid.ndim and restart >= valid):
            return
        if any(not reasons.ndim and reasons for reasons in endings):
            raise RolloutError(
                "termination is one value for several episodes; map a flag that has one per row"
            )
        start, first_flag = restart, row + 1


def _per_step(places: Places, key: str, array: NDArray[Any], steps: int) -> NDArray[Any]:
    """A data set may store n flags for n + 1 states. Each then describes the state after a step."""
    if places.layout.episodes and array.size == steps - 1 > 1 and array.dtype.kind == "b":
        array = np.append(False, array)
    return _per_row(key, array, steps)


def _per_row(key: str, array: NDArray[Any], steps: int) -> NDArray[Any]:
    """Return a single value, or one value for each row."""
    if array.size == steps and array.shape[:1] == (steps,):
        return array.reshape(steps)
    if array.size != 1:
        raise RolloutError(
            f"{key} has shape {array.shape}, expected one value, or one for each of {steps} rows"
        )
    return array.reshape(())


def _endings(places: Places, load: Load, steps: int) -> list[NDArray[Any]]:
    """Return each source of termination as indices into TERMINATIONS; 0 is `completed`."""
    entry, found = places.layout.entry("termination"), []
    for stated, meaning in (entry.flags or {}).items():
        key = stated.removeprefix("not ")
        stored = load(Place(places.files.open(entry.file), key), "termination")
        ends = _per_step(places, key, normalise(key, stored, "flag") == (key == stated), steps)
        found.append(ends * np.array(TERMINATIONS.index(meaning)))
    if place := places.get("termination"):
        values = _per_step(places, place.key, load(place, "termination"), steps)
        table: Mapping[str, str] = entry.values or _OWN_WORDS
        distinct, where = np.unique(values, return_inverse=True) if values.ndim else ([values], 0)
        codes = []
        for value in (np.asarray(each).item() for each in distinct):
            if as_word(value) not in table:
                raise RolloutError(
                    f"termination: {place.key}: {unknown_name('value', value, table)}; "
                    "say what it means under the layout's `termination.values`"
                )
            codes.append(TERMINATIONS.index(table[as_word(value)]))
        found.append(np.array(codes, int)[where])
    return found


def _valid(places: Places, load: Load, steps: int) -> NDArray[Any]:
    """Return the number of rows that ran, or a flag for each row."""
    if (place := places.get("valid_frames")) is None:
        return np.array(steps)
    values = load(place, "valid_frames")
    if values.size != 1 or (values.dtype.kind == "b" and steps == 1):
        return normalise("valid_frames", _per_row(place.key, values, steps), "flag")
    count = normalise("valid_frames", values.reshape(()), "integer")
    if not 0 <= count <= steps:
        raise RolloutError(
            f"valid_frames is {count}, expected 0 to {steps}, the number of simulated rows"
        )
    return count
