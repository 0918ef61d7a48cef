"""The content of `gate.yaml`."""

from pathlib import Path
from typing import Annotated, Any, Final, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.registry import LEGACY_PROTOCOL
from pytest_arthoi.storage.config import Model, read_yaml, validate, versions_up_to

GATE_VERSION: Final = 2
NO_BACKEND = "none"

Text = Annotated[str, Field(min_length=1, pattern=r"^[^\x00]*$")]
Paths = Annotated[list[Text], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class NotMet(ArthoiError):
    """A condition is not met, although the input is usable."""

    def __init__(self, problem: str, next_step: str) -> None:
        super().__init__(f"{problem}\nNext: {next_step}")
        self.problem, self.next_step = problem, next_step


class Section(Model):
    """A key that is left blank counts as left out."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {k: v for k, v in data.items() if v not in (None, "") or k not in cls.model_fields}


class Code(Section):
    """A function or a program of the team's."""

    function: Text | None = None
    command: Text | None = None

    @model_validator(mode="after")
    def _one_of_the_two(self) -> Self:
        if self.function and self.command:
            raise ValueError("give `function` or `command`, not both")
        return self

    @property
    def label(self) -> str | None:
        """The function or the command line. None if the team names neither."""
        return self.function or self.command


class LockedCode(Code):
    """Code whose files are under the lock."""

    sources: Paths = Field(default_factory=list)

    @model_validator(mode="after")
    def _command_has_sources(self) -> Self:
        if self.command and not self.sources:
            raise ValueError("a `command` needs `sources`, the files that it is made from")
        return self


class Replays(Section):
    positive: Paths = Field(default_factory=list)
    negative: Paths = Field(default_factory=list)


class Acceptance(Model):
    """Rollouts that the team has looked at: flips of one cause, or missing or invalid ones."""

    cause: Text
    reason: Annotated[str, Field(pattern=r"\S")]
    rollouts: dict[str, str]
    """A hash of each row's files, by the row's name."""


class Approval(Model):
    """One person's word for the values of G1 or G2."""

    condition: Literal["G1", "G2"]
    by: Text
    date: Text
    values: dict[str, Any]
    hash: str


class Unsealing(Model):
    """A second record of the unsealing, so that deleting the lock does not hide it."""

    date: Text
    lock: Text
    """The hash of the lock's latest entry."""


class CountedFlips(Section):
    """Version 1 accepted flips by their number."""

    flip: Literal["pass_fail", "fail_pass"]
    cause: Text
    count: Annotated[int, Field(gt=0)]
    reason: str = ""


class Signed(Model):
    """Version 1 kept one person's approval, as a hash for each part of the protocol."""

    by: Text
    date: Text
    hashes: dict[str, str]


class AuditSection(Section):
    old: Text
    old_protocol: Text = LEGACY_PROTOCOL
    accepted: list[CountedFlips] = Field(default_factory=list)

    @property
    def old_is_function(self) -> bool:
        return ":" in self.old and not self.old.startswith("column:")


class GateFile(Section):
    """Version 2 only adds keys. It reads `audit.accepted` and `signatures`, and writes neither."""

    schema_version: Annotated[int, versions_up_to(GATE_VERSION)]
    manifest: Text
    protocol: Text
    layout: Text | None = None
    seeds: Annotated[
        str | list[int | str], BeforeValidator(lambda v: [v] if type(v) is int else v)
    ] = ""
    backend: Code = Field(default_factory=Code)
    evaluator: LockedCode = Field(default_factory=LockedCode)
    aggregator: LockedCode = Field(default_factory=LockedCode)
    checkpoint_rule: str = ""
    contact_replays: Replays = Field(default_factory=Replays)
    audit: AuditSection
    accepted: list[Acceptance] = Field(default_factory=list)
    approvals: list[Approval] = Field(default_factory=list)
    signatures: dict[Literal["G1", "G2"], Signed | None] = Field(default_factory=dict)
    unsealed: Unsealing | None = None


def read_gate_file(path: Path) -> GateFile:
    """Return the file's content, or raise `ArthoiError`."""
    if not path.exists():
        raise ArthoiError(
            f"{path}: does not exist; give the gate's path, or write one with "
            "`arthoi gate init MANIFEST`"
        )
    return validate(GateFile, read_yaml(path), path)
