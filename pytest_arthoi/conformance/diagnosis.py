"""Hold a record against the engine's, find the clause at fault, and save what shows it."""

from collections.abc import Mapping, Sequence
from typing import Any

from pytest_arthoi.conformance import profile as sources
from pytest_arthoi.conformance.calling import protocol_text
from pytest_arthoi.conformance.check import CheckFailed, Trial, arrays_of
from pytest_arthoi.conformance.differences import differences
from pytest_arthoi.conformance.evaluators import Config, npz_bytes
from pytest_arthoi.conformance.fields import as_field, reach
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.files import whole_file, write_text
from pytest_arthoi.rollout.reader import RolloutSource


def agree(
    trial: Trial,
    rollout: RolloutSource,
    config: Config | None = None,
    worked: Mapping[str, Any] | None = None,
    about: Sequence[str] = (),
) -> None:
    """Fail unless the evaluator gives the `worked` values or, without any, the engine's record."""
    actual, expected = trial.record(rollout, config), trial.reference(rollout, config)
    for name, value in (worked or {}).items():
        *parents, key = as_field(name)
        parent = reach(expected, tuple(parents))[1]
        parent[int(key) if isinstance(parent, list) else key] = value
    given, config = trial.given(rollout, config)
    trial.judge(
        differences(expected, actual, trial.protocol),
        only=worked and [as_field(name) for name in worked],
        several_pairs=bool(trial.profile)
        and sources.requires_several_pairs(arrays_of(given), config),
    )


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
        where = f"saved: arthoi score {rollout} --protocol {protocol}"
    except ArthoiError as error:
        where = f"not saved: {error}"
    return CheckFailed(failure.clauses, f"{failure.detail}\n{remark}\n{where}", trial.protocol)
