"""R10: signs that a valid file does not mean what it says, each with the layout line that helps.

They compare the two sides under another reading of the file. None of them changes a record.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.geometry import distances, geodesic_angles
from pytest_arthoi.rollout.validated import Rollout

_MUCH_BETTER = 0.5
"""Another reading is named when it leaves less than this share of the error."""
_SAMPLED_FRAMES = 400
_LAGS = (1, -1, 2, -2, 3, -3)
_MOST_BODIES = 500
_SIGNALS = {"body_pos": 0.02, "object_joint_pos": 0.05}
"""Arrays whose course in time is compared, and the least step, in m or rad, that is a jump."""


class Doubt(NamedTuple):
    kind: str
    message: str
    layout: str
    """What to add to the layout, if the doubt is right."""


def doubts(rollout: Rollout, lag_frames: int = 0) -> list[Doubt]:
    """Return every doubt. `lag_frames` is the lag that the layout has already removed."""
    with np.errstate(all="ignore"):
        sides = _Sides(rollout)
        found = [*sides.restart()]
        found += [*sides.padding(), *sides.scale(), *sides.body_order()]
        return [*found, *sides.quaternion_order(), *sides.timing(lag_frames)]


def _spread(values: Floats) -> float:
    """The mean distance of the rows from their mean, which no constant offset changes."""
    return float(np.abs(values - values.mean(axis=0)).mean())


class _Sides:
    """Each check narrows or reorders what the later ones compare, so one fault hides no other."""

    def __init__(self, rollout: Rollout) -> None:
        self._rollout = rollout
        self._frames = min(rollout.valid_frames, rollout.finite_frames)
        self._order: Any = slice(None)

    def _has(self, name: str) -> bool:
        rollout = self._rollout
        both = rollout.holds(name) and rollout.holds(f"ref_{name}")
        return both and rollout[name].size > 0 and self._frames > 0

    def _rows(self, margin: int = 0, most: int = _SAMPLED_FRAMES) -> Any:
        return np.arange(margin, self._frames - margin, 1 + self._frames // most)

    def _simulated(self, name: str, rows: Any) -> Floats:
        values: Floats = self._rollout[name][rows].astype(np.float64)
        return values[:, self._order] if name.startswith("body_") else values

    def _reference(self, name: str, rows: Any) -> Floats:
        values: Floats = self._rollout[f"ref_{name}"][rows].astype(np.float64)
        return values

    def _flat(self, name: str) -> Floats:
        return self._rollout[name][: self._frames].reshape(self._frames, -1)

    def restart(self) -> Iterator[Doubt]:
        for name in filter(self._has, _SIGNALS):
            values = self._flat(name)
            steps = np.abs(np.diff(values, axis=0)).mean(axis=1)
            around = np.maximum(np.append(0, steps[:-1]), np.append(steps[1:], 0))
            for row in np.flatnonzero((steps > _SIGNALS[name]) & (steps > 4 * around)) + 1:
                wraps = name != "body_pos" and abs(steps[row - 1] - 2 * np.pi) < 1
                if not wraps and np.abs(values[row] - values[0]).mean() < 0.25 * steps[row - 1]:
                    self._frames = int(row)
                    yield Doubt(
                        "restart",
                        f"{name} jumps back to its first pose at row {row}: a new episode seems to "
                        "begin there, and its rows would be scored with the first. Map the flag "
                        f"that marks it, or write `valid_frames: {row}` under `arrays`",
                        "done: {key: KEY, shows_next_episode: true}",
                    )
                    return

    def padding(self) -> Iterator[Doubt]:
        if not self._has("body_pos"):
            return
        values = self._flat("body_pos")
        first = len(values) - int(np.append((values == values[-1]).all(axis=1)[::-1], 0).argmin())
        reference = self._rollout["ref_body_pos"]
        if len(values) - first >= 3 and (reference[first] != reference[len(values) - 1]).any():
            self._frames = first + bool(values[-1].any())
            yield Doubt(
                "padding",
                f"body_pos repeats exactly from row {first} on while the reference moves: these "
                "rows seem to be padding after an early end, and would be scored as if they ran",
                f"arrays: {{valid_frames: {self._frames}}}",
            )

    def scale(self) -> Iterator[Doubt]:
        for name in filter(self._has, _SIGNALS):
            rows, axis = self._rows(), 1 if name == "body_pos" else 0
            simulated, reference = (
                np.median(np.ptp(side(name, rows), axis=axis))
                for side in (self._simulated, self._reference)
            )
            ratio = simulated / reference if reference > 1e-3 else 1
            if ratio > 25:
                unit = "mm" if ratio > 300 else "cm" if axis or ratio > 75 else "deg"
            elif ratio < 1 / 25 if axis else abs(np.degrees(ratio) - 1) < 0.1:
                unit = "m" if axis else "rad"  # A layout has converted what was right.
            else:
                continue
            message = f"{name} spans {ratio:.3g} times as much as its reference: another unit?"
            yield Doubt("unit", message, f"arrays: {{{name}: {{unit: {unit}}}}}")

    def body_order(self) -> Iterator[Doubt]:
        if not self._has("body_pos") or self._rollout["body_pos"].shape[1] > _MOST_BODIES:
            return
        rows = self._rows(most=16)
        simulated, reference = (
            cloud - cloud.mean(axis=1, keepdims=True)
            for cloud in (self._simulated("body_pos", rows), self._reference("body_pos", rows))
        )
        costs = distances(reference[:, :, np.newaxis], simulated[:, np.newaxis]).mean(axis=0)
        as_stored = costs.trace()
        if not np.isfinite(costs).all() or costs.min(axis=1).sum() >= _MUCH_BETTER * as_stored:
            return
        from scipy.optimize import linear_sum_assignment

        bodies, order = linear_sum_assignment(costs)
        if (best := costs[bodies, order].sum()) < _MUCH_BETTER * as_stored:
            self._order = order

            def line(prefix: str, columns: Any) -> str:
                names = [
                    n for n in (f"{prefix}body_pos", f"{prefix}body_quat") if n in self._rollout
                ]
                entries = (f"{name}: {{columns: {columns.tolist()}}}" for name in names)
                return f"arrays: {{{', '.join(entries)}}}"

            yield Doubt(
                "body_order",
                f"the bodies match much better in another order: {1000 * best / len(order):.0f} mm "
                f"apart, against {1000 * as_stored / len(order):.0f}. Give each side's `names`, or "
                "use the line below. If body_names and the root follow the simulation's order, "
                f"write `{line('ref_', order.argsort())}` instead",
                line("", order),
            )

    def quaternion_order(self) -> Iterator[Doubt]:
        for name in filter(self._has, ("body_quat", "object_root_quat", "link_quat")):
            a, b = self._simulated(name, self._rows()), self._reference(name, self._rows())
            as_stored = np.degrees(geodesic_angles(a, b).mean())
            best, side = min(
                (np.degrees(geodesic_angles(np.roll(a, 1, -1), b).mean()), name),
                (np.degrees(geodesic_angles(a, np.roll(b, 1, -1)).mean()), f"ref_{name}"),
            )
            if as_stored > 5 and best < _MUCH_BETTER * as_stored:
                yield Doubt(
                    "quaternion_order",
                    f"{side} matches much better as x, y, z, w: {best:.1f}° apart, "
                    f"against {as_stored:.1f}°",
                    f"arrays: {{{side}: {{order: xyzw}}}}",
                )

    def timing(self, removed: int) -> Iterator[Doubt]:
        rollout, rows = self._rollout, self._rows(margin=max(_LAGS))
        if (name := next(filter(self._has, _SIGNALS), None)) is None or len(rows) < 4:
            return
        simulated = self._simulated(name, rows)
        readings = {lag: rows - lag for lag in (0, *_LAGS)}
        stretch = (rollout.scheduled_frames - 1) / (self._frames - 1)
        errors = {k: _spread(simulated - self._reference(name, at)) for k, at in readings.items()}
        stretched = _spread(simulated - self._reference(name, np.rint(rows * stretch).astype(int)))
        lag = min(errors, key=errors.__getitem__)
        if stretch > 1.1 and stretched < _MUCH_BETTER * errors[lag]:
            yield Doubt(
                "rate",
                f"the {self._frames} simulated rows match the whole reference of "
                f"{rollout.scheduled_frames} much better than its start: another frame rate?",
                f"reference: {{fps: {rollout.fps * stretch:.3g}}}",
            )
        elif errors[0] > 1e-6 and errors[lag] < _MUCH_BETTER * errors[0]:
            frames = f"{abs(lag)} frame{'s' * (abs(lag) > 1)}"
            yield Doubt(
                "lag",
                f"{name} {'lags' if lag > 0 else 'leads'} its reference by {frames}: shifted, "
                f"{errors[lag] / errors[0]:.0%} of the varying error is left. Shift it only if the "
                "log is offset; a controller's own delay belongs in its score",
                f"lag_frames: {removed + lag}",
            )
