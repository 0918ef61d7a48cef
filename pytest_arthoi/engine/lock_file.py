"""Read `gate.lock`: a history that only grows. Each entry's hash covers all entries before it.

It is read here, because a backend may pass the lock as its protocol. `migration` writes it.
"""

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Final, Literal, TypeAlias

from pydantic import Field

from pytest_arthoi.engine.protocol import Protocol
from pytest_arthoi.errors import ProtocolError
from pytest_arthoi.storage.config import Model, validate
from pytest_arthoi.storage.dotted import nested
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.storage.hashes import hash_of_data, hash_of_source, source_files

LOCK_VERSION: Final = 2

Event: TypeAlias = Literal["lock", "amendment", "recheck", "unseal"]

_MAKES_NO_FIGURE = (
    *("cli", "conformance", "migration", "report", "simulation"),
    *("study/audit", "study/calibration", "rollout/recorder", "rollout/importing"),
)
_LEFT_OUT_BY_VERSION_1: dict[str, Any] = {
    "human": {},
    "object_root": {},
    "object_motion.tracking": {},
}


class State(Model):
    """All that must not change once private rows have been scored."""

    protocol: str
    """Its signature."""
    settings: dict[str, Any]
    """Its values by their dotted paths, so that a change can be named."""
    config: dict[str, Any] | None = None
    """The content of its file. Version 1 does not hold it."""
    checkpoint_rule: str
    layout: str | None
    seeds: list[str] = Field(default_factory=list)
    cases: str
    """Which cases and conditions there are, with their objects, splits and exclusions."""
    private_cases: list[str]
    """Those that have no visible row."""
    manifest: dict[str, str]
    """By method, as are `stored_verdicts`."""
    stored_verdicts: dict[str, str]
    evaluator: str
    sources: dict[str, str]
    aggregator: str | None = None
    engine: str
    engine_version: str

    @property
    def protocol_content(self) -> dict[str, Any]:
        """The locked protocol, as `load_protocol` takes it."""
        return self.config or {"metrics": nested(self.settings | _LEFT_OUT_BY_VERSION_1)}


class Records(Model):
    """What some rows scored, so that another release can be compared with this one."""

    fields: list[str]
    """The dotted paths that the hashes cover. A later release may add others to a record."""
    rows: dict[str, str]
    """The verdict and the hash of each row's record."""


class Entry(Model):
    event: Event
    date: str
    notes: list[str]
    """What was new, in words."""
    state: State
    evidence: dict[str, str]
    """Hashes of the other things that the conditions read. These may change."""
    private: dict[str, str] = Field(default_factory=dict)
    """Of an unsealing: the hash of each private rollout that is scored for the first time."""
    references: dict[str, str] = Field(default_factory=dict)
    """The fingerprint of each case's reference, if no earlier entry has it."""
    records: Records | None = None
    """Those that no earlier entry has."""
    figures: dict[str, dict[str, list[str]]] = Field(default_factory=dict)
    """By split and figure: a hash of a study's means, and one of its intervals."""
    hash: str = ""

    def hash_after(self, previous: str) -> str:
        """Return its hash. Only what the file holds counts, so a release can add a field."""
        return hash_of([previous, self.model_dump(exclude={"hash"}, exclude_unset=True)])


class LockFile(Model):
    schema_version: Literal[1, 2]
    history: Annotated[list[Entry], Field(min_length=1)]


def read_history(file: StrPath) -> list[Entry]:
    """Return the entries, or none if there is no lock. A damaged file raises `ProtocolError`."""
    if not Path(file).exists():
        return []
    previous, data = "", None
    try:
        data = json.loads(Path(file).read_bytes())
        history = validate(LockFile, data, "its content").history
        for number, entry in enumerate(history, 1):
            if entry.hash != entry.hash_after(previous):
                raise ValueError(f"entry {number} does not match its hash")
            previous = entry.hash
    except (OSError, ValueError, RecursionError) as error:
        version = data.get("schema_version") if isinstance(data, dict) else None
        if isinstance(version, int) and version > LOCK_VERSION:
            raise ProtocolError(
                f"{file}: has a newer version; it needs a newer pytest-arthoi"
            ) from None
        raise ProtocolError(
            f"{file}: is damaged, or was edited by hand ({error}); restore it from version control"
        ) from None
    return history


def hash_of(value: Any) -> str:
    """Return a hash of plain data or bytes. Its `h` keeps YAML from reading `1e5…` as a number."""
    whole = hashlib.sha256(value).hexdigest() if isinstance(value, bytes) else hash_of_data(value)
    return f"h{whole[:16]}"


def hash_of_engine(protocol: Protocol) -> str:
    """Return a hash of the installed code that scores and aggregates under this protocol."""
    return hash_of(_own_code() + hash_of_source(protocol.outside_sources))


@cache
def _own_code() -> bytes:
    return hash_of_source(source_files(but=_MAKES_NO_FIGURE))
