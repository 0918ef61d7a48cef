import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from pytest_arthoi import ArthoiError, load_protocol, run_study
from pytest_arthoi.report import tables
from pytest_arthoi.report.tables import write_study
from pytest_arthoi.storage.files import PACKAGE
from pytest_arthoi.study import cache, runner, scoring
from pytest_arthoi.study.manifest import read_manifest
from tests.study.rollouts import FINAL, outputs_in, row, save_rollout, save_study, varied_rows


@pytest.fixture
def manifest(tmp_path):
    return save_study(tmp_path / "data", varied_rows(10))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_a_rerun_reads_no_rollout_and_nothing_lands_beside_the_data(manifest, out, monkeypatch):
    data = set(manifest.parent.rglob("*"))
    write_study(manifest, FINAL, out)
    first = outputs_in(out)
    monkeypatch.delattr(scoring, "records_of")
    assert write_study(manifest, FINAL, out).scores.cached == 10
    assert outputs_in(out) == first
    assert set(manifest.parent.rglob("*")) == data


def test_an_edit_that_keeps_size_and_time_is_scored_again(manifest, out):
    run_study(manifest, FINAL, cache=out)
    file = manifest.parent / "runs/0.npz"
    before = file.stat()
    os.utime(save_rollout(file, share=0.125), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (file.stat().st_size, file.stat().st_mtime_ns) == (before.st_size, before.st_mtime_ns)
    scores = run_study(manifest, FINAL, cache=out).scores
    assert (scores.cached, scores.column("progress.hold")[0]) == (9, 0.125)


def test_the_fingerprint_sees_an_edit_even_if_no_time_does(tmp_path, monkeypatch):
    file = save_rollout(tmp_path / "a.npz", frames=2000)
    frozen = file.stat()
    monkeypatch.setattr(os, "fstat", lambda _: frozen)
    before = cache.fingerprint(file)
    assert cache.fingerprint(save_rollout(file, 0.5, frames=2000)) != before


def test_a_deleted_file_is_missing(manifest, out):
    run_study(manifest, FINAL, cache=out)
    (manifest.parent / "runs/0.npz").unlink()
    assert run_study(manifest, FINAL, cache=out).scores.states[0] == "missing"


def test_another_protocol_or_engine_is_never_served(manifest, out, monkeypatch):
    run_study(manifest, FINAL, cache=out)
    config = load_protocol(FINAL).config
    config["metrics"]["success"]["outcome"]["min_hold"] = 0.71
    assert run_study(manifest, config, cache=out).scores.cached == 0
    assert run_study(manifest, FINAL, cache=out, diagnostics=True).scores.cached == 0
    assert run_study(manifest, FINAL, cache=out).scores.cached == 10
    monkeypatch.setattr(cache, "running_engine", lambda: b"edited")
    assert run_study(manifest, FINAL, cache=out).scores.cached == 0


def test_an_edited_plug_in_metric_is_never_served(manifest, out, tmp_path, monkeypatch):
    source = tmp_path / "peak.py"
    monkeypatch.setattr(load_protocol(FINAL), "outside_sources", [source], raising=False)
    for text, cached in ("A = 1", 0), ("A = 1", 10), ("A = 2", 0):
        source.write_text(text)
        assert run_study(manifest, FINAL, cache=out).scores.cached == cached


def test_the_engine_is_known_by_its_source(tmp_path, monkeypatch):
    shutil.copytree(PACKAGE / "metrics", tmp_path / "metrics")
    monkeypatch.setattr(cache, "_SOURCES", sorted(tmp_path.rglob("*.py")))

    def engine_of_a_process(imported_ns):
        monkeypatch.setattr(cache, "IMPORTED_NS", imported_ns)
        monkeypatch.setattr(cache, "_THIS_PROCESS", os.urandom(16))
        return cache.running_engine()

    before, file = engine_of_a_process(time.time_ns()), tmp_path / "metrics/utils/compare.py"
    assert engine_of_a_process(time.time_ns()) == before
    file.write_text("TOLERANCE = 0.1\n")
    os.utime(file, (0, 0))  # As `cp -p` would.
    after = engine_of_a_process(time.time_ns())
    assert after != before
    # One that imported the package before the edit may run either source.
    assert engine_of_a_process(file.stat().st_ctime_ns - 1) not in (before, after)


def test_a_layout_and_the_files_that_it_reads_are_part_of_the_key(tmp_path, out):
    manifest = save_study(tmp_path, [row("m", "a", file={"object_joint_pos": None})])
    reference = np.load(tmp_path / "runs/0.npz")["ref_object_joint_pos"]
    arrays = {"termination": "absent", "valid_frames": "absent"}
    for name, share, cached in (
        ("p.npz", 0.5, 0),
        ("p.npz", None, 1),
        ("p.npz", 0.25, 0),
        ("q.npz", 1, 0),
    ):
        if share:
            np.savez(tmp_path / "runs" / name, angle=share * reference)
        entry = {"object_joint_pos": {"file": name, "key": "angle"}}
        layout = {"schema_version": 1, "arrays": arrays | entry}
        scores = run_study(manifest, FINAL, cache=out, layout=layout).scores
        assert (scores.cached, scores.column("progress.hold")[0]) == (cached, share or 0.5)


def test_the_order_of_a_layouts_flags_is_part_of_the_key(tmp_path, out):
    flag = np.arange(60) >= 30
    manifest = save_study(tmp_path, [row("m", "a", file={"down": flag, "broke": flag})])
    reasons = set()
    for flags in {"down": "fall", "broke": "crash"}, {"broke": "crash", "down": "fall"}:
        layout = {"schema_version": 1, "arrays": {"termination": {"flags": flags}}}
        layout["arrays"]["valid_frames"] = "absent"
        scores = run_study(manifest, FINAL, cache=out, layout=layout).scores
        reasons.add((scores.cached, scores.failure_reasons[0]))
    assert reasons == {(0, "fall"), (0, "crash")}


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"not a database" * 99,
        lambda content: content[: len(content) // 2],
        lambda content: content[:20000] + bytes(len(content) - 20000),
        lambda content: content.replace(b'"success":false', b'"success":true '),
        lambda content: content.replace(b"CREATE TABLE", b"CREATE \xff\xfeBLE"),
    ],
)
def test_a_damaged_cache_is_scored_again(manifest, out, damage):
    write_study(manifest, FINAL, out)
    first, file = outputs_in(out), out / ".arthoi-cache/results.sqlite"
    file.write_bytes(damage(file.read_bytes()))
    (out / ".arthoi-cache/lock").write_text("damaged too")
    assert write_study(manifest, FINAL, out).scores.cached < 10
    assert outputs_in(out) == first
    assert write_study(manifest, FINAL, out).scores.cached == 10


