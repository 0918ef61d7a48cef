"""Put large, extreme and oddly named rollouts to an evaluator, and say what a failure needs."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from pytest_arthoi.calling import Hung
from pytest_arthoi.conformance.check import Check, CheckFailed, Trial
from pytest_arthoi.conformance.contract import starting_point
from pytest_arthoi.conformance.diagnosis import diagnose, mismatch
from pytest_arthoi.conformance.generate.examples import Example
from pytest_arthoi.conformance.limits import aimed
from pytest_arthoi.conformance.realistic import kinds
from pytest_arthoi.conformance.realistic.kinds import Ramp
from pytest_arthoi.conformance.realistic.names import LISTS, NAME_SETS, Names, renamed
from pytest_arthoi.conformance.realistic.scene import Scene
from pytest_arthoi.conformance.saving import saved
from pytest_arthoi.engine import Protocol
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.metric import evaluate

CLAUSE = "P17"
_NAMES_SHOWN = 6
_MANY_STEPS = 500


@lru_cache(maxsize=32)
def plain_scene(protocol: Protocol) -> Scene | None:
    """Return a small scene that the protocol accepts, if it reads only arrays that scenes have."""
    for scene in (Scene(), Scene(joint_type="prismatic")):
        try:
            evaluate(scene.arrays(), starting_point(protocol))
        except ArthoiError:
            continue
        return scene
    return None


def ramps(protocol: Protocol) -> dict[str, list[Ramp]]:
    """Return the ramps of each size and magnitude."""
    found: dict[str, list[Ramp]] = {}
    if scene := plain_scene(protocol):
        config = starting_point(protocol).config
        for name, ramp in (*kinds.sizes(scene, config), *kinds.magnitudes(scene, config)):
            found.setdefault(name, []).append(ramp)
    return found


def checks(protocol: Protocol) -> Iterator[Check]:
    """Yield a check for each size, each magnitude and each kind of name."""
    tests = {name: partial(_climb, each) for name, each in ramps(protocol).items()}
    if tests:
        tests |= {f"names {kind}": partial(_name, sets) for kind, sets in NAME_SETS.items()}
    for name, test in tests.items():
        name = "-".join([CLAUSE, *name.split()])
        yield Check(name, (CLAUSE,), partial(test, name), "search")


def settings_for(example: Example, protocol: Protocol) -> list[Example]:
    """Return the example under each of its aimed settings; none if the protocol refuses it."""
    try:
        configs = aimed(example, starting_point(protocol))
    except ArthoiError:
        return []
    return [example._replace(protocol=config) for config in configs]


def _report(
    trial: Trial, name: str, example: Example, failure: CheckFailed, needs: str
) -> CheckFailed:
    diagnose(trial, failure, example)
    if needs:
        failure.blame(*failure.clauses, CLAUSE)
    remark = needs or "it fails on a small and ordinary rollout too"
    return saved(trial, failure, name, example, remark)


def _climb(ramps: Sequence[Ramp], name: str, trial: Trial) -> None:
    for ramp in ramps:
        examples = settings_for(ramp.example(ramp.extreme), trial.protocol)
        for index, example in enumerate(examples if ramp.every_gate else examples[:1]):
            if failure := mismatch(trial, example):
                raise _report(trial, name, *_shrunk(trial, ramp, index, example, failure))


def _shrunk(
    trial: Trial, ramp: Ramp, index: int, example: Example, failure: CheckFailed
) -> tuple[Example, CheckFailed, str]:
    """Return a step that fails where the one before passes, with its settings of this index."""
    if isinstance(failure.__cause__, Hung):
        advice = "if it is only slow, raise --arthoi-timeout"
        return example, failure, f"it has {ramp.needs(ramp.extreme)}; {advice}"
    failed = {ramp.extreme: (example, failure)}

    def fails(step: int) -> bool:
        for each in settings_for(ramp.example(step), trial.protocol)[index : index + 1]:
            if found := mismatch(trial, each):
                failed[step] = each, found
        return step in failed

    if fails(ramp.ordinary):
        return *failed[ramp.ordinary], ramp.besides and f"it has {ramp.besides}"
    stride = 1 if ramp.extreme < _MANY_STEPS else 100
    steps = [ramp.ordinary, *range(max(ramp.ordinary + 1, stride), ramp.extreme, stride)]
    place = bisect_left(steps, True, 1, key=fails)
    step = [*steps, ramp.extreme][place]
    needs, before = ramp.needs(step), ramp.needs(steps[place - 1])
    return *failed[step], f"it needs {needs}" + f"; it passes with {before}" * (before != needs)


def named_scenes(names: Names, plain: Scene) -> Iterator[tuple[Scene, Names]]:
    """Yield scenes in which each name has each role: on a target link or not, root or not."""
    joints, links, parts, bodies = (len(names[each]) for each in LISTS)
    scene = plain._replace(frames=80, bodies=bodies, parts=parts, links=links, crowded=True)
    yield scene._replace(joints=joints, root_last=True), names
    backwards = {each: names[each][::-1] for each in LISTS}
    yield (
        scene._replace(joints=1, root_last=True),
        backwards | {"joint_names": names["joint_names"][:1]},
    )
    turned = {each: [*names[each][2:], *names[each][:2]] for each in LISTS}
    yield scene._replace(joints=joints, crowded=False, seed=1), turned


def _name(sets: Sequence[Names], name: str, trial: Trial) -> None:
    plain, config = plain_scene(trial.protocol), starting_point(trial.protocol).config
    assert plain, "there is no such check without it"
    for scene, names in (each for stated in sets for each in named_scenes(stated, plain)):
        examples = settings_for(Example(scene.arrays(), config), trial.protocol)
        for example in examples[: 2 if scene.crowded and scene.joints > 1 else 1]:
            _try_names(trial, name, example, names)


def _try_names(trial: Trial, name: str, plain: Example, names: Names) -> None:
    """If the names fail, put plain ones back for as long as it still fails."""

    def example(kept: Sequence[tuple[str, int]]) -> Example:
        lists = {each: [f"{each[0]}{i:03}x" for i in range(len(names[each]))] for each in LISTS}
        for each, index in kept:
            lists[each][index] = names[each][index]
        return plain._replace(rollout=renamed(plain.rollout, lists))

    def failure_with(kept: Sequence[tuple[str, int]]) -> CheckFailed | None:
        try:
            return mismatch(trial, example(kept))
        except ArthoiError:  # The protocol picks bodies by name, and finds none.
            return None

    kept = [(each, index) for each in LISTS for index in range(len(names[each]))]
    if not (failure := failure_with(kept)):
        return
    size = 0 if isinstance(failure.__cause__, Hung) else len(kept)
    while size:
        for chunk in [kept[start : start + size] for start in range(0, len(kept), size)]:
            if smaller := failure_with(rest := [each for each in kept if each not in chunk]):
                kept, failure = rest, smaller
        size //= 2
    small = plain._replace(rollout=(plain_scene(trial.protocol) or Scene()).arrays())
    if not kept and (ordinary := mismatch(trial, small)):
        raise _report(trial, name, small, ordinary, "")
    listed = ", ".join(f"{names[each][i]!r} in {each}" for each, i in kept[:_NAMES_SHOWN])
    counts = ", ".join(f"{len(names[each])} {each}" for each in LISTS)
    needs = f"it needs {listed}" if kept else f"it fails with plain names too; there are {counts}"
    raise _report(
        trial, name, example(kept), failure, needs + " and more" * (len(kept) > _NAMES_SHOWN)
    )
