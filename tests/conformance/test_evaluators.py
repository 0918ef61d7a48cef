"""P11: how an evaluator is found and called, and what a broken one is told."""

import json
import math
import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
import yaml

from pytest_arthoi import ArthoiError, evaluate, load_protocol
from pytest_arthoi.calling import FunctionWorker, Hung, Refused
from pytest_arthoi.conformance.check import CheckFailed, Trial
from pytest_arthoi.conformance.evaluators import (
    load_command,
    load_function,
    npz_bytes,
)
from pytest_arthoi.conformance.programs import protocol_text
from pytest_arthoi.conformance.sketch import sketch
from tests.conformance.trials import failures, from_function, named

PROTOCOL = load_protocol("final_metrics_v1")


def program(code, **options):
    return load_command(
        f"{shlex.join([sys.executable, '-c', code])} {{rollout}} {{protocol}}", **options
    )


def complaint(evaluator, rollout=None):
    with pytest.raises(CheckFailed) as caught:
        Trial(PROTOCOL, evaluator).record(rollout or sketch())
    return str(caught.value)


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return tmp_path


@pytest.mark.parametrize("spec", ["own_scorer:Lab.score", "tools/filed_scorer.py:Lab.score"])
def test_a_function_is_found_from_the_working_directory(project, spec):
    (project / "tools").mkdir()
    for name in ("own_scorer.py", "tools/filed_scorer.py"):
        (project / name).write_text("class Lab:\n    score = lambda path, protocol: protocol")
    assert load_function(spec)(sketch(), {"metrics": 1}) == {"metrics": 1}


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("json", "expected module:function"),
        ("no_such_module:score", "No module named 'no_such_module'"),
        ("json:score", "has no attribute 'score'"),
        ("json:__name__", "is a str, expected a function"),
        ("broken_scorer:score", "RuntimeError: no GPU here"),
    ],
)
def test_a_function_that_cannot_be_loaded_is_one_line(project, spec, words):
    (project / "broken_scorer.py").write_text("raise RuntimeError('no GPU\\nhere')")
    with pytest.raises(ArthoiError, match=words) as caught:
        load_function(spec)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("no-such-program {rollout} {protocol}", "not a program"),
        ("python {rollout}", "lacks {protocol}"),
        ("python '{rollout} {protocol}", "No closing quotation"),
    ],
)
def test_a_command_that_cannot_run_is_refused(line, words):
    with pytest.raises(ArthoiError, match=words):
        load_command(line)


def with_nan(path, protocol):
    record = evaluate(path, protocol)
    record["metrics"]["progress"]["hold"] = math.nan
    return record


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda path, protocol: 1 / 0, "crashed on valid input: raised ZeroDivisionError"),
        (lambda path, protocol: sys.exit(3), "raised SystemExit: 3"),
        (lambda path, protocol: None, "returned no record, but None"),
        (lambda path, protocol: {"score": 1}, "returned no record"),
        (lambda path, protocol: Path(path).unlink(), "changed its input file"),
        (with_nan, "metrics.progress.hold: expected 1, got NaN\n  the evaluator returned NaN"),
    ],
)
def test_a_broken_function_is_told_what_it_did(function, words):
    assert words in complaint(from_function(function))


def test_an_evaluator_that_writes_to_its_input_gets_only_a_copy(tmp_path):
    (frozen := tmp_path / "frozen.npz").write_bytes(npz_bytes(sketch()))
    vandal = from_function(lambda path, protocol: Path(path).write_bytes(b""))
    assert "changed its input file" in complaint(vandal, frozen)
    assert frozen.read_bytes() == npz_bytes(sketch())


UNRULY = """
import ctypes, os, pathlib, re

def score(path, protocol):
    print("scoring")
    pathlib.Path("pid").write_text(str(os.getpid()))
    if protocol.get("spin"):
        re.match("(a+)+b", "a" * 99)  # It holds the interpreter's lock, so no thread could end it.
    while protocol.get("loop"):
        pass
    if protocol.get("abort"):
        os._exit(7)
    return {"pid": os.getpid()}
"""


def test_a_hung_or_crashed_function_is_killed_and_the_next_call_works(project, capsys):
    (project / "unruly.py").write_text(UNRULY)
    worker = FunctionWorker("unruly:score")
    first = worker("", {})["pid"]
    assert (worker("", {})["pid"], worker.file) == (first, project / "unruly.py")
    assert capsys.readouterr().err == "scoring\n" * 2
    with pytest.raises(Hung, match="time limit"):
        worker("", {"spin": True}, limit_s=0.2)
    with pytest.raises(ProcessLookupError):
        os.kill(first, 0)
    with pytest.raises(Refused, match="exited with status 7"):
        worker("", {"abort": True})
    assert worker("", {})["pid"] not in (first, os.getpid())


