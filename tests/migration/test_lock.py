import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml

from pytest_arthoi import evaluate, load_protocol
from pytest_arthoi.migration.conditions import gate_checks
from pytest_arthoi.migration.lock import hashes, status_of
from pytest_arthoi.migration.lock import state as lock_state
from pytest_arthoi.migration.lock.hashes import hash_of_file
from pytest_arthoi.migration.lock.project import Project
from pytest_arthoi.migration.lock.sources import imported_by, module_of
from pytest_arthoi.rollout.layout import load_layout
from tests.migration import team
from tests.migration.team import (
    PRIVATE,
    STUDY,
    edit_gate,
    edit_protocol,
    edit_rollout,
    events,
    failures,
    replace,
    rollout,
)

QUICK = ["G1", "G2", "G7", "G8"]
VERDICT = Path(rollout()).with_name("evaluation.json")
LAYOUT = {"schema_version": 1, "arrays": {"termination": "termination", "valid_frames": "n"}}


def status(manifest="manifest.csv", protocol="lab.yaml", layout=None):
    return status_of(manifest, load_protocol(protocol), layout, "gate.yaml")


def use_layout():
    Path("layout.yaml").write_text(yaml.safe_dump(LAYOUT))
    edit_gate({"layout": "layout.yaml"})


CHANGES = {
    "the protocol: success.outcome.min_hold": lambda: edit_protocol({team.UNSIGNED: 0.8}),
    "the layout": use_layout,
    "the manifest: the rows of clumsy": lambda: replace("manifest.csv", rollout("clumsy"), "x/y"),
    "the manifest: its cases": lambda: replace("manifest.csv", ",locker,", ",sideboard,"),
    "the stored verdicts of precise": lambda: VERDICT.write_text('{"success": false}'),
    "the evaluator: it was team_production:evaluate": lambda: edit_gate({"evaluator": None}),
    "source: team_helpers.py": lambda: replace("team_helpers.py", "record\n", "dict(record)\n"),
}


@pytest.mark.parametrize("words", CHANGES)
def test_g7_names_what_changed(locked, arthoi, words):
    CHANGES[words]()
    found = failures(QUICK)
    assert list(found) == ["G7"]
    assert words in found["G7"]
    assert status() == "provisional"
    assert arthoi(*STUDY, "--unseal").status == 2
    assert events() == ["lock"]


def test_g7_notices_another_engine(locked, monkeypatch):
    monkeypatch.setattr(lock_state, "hash_of_engine", lambda: "another")
    assert "the engine's source" in failures(["G7"])["G7"]


def test_comments_order_and_line_endings_void_nothing(unsealed):
    edit_gate({"checkpoint_rule": team.RULE.replace(" ", "\n  ")})  # Keys are sorted, too.
    edit_protocol({"contact.min_force_n": 1})
    for name in ("gate.yaml", "lab.yaml", "team_helpers.py"):
        Path(name).write_text(f"# a comment\n\n{Path(name).read_text()}# another\n")
    header, *rows = Path("manifest.csv").read_text().splitlines()
    lines = (",".join(reversed(line.split(","))) for line in [header, *reversed(rows)])
    Path("manifest.csv").write_text("\ufeff" + "\n".join(lines) + "\n", encoding="utf-8")
    VERDICT.write_text(json.dumps(json.loads(VERDICT.read_text()), indent=2, sort_keys=True))
    for name in ("gate.yaml", "gate.lock", "lab.yaml", "manifest.csv", "team_helpers.py", VERDICT):
        replace(name, "\n", "\r\n")
    assert not failures(QUICK)
    assert status() == "final"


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
    assert set(Project(tmp_path / "gate.yaml").sources) == {"data", *files.split()}


def test_the_engines_hash_covers_a_new_subpackage_and_no_page(tmp_path, monkeypatch):
    def hash_with(*names):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text("x = 1")
        return hashes.hash_of_engine.__wrapped__()

    monkeypatch.setattr(hashes, "PACKAGE", tmp_path)
    first = hash_with("config.py", "evaluation.py", "metric.py")
    assert hash_with("study/audit/run.py", "report/view.py") == first
    assert hash_with("study/new/means.py") != first


def test_final_is_for_the_locked_study_alone(locked):
    assert status() == status(protocol=team.FINAL) == "final"
    assert status(protocol="legacy_contact_actuation_v1") == "reconstruction"
    assert status(layout=load_layout(LAYOUT)) == "provisional"
    assert status(shutil.copy("manifest.csv", "precise")) == "provisional"
    shutil.copy("lab.yaml", "same.yaml")
    replace("same.yaml", "min_hold: 0.7", "min_hold: 0.6")
    assert status(protocol="same.yaml") == "provisional"
    assert evaluate(rollout(), "lab.yaml")["protocol"]["status"] == "provisional"


