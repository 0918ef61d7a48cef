"""R5 screens the reference alone. So a layout that mends only that side would pass unnoticed."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.axes import UNITS
from pytest_arthoi.rollout.layout.form import LayoutForm

_SAMPLED_FRAMES = 64


def check_both_converted(form: LayoutForm, arrays: Mapping[str, NDArray[Any]]) -> None:
    """Refuse a simulated array with no unit that matches its reference once it gets that one's."""
    for name in ("body_pos", "object_joint_pos"):
        own, twin = form.arrays.get(name), form.arrays.get(f"ref_{name}")
        if not (twin and twin.unit) or (own and own.unit) or not {name, f"ref_{name}"} <= {*arrays}:
            continue
        rows = np.s_[: len(arrays[name]) : 1 + len(arrays[name]) // _SAMPLED_FRAMES]
        simulated, reference = (arrays[key][rows].ravel() for key in (name, f"ref_{name}"))
        for unit in twin.unit:
            if (per_si := UNITS[unit][1]) == 1:
                continue
            with np.errstate(all="ignore"):
                error = np.abs(simulated.astype(np.float64) / per_si - reference).sum()
            if error < 0.5 * np.abs(reference).sum():
                raise RolloutError(
                    f"{name} is in {unit} like its reference, but the layout converts only "
                    f"ref_{name}; add `{name}: {{unit: {unit}}}`"
                )
