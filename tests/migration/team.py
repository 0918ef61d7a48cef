"""A team's project folder with small rollouts, and the edits that its people make."""

import json
from pathlib import Path

import numpy as np
import yaml

from pytest_arthoi.conformance.cases import edited
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.migration.conditions import gate_checks

FINAL = "final_metrics_v1"
EXAMPLE = Path(__file__).parents[2] / "examples" / "backend"
CONDITIONS = [f"G{number}" for number in range(1, 9)]
QUICK = ["G1", "G2", "G7", "G8"]
RULE = "The last checkpoint of each run."
THRESHOLD = "success.success_b.human.max_error_m"
MIN_HOLD = "success.outcome.min_hold"
FLIP = "pass_fail:object_joint"
STUDY = ("study", "manifest.csv", "--protocol", "lab.yaml", "--out", "results", "--jobs", 1)
NEXT = "Next: run `arthoi gate`\n"
APPROVE = ("gate", "approve", "--by", "Your Name")

FRAMES = 41
TRAVEL = {
    "locker": 0.9,
    "sideboard": 0.8,
    "dresser": 0.25,
    "desk": 0.2,
    "cabinet": 0.7,
    "linen": 0.28,
}
SEALED = ("cabinet", "linen")
STOPS_HALF_WAY = ("locker", "dresser", "linen")
"""Where the method `clumsy` does so. The old evaluator passes that, and the new one does not."""


def rollout(method="precise", case="locker"):
    return f"{method}/{case}/common_rollout.npz"


PRIVATE = rollout(case="linen")


def save(method, case, share=0.98, *, force_n=5.0, travel=None, old=True):
    """Save a run that makes `share` of its reference's travel, and the old evaluator's verdict."""
    ramp = np.clip((np.arange(FRAMES) - 5) / 20, 0, 1)[:, None]
    joints, required = (travel or TRAVEL[case]) * ramp, np.ones((FRAMES, 1, 1), dtype=bool)
    bodies = np.tile([[0.0, 0.0, 0.9], [0.3, 0.0, 1.2]], (FRAMES, 1, 1))
    bodies[:, 1, :1] -= 0.2 * ramp
    (file := Path(rollout(method, case))).parent.mkdir(parents=True, exist_ok=True)
    np.savez(
        file, fps=20.0, termination="completed", valid_frames=FRAMES, joint_names=["joint"],
        joint_types=["revolute" if TRAVEL[case] > 0.5 else "prismatic"], joint_links=["panel"],
        link_names=["panel"], part_names=["hand"], body_names=["pelvis", "hand"],
        object_joint_pos=share * joints, ref_object_joint_pos=joints,
        object_joint_goal=0.9 * joints[-1], body_pos=bodies + 0.01, ref_body_pos=bodies,
        contact_force=required * force_n, ref_contact=required,
    )  # fmt: skip
    if old:
        verdict = {"success": share >= 0.5, "failure_reason": None if share >= 0.5 else "progress"}
        file.with_name("evaluation.json").write_text(json.dumps(verdict))


def add_method(method, stops_half_way=()):
    lines = []
    for case in TRAVEL:
        save(method, case, 0.55 if case in stops_half_way else 0.98)
        split = "private" if case in SEALED else "visible"
        lines.append(f"{method},{case},0,{case},{rollout(method, case)},{split}\n")
    with Path("manifest.csv").open("a") as manifest:
        manifest.writelines(lines)


def replace(file, old, new):
    text = Path(file).read_bytes().decode()
    assert old in text
    Path(file).write_bytes(text.replace(old, new).encode())


def edit_protocol(changes):
    config = edited(yaml.safe_load(Path("lab.yaml").read_text()), changes)
    Path("lab.yaml").write_text(yaml.safe_dump(config, sort_keys=False))


def edit_gate(changes):
    content = edited({"metrics": yaml.safe_load(Path("gate.yaml").read_text())}, changes)
    Path("gate.yaml").write_text(yaml.safe_dump(content["metrics"]))


def edit_rollout(file, **changes):
    """A change is a function of the array, or None to remove it."""
    with np.load(file) as archive:
        arrays = dict(archive)
    for name, change in changes.items():
        array = arrays.pop(name)
        if change:
            arrays[name] = change(array)
    np.savez(file, **arrays)


def failures(names=CONDITIONS, gate="gate.yaml"):
    """Check some conditions, and return the message of each that is not met."""
    checks, found = gate_checks(Path(gate)), {}
    for name in names:
        try:
            assert "\n" not in checks[name]()
        except ArthoiError as error:
            found[name] = str(error)
            assert "\nNext: " in found[name]
    return found


def failure(name):
    return failures([name])[name]


def line(name):
    return gate_checks("gate.yaml")[name]()


def events():
    return [entry["event"] for entry in json.loads(Path("gate.lock").read_text())["history"]]


def summary():
    return json.loads(Path("results/summary.json").read_text())
