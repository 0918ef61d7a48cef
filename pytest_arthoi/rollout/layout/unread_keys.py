"""The keys of a rollout's file that a layout reads, and the refusal of one that it should read."""

from functools import lru_cache

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.axes import ENDINGS, OF_THE_REFERENCE
from pytest_arthoi.rollout.layout.episodes import leading
from pytest_arthoi.rollout.layout.form import as_word
from pytest_arthoi.rollout.layout.places import Places
from pytest_arthoi.rollout.lookalikes import (
    alarm_of,
    meaning_of,
    refusal_of,
    says_nothing,
    tells_of_failure,
)
from pytest_arthoi.rollout.values import normalise


def keys_read(places: Places) -> dict[str, list[str]]:
    """Return, for each key of the rollout's own file that is read, what is made from it."""
    layout, main = places.layout, places.files.main
    uses: list[tuple[str | None, str]] = []
    uses += [(key, name) for name, (file, key) in places.items() if file is main]
    flags = layout.entry("termination").flags or ()
    uses += [(flag.removeprefix("not "), "termination") for flag in flags]
    uses += [(key, name) for (file, key), name in places.first_rows if file is main]
    if layout.done:
        uses += [(key, "done") for key in (*layout.done.key, layout.done.counter)]
    if layout.episodes:
        uses.append((layout.episodes.column, "episodes"))
    uses += [(key, key) for key in OF_THE_REFERENCE]
    for entry in layout.arrays.values():
        uses += [(origin.key, "names") for origin in (entry.names, entry.link_names) if origin]
    if layout.environments:
        uses.append((layout.environments.origins, "origins"))
    read: dict[str, list[str]] = {}
    for key, use in dict.fromkeys(uses):
        if key in main.keys:
            read.setdefault(key, []).append(use)
    return read


@lru_cache(maxsize=64)
def _suspects(keys: tuple[str, ...]) -> list[str]:
    return [key for key in keys if meaning_of(key) or alarm_of(key)]


def refuse_unread_endings(places: Places) -> None:
    """Refuse a key that nothing reads, if it may say that the run did not go well."""
    layout, main = places.layout, places.files.main
    suspects = [key for key in _suspects(tuple(main.keys)) if places.get(key) != (main, key)]
    if not suspects:
        return
    read = {*keys_read(places), *layout.ignore}
    suspects = [key for key in suspects if key not in read]
    for name in (name for name in ENDINGS if name in suspects):
        raise RolloutError(
            f"the file has its own `{name}`, which the layout does not read; write "
            f"`{name}: {name}`, or `ignore: [{name}]` if it means something else"
        )
    if not suspects or "flags" in places.skipped_checks:
        return
    settled = set(places) - {"termination"}  # Mapping one flag says nothing of another.
    if layout.done or "valid_frames" in places:
        settled |= {"done", "valid_frames"}
    if layout.environments is None:
        settled.add("origins")
    own = places.get("termination") == (main, "termination")
    declared = set()
    if own and not layout.entry("termination").values:  # The file's writer knew the format.
        settled |= {"termination", "done"}
        declared = {as_word(each) for each in main.load("termination").ravel()[-1:].tolist()}
    rows, ran = _rows_and_rows_run(places)
    for key in suspects:
        meaning = meaning_of(key)
        if meaning not in (None, *settled):
            telling = not says_nothing(main.source, key, rows)
        elif declared - {"completed", "success"} or (layout.done and meaning in settled):
            continue
        elif declared == {"success"} and "terminat" in key.lower():
            continue  # Gymnasium's `terminated` is also true on success.
        else:
            telling = tells_of_failure(main.source, key, rows, ran)
        if telling:
            unsaid = (name for name in ENDINGS if name not in layout.arrays)
            unstated = {name: name if name in places else "absent" for name in unsaid}
            raise refusal_of(key, unstated, own_termination=own)


def _rows_and_rows_run(places: Places) -> tuple[int | None, int | None]:
    """Return the number of simulated rows of a single run, and how many of them are scored."""
    if places.layout.environments:
        return None, None
    shapes = (places.shapes[name] for name in places.sides["S"])
    rows = next((shape[0] for shape in shapes if shape), None)
    if "valid_frames" not in places:
        return rows, rows
    valid = places["valid_frames"].load()
    if valid.size == 1 and valid.dtype.kind != "b":
        return rows, normalise("valid_frames", valid, "integer").item()
    return rows, leading(normalise("valid_frames", valid, "flag"))
