"""Forces that were saved with a sign. The format holds their size."""

from collections.abc import Iterator

import numpy as np

from pytest_arthoi.rollout.checks.doubt import Doubt, Sides

_FORCES = ("contact_force", "part_force", "environment_force")
_NOISE_N = 0.5
_LARGEST_NOISE_N = 2.0
_LEAST_VALUES = 3


def negative_forces(sides: Sides) -> Iterator[Doubt]:
    """Negate an array that is negative throughout. Doubt one that is so in a large part."""
    rollout = sides.rollout
    for name in _FORCES:
        if not rollout.holds(name) or not (forces := rollout[name][: sides.frames]).size:
            continue
        if (lowest := forces.item(forces.argmin())) >= -_NOISE_N:
            continue
        highest, line = forces.item(forces.argmax()), f"arrays: {{{name}: {{absolute: true}}}}"
        clear = max(_NOISE_N, 0.05 * -lowest)
        if highest <= clear and np.count_nonzero(forces < -clear) >= _LEAST_VALUES:
            rollout.replace(name, np.abs(rollout[name]))
            yield Doubt("force_sign", f"{name} is negative; its size is scored", line, mended=True)
            continue
        # Noise around zero is as often positive, and small beside the forces of real contact.
        clear = max(_LARGEST_NOISE_N, 0.25 * highest)
        pulls, pushes = (np.count_nonzero(side > clear, axis=0) for side in (-forces, forces))
        if ((pulls >= _LEAST_VALUES) & (4 * pulls > pushes)).any():
            yield Doubt(
                "force_sign",
                f"{name} runs from {lowest:.4g} to {highest:.4g} N, but the size of a force is "
                "never negative, and a negative value would count as no contact",
                line,
            )
