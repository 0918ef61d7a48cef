"""The general form of a protocol: settings per metric, what to report, and verdicts as gates."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from pytest_arthoi.config import Model
from pytest_arthoi.errors import unknown_name
from pytest_arthoi.metrics.catalogue import metric_named, quantity_named
from pytest_arthoi.metrics.gates import Gate
from pytest_arthoi.protocol.common import Header
from pytest_arthoi.protocol.paper import Paper


def _reportable(entry: str) -> str:
    if "." not in entry:
        metric_named(entry)
    elif quantity_named(entry)[1].kind != "figure":
        raise ValueError(f"{entry} has a value per frame; report a figure")
    return entry


def _of_metrics(sections: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    for name in sections:
        metric_named(name)
    return sections


Entries = list[Annotated[str, AfterValidator(_reportable)]]
Sections = Annotated[dict[str, dict[str, Any]], AfterValidator(_of_metrics)]


class GateForm(Header):
    """A new protocol is a file of this form. `final_metrics_v1` compiles to it."""

    settings: Sections = Field(default_factory=dict)
    """Each metric's own section, by the metric's name."""
    report: Entries
    """Metrics, or single figures, that the record must hold: a rollout without them is refused."""
    diagnostics: Entries = Field(default_factory=list)
    """Those that are null when their arrays are absent."""
    verdicts: dict[str, list[Gate] | None] = Field(default_factory=dict)
    """Gates in the order in which they fail. Null is a verdict that cannot be decided."""
    primary: str | None = None
    """The verdict that becomes the record's `success`; absent in a protocol with no verdict."""
    paper: Paper | None = None
    """How the protocol's own paper aggregates rollouts, for the survivorship ledger (D7)."""
    clauses: dict[str, str] = Field(default_factory=dict)
    """A sentence for each clause that the gates cite. It is no part of the signature."""

    @model_validator(mode="after")
    def _primary_is_a_verdict(self) -> Self:
        if (self.verdicts or self.primary) and self.verdicts.get(self.primary or "") is None:
            raise ValueError(f"primary: {unknown_name('verdict', self.primary, self.verdicts)}")
        return self

    @model_validator(mode="after")
    def _primary_does_not_read_itself(self) -> Self:
        for name, gates in self.verdicts.items():
            for gate in gates or ():
                if quantity_named(gate.signal)[0].reads_verdict and name == self.primary:
                    raise ValueError(
                        f"verdicts.{name}: {gate.signal} comes from the primary verdict, so only "
                        "another verdict can gate it"
                    )
        return self


class GateFile(Model):
    metrics: GateForm
