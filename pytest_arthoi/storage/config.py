"""Read a user's YAML file into a validated model, or say in one message what is wrong with it."""

import re
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.storage.files import StrPath

MAX_BYTES = 1 << 20
MAX_LEVELS = 50
_SHOWN_PROBLEMS = 5


class Model(BaseModel):
    """Base of all configuration: immutable, with no unknown keys and no coercion of types."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, strict=True, allow_inf_nan=False, defer_build=True
    )


M = TypeVar("M", bound=BaseModel)

_INT, _FLOAT = "tag:yaml.org,2002:int", "tag:yaml.org,2002:float"
_DROPPED = {_INT, _FLOAT, "tag:yaml.org,2002:timestamp", "tag:yaml.org,2002:value"}


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Reads numbers as people mean them (`1e-3` is one, `010` is ten) and refuses repeated keys."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in resolvers if tag not in _DROPPED]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if isinstance(key.value, Hashable):
                if key.value in seen:
                    problem = f"duplicate key {key.value!r}; keep one of the two"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


_Loader.add_implicit_resolver(_INT, re.compile(r"^[-+]?[0-9][0-9_]*$"), list("-+0123456789"))
_Loader.add_implicit_resolver(
    _FLOAT,
    re.compile(r"^[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|\.inf|\.nan)$", re.IGNORECASE),
    list("-+.0123456789"),
)
_Loader.add_constructor(_INT, lambda loader, node: int(loader.construct_scalar(node)))


def _check_limits(content: bytes) -> None:
    """Refuse YAML that is too large or too deep (R8). An alias counts at its full size."""
    size = 0
    anchors: dict[str | None, tuple[int, int]] = {}  # name: (size, levels)
    open_nodes: list[list[Any]] = [[None, 0, 0]]  # [anchor, size at its start, levels below it]
    for event in yaml.parse(content, _Loader):
        levels = 0
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append([event.anchor, size, 0])
            anchors[event.anchor] = (MAX_BYTES + 1, 0)  # an alias inside itself never ends
            size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start, below = open_nodes.pop()
            levels = below + 1
            anchors[anchor] = (size - start, levels)
        elif isinstance(event, yaml.ScalarEvent):
            anchors[event.anchor] = (len(event.value) + 1, 0)
            size += len(event.value) + 1
        elif isinstance(event, yaml.AliasEvent):
            expanded, levels = anchors.get(event.anchor, (0, 0))
            size += expanded
        open_nodes[-1][2] = max(open_nodes[-1][2], levels)
        if size > MAX_BYTES:
            raise ValueError("is past the limit of 1 MiB once its aliases are expanded")
        if len(open_nodes) - 1 + levels > MAX_LEVELS:
            raise ValueError(f"is nested past the limit of {MAX_LEVELS} levels")


def read_bytes(path: StrPath, error: type[ArthoiError] = ArthoiError) -> bytes:
    """Return the content of a configuration file, or refuse one of more than 1 MiB (R8)."""
    try:
        with Path(path).open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except OSError as cause:
        raise error(f"{path}: cannot be read: {cause.strerror}") from None
    if len(content) > MAX_BYTES:
        raise error(f"{path}: is past the limit of 1 MiB for a YAML file")
    return content


def parse_yaml(content: bytes, source: object, error: type[ArthoiError] = ArthoiError) -> Any:
    """Return the plain data of one YAML document. `source` names it in messages."""
    try:
        _check_limits(content)
        return yaml.load(content, _Loader)
    except yaml.MarkedYAMLError as cause:
        line = f"line {cause.problem_mark.line + 1}: " if cause.problem_mark else ""
        problem = ", ".join(filter(None, (cause.context, cause.problem)))
        if b"\n\t" in content or "\N{NO-BREAK SPACE}".encode() in content:
            problem += "; the file has tabs or no-break spaces, where YAML needs plain spaces"
        raise error(f"{source}: {line}{problem}") from None
    except yaml.reader.ReaderError as cause:
        raise error(f"{source}: is not UTF-8 text ({cause.reason}); save it as UTF-8") from None
    except ValueError as cause:
        raise error(f"{source}: {cause}") from None


def read_yaml(path: StrPath, error: type[ArthoiError] = ArthoiError) -> Any:
    """Return the plain data of a YAML file."""
    return parse_yaml(read_bytes(path, error), path, error)


def validate(
    model: type[M], data: Any, source: object, error: type[ArthoiError] = ArthoiError
) -> M:
    """Return `data` as a `model`, or raise `error` naming each key at fault and what was found."""
    try:
        return model.model_validate(data)
    except ValidationError as cause:
        problems = [_describe(problem) for problem in cause.errors(include_url=False)]
    if len(problems) > _SHOWN_PROBLEMS:
        problems[_SHOWN_PROBLEMS:] = [f"and {len(problems) - _SHOWN_PROBLEMS} more"]
    raise error(f"{source}: {'; '.join(problems)}")


def versions_up_to(newest: int) -> BeforeValidator:
    """Return the check of a file's `schema_version`."""

    def known(version: Any) -> Any:
        if type(version) is not int:
            raise ValueError(
                f"found {version!r}, expected a number such as {newest}, with no quotes"
            )
        if not 1 <= version <= newest:
            expected = " or ".join(map(str, range(1, newest + 1)))
            raise ValueError(
                f"found {version}, expected {expected}; a newer file needs a newer pytest-arthoi"
            )
        return version

    return BeforeValidator(known)


def _describe(problem: Mapping[str, Any]) -> str:
    # Tags of union members, written as <tag>, are no keys of the user's file.
    key = ".".join(str(part) for part in problem["loc"] if not str(part).startswith("<"))
    where = f"{key}: " if key else ""
    found = "null" if problem["input"] is None else f"{problem['input']!r:.60}"
    match problem["type"]:
        case "missing":
            return f"{where}is missing, add it"
        case "extra_forbidden":
            return f"{where}unknown key, remove it or correct its spelling"
        case "value_error":
            return f"{where}{problem['ctx']['error']}"
        case "model_type" | "dict_type":
            return f"{where}found {found}, expected keys with values"
    return f"{where}found {found}, {problem['msg'].replace('Input should be', 'expected')}"
