"""Studies: a manifest of rollouts, scored and summarised by intention to treat.

`run_study` loads on first use, so that `study.manifest` loads nothing more.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pytest_arthoi.study.pipeline import StudyOptions as StudyOptions
    from pytest_arthoi.study.pipeline import run_study as run_study

__all__ = ["StudyOptions", "run_study"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.pipeline"), name)
