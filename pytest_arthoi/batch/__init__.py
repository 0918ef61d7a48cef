"""Score many environments of a training run at once."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any, cast

from pytest_arthoi.batch.result import Batch, Part
from pytest_arthoi.batch.stack import Member, Stack
from pytest_arthoi.engine import Protocol, ProtocolSource, load_protocol
from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metric import build_record, measure
from pytest_arthoi.metrics.utils.stacks import Unstackable
from pytest_arthoi.rollout.environments import Environments, open_environments
from pytest_arthoi.rollout.validated import Rollout

if TYPE_CHECKING:
    from pytest_arthoi.rollout.layout import LayoutSource

_STACK_SIZES = 16, 128
"""An eighth of the batch waits to be scored, within these bounds. That limits the extra memory."""
_SMALLEST_STACK = 4


def evaluate_batch(
    arrays: Mapping[str, Any], protocol: ProtocolSource, layout: "LayoutSource | None" = None
) -> Batch:
    """Score each environment of a batch, with the results that `evaluate` gives for each.

    Args:
        arrays: The arrays of a rollout. The simulated ones have a first axis of environments. So
            do `valid_frames` and `termination`, unless they are the same for all. A reference
            array is shared, or has that axis too.
        protocol: A protocol's name, the path of its file, or that file's content.
        layout: Maps other keys, units or axes: the path of a layout file, or its content.

    Returns:
        The records. An environment that cannot be scored is `invalid`, and counts as a failure.

    Raises:
        RolloutError: The arrays are not a batch, or all environments are refused for one reason.
        ProtocolError: The protocol cannot be used.
    """
    loaded = load_protocol(protocol)
    with open_environments(arrays, layout) as environments:
        parts = list(_parts(environments, loaded))
    refusals = {part.error for part in parts}
    if len(parts) > 1 and len(refusals) == 1 and None not in refusals:
        raise RolloutError(f"all {len(parts)} environments are refused: {refusals.pop()}")
    return Batch(loaded, parts)


def _parts(environments: Environments, protocol: Protocol) -> Iterator[Part]:
    """Gather the environments that can share their work, and score them group by group."""
    most = min(max(_STACK_SIZES[0], len(environments) // 8), _STACK_SIZES[1])
    stacks = all(metric.stacks for metric in protocol.metrics)
    groups: dict[object, list[Member]] = {}
    for index in range(len(environments)):
        try:
            rollout = environments[index]
            member = Member(index, rollout, measure(rollout, protocol))
        except RolloutError as error:
            yield Part([index], None, str(error))
        else:
            if stacks:
                groups.setdefault(member.kind(environments.own), []).append(member)
            else:
                yield _alone(member, protocol)
        if (index + 1) % most == 0 or index + 1 == len(environments):
            for members in groups.values():
                yield from _scored(members, protocol)
            groups.clear()


def _scored(members: list[Member], protocol: Protocol) -> Iterable[Part]:
    if len(members) >= _SMALLEST_STACK:
        with suppress(RolloutError, Unstackable):  # One by one, the fault finds its environment.
            stack = Stack(members)
            with closing(measure(cast("Rollout", stack), protocol, stack.known)) as measurements:
                record = build_record(measurements, protocol)
            for member in members:
                member.measurements.close()
            return [Part([member.index for member in members], record)]
    return [_alone(member, protocol) for member in members]


def _alone(member: Member, protocol: Protocol) -> Part:
    try:
        with closing(member.measurements) as measurements:
            return Part([member.index], build_record(measurements, protocol))
    except RolloutError as error:
        return Part([member.index], None, str(error))
