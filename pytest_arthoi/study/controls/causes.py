"""Find the setting behind a control's verdict, by scoring the control under other settings."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

from pytest_arthoi.engine import Protocol, load_protocol
from pytest_arthoi.engine.limit_keys import Key, KeyPath, Place, limit_keys, with_value, with_values
from pytest_arthoi.errors import ProtocolError
from pytest_arthoi.metric import Record
from pytest_arthoi.registry import PROTOCOLS
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.study.controls.primary import primary_verdicts
from pytest_arthoi.study.controls.task import Arrays, as_rollout

_STEPS = (0.75, 0.5, 0.25, 0.1)
"""A tighter limit keeps this share of the room that the present one leaves."""


def _verdicts(rollout: Rollout, protocols: Sequence[Protocol]) -> list[bool | None]:
    return [verdict.passed for verdict in primary_verdicts(rollout, protocols)]


def _switches(own: Any, shipped: Any, *path: str) -> Iterator[tuple[KeyPath, Any]]:
    """Yield each path at which a file has `false`, with what the shipped one has in its place."""
    if own is False and shipped:
        yield path, shipped
    elif isinstance(own, dict) and isinstance(shipped, dict):
        for key in own:
            yield from _switches(own[key], shipped.get(key), *path, key)


class Causes:
    """The other settings of one protocol. Each is made when it is first needed."""

    def __init__(self, protocol: Protocol) -> None:
        self.protocol = protocol
        self._shipped = load_protocol(protocol.name) if protocol.name in PROTOCOLS else protocol

    @cached_property
    def _switched_on(self) -> dict[str, Protocol]:
        """Each switch alone; then all together, as one may need another."""
        config, found = self.protocol.config, {}
        switches = list(_switches(config["metrics"], self._shipped.config["metrics"]))
        for chosen in filter(None, (*([each] for each in switches), switches)):
            names = ", ".join(".".join(map(str, ("metrics", *path))) for path, _ in chosen)
            with suppress(ProtocolError):
                found[names] = load_protocol(with_values(config, dict(chosen)))
        return found

    @cached_property
    def _keys(self) -> dict[Place, Key]:
        keys = limit_keys(self.protocol).items()
        return {place: key for place, key in keys if place.verdict == self.protocol.primary}

    @cached_property
    def _tighter(self) -> list[tuple[Key, list[tuple[float, Protocol]]]]:
        """For each limit of the primary verdict, ever tighter values of its key."""
        gates, found = self.protocol.verdicts[str(self.protocol.primary)] or [], {}
        for place, key in self._keys.items():
            gate = gates[place.gate]
            condition = gate.frames if gate.frames and place.per_frame else gate
            downwards = condition.is_upper
            if place.per_frame and gate.is_upper:
                downwards = not downwards  # These frames are the bad ones: mark more of them.
            end = 0 if downwards else 1 if key.limit < 1 else 10 * key.limit
            values = (key.value_for(end + (key.limit - end) * step) for step in _STEPS)
            edited = ((value, with_value(self.protocol, key.path, value)) for value in values)
            if steps := [(value, each) for value, each in edited if each]:
                found[key.path] = key, steps
        return list(found.values())

    def switched_off(self, control: Rollout, record: Record, perfect: Record) -> str | None:
        """Return what is switched off that would fail a control which passes, if anything is.

        A file that lists its gates has no switches. There, a gate that only another verdict has
        is off for the primary one.
        """
        verdicts = _verdicts(control, list(self._switched_on.values()))
        for names, passed in zip(self._switched_on, verdicts, strict=True):
            if passed is False:
                return f"switched off: {names}"
        if "verdicts" in self.protocol.config["metrics"]:
            for name, verdict in record["metrics"]["success"].items():
                if perfect["metrics"]["success"][name]["passed"] and not verdict["passed"]:
                    return f"{self.protocol.primary} has no gate for it, but {name} has"
        return None

    def lets_through(self, control: Rollout, honest: Sequence[Arrays]) -> str:
        """Return the setting that lets a control pass. The `honest` ones must keep passing."""
        cause = (
            self._mildest_change(control, honest) or "a gate is missing: no tighter limit stops it"
        )
        if self._shipped.primary:
            (shipped,) = primary_verdicts(control, [self._shipped])
            if shipped.passed is False:
                return f"{cause}. The shipped file fails it on {shipped.failure_reason}"
        return cause

    def _mildest_change(self, control: Rollout, honest: Sequence[Arrays]) -> str | None:
        tightest = _verdicts(control, [steps[-1][1] for _, steps in self._tighter])
        able = [each for each, ok in zip(self._tighter, tightest, strict=True) if ok is False]
        for step in range(len(_STEPS)):
            for key, steps in able:
                value, changed = steps[min(step, len(steps) - 1)]
                if _verdicts(control, [changed]) == [False] and all(
                    _verdicts(as_rollout(rollout), [changed]) == [True] for rollout in honest
                ):
                    return f"{key.name}: {key.value:g} lets it through; {value:g} would not"
        return None

    def stops(self, record: Record) -> str:
        """Return the gate that fails a control, with its settings."""
        reason, gates = record["failure_reason"], record["gates"][self.protocol.primary or ""]
        if not record["metrics"]["completion"]["completed"]:
            return f"it ends early: {reason}"
        if record["success"] is None:
            return "the protocol cannot decide"
        index = next(index for index, gate in enumerate(gates) if gate["passed"] is False)
        kind = (record["metrics"].get("object_motion") or {}).get("motion_type")
        keys = (
            f"{key.name}: {key.value:g}"
            for place, key in self._keys.items()
            if place.gate == index and (kind is None or place.motion_type in (None, kind))
        )
        return "; ".join([f"the gate {reason} fails it", *keys])


@lru_cache(maxsize=4)
def causes_of(protocol: Protocol) -> Causes:
    """Return the one `Causes` of a protocol in this process."""
    return Causes(protocol)
