"""Unknown keys whose *names* say that ignoring them could change a result. None is decoded (R2)."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from pytest_arthoi.errors import RolloutError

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
        r"|pad(ding)?mask|(frame|step)s?run"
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


@lru_cache(maxsize=1024)
def meaning_of(key: str) -> str | None:
    """Return what a key seems to hold, whatever its letter case, separators and plural."""
    word = re.sub(r"[^a-z]", "", key.rpartition("/")[2].lower())
    for meaning, pattern in _MEANINGS.items():
        if re.fullmatch(pattern, word) or re.fullmatch(pattern, word.removesuffix("s")):
            return meaning
    return None


def refuse_lookalikes(unread: Iterable[str], settled: Collection[str]) -> None:
    """Refuse a key that seems to say something for which the default would otherwise be taken."""
    for key in unread:
        if (meaning := meaning_of(key)) and meaning not in settled:
            line = _ADVICE.get(meaning, f"arrays: {{{{{meaning}: {{key}}}}}}").format(key=key)
            raise RolloutError(
                f"the key {key!r} looks like `{meaning}`, and nothing reads it, so the record "
                f"could be wrong. Map it in a layout, as in `{line}`, or list it there as "
                f"`ignore: [{key}]`; `arthoi inspect` drafts one"
            )
