"""G7 and G8: what the lock holds."""

import json
import shutil
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import yaml

from pytest_arthoi import load_protocol
from pytest_arthoi.engine import lock_file
from pytest_arthoi.migration.project import Project
from pytest_arthoi.migration.sources import imported_by, module_of
from pytest_arthoi.migration.team_files import hash_of_file
from pytest_arthoi.storage import hashes
from pytest_arthoi.study import run_study
from tests.migration import team
from tests.migration.team import (
    APPROVE,
    PRIVATE,
    QUICK,
    STUDY,
    edit_gate,
    edit_protocol,
    edit_rollout,
    events,
    failure,
    failures,
    line,
    replace,
    rollout,
)

VERDICT = Path(rollout()).with_name("evaluation.json")
LAYOUT = {"schema_version": 1, "arrays": {"termination": "termination", "valid_frames": "n"}}


def status(manifest="manifest.csv", protocol="lab.yaml", **options):
    return run_study(manifest, protocol, **options).summary["protocol"]["status"]


def add_code(role):
    Path("own.py").write_text("import helpers")
    Path("helpers.py").write_text("")
    edit_gate({f"{role}.function": "own:f"})


CHANGES = {
    "the protocol: success.outcome.min_hold": lambda: edit_protocol({team.MIN_HOLD: 0.8}),
    "the manifest: the rows of clumsy": lambda: replace(
        "manifest.csv", "clumsy,desk,0", "clumsy,desk,1"
    ),
    "the manifest: its cases": lambda: replace("manifest.csv", "0,locker,", "0,sideboard,"),
    "the stored verdicts of precise": lambda: VERDICT.write_text('{"success": false}'),
    "the evaluator's source: helpers.py": lambda: add_code("evaluator"),
    "an aggregator": lambda: add_code("aggregator"),
    "seeds was []": lambda: edit_gate({"seeds": [0]}),
}


@pytest.mark.parametrize("words", CHANGES)
def test_g7_names_what_changed(locked, arthoi, words):
    CHANGES[words]()
    assert words in failure("G7")
    assert status() == "provisional"
    assert arthoi(*STUDY, "--unseal").status == 2
    assert events() == ["lock"]


def test_comments_order_and_line_endings_void_nothing(unsealed):
    edit_gate({"checkpoint_rule": team.RULE.replace(" ", "\n  ")})  # Keys are sorted, too.
    edit_protocol({"contact.min_force_n": 1})
    for name in ("gate.yaml", "lab.yaml"):
        Path(name).write_text(f"# a comment\n\n{Path(name).read_text()}# another\n")
    header, *rows = Path("manifest.csv").read_text().splitlines()
    lines = (",".join(reversed(line.split(","))) for line in [header, *reversed(rows)])
    Path("manifest.csv").write_text("\ufeff" + "\n".join(lines) + "\n", encoding="utf-8")
    VERDICT.write_text(json.dumps(json.loads(VERDICT.read_text()), indent=2, sort_keys=True))
    for name in ("gate.yaml", "gate.lock", "lab.yaml", "manifest.csv", VERDICT):
        replace(name, "\n", "\r\n")
    assert not failures()
    assert status() == "final"


def test_no_condition_opens_a_private_file(locked):
    private = {
        str(Path(rollout(m, c)).absolute().parent)
        for m in ("precise", "clumsy")
        for c in team.SEALED
    }
    opened = []

    def hook(event, arguments):
        if private and event == "open" and isinstance(arguments[0], str | Path):
            opened.append(str(Path(arguments[0]).absolute().parent))

    team.save("precise", "desk", 0.97)  # Now the references are compared, too.
    sys.addaudithook(hook)
    try:
        assert not failures()
        assert str(Path(rollout()).absolute().parent) in opened
        assert private.isdisjoint(opened)
    finally:
        private.clear()  # An audit hook cannot be removed.


def test_text_that_only_looks_like_a_comment_counts(tmp_path):
    texts = ('x = "# a"', 'x = "# b"', 'x = """\n\n"""', 'x = """\n"""', 'x = "# a"  # c\n\n')
    for number, text in enumerate(texts):
        (tmp_path / f"{number}.py").write_text(text)
    *distinct, commented = (hash_of_file(tmp_path / f"{number}.py") for number in range(5))
    assert len(set(distinct)) == 4
    assert commented == distinct[0]


def test_an_evaluators_own_imports_are_found(tmp_path):
    files = {
        "lab/__init__.py": "",
        "lab/eval/main.py": "import numpy, top\nfrom . import near\nfrom ..far import x",
        "lab/eval/near.py": "import lab.eval.main",
        "lab/far.py": "",
        "top.py": "",
        "lab/unused.py": "",
    }
    (tmp_path / "lab/eval").mkdir(parents=True)
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert set(imported_by(module_of("lab.eval.main:f", tmp_path))) == set(list(files)[:-1])


