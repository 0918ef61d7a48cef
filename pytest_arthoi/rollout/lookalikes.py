"""Unknown keys whose *names* say that ignoring them could change a result (R2 against R9)."""

import re
from functools import lru_cache

import numpy as np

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
_ADVICE = {
    "termination": "arrays: {{termination: {{key: {key}, values: {{0: completed, 1: crash}}}}}}",
    "done": "done: {{key: {key}, shows_next_episode: true}}",
    "origins": "environments: {{axis: 0, origins: {key}}}",
}
_NOTHING_WRONG = ("", "none", "ok", "completed", "success")
_MOST_BYTES = 1 << 24


def _word(key: str) -> str:
    return re.sub(r"[^a-z]", "", key.rpartition("/")[2].lower())


@lru_cache(maxsize=1024)
def meaning_of(key: str) -> str | None:
    """Return what a key seems to hold, whatever its letter case, separators and plural."""
    word = _word(key)
    for meaning, pattern in _MEANINGS.items():
        if re.fullmatch(pattern, word) or re.fullmatch(pattern, word.removesuffix("s")):
            return meaning
    return None


def says_nothing(source: Source, key: str, rows: int | None) -> bool:
    """Return whether a key that looks like an ending says that all `rows` ran, and went well."""
    meaning = meaning_of(key)
    if meaning not in ("termination", "done", "valid_frames"):
        return False
    try:
        if source.header(key).nbytes > _MOST_BYTES:
            return False
        values = source.load(key)
    except RolloutError:
        return False
    if values.dtype.kind in "SU":
        words = np.array(_NOTHING_WRONG, values.dtype.kind)
        return meaning == "termination" and bool(np.isin(np.strings.lower(values), words).all())
    if values.dtype.kind not in "biuf":
        return False
    if meaning != "valid_frames":  # What a code of 0 means is the backend's own choice.
        return not re.search("statu|code|reason|type|cause", _word(key)) and not values.any()
    if values.size == 1 and values.dtype.kind != "b":
        return bool(values.item() == rows)
    return not _word(key).startswith("pad") and bool((values == 1).all())


def refusal_of(key: str) -> RolloutError:
    """Return the error for a key that seems to say something other than the default."""
    meaning = str(meaning_of(key))
    line = _ADVICE.get(meaning, f"arrays: {{{{{meaning}: {{key}}}}}}").format(key=key)
    return RolloutError(
        f"the key {key!r} looks like `{meaning}`, and nothing reads it, so the record could be "
        f"wrong. Map it in a layout, as in `{line}`, or list it there as `ignore: [{key}]`; "
        "`arthoi inspect` drafts one"
    )
