"""Time rivals in turns within one run, so that a noisy machine slows them alike."""

import time
from collections.abc import Callable


def best_seconds(*rivals: Callable[[], object], budget_s: float = 2.0) -> list[float]:
    """Return each function's shortest time over at least three rounds, after one to warm up."""
    for rival in rivals:
        rival()
    best = [float("inf")] * len(rivals)
    rounds, deadline = 0, time.perf_counter() + budget_s
    while rounds < 3 or time.perf_counter() < deadline:
        for index, rival in enumerate(rivals):
            start = time.perf_counter()
            rival()
            best[index] = min(best[index], time.perf_counter() - start)
        rounds += 1
    return best


def show(
    label: str, value: float, *, at_most: float | None = None, at_least: float | None = None
) -> None:
    """Print one figure beside its target."""
    target = ""
    if at_most is not None:
        target = f"target ≤ {at_most:g}{'' if value <= at_most else '  MISSED'}"
    if at_least is not None:
        target = f"target ≥ {at_least:g}{'' if value >= at_least else '  MISSED'}"
    print(f"{label:<72}{value:>10.2f}  {target}", flush=True)
