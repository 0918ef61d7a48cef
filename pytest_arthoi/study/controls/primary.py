"""The primary verdict alone, without the other verdicts and the figures of a record."""

from collections.abc import Sequence

import numpy as np

from pytest_arthoi.engine import Protocol
from pytest_arthoi.engine.measurements import Shared
from pytest_arthoi.engine.verdicts import Verdict, decide
from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metric import measure
from pytest_arthoi.rollout.validated import Rollout


@np.errstate(all="ignore")
def primary_verdicts(rollout: Rollout, protocols: Sequence[Protocol]) -> list[Verdict]:
    """Return each protocol's verdict. One that refuses the rollout is undecided, and says why."""
    shared: Shared = {}
    verdicts = []
    for protocol in protocols:
        try:
            rules = protocol.rules[str(protocol.primary)] or ()
            verdicts.append(decide(rules, measure(rollout, protocol, shared)))
        except RolloutError as error:
            verdicts.append(Verdict(None, f"a refusal ({error})", []))
    shared.clear()  # The metrics point back at it, and would keep the arrays.
    return verdicts
