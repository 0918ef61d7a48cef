"""Names as robots and assets have them. No name may change a figure."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from pytest_arthoi.conformance.sketch import Arrays

Names: TypeAlias = Mapping[str, Sequence[str]]
"""By the array that lists them."""

LISTS = ("joint_names", "link_names", "part_names", "body_names")
_REFER_TO = {"joint_links": "link_names", "root_body": "body_names"}
_SIDES = ("left", "right")


def renamed(arrays: Mapping[str, Any], names: Names) -> Arrays:
    """Return the rollout with these names in place of its own."""
    result = {**arrays, **{name: np.array(entries) for name, entries in names.items()}}
    for name, listed in _REFER_TO.items():
        if name in arrays:
            places = np.vectorize(arrays[listed].tolist().index)(arrays[name])
            result[name] = np.asarray(result[listed][places])
    return result


def _sided(words: str, suffix: str = "") -> list[str]:
    return [f"{side}_{word}{suffix}" for word in words.split() for side in _SIDES]


_SMPL = [
    "pelvis", *_sided("hip"), "spine1", *_sided("knee"), "spine2", *_sided("ankle"), "spine3",
    *_sided("foot"), "neck", *_sided("collar"), "head", *_sided("shoulder elbow wrist"),
]  # fmt: skip
_FINGERS = [
    f"{side}_{finger}{joint}"
    for side in _SIDES
    for finger in ("index", "middle", "pinky", "ring", "thumb")
    for joint in (1, 2, 3)
]
_G1 = [
    "pelvis",
    *_sided("hip_pitch hip_roll hip_yaw knee ankle_pitch ankle_roll", "_link"),
    "waist_yaw_link", "waist_roll_link", "torso_link",
    *_sided("shoulder_pitch shoulder_roll shoulder_yaw elbow", "_link"),
    *_sided("wrist_roll wrist_pitch wrist_yaw", "_link"),
]  # fmt: skip
_PARTNET_LINKS = ["base", *(f"link_{i}" for i in (10, 11, 12, 21, 100, 2, 0, 1))]
_LONG = "kitchen_cabinet_with_two_doors_and_three_drawers_" * 6


def _everywhere(*names: str) -> Names:
    return {"joint_names": names[2:], **dict.fromkeys(LISTS[1:], names)}


def _spelt(pattern: Callable[[str], str]) -> Names:
    return _everywhere(*map(pattern, "cabfde"))


NAME_SETS: dict[str, list[Names]] = {
    "of robots and assets": [
        {
            "body_names": [*_SMPL, "jaw", *_sided("eye", "_smplhf"), *_FINGERS],
            "part_names": [
                *_sided("foot knee wrist"),
                "head",
                "left_thumb3",
                "right_index1",
                "right_index3",
            ],
            "link_names": _PARTNET_LINKS,
            "joint_names": [f"joint_{i}" for i in (10, 2, 11, 0, 1)],
        },
        {
            "body_names": [*_SMPL, *_FINGERS],
            "part_names": ["L_Hand", "R_Hand", "L_Toe", "Torso", "R_Index3"],
            "link_names": ["bottom", "top", "handle", "door_handle", "door", "door_frame"],
            "joint_names": ["rotation", "door_joint", "door"],
        },
        {
            "body_names": [*_SMPL, *_sided("hand")],
            "part_names": ["rh_fftip", "lh_fftip", "rh_palm", "lh_palm", "rh_thdistal"],
            "link_names": ["sektion", "drawer_top", "drawer_bottom", "drawer_handle_top", "drawer"],
            "joint_names": ["drawer_top_joint", "drawer_bottom_joint"],
        },
        {
            "body_names": _G1,
            "part_names": [*_sided("rubber_hand ankle_roll_link wrist_yaw_link"), "torso_link"],
            "link_names": ["link_1", "link_0", "link_1_helper", "link_01", "link_1_0", "link_10"],
            "joint_names": ["joint_1", "joint_10", "joint_01"],
        },
    ],
    "that mean something elsewhere": [
        _everywhere("world", "ground", "floor", "base", "base_link", "root", "fixed", "table"),
        _everywhere("root_joint", "free", "wheel", "dummy", "virtual", "_hidden", "imu", "camera"),
        _everywhere("Hips", "toe", "tip", "site", "collision", "visual", "ref_door", "object"),
        _everywhere("unit", "active", "nan", "None", "null", "true", "all", "mean"),
        _everywhere("3", "10", "2", "0", "1", "01", "1.0", "-1"),
    ],
    "that are nearly alike": [
        _spelt(lambda letter: _LONG + letter),
        _spelt(lambda letter: f"{_LONG[:99]}{letter}{_LONG[:99]}"),
        _everywhere("DOOR", "Door", "dOOR", "DooR", "dOor", "door"),
        _everywhere("door_link", "door_joint", "door.001", "door.002", "door_1", "door"),
        _everywhere("top door", "top-door", "top.door", "topdoor", "top__door", "top_door"),
        _everywhere("door1", "door2", "door12", "my_door", "door_door", "doo", "door"),
    ],
    "with namespaces and signs": [
        _spelt(lambda letter: f"/World/envs/env_0/Cabinet_{letter}/door"),
        _spelt(lambda letter: f"cabinet/{letter}"),
        _everywhere(
            "a:door", "b:door", "a::door", "b::door", "a|door", "b|door", "a.door", "b.door"
        ),
        _everywhere("lid[0]", "lid0", "lid*", "lid (1)", "lid, top", 'lid "a"', "lid\\1", "lid+"),
    ],
    "in other scripts": [
        _everywhere("底座", "左门", "右门", "抽屉", "把手", "柜门"),
        _everywhere("ручка", "дверь", "πόρτα", "ドア", "문", "باب", "🚪", "𠮷"),
        _everywhere("Tür", "Tur", "Tr", "Tör", "Straße", "Strasse", "ｄｏｏｒ", "door"),
        # They look alike: composed and decomposed letters, and spaces that do not show.
        _everywhere(
            "T\xfcr", "\u30c9", "Tu\u0308r", "\u30c8\u3099", " lid", "lid\xa0", "lid ", "lid"
        ),
    ],
}
