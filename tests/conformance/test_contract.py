"""What a protocol's folder gives the suite, and what a file in gate form gets without one."""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml

from pytest_arthoi import ProtocolError, evaluate, load_protocol, sketch
from pytest_arthoi.conformance import laws, suites
from pytest_arthoi.conformance.cases import edited
from pytest_arthoi.conformance.check import CheckSkipped, Trial
from pytest_arthoi.conformance.contract import sentence
from pytest_arthoi.conformance.generate.examples import Example
from pytest_arthoi.conformance.suites import cases_for, checks_for
from pytest_arthoi.protocols.final.file import read
from tests.conformance.trials import FINAL, LEGACY, failures, from_function

VERSION_1 = Path(__file__).parents[1] / "stored/v1/protocol_final.yaml"
PEAK = """
from pytest_arthoi import Metric, figure

class Peak(Metric):
    clauses = ("K1",)
    needs = ("object_joint_pos",)

    @figure()
    def value(self) -> float:
        return float(self.prefix("object_joint_pos").max(initial=0))
"""
LAB = {
    "schema_version": 1,
    "protocol": "lab_v1",
    "report": ["peak"],
    "clauses": {"K1": "The peak is the largest position."},
}
SUITE = """
from pytest_arthoi import Case, Suite, sketch

def suite(protocol):
    case = Case("K1", "the largest", sketch(q="0 .75 .5"), protocol.config, {"peak.value": 0.75})
    changes = ["negating a joint", "offsetting a joint", "wrapping an angle"][:%d]
    exempt = {f"{each} changes nothing": "the peak is a position" for each in changes}
    return Suite(cases=lambda: [case], exempt=exempt)
"""


def test_another_package_brings_a_protocol_and_has_to_name_each_law_that_it_breaks(pytester):
    lab = pytester.mkpydir("lab")
    (lab / "peak.py").write_text(PEAK)
    (lab / "lab_v1.yaml").write_text(yaml.safe_dump({"metrics": LAB}))
    (lab / "suite.py").write_text(SUITE % 2)
    info = pytester.mkdir("lab-1.dist-info")
    (info / "METADATA").write_text("Name: lab\nVersion: 1")
    points = "[arthoi.metrics]\npeak = lab.peak:Peak\n[arthoi.protocols]\nlab_v1 = lab"
    (info / "entry_points.txt").write_text(points)
    result = pytester.run(
        sys.executable,
        "-m",
        "pytest",
        "--arthoi-protocol=lab_v1",
        "-k",
        "K1 or F1-a-whole or a-joint or an-angle",
    )
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(
        ["*add 'wrapping an angle changes nothing' to `exempt`*", "*K1 pass 1*"]
    )


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"cases": tuple}, "no worked case cites the clause L3"),
        ({"clauses": {}}, "the clause L3 has no sentence"),
        ({"not_compared": ["progress.value"]}, "expects progress.value, which is not a compared"),
        ({"exempt": {"padding": "misspelt"}}, "exempt: unknown law 'padding'; valid: 'padding ch"),
    ],
)
def test_a_suite_with_a_gap_is_refused(monkeypatch, change, words):
    from pytest_arthoi.protocols.legacy import suite as folder

    # A protocol's suite is remembered, so this takes a copy that has none yet.
    copy = load_protocol(load_protocol(LEGACY).config | {}).with_diagnostics
    whole = folder.suite(copy)
    copy = type(copy)(copy._stated, copy.config, "copy")
    monkeypatch.setattr(folder, "suite", lambda _: replace(whole, original=copy, **change))
    with pytest.raises(ProtocolError, match=words):
        checks_for(copy)


def test_a_file_with_keys_of_its_own_needs_its_own_law_to_loosen_them(monkeypatch):
    from pytest_arthoi.protocols.final import suite as folder

    copy = load_protocol(FINAL).variant(diagnostics=False, final=False)
    whole = folder.suite(copy)
    others = [law for law in whole.laws if law.name != laws.LOOSENING]
    monkeypatch.setattr(folder, "suite", lambda _: replace(whole, original=copy, laws=others))
    with pytest.raises(ProtocolError, match="give it the law 'loosening"):
        checks_for(copy)


def in_gate_form(source):
    form = read(load_protocol(source).config, "").as_gates().model_dump(exclude_defaults=True)
    form.pop("evidence", None)
    return load_protocol({"metrics": form | {"protocol": "lab", "schema_version": 1}})


@pytest.mark.parametrize("source", [FINAL, VERSION_1], ids=["version 2", "version 1"])
def test_the_final_protocol_in_gate_form_gets_its_worked_cases(source, tmp_path):
    protocol = in_gate_form(source)
    of_the_file = ("C1", "C2", "C4", "C5")
    own = {
        c.test_name for c in cases_for(load_protocol(source)) if c.clauses[:2] not in of_the_file
    }
    lost = own - {case.test_name for case in cases_for(protocol)}
    assert all("disabled" in name for name in lost), lost  # A file in gate form has no such switch.
    cases = [check for check in checks_for(protocol) if check.stage == "case"]
    assert [str(f) for _, f in failures(cases, Trial(protocol, failures_dir=tmp_path))] == []

    def by_median(path, config):
        return evaluate(path, edited(config, {"settings.progress.window_value": "median"}))

    _, failure = next(
        failures(cases, Trial(protocol, from_function(by_median), failures_dir=tmp_path))
    )
    assert str(failure).startswith(f"F5: {sentence('F5', load_protocol(FINAL))}")
    assert sentence("F13", protocol).startswith("Success B")


def test_a_protocol_with_other_formulas_gets_only_the_cases_that_hold(tmp_path):
    config = edited(load_protocol(LEGACY).config, {"protocol": "lab", "settings.completion": {}})
    protocol = load_protocol(config)
    fields = {field for case in cases_for(protocol) for field in case.expect or ()}
    assert {"progress.hold", "human.mpjpe_global_mm", "contact.coverage"} <= fields
    assert not {"progress.value", "success", "shortcuts.wrong_hand"} & fields
    checks = [check for check in checks_for(protocol) if check.stage != "search"]
    assert Counter(check.stage for check in checks)["law"] == 12
    trial = Trial(protocol, examples=2, failures_dir=tmp_path)
    assert [str(failure) for _, failure in failures(checks, trial)] == []


def test_a_lone_file_is_told_which_law_its_metrics_do_not_obey(tmp_path):
    config = edited(load_protocol("artigrasp_v1").config, {"protocol": "lab"})
    gate = {"name": "angle", "signal": "hinge.angle_rad", "reduce": "largest", "at_most": 1}
    protocol = load_protocol(edited(config, {f"verdicts.{config['metrics']['primary']}": [gate]}))
    (law,) = (law for law in laws.general_laws(protocol) if law.name == laws.OFFSETTING)
    with pytest.raises(CheckSkipped, match="does not hold for this protocol's"):
        suites._law(law, False, Trial(protocol, failures_dir=tmp_path))


def test_a_loosened_share_stays_a_share():
    gate = {"name": "motor", "signal": "motor.help_share", "at_most": 0.75, "if_null": "skip"}
    changes = {"protocol": "lab", "verdicts.legacy": [gate]}
    protocol = load_protocol(edited(load_protocol(LEGACY).config, changes))
    (law,) = (law for law in laws.general_laws(protocol) if law.name == laws.LOOSENING)
    example = Example(sketch(), protocol.config)
    loosened = (law.change(example, np.random.default_rng(seed))[1].protocol for seed in range(9))
    assert {load_protocol(each).verdicts["legacy"][0].at_most for each in loosened} == {0.75, 1}
