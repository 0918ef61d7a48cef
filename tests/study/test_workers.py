import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

from pytest_arthoi import ArthoiError, load_protocol, parallel, run_study
from pytest_arthoi.report.tables import write_study
from pytest_arthoi.study import scoring, workers
from pytest_arthoi.study.manifest import Row, read_manifest
from tests.study.rollouts import FINAL, outputs_in, save_study, varied_rows

ROWS = 120


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    return save_study(tmp_path_factory.mktemp("study"), varied_rows(ROWS))


@pytest.fixture(scope="module")
def expected(manifest):
    write_study(manifest, FINAL, manifest.parent / "out", jobs=1)
    return outputs_in(manifest.parent / "out")


def test_workers_change_no_output(manifest, expected, tmp_path, monkeypatch):
    monkeypatch.delattr(scoring, "records_of")  # This process cannot score.
    steps = []
    write_study(manifest, FINAL, tmp_path, jobs=2, progress=lambda *step: steps.append(step))
    assert outputs_in(tmp_path) == expected
    assert (steps[-1], steps) == ((ROWS, ROWS), sorted(steps))


def test_a_slow_study_hands_the_rest_to_workers(manifest, monkeypatch):
    clock, handed = iter(range(99)), []
    monkeypatch.setattr(parallel, "perf_counter", lambda: next(clock))
    monkeypatch.setattr(parallel, "_on_joblib", lambda _, paths, jobs: handed.extend(paths) or ())
    rows = list(enumerate(read_manifest(manifest)))
    done = workers.run_job(scoring.Job([load_protocol(FINAL)], None), rows, None, None)
    assert ([[place for place, _ in batch] for batch in done], handed) == ([[0]], rows[1:])


def test_a_study_goes_on_alone_if_its_workers_load_edited_source(
    manifest, expected, tmp_path, monkeypatch
):
    def on_joblib(work, paths, jobs):
        yield work(paths[5:9])
        scoring.score_files(scoring.Job([], None, code=b"edited"), paths)

    monkeypatch.setattr(parallel, "_on_joblib", on_joblib)
    write_study(manifest, FINAL, tmp_path, jobs=2)
    assert outputs_in(tmp_path) == expected


def test_a_fault_on_one_rollout_stops_no_other(manifest, monkeypatch):
    real = scoring.read_rollout

    def read_rollout(path, *arguments, **options):
        if path.endswith("/0.npz"):
            raise fault("too large")
        return real(path, *arguments, **options)

    monkeypatch.setattr(scoring, "read_rollout", read_rollout)
    fault = OverflowError
    (invalid,) = run_study(manifest, FINAL, jobs=1).summary["invalid"]
    assert invalid["cause"] == "could not be scored: OverflowError: too large"
    fault = MemoryError  # This one is no failure of the method.
    with pytest.raises(ArthoiError, match=r"0\.npz: .*memory"):
        run_study(manifest, FINAL, jobs=1)


@pytest.mark.parametrize(
    ("options", "message"), [({"code": b"old"}, "other code"), ({"remote": True}, "share the")]
)
def test_a_worker_that_cannot_do_the_job_fails_no_rollout(tmp_path, options, message):
    job = scoring.Job([load_protocol(FINAL)], None, **options)
    with pytest.raises(ArthoiError, match=message):
        scoring.score_files(
            job, [(0, Row("m", "c", "0", "o", "elsewhere.npz", folder=str(tmp_path)))]
        )


def test_a_killed_run_resumes_and_gives_the_same_outputs(manifest, expected, tmp_path):
    code = (
        "import os, signal, sys; from pytest_arthoi.report.tables import write_study\n"
        "write_study(*sys.argv[1:], jobs=1, "
        "progress=lambda done, _: done > 1 and os.kill(os.getpid(), signal.SIGKILL))"
    )
    killed = subprocess.run([sys.executable, "-c", code, manifest, FINAL, tmp_path])
    assert (killed.returncode, outputs_in(tmp_path)) == (-signal.SIGKILL, {})
    assert 0 < write_study(manifest, FINAL, tmp_path).scores.cached < ROWS
    assert outputs_in(tmp_path) == expected


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_workers_end_with_a_killed_study(tmp_path, name):
    """The output reaches its end only when no worker holds it open."""
    code = (
        "import os, time; from pytest_arthoi.parallel import in_batches\n"
        "def work(batch):\n    os.write(1, b'%d\\n' % os.getpid()); time.sleep(60)\n"
        "list(in_batches(work, range(2), 2))"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as study:
        assert study.pid not in {int(study.stdout.readline()) for _ in range(2)}
        study.send_signal(getattr(signal, name))
        assert study.communicate(timeout=30)[0] == b""


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two workers on loopback: (address, the three processes)."""
    distributed = pytest.importorskip("distributed")
    contact = tmp_path / "scheduler.json"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    local += ["--scheduler-file", contact]
    environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(tmp_path)}
    with ExitStack() as exits:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *local]
            process = subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)
            exits.enter_context(process)
            exits.callback(process.kill)
            return process

        processes = [start("scheduler", "--port", "0")]
        processes += [start("worker", "--no-nanny", "--nthreads", "1") for _ in range(2)]
        deadline = time.monotonic() + 90
        while not (contact.exists() and contact.read_text().endswith("}")):
            assert time.monotonic() < deadline, "the scheduler did not start"
            time.sleep(0.1)
        address = json.loads(contact.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=90)
        yield address, processes


def test_dask_survives_a_killed_worker_and_reports_a_lost_scheduler(
    manifest, expected, cluster, tmp_path, monkeypatch, caplog
):
    address, (scheduler, victim, survivor) = cluster
    monkeypatch.delattr(scoring, "records_of")  # This process cannot score.
    killed_at = []

    def kill_midway(done, _):
        if not killed_at:
            victim.kill()
            killed_at.append(done)

    write_study(manifest, FINAL, tmp_path / "out", scheduler=address, progress=kill_midway)
    assert killed_at[0] < ROWS / 2
    assert (victim.wait(), survivor.poll()) == (-signal.SIGKILL, None)
    assert outputs_in(tmp_path / "out") == expected

    monkeypatch.setattr(workers, "CONNECT_SECONDS", 2)
    with pytest.raises(ArthoiError, match=r"the cluster failed: .* what was scored is kept"):
        write_study(
            manifest, FINAL, tmp_path, scheduler=address, progress=lambda *_: scheduler.kill()
        )
    assert not [record for record in caplog.records if record.exc_info]
