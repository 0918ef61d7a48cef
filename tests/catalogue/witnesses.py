"""For each fault, an input on which it shows: `python -m tests.catalogue.witnesses` finds them.

A witness is the seed of a generated input, or the label of an edited protocol. The command keeps
those in witnesses.json that still hold, so run it after adding a fault or changing the generator.
"""

import json
import sys
import tempfile
from functools import cache
from pathlib import Path

from tests import second_evaluator
from tests.catalogue import FAULTS
from tests.catalogue.inputs import (
    FINAL,
    REFUSED,
    answer,
    differences,
    edited_protocols,
    random_input,
    shipped,
)

STORE = Path(__file__).with_name("witnesses.json")
# The shipped protocol scores this seed's rollout, which is completed.
USABLE_SEED = 1
SEEDS = range(3000)
edits = cache(edited_protocols)


@cache
def case(witness, name, folder):
    """A witness's rollout and protocol, and the right answer."""
    if isinstance(witness, str):
        path, protocol = random_input(USABLE_SEED, name, folder)[0], edits()[witness]
    else:
        path, protocol = random_input(witness, name, folder)
    return path, protocol, answer(second_evaluator.evaluate, path, protocol)


def shows(fault, witness, folder):
    """Whether the fault gives another record or refusal there. A crash does not count."""
    path, protocol, expected = case(witness, fault.protocol, folder)
    evaluate = fault.build()
    try:
        if "globals()" in fault.wrong:  # It keeps state, and needs an earlier call.
            answer(evaluate, case(USABLE_SEED, FINAL, folder)[0], shipped(FINAL))
        found = evaluate(path, protocol)
    except Exception as error:
        return expected != REFUSED and type(error).__name__ in ("ProtocolError", "RolloutError")
    return bool(differences(expected, found))


def main():
    stored, found = json.loads(STORE.read_bytes()), {}
    with tempfile.TemporaryDirectory() as folder:
        for fault in FAULTS:
            known = [stored[fault.name]] if fault.name in stored else []
            candidates = [*known, *(edits() if fault.clauses[0][0] == "C" else []), *SEEDS]
            witness = next((w for w in candidates if shows(fault, w, Path(folder))), None)
            if witness is not None:
                found[fault.name] = witness
    STORE.write_text(json.dumps(found, indent=0) + "\n", encoding="utf-8")
    if hidden := [fault.name for fault in FAULTS if fault.name not in found]:
        sys.exit(f"no input shows {', '.join(hidden)}")


if __name__ == "__main__":
    main()
