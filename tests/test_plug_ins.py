"""Another package adds a metric, a protocol, an importer and a scene. It is in `tests/outside`."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from pytest_arthoi import evaluate

CHECKOUT = Path(__file__).parents[1]
OUTSIDE = CHECKOUT / "tests" / "outside"
PAGE = (CHECKOUT / "docs" / "plug-ins.md").read_text(encoding="utf-8")
STUDY = "study runs/manifest.csv --protocol gentle_v1 --out results"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    source = shutil.copytree(OUTSIDE, folder / "source")  # A build writes beside the source.
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    command = [sys.executable, "-m", "pip", "install", "-q", *offline, "--target", folder / "site"]
    subprocess.run([*command, source], check=True)
    return folder / "site"


@pytest.fixture
def lab(installed, tmp_path, monkeypatch):
    """An empty folder, and processes that see their own copy of the installed package."""
    site = shutil.copytree(installed, tmp_path / "site", ignore=shutil.ignore_patterns("*.pyc"))
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    Path("soft.txt").write_text("10\n30\n10\n10\n")
    Path("hard.txt").write_text("10\n10\n45\n25\n")

    def python(*arguments, status=0):
        done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def arthoi(line, status=0):
        return python("-m", "pytest_arthoi", *line.split(), status=status)

    def another(entries):
        (about := site / "other-1.dist-info").mkdir()
        (about / "METADATA").write_text("Name: other\nVersion: 1\n")
        (about / "entry_points.txt").write_text(entries)

    return SimpleNamespace(site=site, python=python, arthoi=arthoi, another=another)


def peaks():
    lines = Path("results/records.jsonl").read_text().splitlines()
    return [json.loads(line)["metrics"]["peak"]["largest_n"] for line in lines]


def test_the_page_shows_this_package():
    shown = dict(re.findall(r"^```\w+\n# (\S+)\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE))
    assert len(shown) == 5
    assert [name for name, text in shown.items() if text not in (OUTSIDE / name).read_text()] == []


def test_the_commands_of_the_page(lab):
    shutil.copy(OUTSIDE / "pull.yaml", ".")
    printed = [lab.arthoi(line).stdout for line in re.findall(r"^arthoi (.*)", PAGE, re.MULTILINE)]
    assert "Failure (rough): largest of peak.force_n is 45 N, needs ≤ 40 N" in printed[1]
    assert "peak.force_n" in Path("hard.html").read_text(encoding="utf-8")
    assert peaks() == [30, 45]
    estimates = json.loads(Path("results/summary.json").read_text())["estimates"]
    means = {each["metric"]: each["value"] for each in estimates}
    assert [means[x] for x in ("success", "peak.largest_n", "peak.hard_share")] == [
        0.5,
        37.5,
        0.375,
    ]
    assert evaluate("run/common_rollout.npz", "final_metrics_v1")["success"]


def test_the_suite_passes_and_finds_a_wrong_formula(lab):
    line = ["-m", "pytest", "--arthoi-protocol", "gentle_v1", "--arthoi-examples", "3"]
    lab.python(*line, "-k", "settings or orphans")
    Path("scenarios").mkdir()
    shutil.copy(OUTSIDE / "pull.yaml", "scenarios")
    printed = lab.python(*line, "--arthoi-freeze", "--snapshot-update").stdout
    assert re.search(r"PK1 pass \d+ +PK2 pass", printed) and "1 simulated" in printed
    assert Path("golden/settings/gentle_v1.json").is_file()
    source = lab.site / "lab" / "peak.py"
    source.write_text(source.read_text().replace("self.force_n.max()", "self.force_n.mean()"))
    failed = lab.python(*line, "-k", "bump", status=1).stdout
    assert "PK1: The peak is the largest" in failed and "expected 30 N, got 12 N" in failed


def test_an_edited_metric_is_never_served_from_the_cache(lab):
    lab.arthoi("import forces soft.txt hard.txt")
    lab.python(
        "-c",
        f"""if True:
        from pathlib import Path
        from pytest_arthoi import run_study

        def study(**options):
            scores = run_study("runs/manifest.csv", "gentle_v1", cache="results", **options).scores
            return scores.cached, scores.column("peak.largest_n").tolist()

        assert [study(), study()] == [(0, [30, 45]), (2, [30, 45])]
        source = Path({str(lab.site)!r}, "lab", "peak.py")
        source.write_text(source.read_text().replace("force_n.max()", "force_n.max() * 2"))
        # This process still runs the old code. Its workers would load the new one.
        assert study(jobs=2) == (0, [30, 45])
        """,
    )
    lab.arthoi(f"{STUDY} --jobs 2")
    assert peaks() == [60, 90]


def test_a_metric_that_raises_stops_the_study(lab):
    lab.arthoi("import forces soft.txt")
    source = lab.site / "lab" / "peak.py"
    source.write_text(source.read_text().replace("force_n.max()", "forse_n.max()"))
    error = lab.arthoi(STUDY, status=2).stderr
    assert re.fullmatch(r"arthoi: .*npz: the metric 'peak' failed at .*peak.py:20: Attr.*\n", error)


def test_a_broken_package_spoils_only_what_uses_it(lab):
    kinds = ("metrics", "protocols", "importers", "scenes")
    lab.another("".join(f"[arthoi.{kind}]\ngone = nowhere:Gone\n" for kind in kinds))
    lab.arthoi("import forces soft.txt")
    lab.arthoi(STUDY)
    assert "cannot be loaded from nowhere:Gone" in lab.arthoi("import gone", status=2).stderr
    assert "Import text files" in lab.arthoi("import --help").stdout
    lab.python("-m", "pytest", "--arthoi-protocol", "final_metrics_v1", "-k", "door_hover")


@pytest.mark.parametrize(
    ("name", "first"), [("peak", "lab.peak:Peak"), ("completion", "other:Mine")]
)
def test_a_name_that_two_packages_define_is_refused(lab, name, first):
    lab.another(f"[arthoi.metrics]\n{name} = other:Mine\n")
    error = lab.arthoi("score absent.npz --protocol gentle_v1", status=2).stderr
    assert f"two packages define the metric {name!r}: {first} and " in error


def test_a_built_in_name_in_another_package_gets_a_warning(lab):
    taken = {"protocol": "sonic_v1", "importer": "pair", "scene": "door"}
    lab.another("".join(f"[arthoi.{kind}s]\n{name} = other\n" for kind, name in taken.items()))
    done = lab.arthoi("import --help")
    assert "Join rollouts with their reference" in done.stdout
    assert [line.partition(" at other is not used")[0] for line in done.stderr.splitlines()] == [
        f"arthoi: the {kind} {name!r}" for kind, name in taken.items()
    ]


def test_a_protocol_that_states_no_evidence_is_ranked_with_all_others(lab):
    lab.arthoi("import forces soft.txt")
    assert "gentle_v1" in lab.arthoi(STUDY.replace("gentle_v1", "all")).stdout


def test_the_schemas_know_the_package(lab):
    code = "from pytest_arthoi.schemas import json_schema as s; print(s('protocol'), s('record'))"
    schemas = lab.python("-c", code).stdout
    assert "peak.force_n" in schemas and "hard_share" in schemas
