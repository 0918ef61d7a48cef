"""The file of `final_metrics_v1` in both of its versions, translated to the general form.

A version 1 file keeps its own rules and its signature: someone may have preregistered it.
"""

from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from pytest_arthoi.engine.diagnostics import DiagnosticSections
from pytest_arthoi.engine.gate_form import GateForm, Meant, Spelling
from pytest_arthoi.engine.header import Header
from pytest_arthoi.errors import ProtocolError
from pytest_arthoi.metric_base import NoSettings
from pytest_arthoi.metric_base.settings import Threshold
from pytest_arthoi.metrics.contact import ContactSources
from pytest_arthoi.metrics.handling import HandlingSettings
from pytest_arthoi.metrics.phases import Segmentation
from pytest_arthoi.metrics.progress import Windows
from pytest_arthoi.protocols.final import NAME as NAME
from pytest_arthoi.protocols.final.verdicts import SuccessSection, SuccessSectionV1
from pytest_arthoi.registry import PROTOCOLS
from pytest_arthoi.storage.config import Model, validate

_NEW_FORM = "metrics: {schema_version: 2, protocol: final_metrics_v1, completion: …, success: …}"


class CompletionSection(Model):
    fall_drop_m: Threshold


class PhaseProgress(Segmentation, Windows):
    pass


class ObjectMotionSection(Model):
    type: Literal["auto", "revolute", "prismatic"]
    phase_progress: PhaseProgress
    tracking: NoSettings


class ContactSection(ContactSources):
    enabled: bool


class FinalFormV1(Spelling):
    SETTINGS_KEY: ClassVar[str] = "diagnostics"

    completion: CompletionSection
    object_motion: ObjectMotionSection
    human: NoSettings
    contact: ContactSection
    object_root: NoSettings
    success: SuccessSectionV1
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

    def _metrics(self) -> tuple[dict[str, dict[str, Any]], list[str], list[str]]:
        """Return the general form's `settings`, `report` and `diagnostics`."""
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
        return settings, report, diagnostics

    def as_gates(self) -> GateForm:
        contact, (settings, report, diagnostics) = self.contact, self._metrics()
        pairwise = contact.enabled and contact.simulation_source == "pairwise_force"
        return GateForm(
            **{key: value for key in Header.model_fields if (value := getattr(self, key))},
            settings=settings | self.diagnostics,
            report=report,
            diagnostics=diagnostics,
            verdicts=self.success.verdicts(pairwise=pairwise),
            primary=self.success.primary,
        )


class FinalForm(FinalFormV1):
    success: SuccessSection
    handling: HandlingSettings

    def _metrics(self) -> tuple[dict[str, dict[str, Any]], list[str], list[str]]:
        settings, report, diagnostics = super()._metrics()
        if self.contact.enabled:
            settings["contact"] |= {"riding_links": True, "near_meets_near": True}
            settings["handling"] = self.handling.model_dump()
        added = ["handling", "endpoints", "motor", "arrival", "inactive_joints"]
        return settings, report, diagnostics + added


class FinalFileV1(Model):
    metrics: FinalFormV1


class FinalFile(Model):
    metrics: FinalForm


FORMS = (FinalFile, FinalFileV1)
"""The models of the whole file, for `arthoi schema protocol`."""


def read(config: Any, source: str) -> FinalFormV1 | None:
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
    version = stated.get("schema_version")
    # Without a number that settles it, the keys do, so that the message names the number alone.
    first = version == 1 or (version != 2 and "handling" not in stated)
    final: FinalFormV1
    if first:
        final = validate(FinalFileV1, config, source, ProtocolError).metrics
    else:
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
