"""Score, test and audit rollouts of simulated humanoids that open doors and drawers.

Names load on first use: pytest imports this package in every run of every user.
"""

from importlib import import_module
from time import time_ns
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"
IMPORTED_NS = time_ns()  # A study's cache distrusts source that was edited after this.

if TYPE_CHECKING:
    from pytest_arthoi.batch import evaluate_batch as evaluate_batch
    from pytest_arthoi.batch.result import Batch as Batch
    from pytest_arthoi.conformance.cases import Case as Case
    from pytest_arthoi.conformance.contract import Suite as Suite
    from pytest_arthoi.conformance.laws import Law as Law
    from pytest_arthoi.conformance.sketch import sketch as sketch
    from pytest_arthoi.engine import Protocol as Protocol
    from pytest_arthoi.engine import load_protocol as load_protocol
    from pytest_arthoi.engine.record import GateResult as GateResult
    from pytest_arthoi.engine.record import ProtocolHeader as ProtocolHeader
    from pytest_arthoi.engine.record import Record as Record
    from pytest_arthoi.errors import ArthoiError as ArthoiError
    from pytest_arthoi.errors import MetricError as MetricError
    from pytest_arthoi.errors import ProtocolError as ProtocolError
    from pytest_arthoi.errors import RolloutError as RolloutError
    from pytest_arthoi.evaluation import evaluate_physics_rollout as evaluate_physics_rollout
    from pytest_arthoi.intervals import cluster_interval as cluster_interval
    from pytest_arthoi.metric import evaluate as evaluate
    from pytest_arthoi.metric_base import Metric as Metric
    from pytest_arthoi.metric_base import Settings as Settings
    from pytest_arthoi.metric_base import figure as figure
    from pytest_arthoi.metric_base import signal as signal
    from pytest_arthoi.report.audit_page import write_audit as write_audit
    from pytest_arthoi.report.tables import write_study as write_study
    from pytest_arthoi.report.view import write_view as write_view
    from pytest_arthoi.rollout.importing.logs import save_rollouts as save_rollouts
    from pytest_arthoi.rollout.recorder import Recorder as Recorder
    from pytest_arthoi.rollout.recorder.from_run import reference_from as reference_from
    from pytest_arthoi.rollout.recorder.wrapper import RecordedEnv as RecordedEnv
    from pytest_arthoi.rollout.recorder.wrapper import record_episodes as record_episodes
    from pytest_arthoi.simulation.stage import Channel as Channel
    from pytest_arthoi.simulation.stage import Scene as Scene
    from pytest_arthoi.simulation.stage import Stage as Stage
    from pytest_arthoi.study import run_study as run_study
    from pytest_arthoi.study.audit import run_audit as run_audit
    from pytest_arthoi.study.controls import run_controls as run_controls
    from pytest_arthoi.study.extensions import Extension as Extension
    from pytest_arthoi.study.extensions import Trait as Trait
    from pytest_arthoi.study.result import StudyResult as StudyResult

_MODULE_OF = {
    "ArthoiError": "errors",
    "Batch": "batch.result",
    "Case": "conformance.cases",
    "Channel": "simulation.stage",
    "Extension": "study.extensions",
    "GateResult": "engine.record",
    "Law": "conformance.laws",
    "Metric": "metric_base",
    "MetricError": "errors",
    "Protocol": "engine",
    "ProtocolError": "errors",
    "ProtocolHeader": "engine.record",
    "Record": "engine.record",
    "RecordedEnv": "rollout.recorder.wrapper",
    "Recorder": "rollout.recorder",
    "RolloutError": "errors",
    "Scene": "simulation.stage",
    "Settings": "metric_base",
    "Stage": "simulation.stage",
    "StudyResult": "study.result",
    "Suite": "conformance.contract",
    "Trait": "study.extensions",
    "cluster_interval": "intervals",
    "evaluate": "metric",
    "evaluate_batch": "batch",
    "evaluate_physics_rollout": "evaluation",
    "figure": "metric_base",
    "load_protocol": "engine",
    "record_episodes": "rollout.recorder.wrapper",
    "reference_from": "rollout.recorder.from_run",
    "run_audit": "study.audit",
    "run_controls": "study.controls",
    "run_study": "study",
    "save_rollouts": "rollout.importing.logs",
    "signal": "metric_base",
    "sketch": "conformance.sketch",
    "write_audit": "report.audit_page",
    "write_study": "report.tables",
    "write_view": "report.view",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
