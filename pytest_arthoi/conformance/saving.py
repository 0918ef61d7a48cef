"""Save the input of a failure, and find out whether it fails only after other calls."""

import shlex
from contextlib import closing

from pytest_arthoi.calling import CallFailed, Refused
from pytest_arthoi.conformance.cases import Config
from pytest_arthoi.conformance.check import CheckFailed, Trial
from pytest_arthoi.conformance.differences import differences
from pytest_arthoi.conformance.evaluators import Foreign, npz_bytes
from pytest_arthoi.conformance.generate.examples import Example
from pytest_arthoi.conformance.programs import protocol_text
from pytest_arthoi.engine.record import AnyRecord
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.rollout.format import ROLLOUT_FILE
from pytest_arthoi.rollout.reader import RolloutSource
from pytest_arthoi.storage.files import whole_file, write_text

STATE = "P18"
_RETRIALS = 3


def saved(
    trial: Trial, failure: CheckFailed, name: str, example: Example, remark: str
) -> CheckFailed:
    """Save an example as the evaluator got it. Return its failure, with the command to score it."""
    given = trial.given(*example)
    if STATE not in failure.clauses and _depends_on_earlier_calls(trial, given):
        failure.blame(STATE)
        failure.add("in a new process, the evaluator answers this call otherwise")
    folder = trial.failures_dir / trial.protocol.name / name
    rollout, protocol = folder / ROLLOUT_FILE, folder / "protocol.yaml"
    try:
        with whole_file(rollout) as stream:
            stream.write(npz_bytes(given[0]))
        write_text(protocol, protocol_text(given[1]))
    except ArthoiError as error:
        failure.add(remark, f"not saved: {error}")
    else:
        command = shlex.join(["arthoi", "score", str(rollout), "--protocol", str(protocol)])
        failure.add(remark, f"saved: {command}")
    return failure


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
