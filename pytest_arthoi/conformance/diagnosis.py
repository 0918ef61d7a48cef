"""Hold a record against the engine's, find the clause at fault, and save what shows it."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from pytest_arthoi.conformance import profile as sources
from pytest_arthoi.conformance.calling import protocol_text
from pytest_arthoi.conformance.check import CheckFailed, Trial, arrays_of
from pytest_arthoi.conformance.differences import differences
from pytest_arthoi.conformance.evaluators import Config, npz_bytes
from pytest_arthoi.conformance.fields import as_field, clauses_of_field, reach
from pytest_arthoi.conformance.sketch import cut, poked, simulated, updated
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.files import whole_file, write_text
from pytest_arthoi.metric import measure
from pytest_arthoi.metrics.joints import Joints
from pytest_arthoi.protocol import load_protocol
from pytest_arthoi.rollout.reader import RolloutSource, read_rollout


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
    try:
        compare_with_engine(trial, rollout, config, worked)
    except CheckFailed as failure:
        clauses = list(failure.clauses)
        if failure.field is not None:
            of_fields = {c for name in worked or () for c in clauses_of_field(name, trial.protocol)}
            if "F3" not in clauses:
                clauses = [clause for clause in clauses if clause in about] or clauses
            twists = list(_without_twists(arrays_of(rollout), config, clauses[0] if worked else ""))
            about = [clause for clause in about if clause not in of_fields]
            if control:
                twists += [(clause, control) for clause in about]
            # A wrong field that the case does not ask about is no fault of the case's clause.
            about = [c for c in about if not control and of_fields.intersection(clauses)]
            about = [c for c in about if c not in ("F1", "F2")]
            about += [clause for clause, plain in twists if _is_right(trial, failure, *plain)]
        if clauses == ["P11"] and failure.field is None:
            clauses = [*about, "P11"]
        raise CheckFailed([*clauses, *about], failure.detail, trial.protocol) from None


def compare_with_engine(
    trial: Trial, rollout: RolloutSource, config: Config, worked: Mapping[str, Any] | None = None
) -> None:
    """Do what `agree` does, without the further calls that look for the cause."""
    actual, expected = trial.record(rollout, config), trial.reference(rollout, config)
    for name, value in (worked or {}).items():
        *parents, key = as_field(name)
        parent = reach(expected, tuple(parents))[1]
        parent[int(key) if isinstance(parent, list) else key] = value
    if found := differences(expected, actual, trial.protocol):
        several = bool(trial.profile) and sources.requires_several_pairs(arrays_of(rollout), config)
        only = None if worked is None else [as_field(name) for name in worked]
        trial.judge(found, only=only, several_pairs=several)


def _is_right(trial: Trial, failure: CheckFailed, rollout: RolloutSource, config: Config) -> bool:
    """Return whether the field that failed is right on this other input."""
    try:
        actual, expected = trial.record(rollout, config), trial.reference(rollout, config)
    except (CheckFailed, ArthoiError):
        return False
    return all(
        each.field != failure.field for each in differences(expected, actual, trial.protocol)
    )


def _without_twists(
    arrays: Mapping[str, Any], config: Config, clause: str
) -> Iterator[tuple[str, tuple[RolloutSource, Config]]]:
    """Yield the rollout with no row past its prefix (F1), and with its angles unwrapped (F2)."""
    measured = measure(read_rollout(arrays), load_protocol(config))
    n = measured.frames
    if n and any(len(arrays[name]) > n for name in simulated(arrays)):
        yield "F1", (cut(arrays, n), config)
    if joints := measured.get(Joints):
        plain = arrays
        for joint in joints.all:
            plain = poked(plain, "object_joint_pos", np.s_[:n, joint.column], joint.q)
            plain = poked(plain, "ref_object_joint_pos", np.s_[:, joint.column], joint.r)
        if npz_bytes(plain) != npz_bytes(arrays):
            yield "F2", (plain, config)
        # As metres, the same numbers need no shift at all. The gates' limits would differ, though.
        if clause in ("F5", "F7", "F8") and all(j.motion_type == "revolute" for j in joints.all):
            yield "F2", (updated(plain, joint_types=["prismatic"] * len(joints.all)), config)


def saved(
    trial: Trial, failure: CheckFailed, name: str, given: tuple[RolloutSource, Config], remark: str
) -> CheckFailed:
    """Save the input that failed, and return the failure with the command that scores it."""
    folder = trial.failures_dir / trial.protocol.name / name
    rollout, protocol = folder / "common_rollout.npz", folder / "protocol.yaml"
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
