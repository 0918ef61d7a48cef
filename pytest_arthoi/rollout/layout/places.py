"""Which key of which file holds each array of the format, and the names of its columns."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pytest_arthoi.errors import RolloutError, unknown_name
from pytest_arthoi.rollout.axes import ENDINGS, NAMED_BY, OF_THE_REFERENCE, rows_of
from pytest_arthoi.rollout.checks.doubt import Doubt, DoubtError
from pytest_arthoi.rollout.format import ARRAYS
from pytest_arthoi.rollout.layout.files import File, Files, Place
from pytest_arthoi.rollout.layout.form import Entry, LayoutForm, Origin, as_range, as_word
from pytest_arthoi.rollout.lookalikes import (
    alarm_of,
    meaning_of,
    refusal_of,
    says_nothing,
    tells_of_failure,
)
from pytest_arthoi.rollout.validated import skipped_checks
from pytest_arthoi.rollout.values import normalise

_UNLISTED = Entry()
_ROWS = {name: rows_of(name) for name in ARRAYS}
PLACE_IN_FORMAT = {name: place for place, name in enumerate(ARRAYS)}
_QUATERNIONS = frozenset(name for name in ARRAYS if ARRAYS[name].kind == "quaternion")


class Labels(NamedTuple):
    """The names of a source's columns, and the key that gave them."""

    names: list[str]
    key: str


def labels_at(place: Place) -> Labels:
    return Labels(normalise(place.key, place.load().reshape(-1), "names").tolist(), place.key)


@lru_cache(maxsize=64)
def _suspects(keys: tuple[str, ...]) -> list[str]:
    return [key for key in keys if key in ENDINGS or meaning_of(key) or alarm_of(key)]


