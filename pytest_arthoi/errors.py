"""Errors that mean "this input cannot be used". A failed rollout is no error: it gets a record."""

from collections.abc import Iterable


class ArthoiError(ValueError):
    """Unusable input. The command line prints the message and exits with status 2."""


class RolloutError(ArthoiError):
    """A rollout, or the layout or task file that goes with it, cannot be scored."""


class ProtocolError(ArthoiError):
    """A protocol cannot be found, read or understood."""


class MetricError(ArthoiError):
    """A metric of another package has a mistake. A study stops: the method is not at fault."""


class MemoryLackError(ArthoiError, MemoryError):
    """A valid file does not fit in memory. It is no `RolloutError`: a study must not count it."""

    def __str__(self) -> str:
        return (
            f"{super().__str__()}: there is not enough free memory to read it; "
            "use fewer workers, or a machine with more"
        )


def unknown_name(kind: str, name: object, valid: Iterable[object]) -> str:
    """Word the message for a name that does not exist, listing those that do."""
    return f"unknown {kind} {name!r}; valid: {', '.join(map(str, valid)) or 'none'}"
