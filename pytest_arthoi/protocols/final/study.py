"""The figures that a study's tables show under the final protocol."""

from pytest_arthoi.study.extensions import Extension, Trait

_OUTCOME, _HOLD = "success.outcome.passed", ("progress.hold", "sweep_auc")
_LOWER_SHARE = Trait(better="lower", share=True)

EXTENSION = Extension(
    traits={
        "success.success_a.passed": Trait("Success A"),
        "success.success_b.passed": Trait("Success B"),
        "arrival.reached": Trait("Reached", "higher", False, share=True),
        "arrival.late": Trait("Late", None, False, share=True, rare=True),
        "arrival.delay_seconds": Trait("Delay", "lower"),
        "handling.coverage": Trait("Coverage while moving", "higher", share=True),
        "handling.longest_stall_seconds": Trait("Longest stall", "lower"),
        "endpoints.head_start": _LOWER_SHARE,
        "endpoints.final_error": _LOWER_SHARE,
        "endpoints.final_shortfall": _LOWER_SHARE,
        "motor.help_share": Trait("Motor help", "lower", share=True, table="shortcuts"),
        "inactive_joints.drift_rad": Trait("Inactive hinge drift", "lower", table="shortcuts"),
        "inactive_joints.drift_m": Trait("Inactive slide drift", "lower", table="shortcuts"),
    },
    main=(_OUTCOME, "progress.value", "progress.idle_baseline", "arrival.late", *_HOLD),
    compared=("progress.value", *_HOLD),
    robust=_HOLD,
    caption={
        _OUTCOME: "Outcome asks only whether the object got to its goal and stayed there.",
        "arrival.late": "Late: the goal was reached after its phase; progress ignores that.",
    },
    needs_aggregation=True,
)
