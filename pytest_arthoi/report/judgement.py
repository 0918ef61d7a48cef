"""One verdict as a page shows it: a sentence, a table of gates, and the moment that decided."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pytest_arthoi.engine import Protocol
from pytest_arthoi.engine.measurements import Measurements
from pytest_arthoi.report.moments import Span, deciding_frames
from pytest_arthoi.report.record_text import (
    describe_figures,
    describe_protocol,
    gate_subject,
    remarks,
)
from pytest_arthoi.report.sentences import ending_cells, gate_cells, verdict_sentence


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
    measured: tuple[Protocol, Measurements] | None = None
    figures: tuple[tuple[str, str], ...] = ()
    remarks: tuple[str, ...] = ()

    @property
    def deciding_frame(self) -> int | None:
        """The middle of the frames on which the first failed gate fails."""
        frames = next((row.frames for row in self.gates if row.passed is False), None)
        return None if frames is None else sum(frames) // 2


def judgement_of(
    record: Mapping[str, Any], protocol: Protocol, measurements: Measurements, label: str = ""
) -> Judgement:
    """Return the engine's verdict as a page shows it."""
    return Judgement(
        label,
        describe_protocol(record["protocol"]),
        record["success"],
        record["failure_reason"],
        verdict_sentence(record),
        tuple(_rows(record, protocol, measurements)),
        (protocol, measurements),
        tuple(describe_figures(record, protocol)),
        tuple(remarks(record)),
    )


def _rows(
    record: Mapping[str, Any], protocol: Protocol, measurements: Measurements
) -> Iterator[GateRow]:
    """An early end is the first row, as it is the first reason."""
    end = measurements.completion
    if protocol.primary is None:
        return
    if not end.completed:
        cells = ending_cells(end.termination, end.valid_frames, end.scheduled_frames)
        frame = min(end.valid_frames, end.scheduled_frames - 1)
        yield GateRow(end.termination, False, *cells, (frame, frame))
    gates = protocol.verdicts[protocol.primary] or ()
    for gate, entry in zip(gates, record["gates"][protocol.primary], strict=True):
        subject, found, needs = gate_cells(entry)
        passed = entry["passed"]
        if entry["value"] is None and not end.completed:  # The early end is the cause, not this.
            passed, found = None, "not measured"
        frames = deciding_frames(gate, measurements) if passed is False else None
        yield GateRow(gate.name, passed, subject, found, needs, frames, gate_subject(entry))
