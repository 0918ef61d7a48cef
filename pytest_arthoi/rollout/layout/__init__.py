"""Layouts: how a foreign file becomes a rollout as it is read."""

from pytest_arthoi.rollout.layout.form import Layout
from pytest_arthoi.rollout.layout.loading import LayoutSource, load_layout

__all__ = ["Layout", "LayoutSource", "load_layout"]
