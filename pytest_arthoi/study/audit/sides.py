"""What can stand on either side of an audit."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeAlias

from pytest_arthoi.engine import Protocol, ProtocolSource, load_protocol
from pytest_arthoi.errors import ProtocolError

STORED: Literal["stored"] = "stored"
COLUMN = "column:"


class Function(NamedTuple):
    """Your evaluator: `call(path, protocol)` returns a record, or raises to refuse the rollout."""

    call: Callable[[str, dict[str, Any]], object]
    """The function. It gets the rollout's path and the protocol."""
    protocol: ProtocolSource
    """What it is given, as a plain dict."""
    label: str = "function"
    """Its name in the outputs."""


Side: TypeAlias = Protocol | Function | str
"""The text is `stored` or `column:NAME`."""


def load_side(source: ProtocolSource | Function) -> Side:
    """Return the side with its protocol loaded. A protocol needs a verdict."""
    if isinstance(source, str) and (source == STORED or source.startswith(COLUMN)):
        return source
    if isinstance(source, Function):
        return source._replace(protocol=load_protocol(source.protocol))
    return load_with_verdict(source, "audit")


def load_with_verdict(source: ProtocolSource, purpose: str) -> Protocol:
    """Load a protocol, and refuse one that gives no verdict."""
    protocol = load_protocol(source)
    if protocol.primary is None:
        raise ProtocolError(f"{protocol.name} gives no verdict, so there is nothing to {purpose}")
    return protocol


def describe_side(side: Side) -> dict[str, str]:
    """Return a side as `audit.json` names it."""
    if isinstance(side, str):
        return {"kind": STORED if side == STORED else "column", "name": side}
    if isinstance(side, Function):
        given = load_protocol(side.protocol)
        return {"kind": "function", "name": side.label, "given": f"{given.name} {given.signature}"}
    header = {"name": side.name, "signature": side.signature, "status": side.status}
    return {"kind": "protocol"} | header | ({"evidence": side.evidence} if side.evidence else {})
