"""How a paper turns rollouts into the figures of its tables, stated so that a study can too."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from pytest_arthoi.errors import unknown_name
from pytest_arthoi.metric_base.settings import Positive
from pytest_arthoi.storage.config import Model


class PaperFigure(Model):
    """One column of the paper's table. The steps apply in the order of the fields.

    A *task* is one case of one method under one condition, and its *trials* are its seeds.
    """

    name: Annotated[str, Field(pattern=r"^\w+$")]
    """The column's name."""
    figure: str
    """`success`, `success.<verdict>`, or a path under the record's `metrics`."""
    better: Literal["higher", "lower"]
    """Which direction is better."""
    if_missing: float | None = None
    """What a missing or invalid rollout counts as. By default a verdict fails, and any other figure
    is left out."""
    min_seconds: Positive | None = None
    """The paper drops a rollout whose `Paper.duration` is below this."""
    keep: Literal["all", "successes", "common_successes", "best_trial", "any_trial"] = "all"
    """Which rollouts the paper keeps.

    `successes`: those whose `success` is true. `common_successes`: those successes whose case and
    condition every compared method passes in at least one trial. `best_trial`: per task, the trial
    with the longest `Paper.duration`; among equals a success, then by `Paper.tie_break`, then the
    first seed. `any_trial`: per task, the trial with the best value of this figure, so one success
    makes the task one.
    """
    unit: Literal["trial", "frame", "task", "object"] = "trial"
    """What has equal weight: each rollout, each frame, each task's mean, or each object's mean."""
    frames: str = "completion.valid_frames"
    """The figure that holds a rollout's weight: with the unit `frame` or, if it is stated, within
    each task or object."""
    differences: Literal[0, 1, 2] = 0
    """A rollout weighs this many frames less: 1 for a velocity, and 2 for an acceleration."""
    ratio_above: Annotated[float, Field(ge=0, le=1)] | None = None
    """With the unit `task`: a task counts as 1 if its mean is above this, and else as 0."""
    conditions: Literal["mean", "worst"] = "mean"
    """The figure is taken per condition; then their mean, or the worst of them by `better`."""
    deviation: bool = False
    """Whether the paper also gives the standard deviation over its units."""

    @model_validator(mode="after")
    def _options_fit_the_unit(self) -> Self:
        if self.ratio_above is not None and self.unit != "task":
            raise ValueError("`ratio_above` goes with `unit: task`")
        if self.weighs_frames and self.unit == "trial":
            raise ValueError("`frames` goes with `unit: frame`, `task` or `object`")
        if self.differences and not self.weighs_frames:
            raise ValueError("`differences` goes with `unit: frame`")
        return self

    @property
    def weighs_frames(self) -> bool:
        """Whether a longer rollout weighs more."""
        return self.unit == "frame" or "frames" in self.model_fields_set


class Paper(Model):
    """The section `metrics.paper` of a protocol in the general form."""

    duration: str | None = None
    """The figure, in seconds, that `min_seconds` and `best_trial` read."""
    tie_break: list[str] = Field(default_factory=list)
    """Of equally long trials, the best has the smallest sum of these figures."""
    figures: Annotated[list[PaperFigure], Field(min_length=1)]
    """The first is the paper's headline."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        names = [figure.name for figure in self.figures]
        for figure in self.figures:
            if names.count(figure.name) > 1:
                raise ValueError(f"two figures have the name {figure.name!r}; rename one")
            if self.duration is None and (figure.min_seconds or figure.keep == "best_trial"):
                raise ValueError(f"{figure.name} reads a duration; add `duration: <a figure in s>`")
        return self

    def mismatch(self, units: Mapping[str, str]) -> str | None:
        """Say what does not fit a record whose numbers have these paths and units."""
        for path in self.paths:
            if path not in units:
                return unknown_name("reported figure", path, units)
            if units[path].startswith("joint"):
                return f"{path} is in rad or m, which must not meet in one mean"
        if self.duration and units[self.duration] != "s":
            return f"duration: {self.duration} is not in seconds"
        for figure in self.figures:
            if figure.keep.endswith("successes") and "success" not in units:
                return f"{figure.name} keeps {figure.keep}, but the protocol has no verdict"
        return None

    @property
    def paths(self) -> list[str]:
        """Everything that the aggregation reads from a record, each once."""
        paths = [figure.figure for figure in self.figures]
        paths += [figure.frames for figure in self.figures if figure.weighs_frames]
        return list(
            dict.fromkeys(paths + self.tie_break + ([self.duration] if self.duration else []))
        )
