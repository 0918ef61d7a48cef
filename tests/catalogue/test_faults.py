import json
import pkgutil

import pytest

from tests.catalogue import FAULTS, SOURCES, Fault
from tests.catalogue.inputs import FINAL, LEGACY
from tests.catalogue.witnesses import STORE, shows

WITNESSES = json.loads(STORE.read_bytes())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("witnesses")


def test_each_substitution_applies_exactly_once():
    counts = {f.name: sum(source.count(f.right) for source in SOURCES.values()) for f in FAULTS}
    assert {name: count for name, count in counts.items() if count != 1} == {}


def test_the_faults_are_distinct_and_cover_every_clause():
    assert len({f.name for f in FAULTS}) == len({(f.right, f.wrong) for f in FAULTS}) == len(FAULTS)
    clauses = {"C1", "C2", "C5", "L1", "L2", "L3", *(f"F{i}" for i in range(1, 25))}
    assert {fault.clauses[0] for fault in FAULTS} == clauses
    assert {fault.protocol for fault in FAULTS} == {FINAL, LEGACY}


def test_each_fault_shows_on_its_witness(folder):
    hidden = [f.name for f in FAULTS if not shows(f, WITNESSES.get(f.name, 0), folder)]
    assert hidden == [], "run python -m tests.catalogue.witnesses"


def test_a_copy_without_a_mistake_shows_nothing(folder):
    sound = Fault("sound", ("F1",), "TOLERANCE", "TOLERANCE")
    assert not any(shows(sound, seed, folder) for seed in range(10))


def test_a_fault_is_importable_by_name():
    assert pkgutil.resolve_name(f"tests.catalogue:{FAULTS[0].name}") is FAULTS[0].evaluate
