"""The laws that `final_metrics_v1` has beside the general ones."""

from operator import eq

import numpy as np
from numpy.random import Generator

from pytest_arthoi.conformance import laws
from pytest_arthoi.conformance.cases import edited
from pytest_arthoi.conformance.generate.examples import Example
from pytest_arthoi.conformance.generate.recipe import pick
from pytest_arthoi.conformance.laws import Law
from pytest_arthoi.conformance.sketch import simulated, updated
from pytest_arthoi.engine import Protocol
from pytest_arthoi.protocols.final.keys import PHASES, is_share, limits_of

_PER_LINK = {
    **dict.fromkeys(("contact_force", "environment_force", "ref_contact"), 0),
    **dict.fromkeys(("contact_distance", "ref_contact_distance"), np.inf),
}
"""The arrays with an entry for each link, and what stands for no contact in them."""


def _replayed(example: Example, _: Generator) -> tuple[Example, Example]:
    arrays, metrics = example.rollout, example.protocol["metrics"]
    contact = metrics["contact"]
    touching = arrays["ref_contact"]
    if contact["reference_source"] == "distance":
        touching = arrays["ref_contact_distance"] <= np.float64(contact["max_distance_m"])
    force = touching * (contact["min_force_n"] + 1.0)
    perfect = {name: arrays.get(f"ref_{name}") for name in simulated(arrays)} | {
        "contact_force": force,
        "contact_distance": np.where(touching, 0, np.inf),
        "part_force": force.sum(axis=2),
        "object_actuation": np.zeros_like(arrays["ref_object_joint_pos"]),
    }
    rollout = updated(arrays, termination=None, valid_frames=None, **perfect)
    replay = example._replace(rollout=rollout)
    return replay, replay


def _loosened(example: Example, rng: Generator) -> tuple[Example, Example]:
    looser = {
        path: limit / 2 if ".min_" in path else limit + pick(rng, (0.0625, 0.25))
        for path, limit in limits_of(example.protocol, "completion", "success").items()
        if rng.random() < 0.5
    }
    looser = {path: min(1.0, v) if is_share(path) else v for path, v in looser.items()}
    return example, example._replace(protocol=edited(example.protocol, looser))


def _rewindowed(example: Example, rng: Generator) -> tuple[Example, Example]:
    windows = example.protocol["metrics"]["object_motion"]["phase_progress"]
    changes = {
        f"{PHASES}.final_window_frames": 1 if windows["final_window_frames"] > 3 else 31,
        f"{PHASES}.hold_seconds": pick(rng, (0.0, 2.0)),
    }
    return example, example._replace(protocol=edited(example.protocol, changes))


def _braked(example: Example, _: Generator) -> tuple[Example, Example]:
    """The actuators damp each joint by its simulated speed."""
    q = np.nan_to_num(example.rollout["object_joint_pos"], posinf=0, neginf=0).astype(float)
    slides = np.isin(example.rollout["joint_types"], ("prismatic", "slide"))
    q = np.where(slides, q, np.unwrap(q, axis=0))
    damping = -np.diff(q, axis=0, prepend=q[:1])
    passive, braked = (updated(example.rollout, object_actuation=k * damping) for k in (0, 8))
    return example._replace(rollout=passive), example._replace(rollout=braked)


def _with_a_handle(example: Example, rng: Generator) -> tuple[Example, Example]:
    """All that the simulation does to one joint's link moves to a new link that rides on it."""
    poses = ("link_pos", "link_quat", "link_points")
    arrays = {name: a for name, a in example.rollout.items() if not name.endswith(poses)}
    links = arrays["link_names"].tolist()
    parents = arrays.get("link_parents", np.full(len(links), -1))
    carrier, after = links.index(pick(rng, arrays["joint_links"].tolist())), {}
    for name, nothing in _PER_LINK.items():
        if name in arrays:
            array = arrays[name]
            after[name] = np.concatenate([array, np.full_like(array[..., :1], nothing)], axis=-1)
            if not name.startswith("ref_"):
                after[name][..., [carrier, -1]] = after[name][..., [-1, carrier]]
    tree = {"link_names": [*links, "the added handle"], "link_parents": [*parents, carrier]}
    handled = updated(arrays, **after, **tree)
    return example._replace(rollout=arrays), example._replace(rollout=handled)


def laws_of(protocol: Protocol) -> list[Law]:
    """Return the laws. Those of cutting and loosening are stricter than the general ones."""
    passed = laws.verdict_fields(protocol)
    shares = ("progress.value", "progress.hold")
    a_and_b = tuple(f"success.success_{v}.{k}" for v in "ab" for k in ("passed", "failure_reason"))
    added = [
        Law("an actuator that only damps is no help", "F19", _braked, eq, a_and_b),
        Law("a handle belongs to its link", "F22", _with_a_handle, eq, (*passed, *a_and_b)),
    ]
    return [
        Law("a perfect replay passes", "", _replayed, lambda _, ok: ok is None or bool(ok), passed),
        Law(laws.CUTTING, "", laws.cut_short, laws.no_better, (*shares, *passed)),
        Law(laws.LOOSENING, "", _loosened, laws.no_worse, passed),
        Law("Success A and B ignore the progress window", "C3", _rewindowed, eq, a_and_b),
        *(added if protocol.config["metrics"]["schema_version"] > 1 else []),
    ]
