"""Small generated rollouts. Values lie on coarse grids, so that they often tie with a limit."""

import math
from itertools import pairwise

import numpy as np

LINKS = ["base", "panel", "handle", "lid"]
PARTS = 2
BODIES = ["head", "pelvis", "hand"]
TYPES = {"revolute": ["revolute", "continuous", "Hinge"], "prismatic": ["prismatic", "slide"]}
OPTIONAL = [
    *("body_quat", "ref_body_quat", "object_root_pos", "ref_object_root_pos", "object_root_quat"),
    *("ref_object_root_quat", "object_actuation", "environment_force", "root_body"),
]


def stretches(rng, frames, values, shape=()):
    """Random values that each last for a few frames."""
    array = np.zeros((frames, *shape))
    for index in np.ndindex(shape):
        column = []
        while len(column) < frames:
            column += [rng.choice(values)] * rng.choice([1, 2, 3, 5, 8, 15])
        array[(slice(None), *index)] = column[:frames]
    return array


def joints(rng, frames):
    count = rng.choice([1, 2, 2, 3])
    main = rng.choice(list(TYPES))
    arrays = {"joint_types": [], "joint_links": rng.sample(LINKS, count)}
    simulated, reference, marked = [], [], []
    for j in range(count):
        moves = j == 0 or rng.random() < 0.6
        kind = main if moves and rng.random() < 0.96 else rng.choice(list(TYPES))
        unit = 1 if kind == "revolute" else rng.choice([0.2, 0.2, 0.2, 1])
        steps = stretches(rng, frames, [0, 0, 0, 0.005, 0.05, 0.05, 0.1, -0.05, -0.1]) * moves
        r = (rng.choice([0, 0, 0.5, -1, 2.9]) + np.cumsum(steps)) * unit
        errors = rng.choice([[0], [0, 0.05, -0.02], [0, 0.01, -0.1, 0.3, -0.3, -0.5, 0.6]])
        q = r + rng.choice([0, 0, 0.3]) * (r[0] - r) + stretches(rng, frames, errors) * unit
        if rng.random() < 0.05:
            q[rng.choice([0, rng.randrange(frames)]) :] += rng.choice([4, -4])
        if kind == "revolute" and rng.random() < 0.3:
            q = (q + math.pi) % math.tau - math.pi + rng.choice([0, 1, -2]) * math.tau
            r = (r + math.pi) % math.tau - math.pi
        arrays["joint_types"].append(rng.choice(TYPES[kind]))
        simulated.append(q)
        reference.append(r)
        marked.append(rng.random() < (0.8 if moves else 0.1))
    if rng.random() < 0.25:
        arrays["joint_active"] = marked
    arrays["joint_names"] = rng.sample(["door", "drawer_slide", "knob_hinge"], count)
    arrays["object_joint_pos"] = np.transpose(simulated)
    arrays["ref_object_joint_pos"] = np.transpose(reference)
    return arrays


def given_phases(rng, reference):
    frames, count = reference.shape
    rows = []
    for j in range(count):
        cuts = sorted({0, frames - 1, *rng.sample(range(frames), min(frames, 3))})
        for a, b in pairwise(cuts):
            if abs(reference[b, j] - reference[a, j]) > 0.1 and rng.random() < 0.8:
                rows.append([j, a, b])
    rng.shuffle(rows)
    if rows and rng.random() < 0.4:
        j, a, b = rows.pop()
        spoiled = [[j, a + 0.5, b], [j, b, a], [count, a, b], [-1, a, b], [j, a, a + 1]]
        rows.append(rng.choice([*spoiled, [j, a - 1, b], [j, a, frames], [j, a - frames, b]]))
    return np.reshape(rows, (-1, 3))


