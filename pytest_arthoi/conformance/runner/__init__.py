"""The suite as pytest sees it: options, collection, and the closing summary."""

from pytest_arthoi.conformance.runner.hooks import Runner

__all__ = ["Runner"]
