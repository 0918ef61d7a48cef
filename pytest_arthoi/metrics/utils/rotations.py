"""All arithmetic of rotations, in float64. A quaternion is (w, x, y, z), of any length.

`matrices`, `geodesic_angles` and `slerp` take quaternions on the last axis, as rollouts store them.
The others take the components on the first axes, so that each component is one contiguous row. A
pose is then (3, 4, …): a rotation matrix, with the translation as its last column.
"""

import numpy as np

from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.geometry import short_sums

PRODUCT = np.zeros((4, 4, 4))
"""(a·b)[i] = Σ PRODUCT[i, j, k] a[j] b[k], from i² = j² = k² = ijk = −1."""
PRODUCT[np.arange(4)[:, None] ^ np.arange(4), np.arange(4)[:, None], np.arange(4)] = [
    [1, 1, 1, 1],
    [1, -1, 1, -1],
    [1, -1, -1, 1],
    [1, 1, -1, -1],
]
_SANDWICH = np.einsum("imb,mav,b->ivab", PRODUCT, PRODUCT, [1, -1, -1, -1]).reshape(4, 4, 16)
ROTATION = _SANDWICH[1:, 1:].copy()
"""|q|² R(q) = ROTATION @ pair_products(q, q), from q·v·q*."""
_ENTRIES_AND_LENGTH = np.vstack([ROTATION.reshape(9, 16), _SANDWICH[0, 0]])


def pair_products(a: Floats, b: Floats) -> Floats:
    """Return the (16, n) products of the components of (4, n) quaternions."""
    return (a[:, np.newaxis] * b).reshape(16, -1)


def multiplied(a: Floats, b: Floats) -> Floats:
    """Return the products a·b of (4, n) quaternions."""
    return PRODUCT.reshape(4, 16) @ pair_products(a, b)


def matrices(quat: Floats) -> Floats:
    """Return the (…, 3, 3) rotation matrices of (…, 4) quaternions."""
    q = quat.T.astype(np.float64, order="C").reshape(4, -1)
    entries = _ENTRIES_AND_LENGTH @ pair_products(q, q)
    result: Floats = (entries[:9] / entries[9]).reshape(3, 3, *quat.T.shape[1:])
    return result.swapaxes(0, 1).T


def geodesic_angles(a: Floats, b: Floats, *, stacked: bool = False) -> Floats:
    """Return 2 acos(|a·b| / |a||b|), the angle in [0, π] between quaternions of any length."""
    a, b = a.astype(np.float64), b.astype(np.float64)
    squared_lengths = short_sums(a * a, stacked) * short_sums(b * b, stacked)
    cosine = np.abs(short_sums(a * b, stacked)) / np.sqrt(squared_lengths)
    result: Floats = 2 * np.arccos(np.minimum(cosine, 1.0))
    return result


def slerp(a: Floats, b: Floats, weight: Floats) -> Floats:
    """Return (a sin((1 − w) θ) + b sin(w θ)) / sin θ, written with sinc so that θ may be 0."""
    a, b = (q / np.linalg.norm(q, axis=-1, keepdims=True) for q in (a, b))
    cosine = (a * b).sum(axis=-1, keepdims=True)
    half_turns = np.arccos(np.minimum(np.abs(cosine), 1)) / np.pi
    from_a, from_b = (w * np.sinc(w * half_turns) for w in (1 - weight, weight))
    result: Floats = (from_a * a + np.copysign(from_b, cosine) * b) / np.sinc(half_turns)
    return result


def headings(quat: Floats, up_axis: int = 2) -> Floats:
    """Return the angle about the up axis from the world's x axis to that of (4, …) quaternions.

    It is 0 where their x axis is vertical.
    """
    w, x, y, z = quat.astype(np.float64, copy=False)
    along = w * w + x * x - y * y - z * z
    across = 2 * (x * y + w * z if up_axis == 2 else w * y - x * z)
    vertical = np.hypot(along, across) < 1e-9 * (w * w + x * x + y * y + z * z)
    return np.where(vertical, 0.0, np.arctan2(across, along))


def largest_angles(a: Floats, b: Floats, turn_rad: Floats, axis: int) -> Floats:
    """Return the largest angle from a[:, k] to b[:, k] over k, once b is turned about an axis.

    The quaternions are (4, k, n), and there is one turn and one result for each of the n.
    """
    i, j, k = 1 + (axis + 1) % 3, 1 + (axis + 2) % 3, 1 + axis
    aa, ab, bb = (np.einsum("ckn,ckn->kn", *pair) for pair in ((a, a), (a, b), (b, b)))
    # a · (turn ⊗ b) = cos (a · b) + sin (a · (axis ⊗ b)), with half of the turn's angle
    quarter = a[k] * b[0] - a[0] * b[k] + a[j] * b[i] - a[i] * b[j]
    dot = np.cos(turn_rad / 2) * ab + np.sin(turn_rad / 2) * quarter
    least = (dot * dot / (aa * bb)).min(axis=0)
    angles: Floats = 2 * np.arccos(np.sqrt(np.minimum(least, 1.0)))
    return angles


def subtract_turned(a: Floats, b: Floats, turn_rad: Floats, axis: int) -> None:
    """Subtract from (3, …, n) points a, in place, the points b turned about an axis."""
    i, j, cos, sin = (axis + 1) % 3, (axis + 2) % 3, np.cos(turn_rad), np.sin(turn_rad)
    a[i] -= cos * b[i] - sin * b[j]
    a[j] -= sin * b[i] + cos * b[j]
    a[axis] -= b[axis]


def relative_poses(a: Floats, b: Floats) -> Floats:
    """Return inv(a) @ b."""
    relative: Floats = np.einsum("ki...,kj...->ij...", a[:, :3], b)
    relative[:, 3] -= np.einsum("ki...,k...->i...", a[:, :3], a[:, 3])
    return relative


def rotation_angles(m: Floats) -> Floats:
    """Return the angle in [0, π] of each rotation, from its sine and cosine: exact at both ends."""
    sine = np.sqrt((m[2, 1] - m[1, 2]) ** 2 + (m[0, 2] - m[2, 0]) ** 2 + (m[1, 0] - m[0, 1]) ** 2)
    angles: Floats = np.arctan2(sine, m[0, 0] + m[1, 1] + m[2, 2] - 1)
    return angles


def aligned(points: Floats, target: Floats) -> Floats:
    """Return the points under the similarity transform that brings them nearest their targets.

    With the cross-covariance U Σ Vᵀ of the centred clouds, the rotation is U D Vᵀ, where
    D = diag(1, 1, det U Vᵀ) rules out a reflection, and the scale is tr(Σ D) / Σ|x|².
    """
    centred, centre = points - points.mean(axis=0), target.mean(axis=0)
    u, singular, vt = np.linalg.svd(centred.T @ (target - centre))
    proper = np.array([1, 1, np.sign(np.linalg.det(u @ vt))])
    spread = np.square(centred).sum()
    scale = (singular @ proper) / spread if spread else 1.0
    result: Floats = scale * centred @ (u * proper @ vt) + centre
    return result
