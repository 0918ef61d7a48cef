"""What every page shares: templates, scripts, and data that stays data.

Pages work from a file and load nothing from a network. Templates escape every value, and scripts
put text into the document only as text, so a name from a user's file is never read as markup.
"""

import base64
import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from pytest_arthoi import __version__
from pytest_arthoi.report.record_text import amount
from pytest_arthoi.storage.publishing import save

_HERE = Path(__file__).parent
_PLAYER = ("camera", "shapes", "replay", "dials", "player")
_LISTS = ("address", "watched", "rows")
_SCRIPTS = {
    "view": ("address", "watched", "command", "chart", *_PLAYER, "timeline", "view"),
    "study": (*_LISTS, "command", "chart", "figures", "rollouts", "study"),
    "audit": (*_LISTS, "audit"),
    "rating": ("address", *_PLAYER, "marks", "rating"),
    "calibration": (),
    "control_table": (),
}
_LARGEST = 1e30
"""Where a diverged simulation's values are cut off, so that they fit a float32."""


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["amount"] = amount
    environment.globals["version"] = __version__
    return environment


@cache
def _assets(page: str) -> dict[str, Markup]:
    def joined(*names: str) -> Markup:
        return Markup("\n".join((_HERE / "static" / name).read_text("utf-8") for name in names))

    scripts = (f"{name}.js" for name in ("common", *_SCRIPTS[page]))
    return {"css": joined("page.css"), "js": joined(*scripts)}


def write_assets(page: str, folder: Path) -> None:
    """Write the one copy of a page's style and script that all such pages in `folder` share."""
    for kind, text in _assets(page).items():
        save(folder / f"{page}.{kind}", text)


def script_json(data: Any) -> Markup:
    """Return JSON that can stand in a script element: without `<`, nothing in it can end one."""
    text = json.dumps(data, allow_nan=False, separators=(",", ":"))
    return Markup(text.replace("<", "\\u003c"))


def render(page: str, data: Mapping[str, Any], *, shared: bool = False, **context: Any) -> str:
    """Return a page. `data` is for its script, `context` for its template.

    A page holds its style and script, unless it shares those that `write_assets` puts beside it.
    """
    return (
        _environment()
        .get_template(f"{page}.html")
        .render(page=page, data=script_json(data), assets=not shared and _assets(page), **context)
    )


def packed(values: ArrayLike) -> dict[str, Any]:
    """Return an array in base64, as int16 or float32: far quicker to write and read than digits."""
    array = np.asarray(values)
    if array.dtype == np.float64:
        array = array.clip(-_LARGEST, _LARGEST)
    kind, stored = ("int16", "<i2") if array.dtype == np.int16 else ("float32", "<f4")
    content = np.ascontiguousarray(array, dtype=stored).tobytes()
    return {"shape": array.shape, "kind": kind, "base64": base64.b64encode(content).decode()}
