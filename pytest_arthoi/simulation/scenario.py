"""A scenario is one YAML file. Reading it does not import MuJoCo."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, SerializeAsAny, model_validator

from pytest_arthoi.errors import ArthoiError, unknown_name
from pytest_arthoi.registry import SCENES
from pytest_arthoi.simulation.bottle import Bottle
from pytest_arthoi.simulation.cabinet import Cabinet
from pytest_arthoi.simulation.claims import Claim, Expectation
from pytest_arthoi.simulation.script import Edits, Hand, Pelvis, Performance, Reference, Script
from pytest_arthoi.simulation.stage import Scene
from pytest_arthoi.storage.config import Model, read_yaml, validate
from pytest_arthoi.storage.files import StrPath, shipped

SCHEMA_VERSION = 2
Gate = Literal[
    "completion", "human", "object_joint", "contact",
    "final_position", "rest_position", "head_start", "motor", "object_root",
]  # fmt: skip
_GATES_OF_VERSION_1 = ("completion", "human", "object_joint", "contact")


def _of_its_kind(stated: Any) -> Any:
    if not isinstance(stated, dict) or not isinstance(kind := stated.get("kind"), str):
        return stated  # `Scene` says what is wrong with it.
    if kind not in SCENES:
        raise ValueError(f"kind: found {kind!r}, expected one of {', '.join(SCENES)}")
    scene = SCENES.load(kind)
    if not (isinstance(scene, type) and issubclass(scene, Scene)):
        raise ValueError(f"kind: {SCENES.place(kind)} is not a subclass of Scene")
    return scene.model_validate(stated)


class Scenario(Model):
    """The scene, the reference, how the performance departs from it, and what must follow."""

    schema_version: Literal[1, 2]
    """The version of the file's format."""
    description: str
    """What the scenario shows."""
    fps: Annotated[float, Field(ge=5, le=250)] = 25
    """The frames per second."""
    seconds: Annotated[float, Field(ge=0.5, le=120)] = 3
    """The length."""
    scene: Annotated[
        SerializeAsAny[Scene],
        BeforeValidator(_of_its_kind, json_schema_input_type=Cabinet | Bottle),
    ]
    """The object."""
    reference: Reference
    """The motion that should happen."""
    performance: Performance = Performance()
    """How the simulated motion differs from it."""
    edits: Edits = Edits()
    """Changes to the recorded file."""
    premises: list[Claim] = Field(min_length=1)
    """What must have happened in the simulator. Give at least one."""
    substeps: list[Claim] = Field(default=[])
    """A plan. The first frame at which each claim holds is stored in `substep_frames`."""
    goal: dict[str, float] = Field(default={})
    """By channel, the value for `object_joint_goal`. With other joints, also state
    `reference.active`."""
    caught_by: list[Gate] = Field(default=[])
    """Marks a negative scenario, which nobody would call a success. List all gates of Success B
    that fail it, or only `completion` if it ends early. Version 1 may leave out the gates after
    `contact`."""
    caught_by_a: list[Gate] = Field(default=[])
    """The same for Success A; empty where A lets a negative scenario pass."""
    expect: dict[str, list[Expectation]] = Field(default={})
    """By protocol name, what its record must say."""
    refused: dict[str, str] = Field(default={})
    """By protocol name, the clause under which it must refuse the rollout."""

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        channels = self.scene.channels
        for key, script in ("reference", self.reference), ("performance", self.performance):
            _require(f"{key}.motion", "channel", script.motion, channels)
            for side, hand in (script.hands or {}).items():
                _require(f"{key}.hands.{side}.holds", "link", [hand.holds], self.scene.links)
        _require("reference.active", "channel", self.reference.active or (), channels)
        _require("goal", "channel", self.goal, channels)
        late = {
            "performance.fall_s": self.performance.fall_s,
            "edits.stop_s": self.edits.stop_s,
            "edits.nan_s": self.edits.nan_s,
        }
        for key, time in late.items():
            if time is not None and time > self.seconds:
                raise ValueError(f"{key}: {time:g} is after the end, at {self.seconds:g} seconds")
        if both := sorted(self.expect.keys() & self.refused.keys()):
            raise ValueError(f"{both[0]} stands under both expect and refused; keep one")
        return self

    def knows_gate(self, name: str) -> bool:
        """Return whether `caught_by` speaks of a gate. Version 1 files predate most of them."""
        named = (*_GATES_OF_VERSION_1, *self.caught_by, *self.caught_by_a)
        return self.schema_version > 1 or name in named

    @property
    def frames(self) -> int:
        """T, the number of reference frames."""
        return round(self.seconds * self.fps) + 1

    def scripts(self) -> tuple[Script, Script]:
        """Return the reference's script and the performance's, with every default filled in."""
        reference = Script(
            motion={channel: {0: 0} for channel in self.scene.channels},
            hands={"right": Hand(holds=next(iter(self.scene.links)))},
            pelvis=Pelvis(),
        )
        reference = _overlay(reference, self.reference)
        return reference, _overlay(reference, self.performance)


def _require(key: str, kind: str, names: Iterable[str], valid: Collection[str]) -> None:
    for name in names:
        if name not in valid:
            raise ValueError(f"{key}: {unknown_name(kind, name, valid)}")


def _overlay(base: Script, changes: Script) -> Script:
    return Script(
        motion=base.motion | changes.motion,
        hands=base.hands if changes.hands is None else changes.hands,
        pelvis=changes.pelvis or base.pelvis,
    )


def load_scenario(path: StrPath) -> Scenario:
    """Read a scenario's file, or raise `ArthoiError` naming the key at fault."""
    data = read_yaml(path)
    version = data.get("schema_version") if isinstance(data, dict) else None
    if isinstance(version, int) and version > SCHEMA_VERSION:
        raise ArthoiError(
            f"{path}: schema_version is {version}, but this release reads {SCHEMA_VERSION}; "
            "upgrade pytest-arthoi"
        )
    return validate(Scenario, data, path)


def shipped_scenarios() -> dict[str, Path]:
    """Return the file of each shipped scenario, by name."""
    return {path.stem: path for path in sorted(shipped("scenarios").glob("*/*.yaml"))}


def find_scenario(name_or_path: StrPath) -> Path:
    """Return the file of a shipped scenario's name, or the path itself if a file is there."""
    path, known = Path(name_or_path), shipped_scenarios()
    if str(name_or_path) in known:
        return known[str(name_or_path)]
    if path.is_file():
        return path
    if path.suffix or len(path.parts) > 1:
        raise ArthoiError(f"{path}: no such file; give a scenario's file or a shipped name")
    raise ArthoiError(unknown_name("scenario", str(name_or_path), known))
