"""A second evaluator of final_metrics_v1 and the legacy protocol, written from the manual.

It shares no code with the engine, and is plain on purpose: lists, and loops over frames.
tests/catalogue makes faulty evaluators by replacing exact pieces of this package's source.
"""

from .record import evaluate

__all__ = ["evaluate"]
