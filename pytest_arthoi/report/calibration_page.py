"""The blind pages that raters mark, and the report on their marks."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pytest_arthoi.engine import ProtocolSource
from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.report.model_column import Models
from pytest_arthoi.report.page import render, script_json
from pytest_arthoi.report.record_text import amount, describe_protocol
from pytest_arthoi.report.scene import SCENE_ARRAYS, scene_data
from pytest_arthoi.report.sentences import limit_words
from pytest_arthoi.report.thinning import kept_frames
from pytest_arthoi.rollout.layout import LayoutSource
from pytest_arthoi.rollout.reader import read_rollout
from pytest_arthoi.rollout.sources import naming
from pytest_arthoi.storage.files import StrPath
from pytest_arthoi.storage.publishing import Outputs, beside_page, publishing, save, save_json
from pytest_arthoi.study.calibration.clips import Clip, choose_clips, key_of
from pytest_arthoi.study.calibration.comparison import calibrate
from pytest_arthoi.study.manifest import read_manifest
from pytest_arthoi.words import printable

KEY, PAGES = "key.json", "pages"


def write_rating_pages(
    manifest: StrPath,
    out: StrPath,
    *,
    count: int = 60,
    seed: int = 0,
    layout: LayoutSource | None = None,
    urdf: StrPath | None = None,
) -> tuple[list[Clip], list[str]]:
    """Write `out`/pages, for the raters, and `out`/key.json, which they must not see.

    Return the clips, and notes on what was left out or could not be drawn.
    """
    models, undrawn = Models(read_manifest(manifest), urdf), Counter[str]()
    clips, unreadable = choose_clips(manifest, count=count, seed=seed, layout=layout)
    front = f"{PAGES}/index.html"
    earlier = beside_page(front, "rating", KEY, f"{PAGES}/*.js")
    with publishing(out, Outputs("calibrate", [front], earlier), [manifest, layout, urdf]) as draft:
        key = Path(out, KEY)
        if key.exists() and not _holds(key, key_of(clips)):
            raise ArthoiError(
                f"{key}: belongs to other pages, whose ratings would be lost without it; "
                "choose another --out"
            )
        if not key.exists() and Path(out, front).exists():
            raise ArthoiError(f"{Path(out, front)}: exists, and has no {KEY}; choose another --out")
        save_json(draft / KEY, key_of(clips))
        for clip in clips:
            scene = _scene(clip, layout, models.of(clip.row))
            undrawn.update(filter(None, [scene["undrawn"]]))
            # A page that is opened from a file may load a script, and may not fetch data.
            script = f'showClip("{clip.name}",{script_json(scene)});\n'
            save(draft / PAGES / f"{clip.name}.js", script)
        names = [clip.name for clip in clips]
        save(draft / front, render("rating", {"clips": names}, title="Was the task done?"))
    notes = [f"Left out, as missing or unreadable: {unreadable}"] if unreadable else []
    notes += [f"In {number} of the clips: {lack}" for lack, number in undrawn.items()]
    if undrawn:
        notes.append("A `model` column in the manifest names the file that draws a row's object")
    return clips, notes


def _scene(clip: Clip, layout: LayoutSource | None, model: Path | None) -> dict[str, Any]:
    rollout = read_rollout(clip.row.path, keep=SCENE_ARRAYS, layout=layout)
    joints = rollout["object_joint_pos"].T if rollout.holds("object_joint_pos") else ()
    with naming(clip.row.path):
        return scene_data(rollout, kept_frames(rollout.scheduled_frames, joints), model)


def _holds(file: Path, content: object) -> bool:
    try:
        return bool(json.loads(file.read_bytes()) == content)
    except (OSError, ValueError):
        return False


def write_calibration(
    manifest: StrPath,
    protocol: ProtocolSource,
    out: StrPath,
    ratings: Iterable[StrPath],
    *,
    layout: LayoutSource | None = None,
) -> dict[str, Any]:
    """Write `calibration.json` and `calibration.html` beside the key, and return the former."""
    files = list(ratings)
    result = calibrate(manifest, protocol, Path(out, KEY), files, layout=layout)
    page = render(
        "calibration",
        {},
        title="Calibration",
        result=result,
        source=describe_protocol(result["protocol"]),
        limits=[(limit_words(each), each) for each in result["thresholds"] if not _is_flat(each)],
        flat=[(limit_words(each), each) for each in result["thresholds"] if _is_flat(each)],
        primary=_primary(result),
        advice=_advice(result),
    )
    fronts = ["calibration.html", "calibration.json"]
    outputs = Outputs("calibrate --ratings", fronts, beside_page(fronts[0], "calibration", *fronts))
    with publishing(out, outputs, [manifest, protocol, layout, *files]) as draft:
        save(draft / "calibration.html", page)
        save_json(draft / "calibration.json", result)
    return result


def _is_flat(limit: Mapping[str, Any]) -> bool:
    """A row of equal bars would read as support for the value that happens to be marked."""
    errors = {(row["passed_not_done"], row["failed_but_done"]) for row in limit["candidates"]}
    return len(errors) == 1


def _primary(result: Mapping[str, Any]) -> Any:
    return next(
        row for row in result["verdicts"] if row["verdict"] == result["protocol"]["primary"]
    )


def _advice(result: Mapping[str, Any]) -> str:
    """Say which key to edit, what the new value means, and what it gains."""
    now, best = _primary(result), result["best_change"]
    if best is None:
        return f"No change of one limit makes {now['verdict']} agree more often with the raters."
    settings = f"from {best['current_setting']:g} to {best['setting']:g}"
    limit = f"{limit_words(best)} {amount(best['value'], best['unit'])}"
    shares = f"from {100 * now['agreement']:.0f} % to {100 * best['agreement']:.0f} %"
    return (
        f"Change {best['key']} {settings}. The limit is then: {limit}. "
        f"Agreement on these rollouts rises {shares}."
    )


def describe_calibration(result: Mapping[str, Any]) -> str:
    """Return what the command prints."""

    def agreement(row: Mapping[str, Any], key: str = "kappa") -> str:
        if not row["rollouts"]:
            return "no rollout has both answers"
        beyond = "undefined" if row[key] is None else f"{row[key]:.2f}"
        return f"{100 * row['agreement']:.0f} % of {row['rollouts']} rollouts, {key} {beyond}"

    changed = len({row["clip"] for row in result["half_rate"]})
    lines = [
        describe_protocol(result["protocol"]),
        f"Between raters: {agreement(result['between_raters'], 'alpha')}",
        *(f"Within {row['rater']}: {agreement(row)}" for row in result["within_raters"]),
        *(f"{row['verdict']} against the majority: {agreement(row)}" for row in result["verdicts"]),
        f"At half the frame rate a verdict changes on {changed} of {result['rollouts']} rollouts",
    ]
    if best := result["best_change"]:
        lines += ["", "The best change:", _advice(result), "", *best["yaml"].splitlines(), ""]
    else:
        lines.append(_advice(result))
    return "\n".join(map(printable, lines))
