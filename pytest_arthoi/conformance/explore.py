"""Run a property over generated examples, and shrink the first that fails."""

import contextlib
import zlib
from collections.abc import Callable
from typing import Any, NamedTuple

import hypothesis

from pytest_arthoi.calling import Hung
from pytest_arthoi.conformance.check import CheckFailed, CheckSkipped, Trial
from pytest_arthoi.conformance.generate.recipe import Recipe, twist_sets
from pytest_arthoi.errors import RolloutError


class Depth(NamedTuple):
    """How many examples are tried by default. Starting a program costs as much as fifty calls."""

    built_in: int
    function: int
    command: int

    def of(self, trial: Trial) -> int:
        """Return the number for a trial's evaluator."""
        evaluator = trial.evaluator
        return self[0 if evaluator.built_in else 2 if evaluator.starts_anew else 1]


_SHRINKING_STEPS = Depth(80, 80, 40)
_DRAWS_PER_EXAMPLE = 20


class NothingTried(CheckSkipped):
    """The engine refused every example."""


class _Done(BaseException):
    """Ends Hypothesis's run, which would take an `Exception` for one more failure."""


def explore(
    trial: Trial, name: str, test: Callable[[Recipe], CheckFailed | None], depth: Depth
) -> tuple[Recipe, CheckFailed] | None:
    """Return the smallest recipe found for which `test` returns a failure, with that failure.

    Hypothesis draws the twists. Each draw gets a new seed, so that no two examples are alike.
    After a failure the seed stays, and Hypothesis takes twists away. A draw does not count if
    `test` raises `RolloutError`.
    """
    wanted = trial.examples or depth.of(trial)
    failures: list[tuple[Recipe, CheckFailed]] = []
    first = seed = trial.seed << 32 | zlib.crc32(name.encode())
    passed = steps = 0

    def attempt(twists: frozenset[str]) -> None:
        nonlocal passed, steps, seed
        seed += not failures
        value = Recipe(seed, twists)
        steps += bool(failures)
        if steps > _SHRINKING_STEPS.of(trial):
            raise _Done
        try:
            failure = test(value)
        except RolloutError:
            return
        except Exception as error:
            raise _Done(error) from None
        if failure:
            failures.append((value, failure))
            raise _Done if isinstance(failure.__cause__, Hung) else failure
        passed += 1
        if passed >= wanted and not failures:
            raise _Done

    run = hypothesis.seed(first)(
        _settings(wanted * _DRAWS_PER_EXAMPLE)(hypothesis.given(twist_sets())(attempt))
    )
    try:
        with contextlib.suppress(CheckFailed, hypothesis.errors.Flaky):
            run()
    except _Done as done:
        if done.args:
            raise done.args[0] from None
    if not failures and not passed:
        raise NothingTried("this protocol accepts none of the generated rollouts")
    return failures[-1] if failures else None


def _settings(draws: int) -> Any:
    """State every setting, as any other would be inherited from the user's profile."""
    return hypothesis.settings(
        max_examples=draws,
        derandomize=False,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        verbosity=hypothesis.Verbosity.quiet,
        suppress_health_check=list(hypothesis.HealthCheck),
        report_multiple_bugs=False,
        print_blob=False,
        backend="hypothesis",
    )
