"""What production calls after each rollout."""

import json
from pathlib import Path

import legacy

from pytest_arthoi import evaluate

PROTOCOL = None  # None is the legacy evaluator.


def publish(rollout):
    record = legacy.score(rollout) if PROTOCOL is None else evaluate(rollout, PROTOCOL)
    Path(rollout).with_name("evaluation.json").write_text(json.dumps(record))
