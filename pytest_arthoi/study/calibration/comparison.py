"""How a protocol's verdicts compare with what people saw. The result names no method."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pytest_arthoi.engine import Protocol, ProtocolSource
from pytest_arthoi.engine.measurements import Shared
from pytest_arthoi.engine.verdicts import decide
from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metric import build_record, evaluate, measure
from pytest_arthoi.rollout.layout import LayoutSource
from pytest_arthoi.rollout.reader import read_rollout
from pytest_arthoi.rollout.sources import naming
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.study.audit.sides import load_with_verdict
from pytest_arthoi.study.calibration.agreement import cohen, krippendorff, majority
from pytest_arthoi.study.calibration.candidates import Threshold, as_yaml, at_half_rate, thresholds
from pytest_arthoi.study.calibration.clips import Clip, read_key
from pytest_arthoi.study.calibration.ratings import read_ratings

CALIBRATION_VERSION = 1


class _Judged(NamedTuple):
    """One rollout, under the name of its first clip."""

    clip: Clip
    done: bool | None
    """What most raters said."""
    verdicts: Mapping[str, Mapping[str, Any]]
    halved: Mapping[str, Mapping[str, Any]]
    candidates: list[dict[float, bool | None]]
    """For each threshold, the verdict at each of its values; empty if it is for another type."""


def calibrate(
    manifest: StrPath,
    protocol: ProtocolSource,
    key: StrPath,
    ratings: Iterable[StrPath],
    *,
    layout: LayoutSource | None = None,
) -> dict[str, Any]:
    """Return the content of `calibration.json`. A rater's first answer on a rollout counts."""
    loaded = load_with_verdict(protocol, "calibrate")
    primary, clips = str(loaded.primary), read_key(Path(key), manifest)
    marks = read_ratings(ratings, {clip.name for clip in clips})
    showings: dict[tuple[str, ...], list[Clip]] = defaultdict(list)
    for clip in clips:
        showings[clip.row.key].append(clip)
    answers = {
        rater: [[own[c.name] for c in shown if c.name in own] for shown in showings.values()]
        for rater, own in marks.items()
    }
    firsts = [[each[0] for each in unit if each] for unit in zip(*answers.values(), strict=True)]
    limits = list(thresholds(loaded))
    judged = [
        _judge(shown[0], majority(unit), loaded, limits, layout)
        for shown, unit in zip(showings.values(), firsts, strict=True)
    ]
    return {
        "schema_version": CALIBRATION_VERSION,
        "protocol": {
            key: getattr(loaded, key) for key in ("name", "signature", "status", "primary")
        },
        "rollouts": len(judged),
        "done": sum(each.done is True for each in judged),
        "not_done": sum(each.done is False for each in judged),
        "between_raters": krippendorff(firsts),
        "rater_pairs": [
            {"raters": [one, other]}
            | cohen(
                (a[0], b[0]) for a, b in zip(answers[one], answers[other], strict=True) if a and b
            )
            for one, other in combinations(answers, 2)
        ],
        "within_raters": [
            {"rater": rater} | cohen((each[0], each[1]) for each in own if len(each) > 1)
            for rater, own in answers.items()
        ],
        "verdicts": [
            {"verdict": name} | _against((j.verdicts[name]["passed"], j.done) for j in judged)
            for name in loaded.verdicts
        ],
        "thresholds": list(_swept(limits, judged)),
        "best_change": _best_change(loaded, limits, judged),
        "disagreements": [
            _named(each.clip) | {"done": each.done, **each.verdicts[primary]}
            for each in judged
            if {each.done, each.verdicts[primary]["passed"]} == {True, False}
        ],
        "half_rate": [
            _named(each.clip) | {"verdict": name, "full": full, "half": each.halved[name]}
            for each in judged
            for name, full in each.verdicts.items()
            if full["passed"] != each.halved[name]["passed"]
        ],
    }


@np.errstate(all="ignore")  # A diverging rollout may overflow.
def _judge(
    clip: Clip,
    done: bool | None,
    protocol: Protocol,
    limits: Sequence[Threshold],
    layout: LayoutSource | None,
) -> _Judged:
    rollout = read_rollout(clip.row.path, layout=layout)
    shared: Shared = {}
    with naming(clip.row.path):
        measurements = measure(rollout, protocol, shared)
        verdicts = build_record(measurements, protocol)["metrics"]["success"]
    try:
        halved = evaluate(at_half_rate(rollout), protocol)["metrics"]["success"]
    except RolloutError:  # Too few frames are left for a phase or a contact.
        halved = {name: {"passed": None, "failure_reason": "invalid"} for name in verdicts}
    candidates = [
        {
            value: decide(
                each.rules[limit.place.verdict] or (), measure(rollout, each, shared)
            ).passed
            for value, each in limit.candidates.items()
        }
        if limit.place.motion_type in (None, measurements.motion_type)
        else {}
        for limit in limits
    ]
    return _Judged(clip, done, verdicts, halved, candidates)


def _named(clip: Clip) -> dict[str, Any]:
    return {"clip": clip.name, "case": clip.row.case}


def _against(pairs: Iterable[tuple[bool | None, bool | None]]) -> dict[str, Any]:
    """Compare (passed, done) where both are known."""
    known = [(passed, done) for passed, done in pairs if passed is not None and done is not None]
    return cohen(known) | {
        "passed_not_done": known.count((True, False)),
        "failed_but_done": known.count((False, True)),
    }


def _swept(limits: Sequence[Threshold], judged: Sequence[_Judged]) -> Iterator[dict[str, Any]]:
    for place, limit in enumerate(limits):
        rows = [
            {"value": value, "setting": limit.key.value_for(value)}
            | _against((j.candidates[place].get(value), j.done) for j in judged)
            for value in limit.candidates
        ]
        if any(row["rollouts"] for row in rows):
            yield limit.about | {"candidates": rows}


def _best_change(
    protocol: Protocol, limits: Sequence[Threshold], judged: Sequence[_Judged]
) -> dict[str, Any] | None:
    """The one edit that makes the primary verdict agree most often; of equals, the smallest."""
    now = [each.verdicts[str(protocol.primary)]["passed"] for each in judged]
    ranked = []
    for place, limit in enumerate(limits):
        for value in limit.candidates if limit.place.verdict == protocol.primary else ():
            pairs = zip(judged, now, strict=True)
            outcome = _against((j.candidates[place].get(value, kept), j.done) for j, kept in pairs)
            errors = outcome["passed_not_done"] + outcome["failed_but_done"]
            ranked.append((errors, abs(math.log(value / limit.key.limit)), place, value, outcome))
    if not ranked:
        return None
    _, size, place, value, outcome = min(ranked)
    if not size:  # No candidate does better than the protocol's own value.
        return None
    limit = limits[place]
    setting = limit.key.value_for(value)
    change = {
        "value": value,
        "setting": setting,
        "yaml": as_yaml(protocol, limit.key.path, setting),
    }
    return limit.about | change | outcome
