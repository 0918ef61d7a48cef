"""Compare an evaluator's record with the engine's, and find the clause at fault."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pytest_arthoi.calling import Refused
from pytest_arthoi.conformance import profile as sources
from pytest_arthoi.conformance.cases import Case, Config
from pytest_arthoi.conformance.check import CheckFailed, Trial, arrays_of
from pytest_arthoi.conformance.contract import suite_of
from pytest_arthoi.conformance.differences import close, differences
from pytest_arthoi.conformance.evaluators import npz_bytes
from pytest_arthoi.conformance.fields import Field, as_field, clauses_of_field, reach
from pytest_arthoi.conformance.generate.examples import Example, is_mended, rounding_could_decide
from pytest_arthoi.conformance.sketch import Arrays, cut, poked, simulated, updated
from pytest_arthoi.engine.record import AnyRecord
from pytest_arthoi.errors import ArthoiError, RolloutError
from pytest_arthoi.metrics.joints import Joints
from pytest_arthoi.rollout.reader import RolloutSource


def agree(trial: Trial, rollout: RolloutSource) -> None:
    """Fail, under the clause at fault, unless the evaluator gives the engine's record."""
    try:
        if trial.profile:
            trial.reference(rollout)
    except RolloutError:
        return  # The engine itself refuses the rollout once the † rules are taken out.
    example = Example(arrays_of(rollout), trial.protocol.config)
    try:
        compare_with_engine(trial, *example)
    except CheckFailed as failure:
        diagnose(trial, failure, example)
        raise


def mismatch(trial: Trial, example: Example) -> CheckFailed | None:
    """Return how the evaluator differs from the engine. Raises the engine's `RolloutError`."""
    try:
        compare_with_engine(trial, *example)
    except CheckFailed as failure:
        return None if is_excused(trial, failure, example) else failure
    return None


def is_excused(trial: Trial, failure: CheckFailed, example: Example) -> bool:
    """Return whether rounding or the engine's mending may explain a failure.

    Raises `RolloutError` if the engine refuses the example.
    """
    is_close = rounding_could_decide(Example(*trial.given(*example)))
    return (is_close and failure.field is not None) or is_mended(example.rollout)


def compare_with_engine(
    trial: Trial, rollout: RolloutSource, config: Config, worked: Mapping[str, Any] | None = None
) -> None:
    """Fail unless the evaluator gives the `worked` values or, without any, the engine's record."""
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


def diagnose(
    trial: Trial, failure: CheckFailed, example: Example, case: Case | None = None
) -> None:
    """Correct the clauses that a failure names: at first those of its most upstream field.

    Some clauses have no field of their own. One of those is named if the fault vanishes from an
    input without its special part: the control of a worked case, and for F1 and F2 one made here.
    """
    about, worked = (case.clauses.split(), case.expect or ()) if case else ([], ())
    if failure.field is None:
        refused = isinstance(failure.__cause__, Refused)
        in_contact = refused and _works_without_contact(trial, *example)
        failure.blame(*about, *["F10"] * in_contact, *failure.clauses)
        return

    def vanishes(twin: RolloutSource | None, config: Config = example.protocol) -> bool:
        return twin is not None and _is_right(trial, failure, twin, config)

    clauses = list(failure.clauses)
    if "F3" not in clauses:  # A metric with several clauses leaves the choice to its case.
        clauses = [clause for clause in clauses if clause in about] or clauses
    trimmed, unwrapped, in_metres = _twins(example)
    if vanishes(unwrapped):
        failure.blame("F2")
        return
    if worked and clauses[0] in ("F5", "F7", "F8") and vanishes(in_metres):
        clauses.append("F2")
    if vanishes(trimmed):
        clauses.append("F1")
    asked = {c for name in worked for c in clauses_of_field(name, trial.protocol)}
    own = [clause for clause in about if clause not in asked]
    if case and case.control:
        clauses = own + clauses if own and vanishes(*case.control) else clauses
    elif asked.intersection(clauses):  # A field that it does not ask about is not the case's fault.
        clauses += [clause for clause in own if clause != "F2"]
    failure.blame(*clauses)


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


def _twins(example: Example) -> tuple[Arrays | None, ...]:
    """Return the rollout cut to its prefix, unwrapped, and with its angles as metres, if unlike."""
    (arrays, config), measured = example, example.measured()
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
