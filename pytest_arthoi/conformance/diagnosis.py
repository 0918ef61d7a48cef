"""Hold a record against the engine's, find the clause at fault, and save what shows it."""

import shlex
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any

import numpy as np

from pytest_arthoi.calling import CallFailed, Refused
from pytest_arthoi.conformance import profile as sources
from pytest_arthoi.conformance.cases import Config
from pytest_arthoi.conformance.check import CheckFailed, Trial, arrays_of
from pytest_arthoi.conformance.contract import suite_of
from pytest_arthoi.conformance.differences import close, differences
from pytest_arthoi.conformance.evaluators import Foreign, npz_bytes
from pytest_arthoi.conformance.fields import Field, as_field, clauses_of_field, reach
from pytest_arthoi.conformance.programs import protocol_text
from pytest_arthoi.conformance.sketch import Arrays, cut, poked, simulated, updated
from pytest_arthoi.engine import load_protocol
from pytest_arthoi.engine.record import AnyRecord
from pytest_arthoi.errors import ArthoiError, RolloutError
from pytest_arthoi.metric import measure
from pytest_arthoi.metrics.joints import Joints
from pytest_arthoi.rollout.format import ROLLOUT_FILE
from pytest_arthoi.rollout.reader import RolloutSource, read_rollout
from pytest_arthoi.storage.files import whole_file, write_text

STATE = "P18"
_RETRIALS = 3


def agree(
    trial: Trial,
    rollout: RolloutSource,
    config: Config | None = None,
    worked: Mapping[str, Any] | None = None,
    about: Sequence[str] = (),
    control: tuple[RolloutSource, Config] | None = None,
) -> None:
    """Fail unless the evaluator gives the `worked` values or, without any, the engine's record.

    A failure names the clause of the most upstream field that is wrong. Some clauses have no field
    of their own. One of those is named too if the fault vanishes from an input without its twist:
    the `control` for the clauses that the case is `about`, and for F1 and F2 one made here.
    """
    config = trial.protocol.config if config is None else config
    if trial.profile and worked is None and _needs_open_rules(trial, rollout, config):
        return
    try:
        compare_with_engine(trial, rollout, config, worked)
    except CheckFailed as failure:
        if failure.field is None:  # It gave no record to look into.
            in_contact = isinstance(failure.__cause__, Refused) and _works_without_contact(
                trial, rollout, config
            )
            clauses = [*about, *["F10"] * in_contact, *failure.clauses]
        else:
            clauses = _blamed(trial, failure, (arrays_of(rollout), config), worked, about, control)
        raise CheckFailed(clauses, failure.detail, trial.protocol) from failure.__cause__


def _needs_open_rules(trial: Trial, rollout: RolloutSource, config: Config) -> bool:
    """Return whether the engine itself refuses the input once the † rules are taken out."""
    try:
        trial.reference(rollout, config)
    except RolloutError:
        return True
    return False


def _blamed(
    trial: Trial,
    failure: CheckFailed,
    given: tuple[Mapping[str, Any], Config],
    worked: Mapping[str, Any] | None,
    about: Sequence[str],
    control: tuple[RolloutSource, Config] | None,
) -> list[str]:
    def vanishes(twin: RolloutSource | None, config: Config = given[1]) -> bool:
        return twin is not None and _is_right(trial, failure, twin, config)

    clauses = list(failure.clauses)
    if "F3" not in clauses:  # A metric with several clauses leaves the choice to its case.
        clauses = [clause for clause in clauses if clause in about] or clauses
    trimmed, unwrapped, in_metres = _twins(*given)
    if vanishes(unwrapped):
        return ["F2"]
    if worked and clauses[0] in ("F5", "F7", "F8") and vanishes(in_metres):
        clauses.append("F2")
    if vanishes(trimmed):
        clauses.append("F1")
    asked = {c for name in worked or () for c in clauses_of_field(name, trial.protocol)}
    own = [clause for clause in about if clause not in asked]
    if control:
        return own + clauses if own and vanishes(*control) else clauses
    # A wrong field that the case does not ask about is no fault of the case's clause.
    return clauses + [c for c in own if c != "F2" and asked.intersection(clauses)]


def compare_with_engine(
    trial: Trial, rollout: RolloutSource, config: Config, worked: Mapping[str, Any] | None = None
) -> None:
    """Do what `agree` does, without the further calls that look for the cause."""
    rollout, config = trial.given(rollout, config)
    actual = trial.record(rollout, config)
    if worked and all(_holds(actual, as_field(name), value) for name, value in worked.items()):
        return
    expected = trial.reference(rollout, config)
    for name, value in (worked or {}).items():
        *parents, key = as_field(name)
        parent = reach(expected, tuple(parents))[1]
        parent[int(key) if isinstance(parent, list) else key] = value
    if found := differences(expected, actual, trial.protocol):
        several = bool(trial.profile) and sources.requires_several_pairs(arrays_of(rollout), config)
        only = None if worked is None else [as_field(name) for name in worked]
        trial.judge(found, only=only, several_pairs=several)


