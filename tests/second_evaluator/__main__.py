"""Print a rollout's record as JSON, or exit with status 1 to refuse."""

import argparse
import json
import sys
from pathlib import Path

import yaml

from . import evaluate

parser = argparse.ArgumentParser(prog="python -m tests.second_evaluator", description=__doc__)
parser.add_argument("rollout", type=Path)
parser.add_argument("protocol", type=Path)
arguments = parser.parse_args()
try:
    record = evaluate(arguments.rollout, yaml.safe_load(arguments.protocol.read_bytes()))
except (OSError, ValueError, yaml.YAMLError) as error:
    sys.exit(f"refused: {error}")
print(json.dumps(record, allow_nan=False))
