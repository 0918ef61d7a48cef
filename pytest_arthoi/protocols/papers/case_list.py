"""Write down the cases of one protocol: single ones, and three for each limit."""

from collections.abc import Callable
from typing import Literal

from pytest_arthoi.conformance.cases import PASSES, Case, Expect, fails
from pytest_arthoi.engine import load_protocol
from pytest_arthoi.protocols.papers.replay import REPLAY, Replay

MARGIN = 0.04
"""How far from a limit its two neighbours lie. A limit that has moved by 10 % is past one."""


class CaseList(list[Case]):
    """Every case runs under the shipped file, and states its limit anew, as the paper has it."""

    def __init__(self, protocol: str) -> None:
        self._config = load_protocol(protocol).config

    def add(self, clause: str, name: str, rollout: Replay, *expected: Expect) -> None:
        """Add a case that gets a record."""
        expect = {field: value for part in expected for field, value in part.items()}
        self.append(Case(clause, name, rollout, self._config, expect))

    def refuses(self, clause: str, name: str, rollout: Replay) -> None:
        """Add a case that must be refused."""
        self.append(Case(clause, f"refuses {name}", rollout, self._config, None))

    def limit(
        self,
        clause: str,
        name: str,
        limit: float,
        rollout_at: Callable[[float], Replay],
        *,
        under: Expect,
        over: Expect,
        at: Literal["under", "over"],
    ) -> None:
        """Add a case just under a limit, one just over it, and one on it, which counts as `at`."""
        self.add(clause, f"{name} under its limit", rollout_at(limit * (1 - MARGIN)), under)
        self.add(
            clause, f"{name} on its limit", rollout_at(limit), under if at == "under" else over
        )
        self.add(clause, f"{name} over its limit", rollout_at(limit * (1 + MARGIN)), over)

    def error_limit(
        self,
        clause: str,
        reason: str,
        limit: float,
        rollout_at: Callable[[float], Replay],
        *,
        may_equal: bool,
        name: str = "",
    ) -> None:
        """Add the three cases of an error that fails the primary verdict with this reason."""
        at: Literal["under", "over"] = "under" if may_equal else "over"
        over = fails(reason)
        self.limit(clause, name or reason, limit, rollout_at, under=PASSES, over=over, at=at)

    def verdict_basics(self, clause: str, needed: str, *, rigid: bool = True) -> None:
        """Add what every protocol with a verdict owes. It cannot do without the array `needed`."""
        self.add(clause, "a perfect replay passes", REPLAY, PASSES)
        crashed = REPLAY.having(valid_frames=99, termination="crash")
        self.add(f"{clause} F1", "a crash in the last frame fails", crashed, fails("crash"))
        unborn = REPLAY.having(valid_frames=0)
        self.add(f"{clause} F1", "no valid frame fails", unborn, fails("early_termination"))
        self.refuses(clause, f"a file without {needed}", REPLAY.without(needed))
        if rigid:
            self.add(clause, "a rigid object passes", REPLAY.rigid, PASSES)