@pytest.mark.parametrize(
    ("evaluator", "files"),
    [
        ({"command": "python -m lab {rollout}"}, "lab/__init__.py lab/__main__.py lab/util.py"),
        ({"command": "sh run.sh --config=limits.cfg {rollout}"}, "run.sh limits.cfg"),
        ({"command": "env/bin/score ./compiled {rollout}"}, ""),
        ({"sources": ["a/main.py", "b/main.py"]}, "a/main.py a/util.py b/main.py b/util.py"),
    ],
)
def test_the_lock_covers_what_a_command_names_and_a_source_imports(tmp_path, evaluator, files):
    texts = dict.fromkeys(("a/main.py", "b/main.py"), "import util") | {"compiled": "\0"}
    texts["lab/__main__.py"] = "from . import util"
    empty = "a/util.py b/util.py lab/__init__.py lab/util.py run.sh limits.cfg data"
    for name in (*texts, *empty.split(), "env/pyvenv.cfg", "env/bin/score", "manifest.csv"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(texts.get(name, ""))
    (tmp_path / "manifest.csv").write_text("method,case,seed,object,rollout\nm,c,0,o,r.npz")
    gate = {"schema_version": 1, "manifest": "manifest.csv", "protocol": team.FINAL}
    evaluator = evaluator | {"sources": ["data", *evaluator.get("sources", [])]}
    gate |= {"audit": {"old": "stored"}, "evaluator": evaluator}
    (tmp_path / "gate.yaml").write_text(yaml.safe_dump(gate))
    project = Project(tmp_path / "gate.yaml")
    assert set(project.sources_of(project.gate.evaluator)) == {"data", *files.split()}


def test_the_engines_hash_covers_a_new_subpackage_and_no_page(tmp_path, monkeypatch):
    def hash_with(*names):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text("x = 1")
        return lock_file._own_code.__wrapped__()

    monkeypatch.setattr(hashes, "PACKAGE", tmp_path)
    first = hash_with("config.py", "evaluation.py", "metric.py")
    assert hash_with("study/audit/run.py", "report/view.py") == first
    assert hash_with("study/new/means.py") != first


def test_final_is_for_the_locked_study_alone(locked):
    assert status() == status(protocol=team.FINAL) == status(protocol="gate.lock") == "final"
    assert status(seeds=[0]) == "final"
    assert status(seeds=[0, 1]) == "provisional"
    assert status(protocol="goal_outcome_v1") == "provisional"
    assert status(layout=LAYOUT | {"arrays": {x: x for x in LAYOUT["arrays"]}}) == "provisional"
    shutil.copy("lab.yaml", "same.yaml")
    replace("same.yaml", "min_hold: 0.7", "min_hold: 0.6")
    assert status(protocol="same.yaml") == "provisional"


def test_the_lock_as_a_protocol_makes_no_other_study_final(locked, arthoi):
    shutil.copy("manifest.csv", "other.csv")
    arthoi("study", "other.csv", "--protocol", "gate.lock", "--out", "results")
    assert team.summary()["protocol"]["status"] == "provisional"
    assert '"final"' not in Path("results/records.jsonl").read_text()


@pytest.mark.parametrize(
    "fault",
    [
        lambda: edit_gate({"approvals": []}),
        lambda: edit_gate({"accepted": []}),
        lambda: edit_gate({"contact_replays.negative": [rollout()]}),
        lambda: edit_rollout(rollout("clumsy"), contact_force=None),
    ],
)
def test_a_matching_lock_is_not_enough_once_a_condition_may_fail(locked, arthoi, fault):
    fault()
    assert not failures(["G7"])
    assert status() == "provisional"
    assert arthoi(*STUDY, "--unseal").status == 2


def test_locking_needs_the_conditions_and_records_each_change(locked, arthoi):
    edit_protocol({"aggregation.margin": 0.1})
    refused = arthoi("lock")
    assert (refused.status, events()) == (1, ["lock"])
    assert "G1: The approval" in refused.err
    arthoi(*APPROVE)
    assert "margin was 0.05, and is 0.1" in arthoi("lock").out
    replace("gate.yaml", "It lags", "The door lags")
    assert "a study says `provisional`" in line("G7")
    assert arthoi("lock").status == 0
    assert (status(), events()) == ("final", ["lock", "lock", "recheck"])


def test_locking_reads_a_private_reference_and_no_simulated_array(locked, arthoi):
    other = rollout("clumsy", "linen")
    edit_rollout(other, object_joint_pos=lambda q: q.astype(object))  # Reading it is refused.
    assert "already matches" in arthoi("lock").out
    edit_rollout(PRIVATE, ref_contact=np.zeros_like)
    refused = arthoi("lock")
    assert refused.status == 1
    assert f"{PRIVATE} (private): ref_contact has no part" in refused.err


def test_the_gate_works_through_a_layout(locked, arthoi):
    for file in Path().rglob("*.npz"):
        arrays = dict(np.load(file))
        np.savez(file, n=arrays.pop("valid_frames"), **arrays)
    Path("layout.yaml").write_text(yaml.safe_dump(LAYOUT))
    arthoi("gate", "set", "--layout", "layout.yaml")
    assert "layout was not set" in failure("G2")
    arthoi("gate", "accept", team.FLIP, "--reason", "It lags.")
    arthoi("gate", "approve", "G2", "--by", "Your Name")
    assert arthoi("lock").status == 0
    assert "does not have the locked layout" in arthoi(*STUDY, "--unseal").err
    assert arthoi(*STUDY, "--unseal", "--layout", "layout.yaml").status == 0


FULL_HORIZON = {
    "schema_version": 1,
    "protocol": "our_full_horizon",
    "settings": load_protocol("legacy_contact_actuation_v1").config["metrics"]["settings"],
    "report": ["progress"],
    "primary": "full_horizon",
    "verdicts": {"full_horizon": [{"name": "hold", "signal": "progress.hold", "at_least": 0.7}]},
}


@pytest.mark.parametrize(
    ("content", "cause"),
    [(FULL_HORIZON, "hold"), (load_protocol("goal_outcome_v1").config["metrics"], "not_reached")],
)
def test_any_protocol_can_be_approved_locked_and_unsealed(locked, arthoi, content, cause):
    Path("lab.yaml").write_text(yaml.safe_dump({"metrics": content}))
    assert arthoi("gate", "accept", f"pass_fail:{cause}", "--reason", "It stops.").status == 0
    assert arthoi(*APPROVE).status == arthoi("lock").status == arthoi("gate").status == 0
    assert arthoi(*STUDY, "--unseal").status == 0
    assert team.summary()["protocol"]["status"] == "final"
    replace("lab.yaml", "at_least: 0.", "at_least: 0.0")
    assert "verdicts." in failure("G8")


def test_a_new_method_is_an_amendment_even_after_the_unsealing(unsealed, arthoi):
    team.add_method("later")
    found = failures(QUICK)
    assert list(found) == ["G7"]
    assert "amendment" in found["G7"]
    assert arthoi(*STUDY, "--unseal").status == 2
    before = Path("gate.lock").read_bytes()
    assert arthoi("lock").status == 0
    for _ in range(2):
        assert arthoi(*STUDY, "--unseal").status == 0
    assert events() == ["lock", "unseal", "amendment", "unseal"]
    replace("manifest.csv", rollout("later"), rollout("no_contact"))
    assert "the rows of later" in failure("G8")
    Path("gate.lock").write_bytes(before)
    assert arthoi("lock").status == 1


def test_an_amendment_cannot_bring_a_new_case(unsealed, arthoi):
    team.add_method("later")
    replace("manifest.csv", "later,locker,", "later,easy,")
    assert "its cases" in arthoi("lock").err


@pytest.mark.parametrize("case", ["locker", "cabinet"])
def test_a_new_method_cannot_bring_an_easier_reference(unsealed, arthoi, case):
    team.add_method("later")
    team.save("later", case, travel=0.55)
    refused = arthoi("lock")
    assert refused.status == 1 and "ref_object_joint_pos" in refused.err
    assert events() == ["lock", "unseal"]


@pytest.mark.parametrize(
    ("arrays", "words"),
    [
        ({"root_body": "hand"}, "root_body is 'hand', not 'pelvis'"),
        ({"joint_types": ["revolute"]}, "joint_types of 'joint' is 'revolute', not 'prismatic'"),
    ],
)
def test_nor_another_task_by_its_names(locked, arthoi, arrays, words):
    team.add_method("later")
    file = rollout("later", "linen")
    np.savez(file, **dict(np.load(file)) | arrays)
    assert words in arthoi("lock").err


def test_a_task_with_only_a_goal_can_be_locked_with_a_goal_for_each_seed(fresh, arthoi):
    def add(method, goals):
        for case, (seed, goal) in product(team.TRAVEL, enumerate(goals)):
            arrays = dict(np.load(rollout(case=case)))
            arrays = {k: a for k, a in arrays.items() if not k.startswith(("ref_", "contact_f"))}
            arrays["object_joint_goal"] = [goal * team.TRAVEL[case]]
            np.savez(file := f"{method}_{case}_{seed}.npz", **arrays)
            split = "private" if case in team.SEALED else "visible"
            lines.append(f"{method},{case},{seed},{case},{file},{split},1")
        Path("manifest.csv").write_text("\n".join(lines))

    lines = ["method,case,seed,object,rollout,split,old"]
    add("ours", [0.5, 0.8])
    options = ("--protocol", "goal_outcome_v1", "--old", "column:old", "--checkpoint-rule", "Last.")
    assert arthoi("gate", "init", "manifest.csv", *options).status == arthoi(*APPROVE).status == 0
    assert "locked: 12 references" in (done := arthoi("lock")).out, done.err
    add("later", [0.5, 0.7])
    assert "object_joint_goal" in arthoi("lock").err


def test_rollouts_that_are_saved_again_need_no_new_acceptance(unsealed, arthoi):
    for file in Path().rglob("*.npz"):
        np.savez_compressed(file, **dict(reversed(dict(np.load(file)).items())))
    assert arthoi("lock").status == arthoi(*STUDY, "--unseal").status == 0


def test_the_next_step_runs_from_another_folder(locked, arthoi, monkeypatch):
    monkeypatch.chdir("..")
    shown = arthoi("gate", "--gate", "project/gate.yaml").out
    assert "`cd project && arthoi study manifest.csv --protocol gate.lock --out results" in shown


def test_a_study_finds_the_gate_above_its_manifest(locked, monkeypatch):
    Path("runs").mkdir()
    for name in ("manifest.csv", "precise", "clumsy"):
        Path(name).rename(f"runs/{name}")
    edit_gate({"manifest": "runs/manifest.csv"})
    team.replace("gate.yaml", "- precise/", "- runs/precise/")
    monkeypatch.chdir("runs")
    assert run_study("manifest.csv", "../gate.lock").summary["protocol"]["status"] == "final"


def test_nor_can_a_private_file_that_arrives_after_the_lock(locked, arthoi):
    for method in ("precise", "clumsy"):
        team.save(method, "cabinet", travel=0.55)
    assert "do not have their case's locked reference" in arthoi(*STUDY, "--unseal").err
    assert events() == ["lock"]


def test_a_reference_changes_only_afresh_and_while_sealed(locked, arthoi):
    for method in ("precise", "clumsy"):
        team.save(method, "desk", travel=0.1)
    assert "desk: ref_object_joint_pos" in failure("G7")
    assert arthoi("lock").status == 1
    assert arthoi("lock", "--afresh").status == 0
    assert arthoi(*STUDY, "--unseal").status == 0
    for method in ("precise", "clumsy"):
        team.save(method, "desk")
    assert list(failures(QUICK)) == ["G7", "G8"]
    assert (arthoi("lock").status, arthoi("lock", "--afresh").status) == (1, 2)


def test_g8_fails_when_the_gate_file_forgets_the_unsealing(unsealed, arthoi):
    edit_gate({"unsealed": None})
    assert list(failures()) == ["G8"]
    assert arthoi("lock").status == 0
    assert not failures(["G8"])


def cut_the_unsealing():
    content = json.loads(Path("gate.lock").read_text())
    Path("gate.lock").write_text(json.dumps(content | {"history": content["history"][:1]}))


@pytest.mark.parametrize(
    "hiding",
    [
        lambda: Path("gate.lock").unlink(),
        cut_the_unsealing,
        lambda: replace("gate.lock", 'min_hold": 0.7', 'min_hold": 0.8'),
        lambda: replace("gate.lock", '"unseal"', '"lock"'),
        lambda: edit_gate({"unsealed": None}),
    ],
)
def test_one_file_cannot_hide_a_change_after_the_unsealing(unsealed, arthoi, hiding):
    edit_protocol({team.MIN_HOLD: 0.8})
    hiding()
    assert arthoi("lock").status
    assert list(failures(["G7", "G8"])) == ["G7", "G8"]
    assert arthoi(*STUDY, "--unseal").status == 2


def test_what_was_locked_passes_again(unsealed, arthoi):
    edit_protocol({team.THRESHOLD: 0.6})
    assert "Next: go back to what was locked" in arthoi("gate").err
    edit_protocol({team.THRESHOLD: 0.5})
    assert not failures(QUICK)


@pytest.mark.parametrize("content", ["", "{}", "[", '{"schema_version": 1, "history": []}'])
def test_a_damaged_lock_is_an_error(locked, arthoi, content):
    Path("gate.lock").write_text(content)
    assert all("is damaged" in failures([gate])[gate] for gate in ("G7", "G8"))
    assert arthoi("lock").status == arthoi(*STUDY).status == 2
    assert Path("gate.lock").read_text() == content


def test_a_newer_lock_is_not_called_damaged(locked, arthoi):
    Path("gate.lock").write_text('{"schema_version": 3}')
    refused = arthoi("lock")
    assert "needs a newer" in refused.err and "damaged" not in refused.err
