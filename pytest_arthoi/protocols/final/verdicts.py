"""The `success` section of the file, in both versions, and the gates that it stands for."""

from typing import Any, ClassVar, Literal

from pytest_arthoi.engine.gates import Condition, Gate
from pytest_arthoi.metric_base.settings import OrOff, PerType, Share, Threshold
from pytest_arthoi.storage.config import Model


def _gate(name: str, clause: str, signal: str, **rule: Any) -> Gate:
    return Gate(name=name, clause=clause, signal=signal, **rule)


def _run(bad: Condition, max_seconds: float) -> dict[str, Any]:
    """No run of bad frames lasts longer than `max_seconds`."""
    return {"frames": bad, "reduce": "longest_run_seconds", "at_most": max_seconds}


def _rest_of(share: float) -> float:
    return round(1 - share, 15)


def _idle_gates(limit: float | Literal[False], clause: str) -> list[Gate]:
    if limit is False:
        return []
    return [_gate("object_joint", clause, "object_motion.idle_ratio", at_most=limit)]


def _coverage_gates(max_missing: float | Literal[False], clause: str, signal: str) -> list[Gate]:
    """1 − coverage ≤ limit, stated on the coverage, which is the number that the record shows."""
    if max_missing is False:
        return []
    return [_gate("contact", clause, signal, at_least=_rest_of(max_missing))]


class HumanMean(Model):
    max_mean_m: Threshold

    def gates(self) -> list[Gate]:
        return [_gate("human", "F12", "human.error_m", reduce="mean", at_most=self.max_mean_m)]


class JointMean(Model):
    max_mean: PerType[Threshold]
    max_idle_ratio: OrOff[Threshold]

    def gates(self) -> list[Gate]:
        signal = "object_motion.active_position_mae"
        mean = _gate("object_joint", "F12", signal, at_most=self.max_mean)
        return [mean, *_idle_gates(self.max_idle_ratio, "F12")]


class ContactMean(Model):
    max_missing_ratio: Share

    def gates(self) -> list[Gate]:
        return _coverage_gates(self.max_missing_ratio, "F12", "contact.coverage")


class BaseMean(Model):
    max_mean_m: Threshold

    def gates(self) -> list[Gate]:
        rule = {"reduce": "mean", "at_most": self.max_mean_m, "if_null": "skip"}
        return [_gate("object_root", "F20", "object_root.error_m", **rule)]


class HumanPersistence(Model):
    max_error_m: Threshold
    max_seconds: Threshold

    def gates(self) -> list[Gate]:
        rule = _run(Condition(above=self.max_error_m), self.max_seconds)
        return [_gate("human", "F13", "human.error_m", **rule)]


class JointPersistence(Model):
    max_error: PerType[Threshold]
    max_seconds: Threshold
    max_idle_ratio: OrOff[Threshold]

    def gates(self) -> list[Gate]:
        rule = _run(Condition(above=self.max_error), self.max_seconds)
        run = _gate("object_joint", "F13", "object_motion.error", **rule)
        return [run, *_idle_gates(self.max_idle_ratio, "F13")]


class ContactPersistence(Model):
    """Version 1 counts every frame that requires contact."""

    READS: ClassVar[tuple[str, str, str]] = "F13", "contact.missing", "contact.coverage"

    max_seconds: Threshold
    max_missing_ratio: OrOff[Share]

    def gates(self) -> list[Gate]:
        clause, gaps, coverage = self.READS
        run = _gate("contact", clause, gaps, **_run(Condition(equals=True), self.max_seconds))
        return [run, *_coverage_gates(self.max_missing_ratio, clause, coverage)]


class ContactWhileMoving(ContactPersistence):
    """Version 2 counts the frames in which the reference moves."""

    READS: ClassVar[tuple[str, str, str]] = "F21", "handling.stalled", "handling.coverage"


class BasePersistence(Model):
    max_error_m: Threshold
    max_seconds: Threshold

    def gates(self) -> list[Gate]:
        rule = _run(Condition(above=self.max_error_m), self.max_seconds)
        return [_gate("object_root", "F20", "object_root.error_m", if_null="skip", **rule)]


