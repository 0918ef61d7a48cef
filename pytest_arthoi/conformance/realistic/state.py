"""Call an evaluator again and again with one path. No call may leave a trace in the next."""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np

from pytest_arthoi.conformance.cases import Config
from pytest_arthoi.conformance.check import Check, CheckSkipped, Trial
from pytest_arthoi.conformance.contract import starting_point, suite_of
from pytest_arthoi.conformance.diagnosis import mismatch
from pytest_arthoi.conformance.differences import differences
from pytest_arthoi.conformance.evaluators import Evaluator, Foreign, npz_bytes
from pytest_arthoi.conformance.generate import transforms
from pytest_arthoi.conformance.generate.examples import Example
from pytest_arthoi.conformance.generate.recipe import Recipe
from pytest_arthoi.conformance.limits import sources
from pytest_arthoi.conformance.realistic import kinds
from pytest_arthoi.conformance.realistic.agreement import plain_scene, settings_for
from pytest_arthoi.conformance.realistic.names import LISTS, renamed
from pytest_arthoi.conformance.saving import STATE, saved
from pytest_arthoi.conformance.sketch import Arrays, cut, simulated, updated
from pytest_arthoi.engine import Protocol
from pytest_arthoi.engine.limit_keys import leaves, with_values
from pytest_arthoi.engine.record import AnyRecord
from pytest_arthoi.errors import ArthoiError, RolloutError
from pytest_arthoi.metric import evaluate
from pytest_arthoi.rollout.reader import RolloutSource

Calls: TypeAlias = Iterator[tuple[str, Example]]
"""Each call, with how it differs from the one before."""

_FACTORS = (5, 0.2, 41)
_STALE = "the path was that of the call before, and {}. Alone, this call is right"


class _OnePath(Evaluator):
    """The file's time moves on by a millisecond with each call, as it would on a quick machine."""

    built_in = False

    def __init__(self, foreign: Foreign, folder: Path) -> None:
        self._foreign, self._folder = foreign, folder
        self._modified_ns = (int(time.time()) - 1) * 10**9

    def __call__(self, rollout: RolloutSource, config: Config) -> AnyRecord:
        self._modified_ns += 10**6
        return self._foreign.ask(self._folder, npz_bytes(rollout), config, self._modified_ns)


def _rollouts(protocol: Protocol) -> list[Arrays]:
    """Return two rollouts of one size, and then others."""
    if (scene := plain_scene(protocol)) is None:
        generate = suite_of(protocol).rollout
        return [generate(Recipe(seed, frozenset()), protocol) for seed in range(5)]
    others = (
        scene._replace(seed=1, crowded=True, fps=12.5),
        scene._replace(frames=90, bodies=9, parts=5, links=7, joints=3, phases=3, riders=1),
        scene._replace(joint_type="prismatic"),
        scene._replace(joint_type="continuous", fps=2.0, root_last=True),
    )
    return [each.arrays() for each in (scene, *others)]


