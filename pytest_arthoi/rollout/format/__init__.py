"""`common_rollout.npz`, version 1. Each module here lists the arrays of one family of protocols."""

import pkgutil
from importlib import import_module

from pytest_arthoi.rollout.format.spec import Spec

ROLLOUT_FILE = "common_rollout.npz"
SCHEMA_VERSION = 1
MAX_FRAMES = 2_000_000
MAX_DECODED_BYTES = 2 << 30

TERMINATIONS = ("completed", "fall", "early_termination", "crash", "timeout", "success")
JOINT_TYPES = {
    "revolute": "revolute",
    "continuous": "continuous",
    "prismatic": "prismatic",
    "hinge": "revolute",
    "slide": "prismatic",
}
CHECKS = (
    "flags", "root", "up_axis", "unit", "force_sign", "padding", "restart", "first_row",
    "world_frame", "body_order", "quaternion_order", "rate", "lag",
)  # fmt: skip
"""The checks of what a file means. `skip_checks` takes these names, or `all`."""
UP_AXES = {"z": 2, "y": 1}

ARRAYS: dict[str, Spec] = {
    name: spec
    for module in pkgutil.iter_modules(__path__)
    for name, spec in getattr(import_module(f"{__name__}.{module.name}"), "ARRAYS", {}).items()
}
