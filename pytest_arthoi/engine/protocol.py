"""A protocol ready to run: which metrics, with which settings, on which arrays."""

import json
import sys
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from pytest_arthoi.engine.diagnostics import DIAGNOSTICS, inherited_settings
from pytest_arthoi.engine.gate_form import GateForm, Spelling
from pytest_arthoi.engine.gates import Gate
from pytest_arthoi.engine.measurements import Configured
from pytest_arthoi.engine.quantities import (
    check_number_signal,
    dependencies,
    metric_named,
    quantity_named,
)
from pytest_arthoi.engine.rules import Rule
from pytest_arthoi.errors import ProtocolError
from pytest_arthoi.metric_base import Metric
from pytest_arthoi.storage.config import Model, validate
from pytest_arthoi.storage.hashes import hash_of_data


def _not_by_frame(gates: Sequence[Gate] | None) -> str | None:
    if gates is None:
        return "the protocol has none"
    for gate in gates:
        if not gate.fails_at_a_frame:
            return f"its gate {gate.name!r} is neither a first nor a persistent violation"
    return None


def _files_of(package: str) -> list[Path]:
    module = sys.modules[package]
    if folders := getattr(module, "__path__", None):
        return [file for folder in folders for file in Path(folder).rglob("*.py")]
    return [Path(file)] if (file := getattr(module, "__file__", None)) else []