def _new_content(protocol: Protocol) -> Calls:
    """One array changes at a time, so a cache is stale whichever array its key leaves out."""
    config, (arrays, other, *_) = starting_point(protocol).config, _rollouts(protocol)
    yield "the first call", Example(arrays, config)
    frames = len(arrays[simulated(arrays)[0]])
    changes = [{n: a} for n, a in other.items() if n in arrays and not np.array_equal(a, arrays[n])]
    changes = [each for each in changes if all(a.shape == arrays[n].shape for n, a in each.items())]
    if plain_scene(protocol):
        links, count = arrays["joint_links"], len(arrays["joint_names"])
        changes += [
            {"root_body": arrays["body_names"][1]},
            {"body_names": arrays["body_names"][::-1]},
            {"joint_names": arrays["joint_names"][::-1]},
            {"joint_active": np.arange(count) == 0},
            {"joint_links": links[::-1]},
            {"link_names": np.roll(arrays["link_names"], 2)},
            {"link_parents": [-1, 0, 1, 0]},
            {"joint_active": None},
            {"ref_phases": [[0, 2, frames // 3]]},
            {"ref_phases": [[0, 3, frames // 3]]},
            {"joint_types": ["prismatic"] * count},
            {"body_pos": arrays["body_pos"] - [0, 0.5, 0]},
            {"up_axis": "y"},
        ]
    changes += [{"valid_frames": frames - 2}, {"termination": "timeout"}, other]
    for change in changes:
        arrays = other if change is other else updated(arrays, **change)
        what = "all arrays" if change is other else ", ".join(change)
        yield f"only {what} changed", Example(arrays, config)


def _new_settings(protocol: Protocol) -> Calls:
    start = starting_point(protocol)
    examples = settings_for(Example(_rollouts(protocol)[0], start.config), protocol)
    yield from (("only limits changed", example) for example in examples)
    for first in examples[:1]:
        record, config = evaluate(*first), first.protocol
        limits = {source.key.path for source in sources(start).values()}
        options = {
            ".".join(map(str, key)): [with_values(config, {key: value * f}) for f in _FACTORS]
            for key, value in leaves(config).items()
            if type(value) in (int, float) and key not in limits
        }
        for name, configs in (
            options | {"the contact sources": [kinds.by_distance(config)]}
        ).items():
            for other in configs:
                with suppress(ArthoiError):
                    if differences(record, evaluate(first.rollout, other), protocol):
                        yield "the settings were put back", first
                        yield f"only {name} changed", first._replace(protocol=other)
                        break


def _unlike(protocol: Protocol) -> Calls:
    """Among them are rollouts that end badly, and one that is refused."""
    config, (first, *others) = starting_point(protocol).config, _rollouts(protocol)
    frames = len(first[simulated(first)[0]])
    rollouts = [first, *others, cut(first, frames - 3), {"fps": first["fps"]}, first]
    if plain_scene(protocol):
        backwards = renamed(others[0], {name: others[0][name][::-1] for name in LISTS})
        rollouts += [kinds.with_nan("body_pos", first), backwards, kinds.with_fall(first)]
        rollouts += [
            transforms.with_other_up_axis(first),
            updated(first, ref_contact=first["ref_contact"] & False),
        ]
        rollouts += [{n: a for n, a in first.items() if "quat" not in n and "root_pos" not in n}]
    for arrays in rollouts:
        aimed = settings_for(Example(arrays, config), protocol)
        yield "it had scored other rollouts", aimed[0] if aimed else Example(arrays, config)


def _twice(protocol: Protocol) -> Calls:
    for what, example in _unlike(protocol):
        yield what, example
        yield "the call before was the same", example


def _in_another_order(protocol: Protocol) -> Calls:
    calls = list(_unlike(protocol))
    yield from (*calls[::-1], *calls[1::2], *calls[::2])


def _run(calls: Callable[[Protocol], Calls], name: str, trial: Trial) -> None:
    if not isinstance(foreign := trial.evaluator, Foreign):
        raise CheckSkipped("this evaluator is given no file")
    with tempfile.TemporaryDirectory(prefix="arthoi-", ignore_cleanup_errors=True) as folder:
        in_a_row = replace(trial, evaluator=_OnePath(foreign, Path(folder)))
        for what, example in calls(trial.protocol):
            with suppress(RolloutError):  # A refused call serves only to disturb the next one.
                if failure := mismatch(in_a_row, example):
                    remark = "it fails in a new process too"
                    if _is_right_alone(trial, foreign, example):
                        failure.blame(STATE)
                        remark = _STALE.format(what)
                    raise saved(trial, failure, name, example, remark)


def _is_right_alone(trial: Trial, foreign: Foreign, example: Example) -> bool:
    with closing(foreign.anew()) as alone:
        return mismatch(replace(trial, evaluator=alone), example) is None


def checks() -> Iterator[Check]:
    """Yield the checks."""
    for words, calls in (
        ("one path with new content", _new_content),
        ("one reference with new settings", _new_settings),
        ("the same call twice", _twice),
        ("another order", _in_another_order),
    ):
        name = "-".join([STATE, *words.split()])
        yield Check(name, (STATE,), partial(_run, calls, name), "search")
