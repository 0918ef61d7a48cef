"""The type of a record: what scoring one rollout under one protocol gives."""

from collections.abc import Mapping
from typing import Any, NotRequired, TypeAlias, TypedDict

RECORD_VERSION = 1

AnyRecord: TypeAlias = Mapping[str, Any]
"""What any evaluator returns. Unlike a `Record`, it may lack keys or have others."""


class ProtocolHeader(TypedDict):
    """What a record says of its protocol."""

    name: str
    """Such as `final_metrics_v1`."""
    status: str
    """`provisional`, `reconstruction`, `published`, or `final` under a gate's lock."""
    signature: str
    """A hash of the settings. Quote it beside a result."""
    primary: str | None
    """The verdict that is the record's `success`."""
    evidence: NotRequired[str]
    """Whether the protocol matches a paper's code, follows its text, or contains guesses."""


class GateResult(TypedDict):
    """One gate of one verdict, with the value that decided it."""

    name: str
    """The `failure_reason` of a rollout that fails here first."""
    clause: str | None
    """The code of the rule in the manual."""
    signal: str
    """The figure or signal that is read, such as `human.error_m`."""
    reduce: str | None
    """How a signal is made one number; None for a figure."""
    value: float | bool | None
    """That number."""
    comparison: str
    """`at_most`, `below`, `at_least`, `above` or `equals`."""
    limit: float | bool | None
    """What the value is compared with."""
    unit: str
    """The unit of the value and of the limit."""
    passed: bool | None
    """None if the gate was skipped or cannot be decided."""
    first_bad_frame: int | None
    """The first frame that counts against the gate, if it reads a signal."""


class Record(TypedDict):
    """The result of one rollout under one protocol. It holds plain JSON values, and no NaN."""

    schema_version: int
    """The version of the record's format."""
    protocol: ProtocolHeader
    """The protocol that made it."""
    success: bool | None
    """The primary verdict; None if the protocol has none, or if it cannot be decided."""
    failure_reason: str | None
    """The termination, or else the first gate that fails; None on success."""
    skipped_gates: list[str]
    """The gates of the primary verdict for which the rollout has no arrays."""
    metrics: dict[str, Any]
    """The figures of each metric, or None without its arrays; under `success`, each verdict."""
    gates: dict[str, list[GateResult]]
    """The gates of each verdict."""
    error: NotRequired[str]
    """Only for an `invalid` row of a batch or a study: why it could not be scored."""
