"""What a scenario's checks work with: the protocol under test, the goldens, the live rollouts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray
from syrupy.assertion import SnapshotAssertion

from pytest_arthoi.conformance.check import Trial
from pytest_arthoi.conformance.contract import suite_of
from pytest_arthoi.conformance.differences import Difference
from pytest_arthoi.conformance.evaluators import Evaluator
from pytest_arthoi.conformance.scenarios.expectations import Judged, judge
from pytest_arthoi.conformance.scenarios.library import Entry, Library
from pytest_arthoi.conformance.scenarios.live import Live, LiveRollouts
from pytest_arthoi.conformance.scenarios.snapshots import compare_with_golden
from pytest_arthoi.engine import Protocol
from pytest_arthoi.errors import ArthoiError, RolloutError
from pytest_arthoi.rollout.archive import load_arrays
from pytest_arthoi.rollout.reader import read_rollout


class Subject(NamedTuple):
    """A selected protocol. `own` is its file's stem, or None for a shipped one."""

    protocol: Protocol
    own: str | None = None

    @property
    def label(self) -> str:
        """Its name in test ids, and the folder of its goldens."""
        return self.protocol.name if self.own is None else f"own_{self.own}"


def comparing(subjects: Sequence[Subject]) -> Subject | None:
    """Return the first protocol that has a legacy-against-final table."""
    return next((each for each in subjects if suite_of(each.protocol).old_and_new), None)


@dataclass
class Run:
    """What all tests of one run share."""

    subjects: Sequence[Subject]
    is_complete: bool
    """The protocols are those of the configuration file, so no other run will check the rest."""
    project: Path
    library: Library
    rollouts: LiveRollouts
    legacy: Evaluator
    freeze: bool
    frozen: dict[Entry, dict[str, NDArray[Any]]] = field(default_factory=dict)
    """The frozen rollouts that were read so far. Several tests need each."""
    judged: dict[tuple[Entry, Protocol], Judged] = field(default_factory=dict)
    """The same for what a protocol says of them."""


@dataclass
class Bench:
    """One check's tools, and what it has to say in the summary."""

    trial: Trial
    snapshot: SnapshotAssertion
    run: Run
    remarks: list[tuple[str, str]] = field(default_factory=list)
    """Pairs of a heading and a line."""
    simulated: dict[str, bool] = field(default_factory=dict)
    """For each live rollout that was needed: whether it was simulated, or cached."""
    engine_only: bool = False
    """The step left the evaluator under test out, so it earns that evaluator no clause."""

    @property
    def updating(self) -> bool:
        """Whether this run rewrites the goldens."""
        return self.snapshot.update_snapshots

    def live(self, entry: Entry) -> Live:
        """Return the scenario's live rollout."""
        live = self.run.rollouts.of(entry)
        self.simulated.setdefault(entry.name, live.simulated)
        return live

    def freezes(self, entry: Entry) -> bool:
        """Return whether this run replaces the scenario's frozen rollout."""
        return self.run.freeze and self.run.library.may_write(entry.frozen)

    def frozen(self, entry: Entry) -> dict[str, NDArray[Any]]:
        """Return the frozen rollout, or the one that this run freezes. Raises `ArthoiError`."""
        if self.freezes(entry):
            return self.live(entry).arrays
        writable = self.run.library.may_write(entry.frozen)
        advice = "write it with --arthoi-freeze" if writable else "reinstall pytest-arthoi"
        if not entry.frozen.exists():
            raise ArthoiError(f"the frozen rollout {entry.frozen} is missing; {advice}")
        try:
            if entry not in self.run.frozen:
                read_rollout(arrays := load_arrays(entry.frozen))
                self.run.frozen[entry] = arrays
        except RolloutError as error:
            problem = f"the frozen rollout {entry.frozen} is damaged ({error})"
            raise ArthoiError(f"{problem}; {advice}") from None
        return self.run.frozen[entry]

    def judged(self, entry: Entry, protocol: Protocol) -> Judged:
        """Return the frozen rollout's record, and the scenario's expectations that it breaks."""
        if (entry, protocol) not in self.run.judged:
            self.run.judged[entry, protocol] = judge(entry.scenario, self.frozen(entry), protocol)
        return self.run.judged[entry, protocol]

    def against_golden(self, path: Path, value: dict[str, Any]) -> list[Difference]:
        """Return how a value differs from its golden. A check calls this once."""
        may_write = self.run.library.may_write(path)
        found = compare_with_golden(self.snapshot, path, value, may_write=may_write)
        return [Difference(*change) for change in found]


class Step(NamedTuple):
    """One test of the suite. Stages run in the order of `STAGES`: quick and telling ones first."""

    name: str
    stage: str
    subject: Subject
    clauses: tuple[str, ...]
    run: Callable[[Bench], None]


STAGES = ("case", "golden", "law", "search", "physics")