class FinalPosition(Model):
    max_share: Share

    def gates(self) -> list[Gate]:
        figures = "endpoints.final_error", "endpoints.midway_shortfall"
        return [_gate("final_position", "F16", each, at_most=self.max_share) for each in figures]


class RestPosition(Model):
    max_share: Share
    max_seconds: Threshold

    def gates(self) -> list[Gate]:
        rule = _run(Condition(above=self.max_share), self.max_seconds)
        return [_gate("rest_position", "F17", "endpoints.shortfall", **rule)]


class HeadStart(Model):
    max_share: Share

    def gates(self) -> list[Gate]:
        return [_gate("head_start", "F18", "endpoints.head_start", at_most=self.max_share)]


class MotorHelp(Model):
    max_share: Share

    def gates(self) -> list[Gate]:
        return [_gate("motor", "F19", "motor.help_share", at_most=self.max_share, if_null="skip")]


class _Switches(Model):
    """A verdict whose keys are its gates, in the order in which they fail."""

    def gates(self) -> list[Gate]:
        return [gate for _, section in self if section is not False for gate in section.gates()]


class SuccessAV1(_Switches):
    human: OrOff[HumanMean]
    object_joint: OrOff[JointMean]
    contact: OrOff[ContactMean]


class SuccessA(SuccessAV1):
    final_position: OrOff[FinalPosition]
    head_start: OrOff[HeadStart]
    motor: OrOff[MotorHelp]
    object_root: OrOff[BaseMean]


class SuccessBV1(_Switches):
    human: OrOff[HumanPersistence]
    object_joint: OrOff[JointPersistence]
    contact: OrOff[ContactPersistence]


class SuccessB(SuccessBV1):
    contact: OrOff[ContactWhileMoving]
    final_position: OrOff[FinalPosition]
    rest_position: OrOff[RestPosition]
    head_start: OrOff[HeadStart]
    motor: OrOff[MotorHelp]
    object_root: OrOff[BasePersistence]


class OutcomeV1(Model):
    min_hold: Share

    def gates(self) -> list[Gate]:
        return [_gate("hold", "F14", "progress.hold", at_least=self.min_hold)]


class Outcome(OutcomeV1):
    final_position: bool
    """Whether `min_hold` must also be kept at the last frame."""
    head_start: OrOff[HeadStart]

    def gates(self) -> list[Gate]:
        gates = super().gates()
        if self.final_position:
            limit = _rest_of(self.min_hold)
            gates.append(_gate("final_position", "F16", "endpoints.final_shortfall", at_most=limit))
        return gates if self.head_start is False else gates + self.head_start.gates()


class ContactQualified(Model):
    min_coverage: Share

    def gates(self) -> list[Gate]:
        least = self.min_coverage
        return [
            _gate("contact", "F14", "contact.coverage", at_least=least),
            _gate("contact", "F14", "contact.movement_coverage", at_least=least, if_null="skip"),
        ]


class SuccessSectionV1(Model):
    primary: Literal["success_a", "success_b"]
    success_a: SuccessAV1
    success_b: SuccessBV1
    outcome: OutcomeV1
    contact_qualified: ContactQualified

    def verdicts(self, *, pairwise: bool) -> dict[str, list[Gate] | None]:
        """Return the five verdicts as gates."""
        outcome = self.outcome.gates()
        drive = "shortcuts.active_drive"
        passive = _gate("active_drive", "F14", drive, equals=False, if_null="undecided")
        return {
            "success_a": self.success_a.gates(),
            "success_b": self.success_b.gates(),
            "outcome": outcome,
            "full_horizon": [*outcome, passive],
            "contact_qualified": outcome + self.contact_qualified.gates() if pairwise else None,
        }


class SuccessSection(SuccessSectionV1):
    success_a: SuccessA
    success_b: SuccessB
    outcome: Outcome
