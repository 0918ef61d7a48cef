"""P15: every faulty evaluator fails under its own clause, and a right one passes."""

import logging

import numpy as np
import pytest

from pytest_arthoi import load_protocol
from pytest_arthoi.conformance.check import Trial
from tests.catalogue import FAULTS
from tests.conformance.trials import (
    FINAL,
    LEGACY,
    NOT_OWED,
    checks_of,
    failures,
    first_failure,
    from_function,
)
from tests.second_evaluator import evaluate


@pytest.mark.parametrize(
    "fault", [fault for fault in FAULTS if fault.name not in NOT_OWED], ids=lambda fault: fault.name
)
def test_a_worked_case_catches_the_fault_and_names_its_clause(fault, tmp_path):
    check, failure = first_failure(fault, tmp_path)
    assert check is not None
    assert check.stage == "case"
    assert set(failure.clauses) & set(fault.clauses), str(failure)


def restyled(value):
    """Round to six decimals, use NumPy's types and tuples, and add fields that differ each time."""
    if isinstance(value, dict):
        added = {"cost": np.nan, "id": object()}
        return {key: restyled(entry) for key, entry in value.items()} | added
    if isinstance(value, list):
        return tuple(map(restyled, value))
    if isinstance(value, float):
        return np.float32(round(value, 6))
    return value if value is None else np.array(value)[()]


def right_in_its_own_way(path, protocol):
    print("scoring", path)
    logging.getLogger(__name__).info("scoring")
    with np.load(path) as stored:
        arrays = dict(stored)
    for name in ("body_pos", "ref_body_pos"):
        arrays[name] = arrays[name].astype(np.float32)
    np.savez(narrowed := f"{path}.float32.npz", **arrays)
    record = restyled(evaluate(narrowed, protocol))
    protocol.clear()
    return record


def test_a_right_evaluator_passes_whatever_its_style(tmp_path):
    evaluator = from_function(right_in_its_own_way)
    trial = Trial(load_protocol(FINAL), evaluator, examples=8, failures_dir=tmp_path / "failures")
    assert [str(failure) for _, failure in failures(checks_of(FINAL), trial)] == []
    assert not trial.failures_dir.exists()


def test_a_right_legacy_evaluator_passes(tmp_path):
    trial = Trial(load_protocol(LEGACY), from_function(evaluate), examples=4, failures_dir=tmp_path)
    checks = [
        check for check in checks_of(LEGACY) if "P17-many" not in check.name
    ]  # They are slow.
    assert [str(failure) for _, failure in failures(checks, trial)] == []
