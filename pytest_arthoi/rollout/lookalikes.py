"""Unknown keys whose *names* say that ignoring them could change a result."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.sources import Source

_MEANINGS = {
    "termination": (
        r"(is|has|episode|reset)?(terminat(ion|ed|e)|terminal|truncat(ed|ion)|timeout|timedout"
        r"|crash(ed)?|fall(en)?|fell|fail(ed|ure)?|diverged|aborted|earlyterminat(ion|ed))"
        r"(flag|buf|code|reason|type|cause)?|(exit|episode|run)?statu|(end|stop|done|exit)"
        r"(reason|code)"
    ),
    "done": r"(is|episode)?(done|reset)(flag|buf|mask)?",
    "valid_frames": (
        r"(n|num|is)?valid(frame|step|row|len|length|mask|count)?|(episode|ep)len(gth)?"
        r"|pad(ding)?mask|(frame|step)s?run|(is)?alive"
    ),
    "up_axis": "upaxi",
    "root_body": "rootbody(name)?",
    "joint_active": "jointactive|activejoint",
    "ref_phases": "refphases",
    "origins": "env(ironment)?origin",
}
_NOTHING_WRONG = ("", "none", "ok", "completed", "success")
_MOST_BYTES = 1 << 24

_ALARMS = {
    "failure": (
        r"f[ae]ll(s|en|ing)?|crash(es|ed)?|fail(s|ed|ures?)?|diverg\w*|nans?|isnan|inf|nonfinite"
        r"|explo(ded|sion)|blew|blown|blowup|unstable|instability|abort(ed)?|collapsed?|toppled"
        r"|tipped|killed|dead|died|invalid|unhealthy|incomplete|interrupted|err|errors?|errored"
        r"|exception|badq(pos|vel|acc)|terminat(ed?|ion)"
    ),
    "health": r"ok|alive|survived|healthy|stable|upright|finite|isfinite|valid|completed",
    "ending": r"dones?|resets?|truncated|timeouts?",
    "report": r"status|state|reason|result|outcome",
}
"""Words of a key: it is set on failure, unset on failure, set at an episode's end, or says why."""
_SETTINGS = re.compile(
    r"thresh\w*|tol\w*|limit|max|min|mean|enabled?|disabled?|allow\w*|checks?|on|upon|use|cfg"
    r"|config|penalty|rew|rewards?|cost|weight|scale|prob\w*|rate|height|ref|reference|detection"
    r"|contacts?|grasp\w*|grip\w*|count(down|er)"
)
"""Words of a key that holds a setting or a measurement, and no event of the run."""
_WHEN = {"frame", "step", "index", "idx", "row", "time", "at"}
_NEGATIONS = {"no", "not", "non", "never", "without"}

Alarm = Literal["failure", "health", "ending", "report"]


def _word(key: str) -> str:
    return re.sub(r"[^a-z]", "", key.rpartition("/")[2].lower())


def words_of(key: str) -> list[str]:
    """Return the words of a key, whatever its letter case and separators."""
    key = key.replace("NaN", " nan ")
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key).lower())


@lru_cache(maxsize=1024)
def alarm_of(key: str) -> Alarm | None:
    """Return how a key would tell of a failure, if any of its words says that it might."""
    words = words_of(key)
    if any(map(_SETTINGS.fullmatch, words)):
        return None
    alarm: Any
    for alarm, pattern in _ALARMS.items():
        if any(re.fullmatch(pattern, word) for word in (*words, _word(key))):
            flipped = {"failure": "health", "health": "failure"}.get(alarm, alarm)
            found: Alarm = flipped if _NEGATIONS.intersection(words) else alarm
            return found
    return None


@lru_cache(maxsize=1024)
def meaning_of(key: str) -> str | None:
    """Return what a key seems to hold, whatever its letter case, separators and plural."""
    word = _word(key)
    for meaning, pattern in _MEANINGS.items():
        if re.fullmatch(pattern, word) or re.fullmatch(pattern, word.removesuffix("s")):
            return meaning
    return None


def _values(source: Source, key: str) -> NDArray[Any] | None:
    try:
        return source.load(key) if source.header(key).nbytes <= _MOST_BYTES else None
    except RolloutError:
        return None


