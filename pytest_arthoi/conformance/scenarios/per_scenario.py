"""The tests of one scenario: its golden under each protocol, and its physics."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from pathlib import Path

from pytest_arthoi.conformance.check import CheckFailed
from pytest_arthoi.conformance.contract import original_of
from pytest_arthoi.conformance.diagnosis import agree
from pytest_arthoi.conformance.scenarios.expectations import Judged, cited, judge
from pytest_arthoi.conformance.scenarios.golden_set import (
    PINNED,
    has_goldens,
    is_pinned,
    predates_pins,
)
from pytest_arthoi.conformance.scenarios.library import Entry
from pytest_arthoi.conformance.scenarios.physics import check_drift, check_premises
from pytest_arthoi.conformance.scenarios.steps import Bench, Step, Subject
from pytest_arthoi.conformance.scenarios.thresholds import effect_of, shipped_twin
from pytest_arthoi.engine import Protocol, load_protocol
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.registry import PROTOCOLS

_FIELDS_SHOWN = 5


def steps_of(entry: Entry, subjects: Sequence[Subject]) -> Iterator[Step]:
    """Yield the scenario's tests under the selected protocols."""
    scenario, concerned, twins = entry.scenario, [], {}
    for subject in sorted(subjects, key=lambda each: each.own is not None):
        name, twin = subject.protocol.name, shipped_twin(subject.protocol)
        if not entry.is_shipped:  # A user's scenario speaks of the version that they copied.
            twin = original_of(subject.protocol)
        spoken_of = entry.speaks_of(name)
        # Expectations under a shipped name are about the shipped numbers.
        if twin is not None and spoken_of and name not in twins:
            twins[name] = twin
            run = partial(_shipped_numbers, entry, twin)
            clauses = (*cited(scenario, name), "P7")
            yield Step(f"golden[{name}-{entry.name}]", "golden", subject, clauses, run)
            concerned.append(subject)
        if subject.own is not None and (
            twin is None or spoken_of or entry.speaks_of(subject.label)
        ):
            run = partial(_own_numbers, entry, subject)
            yield Step(f"golden[{subject.label}-{entry.name}]", "golden", subject, ("P3",), run)
            concerned.append(subject)
    if concerned:
        run = partial(_physics, entry, list(twins.values()) or [concerned[0].protocol])
        yield Step(f"physics[{entry.name}]", "physics", concerned[0], ("P5", "P7"), run)


def _shipped_numbers(entry: Entry, protocol: Protocol, bench: Bench) -> None:
    frozen, trial = bench.frozen(entry), replace(bench.trial, protocol=protocol)
    judged = bench.judged(entry, protocol)
    judged.require_sound(protocol)
    if bench.freezes(entry):
        check_premises(bench.live(entry), protocol)
    _compare(bench, entry.golden / protocol.name / f"{entry.name}.json", judged, protocol)
    original = original_of(bench.trial.protocol) or protocol
    if trial.evaluator.built_in or original.signature != protocol.signature:
        bench.engine_only = True  # An evaluator of an earlier version does not claim this one.
        return
    if judged.record is None:
        trial.require("progress", "object_motion", "success")
        trial.expect_refusal(frozen, None, entry.scenario.refused[protocol.name])
    else:
        agree(trial, frozen)


def _own_numbers(entry: Entry, subject: Subject, bench: Bench) -> None:
    protocol, frozen, twin = subject.protocol, bench.frozen(entry), shipped_twin(subject.protocol)
    if twin is not None and (effect := effect_of(protocol, entry.scenario, frozen)):
        if effect.kind == "let_through":
            problem = f"{entry.name} ({entry.scenario.description})\n{effect.text}"
            raise CheckFailed(["P3"], problem, protocol)
        heading = "verdicts that your numbers change" if effect.kind == "changed" else "waived"
        bench.remarks.append((heading, f"{entry.name}: {effect.text}"))
    listed_as = protocol.name if twin is None else subject.label
    judged = judge(entry.scenario, frozen, protocol, listed_as)
    judged.require_sound(protocol)
    if judged.record is not None and not bench.trial.evaluator.built_in:
        agree(bench.trial, frozen)
    library = bench.run.library
    path = library.own_golden / subject.label / f"{entry.name}.json"
    if (
        not bench.updating
        and entry.is_shipped
        and not path.exists()
        and predates_pins(subject, library)
    ):
        bench.remarks.append(("new scenarios, with no golden until --snapshot-update", entry.name))
    elif bench.updating or has_goldens(subject, library):
        _compare(bench, path, judged, protocol, pinned=bench.updating or is_pinned(path))


def _compare(
    bench: Bench, path: Path, judged: Judged, protocol: Protocol, *, pinned: bool = False
) -> None:
    """A golden holds the built-in engine's record, so no other evaluator can bless itself."""
    record = judged.record or {}
    value = {key: record[key] for key in ("success", "failure_reason", "metrics") if record}
    value = (value or {"refused": True}) | ({PINNED: True} if pinned else {})
    if found := bench.against_golden(path, value):
        first = [each.explained(record, protocol) for each in found[:_FIELDS_SHOWN]]
        more = len(found) - len(first)
        heading = f"Evaluator drift: the frozen rollout's record has left {path}"
        lines = [heading, *map(str, first), f"and {more} more" * (more > 0), judged.refusal]
        clauses = [*(each.clauses[0] for each in first), "P7"]
        raise CheckFailed(clauses, "\n".join(filter(None, lines)), protocol)


def _physics(entry: Entry, protocols: list[Protocol], bench: Bench) -> None:
    live = bench.live(entry)
    check_premises(live, protocols[0])
    if not bench.freezes(entry):
        check_drift(entry, live, protocols, bench)
        return
    # All protocols share the frozen rollout, so all must hold, selected or not (P9).
    registered = map(load_protocol, filter(entry.speaks_of, PROTOCOLS))
    own = [bench.trial.protocol] if bench.trial.protocol.name not in PROTOCOLS else []
    for protocol in (*registered, *own):
        judge(entry.scenario, live.arrays, protocol).require_sound(protocol)
    live.save(entry.frozen)


def check_names(entry: Entry, subjects: Sequence[Subject]) -> None:
    """Refuse a scenario of which a misspelt protocol name would leave nothing to check."""
    known = [*PROTOCOLS, *(n for s in subjects for n in (s.protocol.name, s.label))]
    names = [*entry.scenario.expect, *entry.scenario.refused]
    if not names:
        raise ArthoiError(f"{entry.path}: has no `expect` and no `refused`, so nothing is checked")
    for name in names:
        if name not in known and (meant := get_close_matches(name, known, cutoff=0.85)):
            raise ArthoiError(f"{entry.path}: unknown protocol {name!r}; did you mean {meant[0]}?")
