"""The protocol for tasks that have a goal and no reference motion."""

NAMES = ("goal_outcome_v1",)
