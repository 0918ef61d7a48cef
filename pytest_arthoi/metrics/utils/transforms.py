"""Rigid transforms, with their components on the first axes so that each is one contiguous row.

A pose is (3, 4, …): a rotation matrix, and the translation as its last column.
"""

import numpy as np

from pytest_arthoi.metrics.utils import Floats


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


def yaw_angles(quat: Floats) -> Floats:
    """Return atan2(R[1, 0], R[0, 0]) of (4, …) quaternions, or 0 where their x axis is vertical."""
    w, x, y, z = quat.astype(np.float64, copy=False)
    along, across = w * w + x * x - y * y - z * z, 2 * (x * y + w * z)
    vertical = np.hypot(along, across) < 1e-9 * (w * w + x * x + y * y + z * z)
    return np.where(vertical, 0.0, np.arctan2(across, along))
