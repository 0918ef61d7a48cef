"""Quaternions (w, x, y, z) of any length as matrices, headings and alignments, in float64."""

import numpy as np

from pytest_arthoi.metrics.utils import Floats


def _entries() -> Floats:
    """Each entry of a rotation matrix, and the squared length, is a quadratic form of q."""
    forms = np.zeros((4, 4, 10))
    forms[range(4), range(4), 9] = 1
    for i in range(3):
        j, k = (i + 1) % 3, (i + 2) % 3
        forms[[0, i + 1], [0, i + 1], 4 * i] = 1
        forms[[j + 1, k + 1], [j + 1, k + 1], 4 * i] = -1
        forms[i + 1, j + 1, [3 * i + j, 3 * j + i]] = 2
        forms[0, k + 1, [3 * i + j, 3 * j + i]] = -2, 2
    return forms.reshape(16, 10)


_ENTRIES = _entries()


def matrices(quat: Floats) -> Floats:
    """Return the (…, 3, 3) rotation matrices of (…, 4) quaternions."""
    q = quat.T.astype(np.float64, order="C").reshape(4, -1)
    entries = _ENTRIES.T @ (q[:, np.newaxis] * q).reshape(16, -1)
    result: Floats = (entries[:9] / entries[9]).reshape(3, 3, *quat.T.shape[1:])
    return result.swapaxes(0, 1).T


def headings(quat: Floats, up_axis: int) -> Floats:
    """Return the angle about the up axis from the world's x axis to that of each (n, 4) frame."""
    w, x, y, z = quat.T.astype(np.float64)
    across = x * y + w * z if up_axis == 2 else w * y - x * z
    angles: Floats = np.arctan2(2 * across, w * w + x * x - y * y - z * z)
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
