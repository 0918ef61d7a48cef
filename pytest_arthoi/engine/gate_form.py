"""The general form of a protocol: settings per metric, what to report, and verdicts as gates."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any, ClassVar, Self, TypeAlias

from pydantic import AfterValidator, Field, model_validator

from pytest_arthoi.engine.gates import Gate
from pytest_arthoi.engine.header import Header
from pytest_arthoi.engine.paper import Paper
from pytest_arthoi.engine.quantities import metric_named, quantity_named
from pytest_arthoi.errors import unknown_name
from pytest_arthoi.storage.config import Model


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


Meant: TypeAlias = Callable[[Iterable[str]], dict[str, Any]]
"""Returns the settings of these metrics, whatever their spelling."""


class Spelling(Header):
    """The content of a protocol file. A protocol's folder may give it keys of its own."""

    SETTINGS_KEY: ClassVar[str] = "settings"
    """The key under which the file has settings by metric."""

    def as_gates(self) -> "GateForm":
        """Return the same protocol in the general form."""
        raise NotImplementedError

    def meaning(self, meant: Meant) -> dict[str, Any]:
        """Return what the signature covers.

        Defaults are left out, so that a signature stays when a release adds an optional key.
        """
        return self.model_dump(exclude={"status", "evidence", "clauses"}, exclude_defaults=True)


class GateForm(Spelling):
    """A protocol in the general form. The engine translates every other form to this one."""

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
    """How the protocol's own paper aggregates rollouts, for the survivorship ledger."""
    clauses: dict[str, str] = Field(default_factory=dict)
    """A sentence for each clause that the gates cite. It is not part of the signature."""

    def as_gates(self) -> "GateForm":
        return self

    def meaning(self, meant: Meant) -> dict[str, Any]:
        listed = {"report": sorted(self.report), "diagnostics": sorted(self.diagnostics)}
        return super().meaning(meant) | {"settings": meant(self.settings)} | listed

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
