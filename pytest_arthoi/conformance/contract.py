"""What a protocol's folder tells the suite: its `suite.py` has `suite(protocol) -> Suite`.

The function gets the protocol under test, so it can answer by name or by version. Whatever a
`Suite` leaves out takes the strict default: every figure and verdict of the record is compared,
and every general law applies. To give one up, a folder has to name it.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from types import ModuleType
from typing import NamedTuple

from pytest_arthoi.conformance import core
from pytest_arthoi.conformance.cases import Case, Config
from pytest_arthoi.conformance.generate.examples import Example
from pytest_arthoi.conformance.generate.recipe import Recipe
from pytest_arthoi.conformance.generate.rollouts import rollout
from pytest_arthoi.conformance.laws import Law
from pytest_arthoi.conformance.sketch import Arrays
from pytest_arthoi.engine import Protocol, ProtocolSource, load_protocol
from pytest_arthoi.engine.folders import module_of
from pytest_arthoi.errors import ProtocolError
from pytest_arthoi.registry import PROTOCOLS
from pytest_arthoi.simulation.scenario import Scenario


class Profile(NamedTuple):
    """What `--arthoi-profile sources` does not require: the rules marked † in the manual."""

    clauses: frozenset[str] = core.OPEN_RULES
    """Clauses that are † as a whole."""
    figures: frozenset[str] = core.OPEN_FIGURES
    """Figures that are †, in a clause that is not."""
    feeds: Mapping[str, Collection[str]] = {}
    """By the name of a † figure, the verdicts that may differ when it does."""
    without_limits: Callable[[Config], Config] = lambda config: config
    """Returns the protocol with its † limits switched off."""


@dataclass(frozen=True)
class Suite:
    """How a protocol is tested. Most protocols state only `cases`."""

    cases: Callable[[], Iterable[Case]] = tuple
    """Returns the worked cases. Every clause needs one."""
    clauses: Mapping[str, str] = field(default_factory=dict)
    """A sentence for each clause that the protocol's file does not word under `clauses`."""
    field_clauses: Mapping[str, str] = field(default_factory=dict)
    """The clause of a field such as `progress.hold`, and of all fields below it. By default a
    figure has the clauses of its metric, and a verdict has those of its gates."""
    not_compared: Collection[str] = ()
    """Figures such as `progress.hold`, or a verdict's reason such as
    `success.outcome.failure_reason`, that an evaluator need not return."""
    core_cases: bool = True
    """Whether the worked cases of the core metrics that the protocol reports run too."""

    laws: Sequence[Law] = ()
    """Further laws. One with the name of a general law replaces it."""
    exempt: Mapping[str, str] = field(default_factory=dict)
    """By name, each general law that does not hold for this protocol, with the reason."""
    rollout: Callable[[Recipe, Protocol], Arrays] = rollout
    """Generates a rollout for the laws, and for the search for a difference from the engine."""
    settings: Callable[[Recipe, Example], Config] = lambda _, example: example.protocol
    """Returns the protocol with other settings, for that rollout."""
    searched: int = 300
    """The number of examples in the search. A program that starts anew for each gets a third."""

    profile: Profile = field(default_factory=Profile)
    """The rules that `--arthoi-profile sources` does not require."""
    without_contact: Callable[[Config], Config] | None = None
    """Returns the protocol with contact off. It shows whether an evaluator crashed on contact."""

    original: ProtocolSource | None = None
    """The numbers that a user's copy started from, if not those now shipped under its name."""
    caught_by: Callable[[Scenario], Mapping[str, Sequence[str]]] = lambda _: {}
    """Returns, by verdict, the gates that must catch a negative scenario."""
    old_and_new: tuple[str, str] | None = None
    """The names of the two protocols in the legacy-against-final table."""


@lru_cache(maxsize=64)
def suite_of(protocol: Protocol) -> Suite:
    """Return the suite of a protocol's folder, or the default one."""
    if (module := module_of(protocol.name, "suite")) is None:
        return Suite()
    if not isinstance(suite := getattr(module, "suite", lambda _: None)(protocol), Suite):
        raise ProtocolError(f"{module.__name__} needs a function suite(protocol) -> Suite")
    return suite


def original_of(protocol: Protocol) -> Protocol | None:
    """Return the registered protocol of which this one is a copy, if there is one."""
    if protocol.name not in PROTOCOLS:
        return None
    return load_protocol(suite_of(protocol).original or protocol.name)


def starting_point(protocol: Protocol) -> Protocol:
    """Return the protocol with the numbers that it had before a user changed any."""
    return original_of(protocol) or protocol


def core_case_modules(protocol: Protocol) -> list[ModuleType]:
    """Return each built-in folder's `core_cases.py`, if the protocol's suite takes such cases.

    Such a module has `cases_for(protocol)`, and the `SENTENCES` of the clauses that they cite.
    """
    names = PROTOCOLS.built_in if suite_of(protocol).core_cases else ()
    return list(dict.fromkeys(filter(None, (module_of(name, "core_cases") for name in names))))


def sentence(clause: str, protocol: Protocol) -> str:
    """Return what a clause says."""
    worded = {**protocol.clauses, **core.SENTENCES, **suite_of(protocol).clauses}
    for module in core_case_modules(protocol):
        worded = module.SENTENCES | worded
    return worded.get(clause, f"A rule of {protocol.name}.")


def clauses_of(protocol: Protocol) -> tuple[str, ...]:
    """Return the protocol's own clauses, each of which needs a worked case."""
    gated = (g.clause for gates in protocol.verdicts.values() for g in gates or () if g.clause)
    return tuple(dict.fromkeys([*suite_of(protocol).clauses, *protocol.clauses, *gated]))
