"""Validated metric protocols."""

from pytest_arthoi.protocol.compiled import Protocol
from pytest_arthoi.protocol.loading import (
    ProtocolSource,
    load_protocol,
    load_protocols,
    shipped_protocols,
)

__all__ = ["Protocol", "ProtocolSource", "load_protocol", "load_protocols", "shipped_protocols"]