def _holds(record: AnyRecord, field: Field, value: Any) -> bool:
    """The quick test that a right evaluator passes, without the engine's record."""
    if isinstance(value, dict):
        return all(_holds(record, (*field, key), entry) for key, entry in value.items())
    reached, actual = reach(record, field)
    entries = enumerate(value) if isinstance(value, list) else ()
    return (
        reached == field
        and close(value, actual)
        and all(_holds(record, (*field, str(index)), entry) for index, entry in entries)
    )


def _is_right(trial: Trial, failure: CheckFailed, rollout: RolloutSource, config: Config) -> bool:
    """Return whether the field that failed is right on this other input."""
    try:
        actual, expected = trial.record(rollout, config), trial.reference(rollout, config)
    except (CheckFailed, ArthoiError):
        return False
    return all(
        each.field != failure.field for each in differences(expected, actual, trial.protocol)
    )


def _works_without_contact(trial: Trial, rollout: RolloutSource, config: Config) -> bool:
    switch_off = suite_of(trial.protocol).without_contact
    try:
        return switch_off is not None and bool(trial.record(rollout, switch_off(config)))
    except CheckFailed:
        return False


def _twins(arrays: Mapping[str, Any], config: Config) -> tuple[Arrays | None, ...]:
    """Return the rollout cut to its prefix, unwrapped, and with its angles as metres, if unlike."""
    measured = measure(read_rollout(arrays), load_protocol(config))
    n, joints = measured.frames, measured.get(Joints)
    is_padded = n and any(len(arrays[name]) > n for name in simulated(arrays))
    trimmed = cut(arrays, n) if is_padded else None
    angles = [joint for joint in joints.all if joint.motion_type == "revolute"] if joints else []
    if not angles:
        return trimmed, None, None
    plain = dict(arrays)
    for joint in angles:
        plain = poked(plain, "object_joint_pos", np.s_[:n, joint.column], joint.q)
        plain = poked(plain, "ref_object_joint_pos", np.s_[:, joint.column], joint.r)
    types = ["prismatic"] * len(arrays["joint_names"])
    in_metres = updated(sources.with_phases(plain, config), joint_types=types)
    return trimmed, plain if npz_bytes(plain) != npz_bytes(arrays) else None, in_metres


def _depends_on_earlier_calls(trial: Trial, given: tuple[RolloutSource, Config]) -> bool:
    """Return whether a new process answers otherwise. Only a run's first failures start one."""
    foreign = trial.evaluator
    if not isinstance(foreign, Foreign) or foreign.starts_anew:
        return False
    if foreign.hangs or foreign.found_alike >= _RETRIALS:
        return False

    def answer(evaluator: Foreign) -> AnyRecord | None:
        try:
            return evaluator(*given)
        except Refused:
            return None

    try:
        first = answer(foreign)
        with closing(foreign.anew()) as alone:
            second = answer(alone)
    except (CallFailed, ArthoiError):
        return False
    if first is None or second is None:
        differs = first is not second
    else:
        found = differences(second, first, trial.protocol)
        differs = any(repr(each.expected) != repr(each.actual) for each in found)  # NaN is NaN.
    foreign.found_alike += not differs
    return differs


def saved(
    trial: Trial, failure: CheckFailed, name: str, given: tuple[RolloutSource, Config], remark: str
) -> CheckFailed:
    """Save the input that failed, and return the failure with the command that scores it."""
    if STATE not in failure.clauses and _depends_on_earlier_calls(trial, given):
        detail = f"{failure.detail}\nin a new process, the evaluator answers this call otherwise"
        failure = CheckFailed([STATE], detail, trial.protocol)
    folder = trial.failures_dir / trial.protocol.name / name
    rollout, protocol = folder / ROLLOUT_FILE, folder / "protocol.yaml"
    try:
        with whole_file(rollout) as stream:
            stream.write(npz_bytes(given[0]))
        write_text(protocol, protocol_text(given[1]))
        where = "saved: " + shlex.join(
            ["arthoi", "score", str(rollout), "--protocol", str(protocol)]
        )
    except ArthoiError as error:
        where = f"not saved: {error}"
    return CheckFailed(failure.clauses, f"{failure.detail}\n{remark}\n{where}", trial.protocol)
