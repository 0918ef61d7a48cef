"""Print a rollout's record as JSON, or exit with status 1 to refuse.

python -m tests.second_evaluator [ROLLOUT PROTOCOL]

Without arguments, it answers each line of its input with one line.
"""

import json
import sys
from pathlib import Path

import yaml

from . import evaluate


def scored(rollout, protocol, parse=json.loads):
    try:
        return evaluate(Path(rollout), parse(Path(protocol).read_bytes()))
    except (OSError, ValueError, yaml.YAMLError) as error:
        return {"error": str(error)}


if sys.argv[1:]:
    record = scored(*sys.argv[1:], yaml.safe_load)
    if "error" in record:
        sys.exit(f"refused: {record['error']}")
    print(json.dumps(record, allow_nan=False))
else:
    for line in sys.stdin:
        print(json.dumps(scored(**json.loads(line)), allow_nan=False), flush=True)