class Places(dict[str, Place]):
    """The place of every array that the rollout has. Finding them decodes nothing."""

    def __init__(self, form: LayoutForm, files: Files, *, reference_only: bool) -> None:
        self.form, self.files = form, files
        self.shapes: dict[str, tuple[int, ...]] = {}
        """Each array's shape as it is stored."""
        self.reference = files.open(form.reference.file)
        # A reference in a file of its own may be saved like a rollout, with no `ref_` prefixes.
        self._bare = self.reference is not files.main and not any(
            _ROWS.get(key) == "T" and key != "ref_contact" for key in self.reference.keys
        )
        main, entries = files.main, form.arrays
        one_file = self.reference is main
        wanted = entries.keys() | (main.keys.keys() & _ROWS.keys()) if one_file else _ROWS
        for name in sorted(wanted, key=PLACE_IN_FORMAT.__getitem__):
            if reference_only and (_ROWS[name] == "S" or name in ENDINGS):
                continue
            entry = entries.get(name)
            if one_file and entry and entry.key and not entry.file:
                place: Place | None = Place(main, entry.key)
            else:
                place = self._find(name, entry)
            if place:
                file, key = self[name] = place
                if key not in file.keys:
                    problem = unknown_name("key", key, file.keys)
                    raise RolloutError(f"arrays.{name} of the layout: {file.label}{problem}")
                self.shapes[name] = file.header(key).shape
        files.check_size()
        self._read_as_first_row: list[tuple[str, str]] = []
        for name, entry in form.arrays.items():
            if entry.first_row and name in self:
                self[name] = self._with_first_row(name, entry.first_row)
        self.skipped_checks = (
            skipped_checks(np.array(form.skip_checks, str)) if form.skip_checks else frozenset()
        )
        if "skip_checks" in self:
            self.skipped_checks |= skipped_checks(self["skip_checks"].load())
        if "quaternion_order" not in self.skipped_checks:
            self._refuse_unstated_xyzw()

    def _refuse_unstated_xyzw(self) -> None:
        for name in _QUATERNIONS.intersection(self):
            if getattr(self[name].file.source, "xyzw", False) and self.entry(name).order != "xyzw":
                message = f"{name} comes from Isaac Lab 3, which stores x, y, z, w"
                line = f"arrays: {{{name}: {{order: xyzw}}}}"
                raise DoubtError(Doubt("quaternion_order", message, line))

    def _with_first_row(self, name: str, first_key: str) -> Place:
        file, key = self[name]
        first, rest = file.load(first_key), file.load(key)
        if not rest.ndim or first.shape not in (rest.shape[1:], (1, *rest.shape[1:])):
            raise RolloutError(
                f"arrays.{name}.first_row: {first_key} has shape {first.shape}, expected one row "
                f"of {key}, which has shape {rest.shape}"
            )
        joined = f"{first_key} + {key}"
        file.add({joined: np.concatenate((first.reshape(1, *rest.shape[1:]), rest))})
        self.shapes[name] = len(rest) + 1, *rest.shape[1:]
        self._read_as_first_row += [(first_key, name), (key, name)] * (file is self.files.main)
        return Place(file, joined)

    def entry(self, name: str) -> Entry:
        return self.form.arrays.get(name, _UNLISTED)

    def _find(self, name: str, entry: Entry | None) -> Place | None:
        if entry and (entry.absent or (entry.flags and not entry.key)):
            return None
        homes = [self.files.main]
        if _ROWS[name] == "T" or name == "ref_phases":
            homes = [self.reference]
        elif _ROWS[name] is None and name not in (*ENDINGS, "fps", "schema_version"):
            homes.append(self.reference)
        bare = self._bare and _ROWS[name] == "T" and name not in self.reference.keys
        key = name.removeprefix("ref_") if bare else name
        if entry is None:
            return next((Place(home, key) for home in homes if key in home.keys), None)
        return self.locate(entry, name, homes, key)

    def locate(self, origin: Origin, name: str, homes: list[File], key: str) -> Place:
        """Return the place that a layout states. `homes` and `key` are the defaults."""
        if origin.value is not None:
            return self.files.constant(name, origin.value)
        if origin.file:
            file = self.files.open(origin.file)
            only = next(iter(file.keys)) if len(file.keys) == 1 else name
            return Place(file, origin.key or (key if key in file.keys else only))
        key = origin.key or key
        return Place(next((home for home in homes if key in home.keys), homes[0]), key)

    def labels(self, name: str, stated: Origin | None, named_by: str | None) -> Labels | None:
        """Return the names of a source's columns: those stated, or those in the same file."""
        file = self[name].file
        if stated:
            homes = [file, self.files.main]
            place = self.locate(stated, f"names of {name}", homes, named_by or "names")
        elif named_by:
            keys = [self.entry(named_by).key, named_by]
            if name.startswith("ref_"):
                keys.insert(0, f"ref_{named_by}")
            if (key := next((key for key in keys if key in file.keys), None)) is None:
                return None
            place = Place(file, key)
            if place == self.get(named_by) and not self._needs_own_names(name, named_by):
                return None
        else:
            return None
        return labels_at(place)

    def columns_are_in_order(self) -> bool:
        """Return whether no array of the rollout's own file can have names in another order."""
        keys = self.files.main.keys
        for named_by in NAMED_BY.values():
            entry = self.entry(named_by)
            if f"ref_{named_by}" in keys:
                return False
            if (own := entry.key or named_by) in keys or named_by in keys:
                selects = entry.columns or entry.drop
                if selects or self.get(named_by) != (self.files.main, own):
                    return False
        return True

    def _needs_own_names(self, name: str, named_by: str) -> bool:
        """The rollout's own names describe columns as they come out, unless it selects by them."""
        entry, names = self.entry(name), self.entry(named_by)
        items = [*(entry.columns or ()), *(entry.drop or ())]
        by_name = any(isinstance(item, str) and not as_range(item) for item in items)
        return bool(by_name or names.columns or names.drop)

    def keys_read(self) -> dict[str, list[str]]:
        """Return, for each key of the rollout's own file that is read, what is made from it."""
        form, main = self.form, self.files.main
        uses = [(place.key, name) for name, place in self.items() if place.file is main]
        flags = self.entry("termination").flags or ()
        uses += [(flag.removeprefix("not "), "termination") for flag in flags]
        uses += self._read_as_first_row
        if form.done:
            uses += [(key, "done") for key in (*form.done.key, form.done.counter) if key]
        if form.episodes and form.episodes.column:
            uses.append((form.episodes.column, "episodes"))
        uses += [(key, key) for key in main.keys if key in OF_THE_REFERENCE]
        for entry in form.arrays.values():
            uses += [(o.key, "names") for o in (entry.names, entry.link_names) if o and o.key]
        if form.environments and form.environments.origins:
            uses.append((form.environments.origins, "origins"))
        read: dict[str, list[str]] = {}
        for key, use in dict.fromkeys(uses):
            read.setdefault(key, []).append(use)
        return read

    def refuse_unread_endings(self) -> None:
        """Refuse a key that nothing reads, if it may say that the run did not go well."""
        form, main = self.form, self.files.main
        suspects = [k for k in _suspects(tuple(main.keys)) if self.get(k) != (main, k)]
        if not suspects:
            return
        read = {*self.keys_read(), *form.ignore}
        suspects = [key for key in suspects if key not in read]
        for name in (name for name in ENDINGS if name in suspects):
            raise RolloutError(
                f"the file has its own `{name}`, which the layout does not read; write "
                f"`{name}: {name}`, or `ignore: [{name}]` if it means something else"
            )
        if not suspects or "flags" in self.skipped_checks:
            return
        settled = set(self) - {"termination"}  # Mapping one flag says nothing of another.
        if form.done or "valid_frames" in self:
            settled |= {"done", "valid_frames"}
        if form.environments is None:
            settled.add("origins")
        own = self.get("termination") == (main, "termination")
        declared = set()
        if own and not self.entry("termination").values:  # The file's writer knew the format.
            settled |= {"termination", "done"}
            declared = {as_word(each) for each in main.load("termination").ravel()[-1:].tolist()}
        rows, ran = self._rows_and_rows_run()
        for key in suspects:
            meaning = meaning_of(key)
            if meaning not in (None, *settled):
                telling = not says_nothing(main.source, key, rows)
            elif declared - {"completed", "success"} or (form.done and meaning in settled):
                continue
            elif declared == {"success"} and "terminat" in key.lower():
                continue  # Gymnasium's `terminated` is also true on success.
            else:
                telling = tells_of_failure(main.source, key, rows, ran)
            if telling:
                unsaid = (name for name in ENDINGS if name not in form.arrays)
                unstated = {name: name if name in self else "absent" for name in unsaid}
                raise refusal_of(key, unstated, own_termination=own)

    def _rows_and_rows_run(self) -> tuple[int | None, int | None]:
        """Return the number of simulated rows of a single run, and how many of them are scored."""
        if self.form.environments:
            return None, None
        shapes = (shape for name, shape in self.shapes.items() if _ROWS[name] == "S")
        rows = next((shape[0] for shape in shapes if shape), None)
        if "valid_frames" not in self:
            return rows, rows
        valid = self["valid_frames"].load()
        if valid.size == 1 and valid.dtype.kind != "b":
            return rows, normalise("valid_frames", valid, "integer").item()
        return rows, int(np.append(normalise("valid_frames", valid, "flag"), False).argmin())
