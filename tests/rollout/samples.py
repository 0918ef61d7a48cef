"""One small rollout whose figures can be worked out by hand, and ways to save it."""

import io
import zipfile

import numpy as np
import pytest
from numpy.lib import format as npy

from pytest_arthoi import RolloutError, evaluate

FINAL = "final_metrics_v1"
BODIES = ["pelvis", "head", "right_hand", "left_hand"]
NO_ENDINGS = {"termination": "absent", "valid_frames": "absent"}


def door(frames=101, fps=50.0):
    """A perfect replay. The door turns from 0 to −1.5 rad in the middle 60 % of the time."""
    t = np.linspace(0, 1, frames)
    joint = -1.5 * np.clip((t - 0.2) / 0.6, 0, 1)[:, None]
    stance = np.array([[0, 0, 1.0], [0, 0, 1.6], [0.4, -0.3, 1.2], [0.1, 0.3, 0.9]])
    walk = np.stack([t, 0.2 * np.sin(9 * t), 0 * t], axis=1)
    half_yaw = (0.5 * t)[:, None].repeat(4, axis=1)
    reference = {
        "object_joint_pos": joint,
        "body_pos": stance + walk[:, None],
        "body_quat": np.stack([np.cos(half_yaw), 0 * half_yaw, 0 * half_yaw, np.sin(half_yaw)], -1),
    }
    contact = np.zeros((frames, 2, 2), bool)
    contact[:, 0, 1] = (t > 0.199) & (t < 0.801)
    return {
        "fps": np.array(fps),
        "joint_names": np.array(["hinge"]),
        "joint_types": np.array(["revolute"]),
        "joint_links": np.array(["panel"]),
        "link_names": np.array(["frame", "panel"]),
        "body_names": np.array(BODIES),
        "part_names": np.array(["right_hand", "left_hand"]),
        **{name: values.copy() for name, values in reference.items()},
        **{f"ref_{name}": values for name, values in reference.items()},
        "ref_contact": contact,
        "contact_force": 5.0 * contact,
    }


SIMULATED = ("object_joint_pos", "body_pos", "body_quat", "contact_force")


def without(arrays, *names):
    return {name: array for name, array in arrays.items() if name not in names}


def rows(arrays, which):
    """The same rollout with only some of its simulated rows."""
    return arrays | {name: arrays[name][which] for name in SIMULATED}


def layout(arrays=None, **more):
    return {"arrays": NO_ENDINGS | (arrays or {}), **more}


def save(path, arrays):
    np.savez(path, **arrays)
    return path


def score(source, **options):
    return evaluate(source, FINAL, **options)


def refusal(source, **options):
    with pytest.raises(RolloutError) as caught:
        score(source, **options)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def leaves(value, path=""):
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for key, each in items for k, v in leaves(each, f"{path}/{key}").items()}


def assert_same(record, expected, tolerance=1e-5):
    assert leaves(record) == pytest.approx(leaves(expected), abs=tolerance)


def add_header(path, name, shape, dtype="<f8", data=b""):
    """Add an array that consists of its header, so that decoding it fails."""
    stream = io.BytesIO()
    npy.write_array_header_1_0(stream, {"descr": dtype, "fortran_order": False, "shape": shape})
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr(f"{name}.npy", stream.getvalue() + data)
    return path
