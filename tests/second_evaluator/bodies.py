"""The human and the object's base (F9)."""

import math

from .conventions import mean


def has_both(rollout, name):
    return name in rollout and f"ref_{name}" in rollout


def frame_pairs(rollout, name):
    """The simulated and the reference row of each valid frame."""
    return [(rollout[name][t], rollout[f"ref_{name}"][t]) for t in range(rollout.n)]


def mean_mm(metres):
    return mean(1000 * value for value in metres)


def angle_deg(first, second):
    """The geodesic angle between two quaternions of any length."""
    dot = sum(x * y for x, y in zip(first, second, strict=True))
    cosine = abs(dot) / (math.hypot(*first) * math.hypot(*second))
    return math.degrees(2 * math.acos(min(cosine, 1.0)))


def mean_distance(bodies, reference):
    return mean(map(math.dist, bodies, reference))


def relative(bodies, root):
    return [[x - origin for x, origin in zip(body, bodies[root], strict=True)] for body in bodies]


def body_errors_m(rollout):
    """The mean body distance of each valid frame."""
    return [mean_distance(sim, ref) for sim, ref in frame_pairs(rollout, "body_pos")]


def human(rollout, errors_m):
    root = rollout.root
    aligned, translation, orientation = [], [], []
    for sim, ref in frame_pairs(rollout, "body_pos"):
        aligned.append(mean_distance(relative(sim, root), relative(ref, root)))
        translation.append(math.dist(sim[root], ref[root]))
    if has_both(rollout, "body_quat"):
        for sim, ref in frame_pairs(rollout, "body_quat"):
            orientation.append(angle_deg(sim[root], ref[root]))
    return {
        "mpjpe_global_mm": mean_mm(errors_m),
        "mpjpe_root_aligned_mm": mean_mm(aligned),
        "root_translation_mm": mean_mm(translation),
        "root_orientation_deg": mean(orientation),
    }


def object_root(rollout):
    if not has_both(rollout, "object_root_pos"):
        return None
    distances = [math.dist(sim, ref) for sim, ref in frame_pairs(rollout, "object_root_pos")]
    angles = []
    if has_both(rollout, "object_root_quat"):
        angles = [angle_deg(sim, ref) for sim, ref in frame_pairs(rollout, "object_root_quat")]
    return {"translation_mm": mean_mm(distances), "rotation_deg": mean(angles)}