@pytest.mark.parametrize(
    "fault",
    [
        lambda: edit_gate({"signatures.G1": None}),
        lambda: edit_gate({"audit.accepted": []}),
        lambda: edit_gate({"contact_replays.negative": [rollout()]}),
        lambda: edit_rollout(rollout("clumsy"), contact_force=None),
    ],
)
def test_a_matching_lock_is_not_enough_once_a_gate_may_fail(locked, arthoi, fault):
    fault()
    assert not failures(["G7"])
    assert status() == "provisional"
    assert arthoi(*STUDY, "--unseal").status == 2


def test_locking_needs_the_gates_and_records_each_change(locked, arthoi):
    edit_protocol({"aggregation.margin": 0.1})
    refused = arthoi("lock")
    assert (refused.status, events()) == (1, ["lock"])
    assert "fails at G1." in refused.err
    arthoi("gate", "sign", "G1", "--by", "Your Name")
    assert "margin was 0.05, and is 0.1" in arthoi("lock").out
    replace("gate.yaml", "It lags", "The door lags")
    assert "a study says `provisional`" in gate_checks("gate.yaml")["G7"]()
    assert arthoi("lock").status == 0
    assert (status(), events()) == ("final", ["lock", "lock", "recheck"])


def test_locking_reads_a_private_reference_and_no_simulated_array(locked, arthoi):
    other = rollout("clumsy", "linen_drawer_open")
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
    use_layout()
    assert arthoi("lock").status == 0
    assert "layout is not the locked one" in arthoi(*STUDY, "--unseal").err
    assert arthoi(*STUDY, "--unseal", "--layout", "layout.yaml").status == 0


def test_a_unit_that_the_layout_settles_is_not_doubted(locked, arthoi):
    joints = ("object_joint_pos", "ref_object_joint_pos")
    for file in Path().glob("*/*_cupboard_*/*/*.npz"):  # as a valve, wound up by three turns
        edit_rollout(file, **dict.fromkeys(joints, lambda q: q + 6 * np.pi))
    arrays = {"termination": "termination", "valid_frames": "valid_frames"}
    arrays |= {name: {"unit": ["rad", "m"]} for name in joints}
    Path("layout.yaml").write_text(yaml.safe_dump(LAYOUT | {"arrays": arrays}))
    edit_gate({"layout": "layout.yaml", "evaluator": None})
    assert not failures(["G5", "G6"])
    assert "refuses" not in arthoi("gate", "sign", "G1", "--show").out


def append_method(name, **renamed):
    rows = [x for x in Path("manifest.csv").read_text().splitlines() if x.startswith("precise")]
    text = "\n".join(rows).replace("precise", name)
    for old, new in renamed.items():
        text = text.replace(f",{old},", f",{new},")
    Path("manifest.csv").write_text(Path("manifest.csv").read_text() + text + "\n")
    shutil.copytree("precise", name)


def test_a_new_method_is_an_amendment_even_after_the_unsealing(unsealed, arthoi):
    append_method("later")
    published = Path(rollout("later")).with_name("evaluation.json")
    published.write_text(json.dumps(evaluate(rollout("later"), "lab.yaml")))
    found = failures(QUICK)
    assert list(found) == ["G7"]
    assert "amendment" in found["G7"]
    assert arthoi(*STUDY, "--unseal").status == 2
    before = Path("gate.lock").read_bytes()
    assert arthoi("lock").status == 0
    for _ in range(2):
        assert arthoi(*STUDY, "--unseal").status == 0
    assert events() == ["lock", "unseal", "amendment", "unseal"]
    replace("manifest.csv", rollout("later"), rollout("hesitant"))
    assert "for good" in failures(["G8"])["G8"]
    Path("gate.lock").write_bytes(before)
    assert arthoi("lock").status == 1


def test_an_amendment_cannot_bring_a_new_case(unsealed, arthoi):
    append_method("later", locker_open="locker_easy")
    assert "its cases" in arthoi("lock").err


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
    edit_protocol({team.UNSIGNED: 0.8})
    hiding()
    assert arthoi("lock").status
    assert list(failures(QUICK)) == ["G7", "G8"]
    assert arthoi(*STUDY, "--unseal").status == 2


def test_what_was_locked_passes_again(unsealed):
    edit_protocol({team.THRESHOLD: 0.6})
    assert failures(["G8"])
    edit_protocol({team.THRESHOLD: 0.5})
    assert not failures(QUICK)


@pytest.mark.parametrize("content", ["", "{}", "[", '{"schema_version": 1, "history": []}'])
def test_a_damaged_lock_is_an_error(locked, arthoi, content):
    Path("gate.lock").write_text(content)
    assert all("is damaged" in failures([gate])[gate] for gate in ("G7", "G8"))
    assert arthoi("lock").status == arthoi(*STUDY).status == 2
    assert Path("gate.lock").read_text() == content


def test_a_newer_lock_is_not_called_damaged(locked, arthoi):
    Path("gate.lock").write_text('{"schema_version": 2}')
    refused = arthoi("lock")
    assert "needs a newer" in refused.err and "damaged" not in refused.err
