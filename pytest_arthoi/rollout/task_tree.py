"""Which of an object's links rides on which, from the bodies of its model."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

_Body = TypeVar("_Body", int, str)


def link_parents(
    bodies: Sequence[_Body], parent_of: Mapping[_Body, _Body], moved: Mapping[_Body, int]
) -> list[int]:
    """Return, for each link, the index of the link that it rides on, or −1.

    `bodies` has the body of each link. `moved` has, for a body with a joint, the link that stands
    for it. That link may be another body that is fixed to it, and then it carries all the others.
    """
    first = {body: link for link, body in reversed(list(enumerate(bodies)))}
    joint_body = {link: body for body, link in reversed(list(moved.items()))}

    def parent(link: int) -> int:
        body = parent_of.get(joint_body[link]) if link in joint_body else bodies[link]
        while body is not None:
            for carrier in (moved.get(body), first.get(body)):
                if carrier is not None and carrier != link:
                    return carrier
            body = parent_of.get(body)
        return -1

    return [parent(link) for link in range(len(bodies))]