def poses(rng, frames):
    noise = np.random.RandomState(rng.randrange(2**32))
    arrays = {"body_names": BODIES, "root_body": rng.choice(BODIES)}
    for name, shape in (("body", (len(BODIES),)), ("object_root", ())):
        reference = noise.randint(0, 10, (frames, *shape, 3)) / 10
        shifts = rng.choice([[0], [0, 0.1], [0, 0.2, 0.5, 0.7], [0.15], [0.3]])
        simulated = reference + rng.choice([0, 0.02]) * noise.normal(size=reference.shape)
        simulated.T[0] += stretches(rng, frames, shifts)
        arrays[f"ref_{name}_pos"], arrays[f"{name}_pos"] = reference, simulated
        arrays[f"ref_{name}_quat"] = noise.normal(size=(frames, *shape, 4))
        arrays[f"{name}_quat"] = noise.normal(size=(frames, *shape, 4))
    arrays["dof_pos"] = np.zeros((frames, 2))
    arrays["link_quat"] = np.ones((frames, len(LINKS), 4))
    return arrays


def contacts(rng, frames, count):
    pairs = (PARTS, len(LINKS))
    used = stretches(rng, 1, [0, 1, 1], pairs)
    forces = rng.choice([[5], [0, 1, 5, 5, 5, 5], [0, 0, 0.5, 1 - 4e-10, 1, 2]])
    distances = [-0.05, 0, 0.01, 0.01 + 4e-10, 0.02, 0.1, math.inf]
    actuation = rng.choice([[0], [0], [0, 1e-9], [0, -2], [0, 1e-7], [0] * 9 + [3]])
    return {
        "link_names": LINKS,
        "ref_contact": stretches(rng, frames, [0, 1], pairs) * used > 0,
        "ref_contact_distance": stretches(rng, frames, distances, pairs) + 1 * (used == 0),
        "contact_force": stretches(rng, frames, forces, pairs),
        "contact_distance": stretches(rng, frames, distances, pairs),
        "part_force": stretches(rng, frames, forces, (PARTS,)),
        "environment_force": stretches(rng, frames, [0, 0, 0.6, 1, 3], (len(LINKS),)),
        "object_actuation": stretches(rng, frames, actuation, (count,)),
    }


def spoil(rng, arrays, frames):
    """Let the rollout end badly, in any number of ways."""
    simulated = [k for k, v in arrays.items() if isinstance(v, np.ndarray) and "ref_" not in k]
    t = rng.choice([0, 1, frames - 1, rng.randrange(frames), rng.randrange(frames)])
    if rng.random() < 0.4:
        root = BODIES.index(arrays.get("root_body", BODIES[0]))
        arrays["body_pos"][t:, root, rng.choice([1, 2])] -= rng.choice([0.3, 0.3, 0.5, -0.5])
    if rng.random() < 0.4:
        row = arrays[rng.choice(simulated)][rng.choice([t, rng.randrange(frames)])]
        row[-1 if row.ndim > 1 else ...] = rng.choice([math.nan, math.inf, -math.inf, 0])
    if rng.random() < 0.3:
        arrays["termination"] = rng.choice(["completed", "fall", "crash", "timeout"])
    if rng.random() < 0.3:
        arrays["valid_frames"] = rng.choice([t, rng.randint(0, frames)])
    elif rng.random() < 0.3:
        rows = rng.randint(1, frames)
        arrays.update({name: arrays[name][:rows] for name in simulated})


def random_rollout(rng):
    """The arrays of one rollout, drawn with a `random.Random`."""
    frames = rng.choice([rng.randint(2, 12), *(rng.randint(20, 45) for _ in range(9))])
    arrays = {"fps": rng.choice([5, 10, 10, 10, 20, 25, 29.97, 50, 100]), **joints(rng, frames)}
    arrays |= poses(rng, frames) | contacts(rng, frames, len(arrays["joint_names"]))
    for name in OPTIONAL:
        if rng.random() < 0.12:
            del arrays[name]
    if rng.random() < 0.02:
        del arrays["contact_force"]
    if rng.random() < 0.25:
        arrays["up_axis"] = "y"
    if rng.random() < 0.25:
        arrays["ref_phases"] = given_phases(rng, arrays["ref_object_joint_pos"])
    if rng.random() < 0.4:
        spoil(rng, arrays, frames)
    if rng.random() < 0.15:
        floats = [k for k, v in arrays.items() if getattr(v, "dtype", None) == np.float64]
        arrays.update({name: arrays[name].astype(np.float32) for name in floats})
    if rng.random() < 0.4:
        arrays["link_parents"] = rng.choice([[-1, 0, 1, 0], [-1, 0, 1, 2], [-1, 2, 3, 0]])
    return arrays
