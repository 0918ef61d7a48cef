"""The figures that a study's tables show for tasks with a goal."""

from pytest_arthoi.study.extensions import Extension, Trait

_REACHED, _HELD = "success.reached.passed", "success.held.passed"
_TIME = "goal.time_to_goal_seconds"

EXTENSION = Extension(
    traits={
        "goal.progress": Trait("Progress", "higher", 0.0, share=True),
        "goal.peak_progress": Trait("Peak progress", "higher", 0.0, share=True),
        _TIME: Trait("Time to goal", "lower"),
        "goal.held_seconds": Trait("Time held", "higher", 0.0),
        "goal_causes.contact_share": Trait("Way by contact", "higher", share=True),
        "goal_causes.motor_share": Trait("Way by a motor", "lower", share=True),
        "goal_causes.environment_share": Trait("Way by the environment", "lower", share=True),
    },
    main=(_REACHED, _HELD, "goal.progress", _TIME),
    compared=(_REACHED, _HELD, "goal.progress"),
    robust=(_HELD, "goal.progress"),
    caption={_TIME: "The time to the goal covers only the rollouts that reached it."},
)
