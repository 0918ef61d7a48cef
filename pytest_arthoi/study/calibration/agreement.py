"""How well yes-or-no answers agree, beyond what chance gives."""

from collections.abc import Iterable, Sequence
from typing import Any


def cohen(pairs: Iterable[tuple[bool, bool]]) -> dict[str, Any]:
    """Return the count, the share p_o that agree, and Cohen's κ = (p_o − p_e) / (1 − p_e).

    p_e = ab + (1 − a)(1 − b), with a and b the two sides' shares of yes. κ is null if p_e is 1.
    """
    listed = list(pairs)
    if not (count := len(listed)):
        return {"rollouts": 0, "agreement": None, "kappa": None}
    observed = sum(first == second for first, second in listed) / count
    a, b = (sum(side) / count for side in zip(*listed, strict=True))
    chance = a * b + (1 - a) * (1 - b)
    kappa = (observed - chance) / (1 - chance) if chance < 1 else None
    return {"rollouts": count, "agreement": observed, "kappa": kappa}


def krippendorff(units: Iterable[Sequence[bool]]) -> dict[str, Any]:
    """Return the agreement among any number of raters, each of whom may skip rollouts.

    Over the rollouts with m ≥ 2 answers, y of them yes, and with n answers in all, Y of them yes:
    α = 1 − (n − 1) Σ y (m − y) / (m − 1) / (Y (n − Y)). It is null if all answers are the same.
    """
    counts = [(len(unit), sum(unit)) for unit in units if len(unit) > 1]
    if not counts:
        return {"rollouts": 0, "agreement": None, "alpha": None}
    answers, yes = map(sum, zip(*counts, strict=True))
    split = sum(y * (m - y) / (m - 1) for m, y in counts)
    alpha = 1 - (answers - 1) * split / (yes * (answers - yes)) if 0 < yes < answers else None
    return {"rollouts": len(counts), "agreement": 1 - 2 * split / answers, "alpha": alpha}


def majority(answers: Sequence[bool]) -> bool | None:
    """Return what more than half say, or None for a tie."""
    lead = 2 * sum(answers) - len(answers)
    return lead > 0 if lead else None