class Protocol:
    """What `load_protocol` returns. Treat it as read-only: equal sources share one."""

    def __init__(
        self,
        stated: Spelling,
        config: Any,
        source: object,
        *,
        diagnostics: bool = False,
        final: bool = False,
    ) -> None:
        form = stated.as_gates()
        self.name = form.protocol
        """The value of `metrics.protocol` in its file."""
        self.status = "final" if final else form.status
        """`provisional`, `reconstruction`, `published`, or `final` if it comes from a lock."""
        self.aggregation = form.aggregation
        self.verdicts, self.primary, self.clauses = form.verdicts, form.primary, form.clauses
        self.paper = form.paper
        """How the protocol's own paper aggregates rollouts, if the file says."""
        self.diagnostics = diagnostics
        """Whether the record also holds D1 to D6."""
        self._stated = stated
        self._config, self._source = json.dumps(config), source
        self._sections = inherited_settings(form.settings)
        self._settings: dict[type[Metric], Model] = {}
        self.metrics: dict[type[Metric], Configured] = {}
        self.required: dict[str, str] = {}
        """Each array without which a rollout is refused, and what needs it."""
        self.report: dict[type[Metric], list[str]] = {}
        """The figures of the record, by metric."""

        self.signature = hash_of_data(stated.meaning(self._meant))[:12]
        """A hash of its settings in twelve hex digits, to quote beside a result (C4)."""
        self.evidence = form.evidence.statement(self.signature) if form.evidence else None
        """What shows that it gives its paper's numbers, in words; None if the file does not say."""
        for name in form.settings:
            self._named_signals(metric_named(name))  # This validates the settings.
        gates = [gate for gates in form.verdicts.values() for gate in gates or ()]
        rule_of = cache(Rule)  # Verdicts may share a gate.
        self.rules = {
            name: None if each is None else [rule_of(gate) for gate in each]
            for name, each in form.verdicts.items()
        }
        """The verdicts' gates, ready to apply."""
        for entry in (
            "completion",
            *form.report,
            *(g.signal for g in gates if g.if_null == "fail"),
        ):
            self._require(entry)
        for entry in ("completion", *form.report, *form.diagnostics, *DIAGNOSTICS * diagnostics):
            self._report(entry)
        self.figures = {
            f"{metric.section}.{name}": metric.quantities[name]
            for metric, names in self.report.items()
            for name in names
        }
        """The same figures, by their path under the record's `metrics`."""
        gated = [quantity_named(gate.signal)[0] for gate in gates]
        asked = form.diagnostics if stated is form else []
        for metric in [*gated, *(metric_named(entry.partition(".")[0]) for entry in asked)]:
            self._needs(metric)  # Nothing is skipped or null because its settings were forgotten.
        for metric in [*self.report, *gated]:
            self._configure(metric)
        self.arrays = frozenset(self._arrays())
        """Every array that a metric of this protocol may read."""
        self._check_what_is_reported(form)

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
        return self.variant(diagnostics=True, final=self.status == "final")

    def variant(self, *, diagnostics: bool, final: bool) -> "Protocol":
        """Return the same protocol with other records. Only a lock may make it `final`."""
        stated, config, source = self._stated, self.config, self._source
        return Protocol(stated, config, source, diagnostics=diagnostics, final=final)

    @property
    def meaning(self) -> dict[str, Any]:
        """The values that the signature covers, as plain data."""
        values: dict[str, Any] = json.loads(json.dumps(self._stated.meaning(self._meant)))
        return values

    def __repr__(self) -> str:
        return f"<Protocol {self.name} {self.signature} ({self.status})>"

    @cached_property
    def outside_sources(self) -> list[Path]:
        """The Python files of other packages on which this protocol's records depend."""
        modules = [base.__module__ for metric in self.metrics for base in metric.__mro__]
        packages = {name.partition(".")[0] for name in (*modules, type(self._stated).__module__)}
        return sorted(file for name in packages - {"pytest_arthoi"} for file in _files_of(name))

    def _where(self, metric: type[Metric]) -> str:
        return f"{self._source}: metrics.{self._stated.SETTINGS_KEY}.{metric.name}"

    def _settings_of(self, metric: type[Metric]) -> Model:
        if metric not in self._settings:
            where = self._where(metric)
            section = self._sections.get(metric.name, {})
            self._settings[metric] = validate(metric.Settings, section, where, ProtocolError)
        return self._settings[metric]

    def _needs(self, metric: type[Metric]) -> dict[str, str]:
        return {
            array: f"{used.name} ({', '.join(used.clauses)})" if used.clauses else used.name
            for used in dependencies(metric, optional=False)
            for array in used.needed_arrays(self._settings_of(used))
        }

    def _named_signals(self, metric: type[Metric]) -> tuple[str, ...]:
        paths = metric.named_signals(self._settings_of(metric))
        try:
            for path in paths:
                check_number_signal(path)
        except ValueError as problem:
            raise ProtocolError(f"{self._where(metric)}: {problem}") from None
        return paths

    def _require(self, entry: str) -> None:
        metric = metric_named(entry.partition(".")[0])
        for path in self._named_signals(metric):
            self._require(path)
        needs = self._needs(metric)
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
        for each in dependencies(metric, optional=True):
            if each in self.metrics or not self._is_set_up(each):
                continue
            inputs = filter(self._is_set_up, dependencies(each, optional=True))
            key = " ".join(f"{m!r}{self._settings_of(m).model_dump_json()}" for m in inputs)
            for path in self._named_signals(each):
                self._configure(quantity_named(path)[0])
            rules = self.rules.get(self.primary or "") if each.reads_verdict else None
            if each.reads_verdict or self._named_signals(each):
                key += self.signature  # What it reads is spread over the whole file.
            needs = tuple(self._needs(each))
            self.metrics[each] = Configured(self._settings_of(each), needs, key, rules)

    def _check_what_is_reported(self, form: GateForm) -> None:
        """Refuse a file whose record could never hold what it asks for."""
        primary = self.verdicts.get(self.primary or "")
        for metric in self.metrics:
            if metric.reads_verdict == "frames" and (problem := _not_by_frame(primary)):
                raise ProtocolError(
                    f"{self._source}: metrics: {metric.name} reads the primary verdict frame by "
                    f"frame, but {problem}"
                )
        for metric in self.report:
            if (
                metric.section == "success"
                or sum(m.section == metric.section for m in self.report) > 1
            ):
                raise ProtocolError(
                    f"{self._source}: metrics.report: two metrics write the record's section "
                    f"{metric.section!r}; keep one"
                )
        units = {"success": ""} if self.primary else {}
        units |= {f"success.{name}": "" for name in self.verdicts}
        units |= {path: q.unit for path, q in self.figures.items() if q.holds in ("number", "flag")}
        if form.paper and (problem := form.paper.mismatch(units)):
            raise ProtocolError(f"{self._source}: metrics.paper: {problem}")

    def _arrays(self) -> Iterable[str]:
        for metric, configured in self.metrics.items():
            yield from configured.needs + metric.reads
            yield from (array for q in metric.quantities.values() for array in q.needs)

    def _meant(self, names: Iterable[str]) -> dict[str, Any]:
        """Return these metrics' settings, whatever their spelling."""
        settings = {name: self._settings_of(metric_named(name)) for name in names}
        sections = {name: each.model_dump(exclude_defaults=True) for name, each in settings.items()}
        return {name: section for name, section in sections.items() if section}
