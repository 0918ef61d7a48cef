"""`arthoi import pair`"""

from pytest_arthoi.cli.log_import import (
    Case,
    Condition,
    Logs,
    Method,
    Object,
    Out,
    Reference,
    Replace,
    Seed,
    run_import,
)
from pytest_arthoi.cli.options import LayoutOption, UrdfOption


def pair(
    logs: Logs,
    out: Out,
    method: Method,
    case: Case,
    object: Object,
    reference: Reference = None,
    layout: LayoutOption = None,
    urdf: UrdfOption = None,
    condition: Condition = "",
    seed: Seed = 0,
    replace: Replace = False,
) -> None:
    """Join rollouts with their reference, which is in another file. Columns are matched by name."""
    from pytest_arthoi.rollout.importing.folder import Destination
    from pytest_arthoi.rollout.importing.logs import Reading, combined

    both = combined(layout, reference)
    to = Destination(out, method, case, object, condition, seed, replace)
    run_import(logs, to, Reading(lambda _: both, urdf))
