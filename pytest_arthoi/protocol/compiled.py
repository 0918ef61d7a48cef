"""A protocol ready to run: which metrics, with which settings, on which arrays."""

import hashlib
import json
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from pytest_arthoi.config import Model, validate
from pytest_arthoi.errors import ProtocolError
from pytest_arthoi.metrics.base import Metric
from pytest_arthoi.metrics.catalogue import dependencies, metric_named, quantity_named
from pytest_arthoi.metrics.measurements import Configured
from pytest_arthoi.protocol.final_form import FinalForm
from pytest_arthoi.protocol.gate_form import GateForm

DIAGNOSTICS: tuple[str, ...] = ()
"""The metrics of D1 to D6."""


class Protocol:
    """What `load_protocol` returns. Treat it as read-only: equal sources share one."""

    def __init__(
        self,
        stated: FinalForm | GateForm,
        config: Any,
        source: object,
        *,
        diagnostics: bool = False,
    ) -> None:
        form = stated.as_gates() if isinstance(stated, FinalForm) else stated
        self.name, self.status, self.aggregation = form.protocol, form.status, form.aggregation
        self.verdicts, self.primary, self.clauses = form.verdicts, form.primary, form.clauses
        self.paper = form.paper
        """How the protocol's own paper aggregates rollouts (D7), if the file says."""
        self.diagnostics = diagnostics
        """Whether the record also holds D1 to D6."""
        self._stated = stated
        self._config, self._source = json.dumps(config), source
        self._sections = form.settings
        self._settings: dict[type[Metric], Model] = {}
        self.metrics: dict[type[Metric], Configured] = {}
        self.required: dict[str, str] = {}
        """Each array without which a rollout is refused, and what needs it."""
        self.report: dict[type[Metric], list[str]] = {}
        """The figures of the record, by metric."""

        for name in form.settings:
            try:
                metric = metric_named(name)
            except ValueError as error:
                raise ProtocolError(f"{source}: metrics.settings: {error}") from None
            self._settings_of(metric)
        gates = [gate for gates in form.verdicts.values() for gate in gates or ()]
        for entry in (
            "completion",
            *form.report,
            *(g.signal for g in gates if g.if_null == "fail"),
        ):
            self._require(entry)
        for entry in ("completion", *form.report, *form.diagnostics, *DIAGNOSTICS * diagnostics):
            self._report(entry)
        gated = [quantity_named(gate.signal)[0] for gate in gates]
        for metric in gated:
            self._needs(metric)  # A gate is never skipped because its settings were forgotten.
        for metric in [*self.report, *gated]:
            self._configure(metric)
        self.arrays = frozenset(self._arrays())
        """Every array that a metric of this protocol may read."""
        self.signature = self._sign(stated)
        """Twelve hex digits of the configuration's meaning (C4), to quote beside a result."""

    @property
    def config(self) -> dict[str, Any]:
        """A fresh copy of the file's content as plain data: `{"metrics": …}`."""
        content: dict[str, Any] = json.loads(self._config)
        return content

    @cached_property
    def with_diagnostics(self) -> "Protocol":
        """The same protocol, signature and verdicts, with D1 to D6 added to the record."""
        if self.diagnostics:
            return self
        return Protocol(self._stated, self.config, self._source, diagnostics=True)

    def __repr__(self) -> str:
        return f"<Protocol {self.name} {self.signature} ({self.status})>"

    def _settings_of(self, metric: type[Metric]) -> Model:
        if metric not in self._settings:
            where = f"{self._source}: metrics.settings.{metric.name}"
            section = self._sections.get(metric.name, {})
            self._settings[metric] = validate(metric.Settings, section, where, ProtocolError)
        return self._settings[metric]

    def _needs(self, metric: type[Metric]) -> dict[str, str]:
        return {
            array: f"{used.name} ({', '.join(used.clauses)})" if used.clauses else used.name
            for used in dependencies(metric, optional=False)
            for array in used.needed_arrays(self._settings_of(used))
        }

    def _require(self, entry: str) -> None:
        needs = self._needs(metric_named(entry.partition(".")[0]))
        if "." in entry:
            needs |= dict.fromkeys(quantity_named(entry)[1].needs, entry)
        self.required |= {array: why for array, why in needs.items() if array not in self.required}

    def _report(self, entry: str) -> None:
        name, _, only = entry.partition(".")
        metric = metric_named(name)
        figures = [q.name for q in metric.quantities.values() if q.kind == "figure"]
        listed = self.report.get(metric, []) + ([only] if only else figures)
        self.report[metric] = list(dict.fromkeys(listed))

    def _is_set_up(self, metric: type[Metric]) -> bool:
        """A metric that has settings, or uses one that has, is null unless the file states them."""
        return all(
            used.name in self._sections
            or not any(field.is_required() for field in used.Settings.model_fields.values())
            for used in dependencies(metric, optional=False)
        )

    def _configure(self, metric: type[Metric]) -> None:
        for each in filter(self._is_set_up, dependencies(metric, optional=True)):
            inputs = filter(self._is_set_up, dependencies(each, optional=True))
            key = " ".join(f"{m.name}{self._settings_of(m).model_dump_json()}" for m in inputs)
            self.metrics[each] = Configured(self._settings_of(each), tuple(self._needs(each)), key)

    def _arrays(self) -> Iterable[str]:
        for metric, configured in self.metrics.items():
            yield from configured.needs + metric.reads
            yield from (array for q in metric.quantities.values() for array in q.needs)

    def _sign(self, stated: FinalForm | GateForm) -> str:
        # Leaving defaults out keeps a signature as it is when a release adds an optional key.
        meaning = stated.model_dump(exclude={"status", "clauses"}, exclude_defaults=True)
        if isinstance(stated, GateForm):
            meaning["settings"] = {
                metric.name: section
                for metric, settings in self._settings.items()
                if (section := settings.model_dump(exclude_defaults=True))
            }
            meaning |= {key: sorted(getattr(stated, key)) for key in ("report", "diagnostics")}
        text = json.dumps(meaning, sort_keys=True, separators=(",", ":"))
        return hashlib.sha256(text.encode()).hexdigest()[:12]
