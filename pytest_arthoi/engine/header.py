"""What both forms of a protocol file share: the header, and the settings of a study."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator

from pytest_arthoi.engine.evidence import Evidence
from pytest_arthoi.metric_base.settings import Grid, PerType, Threshold
from pytest_arthoi.storage.config import Model

SCHEMA_VERSION = 1


def _known_version(version: Any) -> Any:
    if type(version) is not int:
        raise ValueError(f"found {version!r}, expected the number {SCHEMA_VERSION}, with no quotes")
    if version != SCHEMA_VERSION:
        raise ValueError(
            f"found {version!r}, expected {SCHEMA_VERSION}; "
            "a newer file needs a newer pytest-arthoi"
        )
    return version


def _not_final(status: Any) -> Any:
    if status == "final":
        raise ValueError(
            "`final` comes only from a passing gate and its lock (C4); "
            "write `provisional` and run `arthoi gate init`"
        )
    return status


class Sweeps(Model):
    hold: Grid
    displacement: PerType[Grid]
    endpoint_error: PerType[Grid]


class Aggregation(Model):
    """How a study turns records into a table. It stands here so that the signature covers it."""

    interval: Literal["jackknife", "bootstrap"]
    confidence: Annotated[float, Field(gt=0, lt=1)]
    margin: Threshold
    sweeps: Sweeps | None = None


class Header(Model):
    schema_version: Annotated[Literal[1], BeforeValidator(_known_version)]
    protocol: Annotated[str, Field(pattern=r"^\w[\w.-]*$")]
    status: Annotated[
        Literal["provisional", "reconstruction", "published"], BeforeValidator(_not_final)
    ] = "provisional"
    evidence: Evidence | None = None
    aggregation: Aggregation | None = None

    @field_validator("aggregation", mode="before")
    @classmethod
    def _not_null(cls, value: Any) -> Any:
        if value is None:
            raise ValueError("found null; fill the section in or leave it out")
        return value
