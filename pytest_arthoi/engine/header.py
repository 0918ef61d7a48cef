"""What both forms of a protocol file share: the header, and the settings of a study."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, field_validator

from pytest_arthoi.engine.evidence import Evidence
from pytest_arthoi.metric_base.settings import Grid, PerType, Threshold
from pytest_arthoi.storage.config import Model, versions_up_to

SCHEMA_VERSION = 2


def _not_final(status: Any) -> Any:
    if status == "final":
        raise ValueError(
            "`final` comes only from a passing gate and its lock (C4); "
            "write `provisional` and run `arthoi gate init`"
        )
    return status


def _margin(margin: float) -> float:
    if margin >= 1:
        raise ValueError(f"found {margin:g}, expected a share below 1; write 5 points as 0.05")
    return margin


def _shares(grid: list[float]) -> list[float]:
    if max(grid) > 1:
        raise ValueError(f"found {max(grid):g}, expected shares up to 1; write 70 % as 0.7")
    return grid


class Sweeps(Model):
    hold: Annotated[Grid, AfterValidator(_shares)]
    displacement: PerType[Grid]
    endpoint_error: PerType[Grid]


class Aggregation(Model):
    """How a study turns records into a table. It stands here so that the signature covers it."""

    interval: Literal["jackknife", "bootstrap"]
    confidence: Annotated[float, Field(ge=0.5, lt=1)]
    margin: Annotated[Threshold, AfterValidator(_margin)]
    sampling_unit: Literal["object", "case", "seed"] = "object"
    """What an interval resamples."""
    sweeps: Sweeps | None = None


class Header(Model):
    schema_version: Annotated[Literal[1, 2], versions_up_to(SCHEMA_VERSION)]
    """The version of the file's format."""
    protocol: Annotated[str, Field(pattern=r"^\w[\w.-]*$")]
    """The protocol's name."""
    status: Annotated[
        Literal["provisional", "reconstruction", "published"], BeforeValidator(_not_final)
    ] = "provisional"
    """Records and captions show it."""
    evidence: Evidence | None = None
    """What shows that it gives a paper's numbers."""
    aggregation: Aggregation | None = None
    """A study's `interval`, `confidence`, `margin`, `sampling_unit` and `sweeps`. Sweeps apply only
    if `progress` or `object_motion` is reported."""

    @field_validator("aggregation", mode="before")
    @classmethod
    def _not_null(cls, value: Any) -> Any:
        if value is None:
            raise ValueError("found null; fill the section in or leave it out")
        return value
