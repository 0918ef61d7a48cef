"""Find a protocol by name, path or content, and validate it once."""

import copyreg
import json
import os
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeAlias

from pytest_arthoi.engine.folders import file_of, module_of
from pytest_arthoi.engine.gate_form import GateFile
from pytest_arthoi.engine.protocol import Protocol
from pytest_arthoi.errors import ProtocolError, unknown_name
from pytest_arthoi.registry import METRICS, PROTOCOLS
from pytest_arthoi.storage.config import parse_yaml, read_bytes, validate
from pytest_arthoi.storage.files import StrPath

ProtocolSource: TypeAlias = StrPath | Mapping[str, Any] | Protocol


@cache
def shipped_protocols() -> Mapping[str, Path]:
    """Return the file of each protocol that this package brings, by name."""
    return {name: file_of(name) for name in PROTOCOLS.built_in}


def load_protocol(source: ProtocolSource, *, diagnostics: bool = False) -> Protocol:
    """Read and validate a protocol.

    Args:
        source: A protocol's name, the path of its file, or that file's content. A path that ends in
            `.lock` gives the protocol that `arthoi lock` has locked. Its status is `final` if the
            installed pytest-arthoi is the locked one.
        diagnostics: Whether its records hold the diagnostics. Signature and verdicts stay the same.

    Returns:
        The protocol.

    Raises:
        ProtocolError: It cannot be used. The message names the file, the key and what was found.
    """
    if diagnostics:
        return load_protocol(source).with_diagnostics
    if isinstance(source, Protocol):
        return source
    if isinstance(source, str) and source in PROTOCOLS.built_in:
        return _from_name(source)
    if isinstance(source, str | os.PathLike) and os.fspath(source).endswith(".lock"):
        try:
            stat = Path(source).stat()
        except OSError as error:
            raise ProtocolError(f"{source}: {error.strerror}; `arthoi lock` writes it") from None
        return _from_lock(os.fspath(source), (stat.st_ino, stat.st_size, stat.st_ctime_ns))
    if isinstance(source, str) and not source.endswith((".yaml", ".yml")) and source in PROTOCOLS:
        return _from_name(source)
    if isinstance(source, Mapping):
        try:
            return _from_json(json.dumps(source, default=_plain))
        except (TypeError, RecursionError) as error:
            raise ProtocolError(f"protocol: expected plain data only: {error}") from None
    if not isinstance(source, str | os.PathLike) or not os.path.exists(source):  # noqa: PTH110
        found = os.fspath(source) if isinstance(source, os.PathLike) else source
        problem = unknown_name("protocol", found, PROTOCOLS)
        raise ProtocolError(f"{problem}, or the path of a YAML file")
    return _from_yaml(read_bytes(source, ProtocolError), os.fspath(source))


def load_protocols(
    sources: Iterable[ProtocolSource], *, diagnostics: bool = False
) -> list[Protocol]:
    """Return each protocol once, in order. The name `all` stands for every shipped one."""
    named = (each for s in sources for each in (PROTOCOLS if s == "all" else [s]))
    loaded = (load_protocol(source, diagnostics=diagnostics) for source in named)
    return list({protocol.signature: protocol for protocol in loaded}.values())


@lru_cache(maxsize=128)
def _unpickled(config: str, diagnostics: bool, final: bool) -> Protocol:
    """Return the protocol that was pickled as these values."""
    if final:
        return _from_json(config).variant(diagnostics=diagnostics, final=True)
    return load_protocol(_from_json(config), diagnostics=diagnostics)


def _pickled(protocol: Protocol) -> tuple[Any, ...]:
    """A protocol reaches a worker as plain data: pydantic's generic models do not pickle."""
    config = json.dumps(protocol.config)
    return _unpickled, (config, protocol.diagnostics, protocol.status == "final")


copyreg.pickle(Protocol, _pickled)


def _plain(value: Any) -> Any:
    """Unwrap NumPy's numbers and other libraries' mappings."""
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"found {value!r}")


# Parsing costs several records, so each source is cached by its content, never by its path.
@cache
def _from_name(name: str) -> Protocol:
    return load_protocol(file_of(name))


@lru_cache(maxsize=128)
def _from_json(text: str) -> Protocol:
    return _compile(json.loads(text), "protocol")


@lru_cache(maxsize=128)
def _from_yaml(content: bytes, source: str) -> Protocol:
    return _compile(parse_yaml(content, source, ProtocolError), source)


@lru_cache(maxsize=8)
def _from_lock(path: str, version_of_file: tuple[int, ...]) -> Protocol:
    """A lock may be megabytes long, so it is read again only when its file changes."""
    from pytest_arthoi.engine.lock_file import hash_of_engine, read_history

    state = read_history(path)[-1].state
    protocol = _compile(state.protocol_content, path)
    if protocol.signature != state.protocol:
        raise ProtocolError(
            f"{path}: holds protocol {state.protocol}, which this release reads as "
            f"{protocol.signature}; install pytest-arthoi {state.engine_version}"
        )
    return protocol.variant(diagnostics=False, final=state.engine == hash_of_engine(protocol))


def _compile(config: Any, source: str) -> Protocol:
    """Let the folder of the stated name translate the file, if it has a spelling of its own.

    A file that is not in the general form either is offered to the other built-in spellings,
    which can say what is wrong with it.
    """
    metrics = config.get("metrics") if isinstance(config, dict) else None
    stated = metrics if isinstance(metrics, dict) else {}
    names = [str(stated.get("protocol")), *(() if "report" in stated else PROTOCOLS.built_in)]
    for name in names:
        if (file := module_of(name, "file")) and (spelling := file.read(config, source)):
            return Protocol(spelling, config, source)
    protocol = Protocol(validate(GateFile, config, source, ProtocolError).metrics, config, source)
    if protocol.name not in PROTOCOLS.built_in:  # Its author may mean a metric of their own.
        for metric in protocol.metrics:
            METRICS.refuse_second(metric.name)
    return protocol
