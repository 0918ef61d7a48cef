"""Intervals that take whole clusters as the units of evidence. Here they are called objects.

`cluster_interval` serves one mean. `intervals` serves many at once, and their paired differences.
"""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pytest_arthoi.errors import ArthoiError, unknown_name
from pytest_arthoi.intervals.resampling import Totals, bootstrap_reach, fewest, jackknife_variance
from pytest_arthoi.metrics.utils import Floats

Method: TypeAlias = Literal["jackknife", "bootstrap"]
Kind: TypeAlias = Literal["rate", "rate_difference", "error", "mean"]

NO_VALUES = "no rollout has this figure"
ONE_OBJECT = "one object, and an interval needs two or more"
NO_SPREAD = "no spread between the objects"
UNBOUNDED = "no finite answer, as too few objects differ or the values overflow"

_ROUNDING = 1e-12
_NEAR_AN_END = 0.05


class Intervals(NamedTuple):
    """One entry per figure. `low` and `high` are NaN exactly where `reason` is not empty."""

    value: Floats
    low: Floats
    high: Floats
    reason: NDArray[np.str_]

    def as_json(self) -> list[dict[str, Any]]:
        """Return each figure's four fields, with None for NaN and for no reason."""
        numbers = np.where(np.isnan(self[:3]), None, self[:3]).tolist()  # type: ignore[call-overload]
        return [
            {"value": value, "low": low, "high": high, "reason": reason or None}
            for value, low, high, reason in zip(*numbers, self.reason.tolist(), strict=True)
        ]


def cluster_interval(
    values: ArrayLike,
    clusters: ArrayLike,
    seed: int = 0,
    *,
    confidence: float = 0.95,
    method: Method = "jackknife",
    kind: Kind | None = None,
) -> tuple[float, float] | tuple[None, None]:
    """Compute a study's confidence interval for the mean of some values.

    Args:
        values: One value for each case: its mean over seeds, or its paired difference.
        clusters: Each case's sampling unit, such as its object.
        seed: The seed of the bootstrap.
        confidence: A share between 0 and 1.
        method: `jackknife` or `bootstrap`.
        kind: By default `rate` for values in [0, 1] that touch an end or are all equal, `error` for
            others that are not negative, `rate_difference` for others in [−1, 1], and else `mean`.
            State it for differences, which can all be positive by chance.

    Returns:
        `(low, high)`, or `(None, None)` if there is no interval.
    """
    try:
        column = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ArthoiError(f"values: expected numbers: {error}") from None
    labels = np.asarray(clusters, dtype=str)
    if column.ndim != 1 or column.shape != labels.shape or not column.size:
        raise ArthoiError(
            f"found values of shape {column.shape} and clusters of shape {labels.shape}; "
            "expected two equally long lists that are not empty"
        )
    if not np.isfinite(column).all():
        raise ArthoiError("values: found NaN or infinity; give a failed case its value, such as 0")
    if not 0 < confidence < 1:
        raise ArthoiError(f"confidence: found {confidence!r}, expected a share such as 0.95")
    kind = kind or _kind_of(column)
    for label, name, valid in ("method", method, Method), ("kind", kind, Kind):
        if name not in get_args(valid):
            raise ArthoiError(unknown_name(label, name, get_args(valid)))
    floor, ceiling = _RANGE[kind]
    if column.min() < floor or column.max() > ceiling:
        raise ArthoiError(f"values: kind {kind!r} needs values from {floor:g} to {ceiling:g}")
    names, objects = np.unique(labels, return_inverse=True)
    totals = Totals.of(column[:, None], objects, len(names))
    found = intervals(totals, [kind], confidence=confidence, method=method, seed=seed)
    return (None, None) if found.reason[0] else (float(found.low[0]), float(found.high[0]))


_RANGE = {
    "rate": (0.0, 1.0),
    "rate_difference": (-1.0, 1.0),
    "error": (0.0, np.inf),
    "mean": (-np.inf, np.inf),
}


def _kind_of(values: Floats) -> Kind:
    least, most = values.min(), values.max()
    if least >= 0:
        return "rate" if most <= 1 and (least in (0, most) or most == 1) else "error"
    return "rate_difference" if least >= -1 and most <= 1 else "mean"


