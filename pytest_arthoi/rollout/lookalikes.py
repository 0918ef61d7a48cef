"""Unknown keys whose *names* say that ignoring them could change a result."""

import math
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.sources import Source
from pytest_arthoi.rollout.values import normalise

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

Alarm: TypeAlias = Literal["failure", "error", "health", "ending", "report", "length"]
_ALARMS: dict[Alarm, str] = {
    "failure": (
        r"f[ae]ll(s|en|ing)?|crash(es|ed)?|fail(s|ed|ures?)?|diverg\w*|nans?|(is|has)(nan|inf)"
        r"|nonfinite|explo(ded|sion)|blew|blown|blowup|unstable|instability|abort(ed)?|collapsed?"
        r"|toppled|tipped|killed|isdead|died|invalid|unhealthy|incomplete|interrupted|errored"
        r"|exception|badq(pos|vel|acc)|terminat(ed?|ion)|dead|knocked"
        r"|infdetected|early(stop(ped)?|exit|end)|(stopped|ended|exited)early|outofbounds"
        r"|lost(balance|tracking)|(balance|tracking)lost|bad(state|orientation|anchor\w*)"
        r"|fault(ed)?|overflow(ed)?|corrupt(ed)?|broken|e(mergency)?stop|cancell?ed"
    ),
    "error": r"err|errors?|mujocowarnings?",  # A flag or a code, unlike an error that is measured.
    "health": (
        r"ok|alive|survived|healthy|stable|upright|(is)?finite|completed"
        r"|(is|sim|episode|run|rollout|state)valid"
    ),
    "ending": r"dones?|resets?|restart(s|ed)?|truncated|timeouts?|timedout",
    "report": r"status|state|reason|result|outcome",
}
"""Words of a key: it is set on failure, unset on failure, set at an episode's end, or says why."""
_SETTINGS = re.compile(
    r"thresh\w*|tol\w*|limit|max|min|mean|enabled?|disabled?|allow\w*|checks?|on|upon|use|cfg"
    r"|config|penalty|rew|rewards?|cost|weight|scale|prob\w*|rate|height|ref|reference|detection"
    r"|contacts?|grasp\w*|grip\w*|task|goal|object|door|drawer"
)
"""Words of a key that holds a setting, a measurement or the outcome, and no event of the run."""
_EVENTS = re.compile(r"(fallen|fell|crashed)(on|off)\w*|(nan|finite)checkfailed|illegalcontact")
"""Keys that tell of a failure although they have such a word."""
_WHEN = {"frame", "step", "index", "idx", "row", "time", "at"}
_NEGATIONS = {"no", "not", "non", "never", "without"}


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
    if _EVENTS.fullmatch(_word(key)):
        return "failure"
    if any(map(_SETTINGS.fullmatch, words)):
        return None
    for alarm, pattern in _ALARMS.items():
        if any(re.fullmatch(pattern, word) for word in (*words, _word(key))):
            if alarm in ("ending", "report") or _NEGATIONS.isdisjoint(words):
                return alarm
            return "failure" if alarm == "health" else "health"
    return "length" if meaning_of(key) == "valid_frames" else None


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
    texts = normalise("text", np.unique(values), "text").tolist()
    return {each.strip().lower() for each in texts}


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
        texts = _texts(values)
        if alarm in ("failure", "error") and "terminat" not in _word(key):
            return bool(texts - {*_NOTHING_WRONG, "false", "no", "0"})
        return any(alarm_of(text) in ("failure", "error") for text in texts)
    if values.dtype.kind not in "biuf":
        return False
    is_flag, is_whole = bool(((values == 0) | (values == 1)).all()), values.dtype.kind != "f"
    last_step = math.inf if ran is None else ran - 1
    if alarm == "ending":
        return per_row and is_flag and not values[1:2].any() and bool(values[2:-1].any())
    if alarm == "length" and not is_flag:
        return values.size == 1 and ran is not None and bool(values.item() < last_step)
    if alarm in ("health", "length"):
        return is_flag and not values.all() and not _word(key).startswith("pad")
    if alarm == "error":
        return (is_whole or is_flag) and bool(values.any())
    if values.size == 1 and _WHEN.intersection(words_of(key)):  # When it fell, if it did.
        return bool(0 < values.item() < last_step)
    is_code = re.search("terminat.*(code|reason|type|cause)", _word(key))  # 1 may mean anything.
    return (is_whole or is_flag) and not is_code and bool((values > 0).any())


def says_nothing(source: Source, key: str, rows: int | None) -> bool:
    """Return whether a key that looks like an ending says that all `rows` ran, and went well."""
    meaning = meaning_of(key)
    if meaning not in ("termination", "done", "valid_frames"):
        return False
    if (values := _values(source, key)) is None:
        return False
    if values.dtype.kind in "SU":
        return meaning == "termination" and _texts(values) <= {*_NOTHING_WRONG}
    if values.dtype.kind not in "biuf":
        return False
    if meaning != "valid_frames":  # What a code of 0 means is the backend's own choice.
        return not re.search("statu|code|reason|type|cause", _word(key)) and not values.any()
    if values.size == 1 and values.dtype.kind != "b":
        return bool(values.item() == rows)
    return not _word(key).startswith("pad") and bool((values == 1).all())


def refusal_of(key: str, unstated: Mapping[str, str], *, own_termination: bool) -> RolloutError:
    """Return the error for a key that seems to say something other than the default.

    `unstated` holds the entries for the ending that the layout would still need.
    """
    meaning, alarm = meaning_of(key), alarm_of(key)
    is_code = re.search("code|reason|type|cause", _word(key))

    def arrays(name: str, entry: str) -> str:
        entries = (f"{each}: {value}" for each, value in {**unstated, name: entry}.items())
        return f"arrays: {{{', '.join(entries)}}}"

    if meaning == "done" or (alarm == "ending" and not meaning):
        meaning, line = "done", f"done: {{key: {key}, shows_next_episode: true}}"
    elif meaning == "origins":
        line = f"environments: {{axis: 0, origins: {key}}}"
    elif alarm != "health" and meaning not in (None, "termination"):
        line = arrays(meaning, key)
    elif alarm in ("failure", "error", "health", "ending") and not is_code:
        ending = "fall" if re.search("f[ae]ll", _word(key)) else "crash"
        flag = f"{'not ' * (alarm == 'health')}{key}: {'timeout' if alarm == 'ending' else ending}"
        line = arrays(
            "termination", f"{{{'key: termination, ' * own_termination}flags: {{{flag}}}}}"
        )
    else:
        line = arrays("termination", f"{{key: {key}, values: {{0: completed, 1: crash}}}}")
    return RolloutError(
        f"the key {key!r} looks like `{meaning or 'termination'}`, and nothing reads it, so the "
        f"record could be wrong. Map it in a layout, as in `{line}`, or list it there as "
        f"`ignore: [{key}]`; `arthoi inspect` drafts one"
    )
