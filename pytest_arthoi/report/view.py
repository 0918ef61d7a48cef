"""What `arthoi view` does: score one rollout, and write its page as one file."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_arthoi.engine import ProtocolSource, load_protocol
from pytest_arthoi.engine.measurements import Shared
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.metric import Record, read_by
from pytest_arthoi.report.judgement import judgement_of, measured_under
from pytest_arthoi.report.rollout_page import rollout_page
from pytest_arthoi.report.scene import SCENE_ARRAYS
from pytest_arthoi.rollout.reader import RolloutSource, read_rollout
from pytest_arthoi.rollout.sources import naming
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.storage.publishing import page_kind, publish_file

if TYPE_CHECKING:
    from pytest_arthoi.rollout.layout import LayoutSource


def write_view(
    rollout: RolloutSource,
    protocol: ProtocolSource,
    out: StrPath,
    *,
    layout: "LayoutSource | None" = None,
    urdf: StrPath | None = None,
    model: StrPath | None = None,
) -> Record:
    """Score a rollout, and write its page as one HTML file.

    Args:
        rollout, protocol, layout, urdf: As for `evaluate`.
        out: The file.
        model: A URDF or MJCF file to draw, if the rollout does not hold the object's shape. It
            changes no figure. The default is `urdf`.

    Returns:
        The record.
    """
    return _write(rollout, {"": protocol}, out, layout, urdf, model)[0]


def write_flip_view(
    rollout: RolloutSource,
    old: ProtocolSource,
    new: ProtocolSource,
    out: StrPath,
    *,
    layout: "LayoutSource | None" = None,
    urdf: StrPath | None = None,
    model: StrPath | None = None,
) -> list[Record]:
    """Do what `write_view` does under two protocols, on one page. Return both records."""
    return _write(rollout, {"old": old, "new": new}, out, layout, urdf, model)


def _write(
    rollout: RolloutSource,
    sources: Mapping[str, ProtocolSource],
    out: StrPath,
    layout: "LayoutSource | None",
    urdf: StrPath | None,
    model: StrPath | None,
) -> list[Record]:
    if model is not None and not Path(model).is_file():
        raise ArthoiError(f"{model}: is not a file; give the object's URDF or MJCF file")
    protocols = list(map(load_protocol, sources.values()))
    arrays = read_rollout(
        rollout, keep=read_by(*protocols) | SCENE_ARRAYS, layout=layout, urdf=urdf
    )
    shared: Shared = {}
    with naming(rollout):
        measured = [measured_under(protocol, arrays, shared) for protocol in protocols]
        judgements = list(map(judgement_of, measured, sources))
        page = rollout_page(_title(rollout), arrays, judgements, model=model or urdf)
    inputs = rollout, *sources.values(), layout, urdf, model
    publish_file(out, page, page_kind("a page of `arthoi view`", "view"), inputs)
    return [each.record for each in measured]


def _title(rollout: RolloutSource) -> str:
    """Pages get passed on, so of an absolute path only the end is shown."""
    if isinstance(rollout, Mapping):
        return "rollout"
    path = Path(rollout)
    shown = "/".join(path.parts[-2:] if path.is_absolute() else path.parts)
    return os.fsencode(shown).decode(errors="replace")