@np.errstate(all="ignore")  # Whatever is not finite ends as a null interval with its reason.
def intervals(
    totals: Totals,
    kinds: Sequence[str],
    *,
    minus: Totals | None = None,
    confidence: float = 0.95,
    method: Method = "jackknife",
    seed: int = 0,
) -> Intervals:
    """Return each figure's mean over cases, less that of `minus` on the same objects.

    With V the jackknife's variance over G objects, and t Student's on `degrees_of_freedom`:

        mean             value ± t √V
        error            the same, with t² V / value added above: the term for a log-normal's skew
        rate             Wilson's, with t and n = min(p (1 − p) / V, cases); n = G if V = 0;
                         at least p u to 1 − (1 − p) u, where u = α^(Σ w²)
        rate_difference  value ± max(t √V, (2 s − 1) t² / (G + t²)), s being the share of objects
                         that tie (`share_tied`); s = 1 if V = 0

    With w an object's share of the cases, the study is worth 1 / Σ w² equal objects. With the
    chance α, so many miss a share 1 − u of all objects, which may all fail or all pass.
    Terms that stand in for V take t on G − 1 degrees of freedom.
    Where V > 0, the bootstrap's half width replaces t √V and Wilson's interval.
    Each interval is cut to its kind's range.
    """
    sides = [totals] if minus is None else [totals, minus]
    value = totals.mean if minus is None else totals.mean - minus.mean
    kind = np.asarray(kinds)
    rate, difference = kind == "rate", kind == "rate_difference"
    objects, degrees = fewest(sides)
    t, t_equal = student(np.array([degrees, objects - 1]), confidence)
    error = np.sqrt(jackknife_variance(sides))
    flat = error <= _ROUNDING * np.max([np.abs(side.mean) for side in sides], axis=0)

    reach = t * error if method == "jackknife" else bootstrap_reach(sides, confidence, seed)
    reach = np.where(flat, 0, reach)
    low, high = value - reach, value + reach
    high = np.where(kind == "error", high + reach**2 / value, high)
    size = np.minimum(value * (1 - value) / error**2, totals.cases.sum(axis=0))
    wilson = _wilson(value, *np.where(flat, (objects, t_equal), (size, t)))
    low, high = np.where(rate & (flat | (method == "jackknife")), wilson, (low, high))
    seen = (1 - confidence) ** ((totals.cases / totals.cases.sum(axis=0)) ** 2).sum(axis=0)
    low = np.where(rate, np.minimum(low, value * seen), low)
    high = np.where(rate, np.maximum(high, 1 - (1 - value) * seen), high)
    if difference.any():
        tied = np.where(flat, 1, 2 * share_tied(sides) - 1)
        reach = np.maximum(reach, tied * t_equal**2 / (objects + t_equal**2))
        low, high = np.where(difference, (value - reach, value + reach), (low, high))

    reason = np.select(
        [objects == 0, objects == 1, flat & ~rate & ~difference, ~np.isfinite(high - low)],
        [NO_VALUES, ONE_OBJECT, NO_SPREAD, UNBOUNDED],
        "",
    )
    floor, ceiling = np.array([_RANGE[each] for each in kinds]).T
    low, high = np.clip(low, floor, value), np.clip(high, value, ceiling)
    low, high = np.where(reason == "", (low, high), np.nan)
    return Intervals(value, low, high, reason)


def share_tied(sides: Sequence[Totals]) -> Floats:
    """Return the share at the median difference, or if larger, that with both sides at one end.

    When most objects tie, V rests on a few, and some odd seeds would make it seem near zero.
    """
    means = [side.sums / side.cases for side in sides]
    ordered = np.sort(means[0] - sum(means[1:]), axis=0)  # NaN comes last.
    count = np.count_nonzero(~np.isnan(ordered), axis=0)
    median = np.take_along_axis(ordered, count[None] // 2, axis=0)
    tied = (np.abs(ordered - median) <= _ROUNDING).sum(axis=0)
    if len(means) == 2:
        at_an_end = (np.maximum(*means) <= _NEAR_AN_END) | (np.minimum(*means) >= 1 - _NEAR_AN_END)
        tied = np.maximum(tied, at_an_end.sum(axis=0))
    return np.asarray(tied / np.maximum(count, 1))


def student(degrees: NDArray[Any], confidence: float) -> Floats:
    """Return Student's two-sided quantile for each number of degrees of freedom."""
    if degrees.max() < 1:
        return np.full(degrees.shape, np.nan)
    from scipy.special import stdtrit  # costs more than scoring a small study

    distinct, index = np.unique(degrees.ravel(), return_inverse=True)
    return np.asarray(stdtrit(distinct, (1 + confidence) / 2)[index].reshape(degrees.shape))


def _wilson(rate: Floats, size: Floats, t: Floats) -> tuple[Floats, Floats]:
    pull = t**2 / size
    centre = (rate + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return centre - reach, centre + reach
