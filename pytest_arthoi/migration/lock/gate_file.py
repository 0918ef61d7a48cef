"""The content of `gate.yaml`."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from pytest_arthoi.engine.header import versions_up_to
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.storage.config import Model, read_yaml, validate

GATE_FILE = "gate.yaml"
RECONSTRUCTION = "legacy_contact_actuation_v1"

Version = Annotated[Literal[1], versions_up_to(1)]
Text = Annotated[str, Field(min_length=1, pattern=r"^[^\x00]*$")]
Paths = Annotated[list[Text], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class GateFailed(ArthoiError):
    """A check failed on usable input. The message ends with the next step."""

    def __init__(self, problem: str, next_step: str) -> None:
        super().__init__(f"{problem}\nNext: {next_step}")


class Section(Model):
    """A key that is left blank counts as left out."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {k: v for k, v in data.items() if v not in (None, "") or k not in cls.model_fields}


class Production(Section):
    """The evaluator that production will call: the built-in engine, unless one is named."""

    function: Text | None = None
    command: Text | None = None
    sources: Paths = Field(default_factory=list)

    @model_validator(mode="after")
    def _one_evaluator(self) -> Self:
        if self.function and self.command:
            raise ValueError("give `function` or `command`, not both")
        if self.command and not self.sources:
            raise ValueError("a `command` needs `sources`, the files that it is made from")
        return self

    @property
    def label(self) -> str:
        return self.function or self.command or "built-in"


class Replays(Section):
    positive: Paths = Field(default_factory=list)
    negative: Paths = Field(default_factory=list)


class Accepted(Section):
    """Flips of one cause that the team has looked at."""

    flip: Literal["pass_fail", "fail_pass"]
    cause: Text
    count: Annotated[int, Field(gt=0)]
    reason: str = ""


class AuditSection(Section):
    old: Text
    old_protocol: Text = RECONSTRUCTION
    accepted: list[Accepted] = Field(default_factory=list)

    @model_validator(mode="after")
    def _each_cause_once(self) -> Self:
        causes = [(each.flip, each.cause) for each in self.accepted]
        if repeated := [cause for cause in causes if causes.count(cause) > 1]:
            raise ValueError(f"accepted: lists {', '.join(repeated[0])} twice; keep one entry")
        return self

    @property
    def old_is_function(self) -> bool:
        return ":" in self.old


class Signature(Model):
    by: Text
    date: Text
    hashes: dict[str, str]


class Signatures(Section):
    G1: Signature | None = None
    G2: Signature | None = None


class Unsealing(Model):
    """The second record of an unsealing, which outlives the lock file."""

    date: Text
    lock: Text
    """The hash of the lock's latest entry."""


class GateFile(Section):
    schema_version: Version
    manifest: Text
    protocol: Text
    layout: Text | None = None
    evaluator: Production = Field(default_factory=Production)
    checkpoint_rule: str = ""
    contact_replays: Replays = Field(default_factory=Replays)
    audit: AuditSection
    signatures: Signatures = Field(default_factory=Signatures)
    unsealed: Unsealing | None = None


def read_gate_file(path: Path) -> GateFile:
    """Return the file's content, or raise `ArthoiError`."""
    if not path.exists():
        raise ArthoiError(
            f"{path}: does not exist; give the gate's path, or write one with "
            "`arthoi gate init MANIFEST`"
        )
    return validate(GateFile, read_yaml(path), path)
