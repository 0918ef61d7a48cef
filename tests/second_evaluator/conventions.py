"""The manual's conventions: comparisons, means over nothing, runs, and the two refusals."""

TOLERANCE = 1e-9


class ProtocolError(ValueError):
    """The protocol is refused."""


class RolloutError(ValueError):
    """The rollout is refused."""


def at_most(value, limit):
    return value <= limit + TOLERANCE


def at_least(value, limit):
    return value >= limit - TOLERANCE


def exceeds(value, limit):
    return not at_most(value, limit)


def mean(values):
    values = list(values)
    return sum(values) / len(values) if values else None


def median(values):
    ordered = sorted(values)
    return (ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2


def clip(value):
    return min(max(value, 0.0), 1.0)


def span(first, last):
    """The frames of [first, last], with both ends."""
    return range(first, last + 1)


def longest_run(flags):
    """The largest number of true flags in a row."""
    longest = current = 0
    for flag in flags:
        current = current + 1 if flag else 0
        longest = max(longest, current)
    return longest
