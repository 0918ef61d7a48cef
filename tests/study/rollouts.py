"""Small studies whose figures can be worked by hand."""

import csv
import json
import re

import numpy as np

FINAL = "final_metrics_v1"
GOALS = {"revolute": 1.0, "prismatic": 0.3}


def save_rollout(path, share=1.0, kind="revolute", frames=60, off_m=0.0, **changes):
    """The joint goes `share` of the way, so progress and hold are `share`. 0.8 passes; 0.6 fails.

    The reference rests for 10 frames and reaches its goal at frame 25. The body is `off_m` off.
    """
    reference = GOALS[kind] * np.clip((np.arange(frames) - 10) / 15, 0, 1)[:, None]
    body = np.tile([0.0, 0.0, 1.0], (frames, 1, 1))
    arrays = {
        "fps": 30.0,
        "joint_names": ["joint"],
        "joint_types": [kind],
        "joint_links": ["panel"],
        "link_names": ["panel"],
        "part_names": ["hand"],
        "body_names": ["pelvis"],
        "ref_object_joint_pos": reference,
        "object_joint_pos": share * reference,
        "ref_body_pos": body,
        "body_pos": body + np.array([off_m, 0, 0]),
        "ref_contact": np.ones((frames, 1, 1), bool),
        "contact_force": np.full((frames, 1, 1), 5.0),
    } | changes
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez(path, **{name: value for name, value in arrays.items() if value is not None})
    return path


def row(method, case, seed=0, share=1.0, *, file=None, **columns):
    """A manifest's row. `file` holds more arguments for `save_rollout`; share None is no file."""
    cells = {"method": method, "case": case, "seed": seed, "object": f"{case}_object"} | columns
    return cells, None if share is None else {"share": share, **(file or {})}


def save_study(folder, rows):
    """Write the files and the manifest of these `row`s, and return the manifest's path."""
    folder.mkdir(parents=True, exist_ok=True)
    lines = []
    for number, (cells, file) in enumerate(rows):
        lines.append({"rollout": f"runs/{number}.npz"} | cells)
        if file is not None:
            save_rollout(folder / lines[-1]["rollout"], **file)
    with (folder / "manifest.csv").open("w", newline="", encoding="utf-8") as stream:
        writer = csv.DictWriter(stream, list(dict.fromkeys(key for line in lines for key in line)))
        writer.writeheader()
        writer.writerows(lines)
    return folder / "manifest.csv"


def varied_rows(count):
    """Two methods on five objects, with shares that differ from row to row."""
    shares = np.random.default_rng(0).uniform(0.4, 1, count)
    return [row("ab"[n % 2], f"c{n // 2 % 5}", n // 10, shares[n]) for n in range(count)]


def one(rows, **wanted):
    """Return the only row that has these values, over all conditions and types unless stated."""
    wanted = {key: "all" for key in ("condition", "motion_type") if key in rows[0]} | wanted
    (found,) = [row for row in rows if wanted.items() <= row.items()]
    return found


def records_in(out):
    return [json.loads(line) for line in (out / "records.jsonl").read_text().splitlines()]


def outputs_in(out):
    """Return each output's content by name, without the report's path from `out` to the data."""
    names = (file.relative_to(out) for file in out.rglob("*") if file.is_file())
    return {
        str(name): re.sub(rb'"folder":"[^"]*"', b"", (out / name).read_bytes())
        for name in names
        if not name.parts[0].startswith(".arthoi")
    }
