"""Validated metric protocols."""

from pytest_arthoi.engine.loading import (
    ProtocolSource,
    load_protocol,
    load_protocols,
    shipped_protocols,
)
from pytest_arthoi.engine.protocol import Protocol

__all__ = ["Protocol", "ProtocolSource", "load_protocol", "load_protocols", "shipped_protocols"]
