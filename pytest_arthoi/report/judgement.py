"""One verdict as a page shows it: a sentence, a table of gates, and the moment that decided."""

from collections.abc import Iterator
from typing import NamedTuple

from pytest_arthoi.engine import Protocol
from pytest_arthoi.engine.gates import Gate
from pytest_arthoi.engine.measurements import Measurements, Shared
from pytest_arthoi.engine.record import GateResult
from pytest_arthoi.metric import Record, build_record, measure
from pytest_arthoi.report.moments import Span, deciding_frames
from pytest_arthoi.report.record_text import (
    describe_figures,
    describe_protocol,
    gate_subject,
    remarks,
)
from pytest_arthoi.report.sentences import ending_cells, gate_cells, verdict_sentence
from pytest_arthoi.rollout.validated import Rollout


class Measured(NamedTuple):
    """A rollout under one protocol: its record, and the signals behind it."""

    protocol: Protocol
    measurements: Measurements
    record: Record

    @property
    def gates(self) -> list[tuple[Gate, GateResult]]:
        """The primary verdict's gates, each with its entry in the record."""
        primary = self.protocol.primary or ""
        stated, entries = self.protocol.verdicts.get(primary), self.record["gates"].get(primary, ())
        return list(zip(stated or (), entries, strict=True))


def measured_under(
    protocol: Protocol, rollout: Rollout, shared: Shared, record: Record | None = None
) -> Measured:
    """Score a rollout, unless its `record` is known. The verdicts of one page share `shared`."""
    measurements = measure(rollout, protocol, shared)
    return Measured(protocol, measurements, record or build_record(measurements, protocol))


class GateRow(NamedTuple):
    """One line of the table of gates."""

    name: str
    passed: bool | None
    subject: str
    found: str
    needs: str
    frames: Span | None = None
    """Where it fails."""
    exact: str = ""
    """The subject in the words of the protocol's file."""


class Judgement(NamedTuple):
    """One verdict on a page. Only the built-in engine's has gates and measurements."""

    label: str
    """`old` or `new` where a page has two verdicts, else empty."""
    source: str
    success: bool | None
    reason: str | None
    sentence: str
    gates: tuple[GateRow, ...] = ()
    measured: Measured | None = None
    figures: tuple[tuple[str, str], ...] = ()
    remarks: tuple[str, ...] = ()

    @property
    def deciding_frame(self) -> int | None:
        """The middle of the frames on which the first failed gate fails."""
        frames = next((row.frames for row in self.gates if row.passed is False), None)
        return None if frames is None else sum(frames) // 2


def judgement_of(measured: Measured, label: str = "") -> Judgement:
    """Return the engine's verdict as a page shows it."""
    record = measured.record
    return Judgement(
        label,
        describe_protocol(record["protocol"]),
        record["success"],
        record["failure_reason"],
        verdict_sentence(record),
        tuple(_rows(measured)),
        measured,
        tuple(describe_figures(record, measured.protocol)),
        tuple(remarks(record)),
    )


def _rows(measured: Measured) -> Iterator[GateRow]:
    """An early end is the first row, as it is the first reason."""
    end = measured.measurements.completion
    if measured.protocol.primary and not end.completed:
        cells = ending_cells(end.termination, end.valid_frames, end.scheduled_frames)
        frame = min(end.valid_frames, end.scheduled_frames - 1)
        yield GateRow(end.termination, False, *cells, (frame, frame))
    for gate, entry in measured.gates:
        subject, found, needs = gate_cells(entry)
        passed = entry["passed"]
        if entry["value"] is None and not end.completed:  # The early end is the cause, not this.
            passed, found = None, "not measured"
        frames = deciding_frames(gate, measured.measurements) if passed is False else None
        yield GateRow(gate.name, passed, subject, found, needs, frames, gate_subject(entry))