def test_a_full_disk_keeps_what_was_scored(manifest, out):
    rows, protocols = read_manifest(manifest), [load_protocol(FINAL)]
    run_study(manifest, FINAL, cache=out)
    more = read_manifest(save_study(out / "more", varied_rows(30)))
    with pytest.raises(ArthoiError, match="disk is full"), cache.open_cache(out) as store:
        store._database.execute("PRAGMA max_page_count = 1")  # It may not grow.
        runner.score_rows(rows + more, protocols, store, jobs=1)
    assert run_study(manifest, FINAL, cache=out).scores.cached == 10


def test_two_runs_on_one_folder_take_turns(manifest, out, tmp_path):
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda b: write_study(manifest, FINAL, out, baseline=b), "ab"))
    first, last = sorted(results, key=lambda result: result.scores.cached)
    assert (first.scores.cached, last.scores.cached) == (0, 10)
    write_study(manifest, FINAL, tmp_path / "alone", baseline=last.summary["baseline"])
    assert outputs_in(out) == outputs_in(tmp_path / "alone")


def test_a_run_that_waits_too_long_is_refused(manifest, out, monkeypatch):
    monkeypatch.setattr(cache, "WAIT_SECONDS", 0.01)
    with cache.open_cache(out), pytest.raises(ArthoiError, match="another run is writing"):
        write_study(manifest, FINAL, out)


def test_outputs_are_replaced_as_a_set_and_other_files_are_kept(manifest, out, monkeypatch):
    write_study(manifest, FINAL, out, baseline="a")
    (out / "tables/mine.tex").write_text("mine")
    before = outputs_in(out)
    with monkeypatch.context() as patch:
        patch.setattr(tables, "as_csv", lambda *_: os.write(-1, b""))
        with pytest.raises(ArthoiError, match="cannot be written"):
            write_study(manifest, FINAL, out)
    assert outputs_in(out) == before
    shutil.rmtree(out / ".arthoi-cache")
    write_study(manifest, FINAL, out)
    gone = before.keys() - outputs_in(out).keys()
    assert gone == {f"tables/comparisons.{suffix}" for suffix in ("md", "csv", "tex")}


def test_a_listing_of_outputs_reaches_nothing_outside_the_folder(manifest, out):
    (out / "older/tables").mkdir(parents=True)
    (out / "older/tables/main.md").write_text("older")
    (out.parent / "empty").mkdir()
    (out / ".arthoi-outputs").write_text(
        f"older/tables/main.md\n../data/runs/0.npz\n../empty/x\n{manifest}\n"
    )
    write_study(manifest, FINAL, out)
    assert not (out / "older").exists()
    assert all(map(os.path.exists, (manifest, manifest.parent / "runs/0.npz", out / "../empty")))


def test_the_manifest_is_never_overwritten_and_a_file_is_no_folder(manifest):
    content = manifest.read_bytes()
    manifest = manifest.rename(manifest.with_name("records.jsonl"))
    with pytest.raises(ArthoiError, match="is an input"):
        write_study(manifest, FINAL, manifest.parent)
    with pytest.raises(ArthoiError, match="cannot be written"):
        write_study(manifest, FINAL, manifest)
    assert manifest.read_bytes() == content


def test_the_runner_refuses_private_rows(tmp_path):
    rows = read_manifest(save_study(tmp_path, [row("m", "a", split="private")]))
    with cache.open_cache() as store, pytest.raises(ArthoiError, match="--unseal"):
        runner.score_rows(rows, [load_protocol(FINAL)], store)
