"""The team's aggregator: from a manifest and each rollout's evaluation.json to a table."""

import csv
import json
from collections import defaultdict
from pathlib import Path
from statistics import fmean, stdev

from scipy.stats import t


def aggregate(manifest, baseline="baseline"):
    with Path(manifest).open(newline="") as lines:
        rows = [row | figures_of(Path(manifest).parent, row) for row in csv.DictReader(lines)]
    table = {}
    for method, own in grouped(rows, "method").items():
        by_type = grouped([row for row in own if row["error"] is not None], "motion_type")
        table[method] = {
            "success": mean_over_cases(own, "success"),
            "coverage": mean_over_cases(own, "coverage"),
            "joint_error": {kind: mean_over_cases(x, "error") for kind, x in by_type.items()},
            "difference": paired_interval(own, grouped(rows, "method")[baseline]),
        }
    return table


def figures_of(folder, row):
    file = (folder / row["rollout"]).with_name("evaluation.json")
    if not file.exists():
        return {"success": 0, "coverage": 0, "error": None}
    record = json.loads(file.read_text())
    return {
        "success": record["success"],
        "coverage": record["metrics"]["completion"]["coverage"],
        "error": record["metrics"]["object_motion"]["active_position_mae"],
    }


def grouped(rows, column):
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups


def mean_over_cases(rows, figure):
    return fmean(fmean(row[figure] for row in case) for case in grouped(rows, "case").values())


def paired_interval(ours, theirs):
    """A 95 % t interval of the difference in success, with one value for each object."""
    ours, theirs = grouped(ours, "object"), grouped(theirs, "object")
    gains = [
        mean_over_cases(ours[name], "success") - mean_over_cases(theirs[name], "success")
        for name in ours
    ]
    half = t.ppf(0.975, len(gains) - 1) * stdev(gains) / len(gains) ** 0.5
    return {"low": fmean(gains) - half, "high": fmean(gains) + half}
