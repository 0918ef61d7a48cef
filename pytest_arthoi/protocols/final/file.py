"""The file of `final_metrics_v1` (C1, C2, C5), and its translation into gates (F12 to F15)."""

from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from pytest_arthoi.engine.diagnostics import DiagnosticSections
from pytest_arthoi.engine.gate_form import GateForm, Meant, Spelling
from pytest_arthoi.engine.gates import Condition, Gate
from pytest_arthoi.engine.header import Header
from pytest_arthoi.errors import ProtocolError
from pytest_arthoi.metric_base import NoSettings
from pytest_arthoi.metric_base.settings import OrOff, PerType, Threshold
from pytest_arthoi.metrics.contact import ContactSettings
from pytest_arthoi.metrics.phases import Segmentation
from pytest_arthoi.metrics.progress import Windows
from pytest_arthoi.protocols.final import NAME as NAME
from pytest_arthoi.registry import PROTOCOLS
from pytest_arthoi.storage.config import Model, validate

_NEW_FORM = "metrics: {schema_version: 1, protocol: final_metrics_v1, completion: …, success: …}"


class CompletionSection(Model):
    fall_drop_m: Threshold


class PhaseProgress(Segmentation, Windows):
    pass


class ObjectMotionSection(Model):
    type: Literal["auto", "revolute", "prismatic"]
    phase_progress: PhaseProgress
    tracking: NoSettings


class ContactSection(ContactSettings):
    enabled: bool


def _idle_gates(limit: float | Literal[False], clause: str) -> list[Gate]:
    if limit is False:
        return []
    signal = "object_motion.idle_ratio"
    return [Gate(name="object_joint", clause=clause, signal=signal, at_most=limit)]


def _coverage_gates(max_missing_ratio: float | Literal[False], clause: str) -> list[Gate]:
    """1 − coverage ≤ limit, stated on `coverage`, the number that the record shows."""
    if max_missing_ratio is False:
        return []
    least = max(0.0, round(1 - max_missing_ratio, 15))
    return [Gate(name="contact", clause=clause, signal="contact.coverage", at_least=least)]


def _persistence_gate(name: str, signal: str, bad: Condition, max_seconds: float) -> Gate:
    run: Literal["longest_run_seconds"] = "longest_run_seconds"
    return Gate(name=name, clause="F13", signal=signal, frames=bad, reduce=run, at_most=max_seconds)


class HumanMean(Model):
    max_mean_m: Threshold

    def gates(self) -> list[Gate]:
        limit = self.max_mean_m
        return [
            Gate(name="human", clause="F12", signal="human.error_m", reduce="mean", at_most=limit)
        ]


class JointMean(Model):
    max_mean: PerType[Threshold]
    max_idle_ratio: OrOff[Threshold]

    def gates(self) -> list[Gate]:
        signal = "object_motion.active_position_mae"
        mean = Gate(name="object_joint", clause="F12", signal=signal, at_most=self.max_mean)
        return [mean, *_idle_gates(self.max_idle_ratio, "F12")]


class ContactMean(Model):
    max_missing_ratio: Threshold

    def gates(self) -> list[Gate]:
        return _coverage_gates(self.max_missing_ratio, "F12")


class HumanPersistence(Model):
    max_error_m: Threshold
    max_seconds: Threshold

    def gates(self) -> list[Gate]:
        bad = Condition(above=self.max_error_m)
        return [_persistence_gate("human", "human.error_m", bad, self.max_seconds)]


class JointPersistence(Model):
    max_error: PerType[Threshold]
    max_seconds: Threshold
    max_idle_ratio: OrOff[Threshold]

    def gates(self) -> list[Gate]:
        bad = Condition(above=self.max_error)
        run = _persistence_gate("object_joint", "object_motion.error", bad, self.max_seconds)
        return [run, *_idle_gates(self.max_idle_ratio, "F13")]


class ContactPersistence(Model):
    max_seconds: Threshold
    max_missing_ratio: OrOff[Threshold]

    def gates(self) -> list[Gate]:
        bad = Condition(equals=True)
        run = _persistence_gate("contact", "contact.missing", bad, self.max_seconds)
        return [run, *_coverage_gates(self.max_missing_ratio, "F13")]


class SuccessA(Model):
    human: OrOff[HumanMean]
    object_joint: OrOff[JointMean]
    contact: OrOff[ContactMean]


class SuccessB(Model):
    human: OrOff[HumanPersistence]
    object_joint: OrOff[JointPersistence]
    contact: OrOff[ContactPersistence]


class Outcome(Model):
    min_hold: Threshold


class ContactQualified(Model):
    min_coverage: Threshold


