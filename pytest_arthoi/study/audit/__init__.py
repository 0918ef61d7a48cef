"""Which verdicts would change if a team switched evaluators.

audit = run_audit("manifest.csv", "stored", "final_metrics_v1")
audit.matrix["pass_fail"], audit.causes, audit.flips[0].deciding
"""

from pytest_arthoi.study.audit.comparison import AuditOptions, run_audit
from pytest_arthoi.study.audit.result import Audit, Flip
from pytest_arthoi.study.audit.sides import STORED, Function

__all__ = ["STORED", "Audit", "AuditOptions", "Flip", "Function", "run_audit"]
