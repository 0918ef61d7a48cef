"""Find a protocol by name, path or content, and validate it once."""

import json
import os
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeAlias

from pytest_arthoi.config import parse_yaml, read_bytes, validate
from pytest_arthoi.errors import ProtocolError, unknown_name
from pytest_arthoi.files import StrPath, shipped
from pytest_arthoi.protocol import final_form
from pytest_arthoi.protocol.compiled import Protocol
from pytest_arthoi.protocol.gate_form import GateFile

ProtocolSource: TypeAlias = StrPath | Mapping[str, Any] | Protocol

_NEW_FORM = "metrics: {schema_version: 1, protocol: final_metrics_v1, completion: …, success: …}"


@cache
def shipped_protocols() -> Mapping[str, Path]:
    """Return the file of each protocol that ships with the package, by name."""
    return {path.stem: path for path in sorted(shipped("protocols").glob("*.yaml"))}


def load_protocol(source: ProtocolSource, *, diagnostics: bool = False) -> Protocol:
    """Return the protocol for a shipped name, the path of a YAML file, or a file's content.

    With `diagnostics`, its records also hold D1 to D6; signature and verdicts stay the same.
    Raises `ProtocolError`, naming the file, the key and what was found.
    """
    if diagnostics:
        return load_protocol(source).with_diagnostics
    if isinstance(source, Protocol):
        return source
    if isinstance(source, str) and source in shipped_protocols():
        return _from_name(source)
    if isinstance(source, Mapping):
        try:
            return _from_json(json.dumps(source, default=_plain))
        except (TypeError, RecursionError) as error:
            raise ProtocolError(f"protocol: expected plain data only: {error}") from None
    if not isinstance(source, str | os.PathLike) or not os.path.exists(source):  # noqa: PTH110
        found = os.fspath(source) if isinstance(source, os.PathLike) else source
        problem = unknown_name("protocol", found, shipped_protocols())
        raise ProtocolError(f"{problem}, or the path of a YAML file")
    return _from_yaml(read_bytes(source, ProtocolError), os.fspath(source))


def load_protocols(
    sources: Iterable[ProtocolSource], *, diagnostics: bool = False
) -> list[Protocol]:
    """Return each protocol once, in order. The name `all` stands for every shipped one."""
    named = (each for s in sources for each in (shipped_protocols() if s == "all" else [s]))
    loaded = (load_protocol(source, diagnostics=diagnostics) for source in named)
    return list({protocol.signature: protocol for protocol in loaded}.values())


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
    return load_protocol(shipped_protocols()[name])


@lru_cache(maxsize=128)
def _from_json(text: str) -> Protocol:
    return _compile(json.loads(text), "protocol")


@lru_cache(maxsize=128)
def _from_yaml(content: bytes, source: str) -> Protocol:
    return _compile(parse_yaml(content, source, ProtocolError), source)


def _compile(config: Any, source: str) -> Protocol:
    _refuse_old_wrappers(config, source)
    metrics = config.get("metrics") if isinstance(config, dict) else None
    if isinstance(metrics, dict) and metrics.keys() & {"report", "verdicts", "settings"}:
        general = validate(GateFile, config, source, ProtocolError).metrics
        if general.protocol == final_form.NAME:
            raise ProtocolError(
                f"{source}: metrics.protocol: {final_form.NAME} has no `report`, `verdicts` or "
                "`settings`; give a protocol of your own another name"
            )
        return Protocol(general, config, source)
    final = validate(final_form.FinalFile, config, source, ProtocolError).metrics
    if final.protocol != final_form.NAME:
        raise ProtocolError(
            f"{source}: metrics.protocol: found {final.protocol!r}, but these are the keys of "
            f"{final_form.NAME}. Keep that name, as the signature tells your numbers apart, or "
            f"start from the file of another protocol: {', '.join(shipped_protocols())}"
        )
    return Protocol(final, config, source)


def _refuse_old_wrappers(config: Any, source: str) -> None:
    if not isinstance(config, dict):
        return
    inner = config.get("evaluation")
    found = [
        key for key in ("thresholds", "final_metrics") if isinstance(inner, dict) and key in inner
    ]
    wrappers = [f"evaluation.{key}" for key in found] + ["final_metrics"] * (
        "final_metrics" in config
    )
    if wrappers:
        raise ProtocolError(
            f"{source}: {wrappers[0]}: this wrapper is the old form (C1); the only top-level key "
            f"is `metrics`, as in `{_NEW_FORM}`"
        )