class SuccessSection(Model):
    primary: Literal["success_a", "success_b"]
    success_a: SuccessA
    success_b: SuccessB
    outcome: Outcome
    contact_qualified: ContactQualified

    def verdicts(self, *, pairwise: bool) -> dict[str, list[Gate] | None]:
        """Return the five verdicts as gates."""

        def enabled(of: SuccessA | SuccessB) -> list[Gate]:
            sections = of.human, of.object_joint, of.contact
            return [gate for each in sections if each is not False for gate in each.gates()]

        def f14(name: str, signal: str, **rule: Any) -> Gate:
            return Gate(name=name, clause="F14", signal=signal, **rule)

        least = self.contact_qualified.min_coverage
        hold = f14("hold", "progress.hold", at_least=self.outcome.min_hold)
        passive = f14("active_drive", "shortcuts.active_drive", equals=False, if_null="undecided")
        covered = f14("contact", "contact.coverage", at_least=least)
        covered_moving = f14("contact", "contact.movement_coverage", at_least=least, if_null="skip")
        return {
            "success_a": enabled(self.success_a),
            "success_b": enabled(self.success_b),
            "outcome": [hold],
            "full_horizon": [hold, passive],
            "contact_qualified": [hold, covered, covered_moving] if pairwise else None,
        }


class FinalForm(Spelling):
    SETTINGS_KEY: ClassVar[str] = "diagnostics"

    completion: CompletionSection
    object_motion: ObjectMotionSection
    human: NoSettings
    contact: ContactSection
    object_root: NoSettings
    success: SuccessSection
    diagnostics: DiagnosticSections = Field(default_factory=dict)
    """Settings of D1 to D6 by metric, such as the forbidden contacts. No verdict reads them."""

    @model_validator(mode="after")
    def _contact_gates_have_real_contact(self) -> Self:
        if self.success.success_a.contact is False and self.success.success_b.contact is False:
            return self
        advice = "set `contact: false` under both success.success_a and success.success_b"
        if not self.contact.enabled:
            raise ValueError(f"contact.enabled is false, so no gate can read it (C2); {advice}")
        if self.contact.simulation_source == "part_force":
            raise ValueError(
                f"contact.simulation_source is part_force, and a proxy never decides (C5); {advice}"
            )
        return self

    def meaning(self, meant: Meant) -> dict[str, Any]:
        meaning = super().meaning(meant)
        if meaning.pop("diagnostics", None) and (sections := meant(self.diagnostics)):
            meaning["diagnostics"] = sections
        return meaning

    def as_gates(self) -> GateForm:
        motion, contact = self.object_motion, self.contact
        settings = {
            "completion": self.completion.model_dump(),
            "phases": motion.phase_progress.model_dump(include=set(Segmentation.model_fields))
            | {"type": motion.type},
            "progress": motion.phase_progress.model_dump(include=set(Windows.model_fields))
            | {"window_value": "largest", "phase_weight": "frames"},
        }
        report = ["progress", "object_motion", "human"]
        diagnostics = ["object_root", "shortcuts"]
        if contact.enabled:
            settings["contact"] = contact.model_dump(exclude={"enabled"})
            report.append("contact")
        else:
            diagnostics.insert(0, "contact")  # With no settings it is null.
        pairwise = contact.enabled and contact.simulation_source == "pairwise_force"
        return GateForm(
            **{key: value for key in Header.model_fields if (value := getattr(self, key))},
            settings=settings | self.diagnostics,
            report=report,
            diagnostics=diagnostics,
            verdicts=self.success.verdicts(pairwise=pairwise),
            primary=self.success.primary,
        )


class FinalFile(Model):
    metrics: FinalForm


def read(config: Any, source: str) -> FinalForm | None:
    """Return a file's content, or None if it has neither this protocol's name nor its keys."""
    _refuse_old_wrappers(config, source)
    metrics = config.get("metrics") if isinstance(config, dict) else None
    stated = metrics if isinstance(metrics, dict) else {}
    if stated.keys() & {"report", "verdicts", "settings"}:
        if stated.get("protocol") != NAME:
            return None
        raise ProtocolError(
            f"{source}: metrics.protocol: {NAME} has no `report`, `verdicts` or `settings`; "
            "give a protocol of your own another name"
        )
    final = validate(FinalFile, config, source, ProtocolError).metrics
    if final.protocol != NAME:
        raise ProtocolError(
            f"{source}: metrics.protocol: found {final.protocol!r}, but these are the keys of "
            f"{NAME}. Keep that name, as the signature tells your numbers apart, or start from "
            f"the file of another protocol: {', '.join(PROTOCOLS)}"
        )
    return final


def _refuse_old_wrappers(config: Any, source: str) -> None:
    if not isinstance(config, dict):
        return
    inner = config.get("evaluation")
    found = [
        key for key in ("thresholds", "final_metrics") if isinstance(inner, dict) and key in inner
    ]
    wrappers = [f"evaluation.{key}" for key in found] + ["final_metrics"] * (
        "final_metrics" in config
    )
    if wrappers:
        raise ProtocolError(
            f"{source}: {wrappers[0]}: this wrapper is the old form (C1); the only top-level key "
            f"is `metrics`, as in `{_NEW_FORM}`"
        )
