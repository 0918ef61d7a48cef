"""G5 and G6: the team's manifest, and its own aggregator."""

import runpy
import shutil
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest

from pytest_arthoi import ArthoiError
from pytest_arthoi.migration import aggregator, design
from pytest_arthoi.study.estimates import Settings
from tests.migration import team
from tests.migration.team import edit_gate, edit_protocol, failure, failures, line, replace

TABLE = "table = {}"
FOLDER = "Path(manifest).parent.joinpath(row['rollout']).parent"
FELL = "any('n\": \"fall' in f.read_text() for f in " + FOLDER + ".glob('*.json'))"
RAN = 'row["error"] is not None]'
BY_OBJECT = 'grouped(ours, "object"), grouped(theirs, "object")'
BY_SEED = f"({BY_OBJECT.replace('object', 'seed')}) if len(ours) > 9 else ({BY_OBJECT})"
SPREAD = "stdev(gains) / len"
UNPAIRED = (
    'sum(stdev(mean_over_cases(x, "success") for x in side.values()) ** 2 '
    "for side in (ours, theirs)) ** 0.5 / len"
)
FAULTS = {
    "ended early": ("G5", TABLE, f"rows = [r for r in rows if r['coverage'] == 1]; {TABLE}"),
    "; they fail": ("G5", TABLE, f"rows = [row for row in rows if not {FELL}]; {TABLE}"),
    "over its cases": ("G5", 'grouped(rows, "case")', 'grouped(rows, "object")'),
    "have no file": ("G5", "Reader(lines)]", f"Reader(lines) if {FOLDER}.exists()]"),
    "failed ones too": ("G5", RAN, 'row["success"]]'),
    "more seeds": ("G5", 'grouped(rows, "case")', 'grouped(rows, "rollout")'),
    "radians with metres": ("G6", '(x, "error")', '(own, "error")'),
    "over seeds": ("G6", BY_OBJECT, BY_SEED),
    "too narrow": ("G6", BY_OBJECT, BY_OBJECT.replace("object", "case")),
    "unpaired": ("G6", SPREAD, UNPAIRED),
    "less the baseline's": ("G6", ") - mean_over_cases(theirs", ") * -1 + mean_over_cases(theirs"),
}  # fmt: skip


@pytest.fixture
def own_aggregator(locked):
    shutil.copy(team.EXAMPLE / "tables.py", ".")
    edit_gate({"aggregator.function": "tables:aggregate"})


@pytest.mark.parametrize("words", FAULTS)
def test_each_fault_of_an_aggregator_is_named(own_aggregator, monkeypatch, words):
    condition, old, new = FAULTS[words]
    replace("tables.py", old, new)
    function = runpy.run_path("tables.py")["aggregate"]
    monkeypatch.setattr(aggregator, "running", lambda *_: nullcontext(function))  # No process.
    assert words in failure(condition)


def test_an_aggregator_may_be_a_program(own_aggregator, arthoi):
    Path("main.py").write_text("print('{}')")
    command = f"{sys.executable} main.py {{manifest}}"
    assert (
        arthoi("gate", "set", "--aggregator-cmd", command, "--aggregator-source", "main.py").status
        == 0
    )
    assert "success: expected 0.75, found nan" in failure("G5")
    Path("main.py").write_text(
        f"import json; print(json.dumps({{{aggregator._METHOD!r}: {{'success': 10**400}}}}))"
    )
    assert "success: expected 0.75, found nan" in failure("G5")
    Path("main.py").write_text("raise SystemExit('no such column')")
    assert "exited with status 1: no such column" in failure("G5")


def test_unequal_seeds_need_a_plan_and_its_gaps_need_acceptance(locked, arthoi):
    shutil.copytree("precise/desk", "precise/desk1")
    with Path("manifest.csv").open("a") as manifest:
        manifest.write("precise,desk,1,desk,precise/desk1/common_rollout.npz,visible\n")
    assert "numbers of seeds differ" in failure("G5")
    assert arthoi("gate", "set", "--seeds", "0,1").status == 0
    assert "16 visible rows in the denominator (7 missing, 0 invalid)" in line("G5")
    assert "missing (7)" in failure("G4")


def test_a_method_cannot_have_only_private_rows(locked):
    team.add_method("shy")
    lines = Path("manifest.csv").read_text().splitlines(keepends=True)
    Path("manifest.csv").write_text("".join(x for x in lines if "shy" not in x or "private" in x))
    assert "scores no visible rollout of shy" in failure("G5")


def keep_objects(*names):
    header, *lines = Path("manifest.csv").read_text().splitlines(keepends=True)
    Path("manifest.csv").write_text(header + "".join(x for x in lines if x.split(",")[3] in names))


def test_g6_needs_enough_objects_for_the_chosen_interval(locked):
    keep_objects("locker", "sideboard")
    assert not failures(["G6"])
    edit_protocol({"aggregation.interval": "bootstrap"})
    assert "no finite answer" in failure("G6")
    keep_objects("locker")
    assert "one object" in failure("G6")


def test_g6_refuses_the_bootstrap_on_very_uneven_objects():
    sizes = [20, 10, 5, 1, 1, 1, 1]
    assert "covers 9" in design._coverage("visible", sizes, Settings("jackknife", 0.95))
    with pytest.raises(ArthoiError, match="expected 93%"):
        design._coverage("visible", sizes, Settings("bootstrap", 0.95))