def test_a_busy_worker_ends_when_its_caller_is_killed(project):
    (project / "unruly.py").write_text(UNRULY)
    code = "from pytest_arthoi.calling import *; FunctionWorker('unruly:score')('', {'loop': 1})"
    pid = project / "pid"
    with subprocess.Popen([sys.executable, "-c", code]) as caller:
        while caller.poll() is None and not (pid.exists() and pid.read_text()):
            time.sleep(0.02)
        caller.kill()
    for _ in range(300):
        state = subprocess.run(["ps", "-o", "stat=", "-p", pid.read_text()], capture_output=True)
        if state.stdout.strip()[:1] in (b"", b"Z"):
            return
        time.sleep(0.1)
    pytest.fail("the worker still runs")


def test_one_that_never_answers_is_given_up_and_a_hang_is_no_refusal(project):
    (project / "asleep.py").write_text("import time\ndef score(*_): time.sleep(99)")
    evaluator = load_function("asleep:score", 0.01)
    with pytest.raises(CheckFailed, match="expected a refusal, but the evaluator hung"):
        Trial(PROTOCOL, evaluator).expect_refusal(sketch(), None, "F3")
    told = [complaint(evaluator) for _ in range(3)]
    assert ["not called again" in each for each in told] == [False, False, True]


def long_lived(code, **options):
    return load_command(shlex.join([sys.executable, "-uc", code]), **options)


def test_a_long_lived_command_answers_and_refuses_in_one_process():
    evaluator = long_lived(
        "import json, os, sys\n"
        "for line in sys.stdin:\n"
        "    asked = json.load(open(json.loads(line)['protocol']))\n"
        "    print(json.dumps(asked | {'pid': os.getpid()}))"
    )
    first = evaluator(sketch(), {"metrics": 1})
    with pytest.raises(Refused, match="no such key"):
        evaluator(sketch(), {"error": "no such key"})
    assert evaluator(sketch(), {"metrics": 2}) == {"metrics": 2, "pid": first["pid"]}


@pytest.mark.parametrize(
    ("code", "limit_s", "words"),
    [
        ("raise SystemExit('usage')", 30, "status 1: usage. A command without {rollout} and"),
        ("print('loading'); input()", 30, "'loading', which is not a line of JSON; write logs to"),
        ("input(); input()", 0.1, "hung"),
    ],
)
def test_a_broken_long_lived_command_is_told_what_it_did(code, limit_s, words):
    assert words in complaint(long_lived(code, time_limit_s=limit_s))


def test_a_command_may_log_around_its_record():
    record = {"success": True, "metrics": {"progress": {"value": 1}}}
    lines = ["loading {model}", '{"level": "info"}', json.dumps(record, indent=1), '{"metrics": 3}']
    assert program(f"print(*{lines}, sep='\\n')")(sketch(), {}) == record


@pytest.mark.parametrize(
    ("code", "limit_s", "words"),
    [
        ("raise SystemExit('no such key')", 30, "exited with status 1: no such key"),
        ("print('done')", 30, "printed no record"),
        ("print('{\"metrics\": {}}\\n' * 2)", 30, "printed 2 JSON objects with `metrics`"),
        ("import time; time.sleep(60)", 0.1, "hung"),
        (
            "import sys; open(sys.argv[1], 'ab').write(b'0'); print('{\"metrics\": {}}')",
            30,
            "changed its",
        ),
    ],
)
def test_a_broken_command_is_told_what_it_did(code, limit_s, words):
    assert words in complaint(program(code, time_limit_s=limit_s))


def test_a_commands_protocol_reads_alike_as_json_and_as_yaml():
    config = {"metrics": {"small": 1e-7, "large": [2e30, -1e-5], "text": "1e-07", "off": False}}
    assert json.loads(protocol_text(config)) == yaml.safe_load(protocol_text(config)) == config


@pytest.mark.skipif(not shutil.which("c++"), reason="it needs a C++ compiler")
def test_the_compiled_example_computes_its_section(tmp_path):
    source, built = Path(__file__).parents[2] / "examples/evaluator.cpp", tmp_path / "evaluator"
    subprocess.run(["c++", "-std=c++17", source, "-o", built], check=True)
    evaluator = load_command(shlex.quote(str(built)))
    trial = Trial(PROTOCOL, evaluator, frozenset({"completion"}), failures_dir=tmp_path)
    checks = named("F1-", "C1-", "C2-", "P12-padding", "P17-many-bodies", "P17-names-in", "P18-one")
    assert [str(failure) for _, failure in failures(checks, trial)] == []