def _texts(values: NDArray[Any]) -> set[str]:
    return {each.strip().lower() for each in np.unique(values).astype("U").tolist()}


def tells_of_failure(source: Source, key: str, rows: int | None, ran: int | None) -> bool:
    """Return whether a key says that the run failed or ended within the `ran` of `rows` rows."""
    if (alarm := alarm_of(key)) is None:
        return False
    if alarm == "report" and source.header(key).dtype.kind not in "SU":
        return False
    if (values := _values(source, key)) is None or not values.size:
        return False
    per_row = values.shape[:1] == (rows,)
    values = values[:ran] if per_row else values
    if values.dtype.kind in "SU":
        with suppress(UnicodeError):
            if alarm == "failure" and "terminat" not in key.lower():
                return bool(_texts(values) - {*_NOTHING_WRONG, "false", "no", "0"})
            return any(alarm_of(text) == "failure" for text in _texts(values))
    if values.dtype.kind not in "biuf":
        return False
    words, is_flag = words_of(key), bool(((values == 0) | (values == 1)).all())
    if alarm == "ending":
        return per_row and is_flag and not values[1:2].any() and bool(values[2:-1].any())
    if alarm == "health":
        return (
            is_flag
            and not values.all()
            and (per_row or values.dtype.kind == "b" or words[-1] not in ("frames", "steps"))
        )
    if values.size == 1 and _WHEN.intersection(words):  # The frame or time of a fall, if any.
        return bool(0 < values.item() < (ran or np.inf))
    if re.search("terminat.*(code|reason|type|cause)", _word(key)):
        return False  # What a code means is the backend's own choice.
    is_error = bool({"err", "error", "errors"}.intersection(words))
    counts = values.dtype.kind != "f" or (is_flag and not (is_error and values.size > 1))
    return counts and bool((values > 0).any())


def says_nothing(source: Source, key: str, rows: int | None) -> bool:
    """Return whether a key that looks like an ending says that all `rows` ran, and went well."""
    meaning = meaning_of(key)
    if meaning not in ("termination", "done", "valid_frames"):
        return False
    if (values := _values(source, key)) is None:
        return False
    if values.dtype.kind in "SU":
        with suppress(UnicodeError):
            return meaning == "termination" and _texts(values) <= {*_NOTHING_WRONG}
    if values.dtype.kind not in "biuf":
        return False
    if meaning != "valid_frames":  # What a code of 0 means is the backend's own choice.
        return not re.search("statu|code|reason|type|cause", _word(key)) and not values.any()
    if values.size == 1 and values.dtype.kind != "b":
        return bool(values.item() == rows)
    return not _word(key).startswith("pad") and bool((values == 1).all())


def refusal_of(key: str, *, own_termination: bool = False) -> RolloutError:
    """Return the error for a key that seems to say something other than the default."""
    meaning, alarm = meaning_of(key), alarm_of(key)
    if meaning == "done" or (alarm == "ending" and not meaning):
        meaning, line = "done", f"done: {{key: {key}, shows_next_episode: true}}"
    elif meaning == "origins":
        line = f"environments: {{axis: 0, origins: {key}}}"
    elif meaning not in (None, "termination"):
        line = f"arrays: {{{meaning}: {key}}}"
    elif alarm == "failure" and not re.search("code|reason|type|cause", _word(key)):
        ending = "fall" if re.search("f[ae]ll", _word(key)) else "crash"
        entry = "key: termination, " * own_termination + f"flags: {{{key}: {ending}}}"
        line = f"arrays: {{termination: {{{entry}}}}}"
    else:
        table = "true: completed, false: crash" if alarm == "health" else "0: completed, 1: crash"
        line = f"arrays: {{termination: {{key: {key}, values: {{{table}}}}}}}"
    return RolloutError(
        f"the key {key!r} looks like `{meaning or 'termination'}`, and nothing reads it, so the "
        f"record could be wrong. Map it in a layout, as in `{line}`, or list it there as "
        f"`ignore: [{key}]`; `arthoi inspect` drafts one"
    )
