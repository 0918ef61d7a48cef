"""Controls: rollouts that are derived from a case's reference, and whose right verdict is known."""

from pytest_arthoi.study.controls.checking import run_controls
from pytest_arthoi.study.controls.result import CaseResult, Cell, Controls

__all__ = ["CaseResult", "Cell", "Controls", "run_controls"]
