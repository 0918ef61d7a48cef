"""Which key of which file holds each array of the format, and the names of its columns."""

from typing import NamedTuple

from pytest_arthoi.errors import RolloutError, unknown_name
from pytest_arthoi.rollout.axes import ENDINGS, OF_THE_REFERENCE, rows_of
from pytest_arthoi.rollout.format import ARRAYS
from pytest_arthoi.rollout.layout.files import File, Files, Place
from pytest_arthoi.rollout.layout.form import Entry, LayoutForm, Origin, as_range
from pytest_arthoi.rollout.lookalikes import meaning_of, refusal_of, says_nothing
from pytest_arthoi.rollout.values import normalise

_UNLISTED = Entry()
_ROWS = {name: rows_of(name) for name in ARRAYS}


class Labels(NamedTuple):
    """The names of a source's columns, and the key that gave them."""

    names: list[str]
    key: str


def labels_at(place: Place) -> Labels:
    return Labels(normalise(place.key, place.load().reshape(-1), "names").tolist(), place.key)


class Places(dict[str, Place]):
    """The place of every array that the rollout has. Finding them decodes nothing."""

    def __init__(self, form: LayoutForm, files: Files, *, reference_only: bool) -> None:
        self.form, self.files = form, files
        self.reference = files.open(form.reference.file)
        # A reference in a file of its own may be saved like a rollout, with no `ref_` prefixes.
        self._bare = self.reference is not files.main and not any(
            _ROWS.get(key) == "T" and key != "ref_contact" for key in self.reference.keys
        )
        for name, rows in _ROWS.items():
            if reference_only and (rows == "S" or name in ENDINGS):
                continue
            if place := self._find(name, form.arrays.get(name)):
                if place.key not in place.file.keys:
                    problem = unknown_name("key", place.key, place.file.keys)
                    raise RolloutError(f"arrays.{name} of the layout: {place.file.label}{problem}")
                place.file.header(place.key)
                self[name] = place
        files.check_size()

    def entry(self, name: str) -> Entry:
        return self.form.arrays.get(name, _UNLISTED)

    def _find(self, name: str, entry: Entry | None) -> Place | None:
        if entry and (entry.absent or entry.flags):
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
        uses += [(key, "termination") for key in self.entry("termination").flags or ()]
        uses += [(key, "done") for key in (form.done.key if form.done else ())]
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
        """R9: a padded crash under a key that nothing reads must never pass as a completed run."""
        form, main = self.form, self.files.main
        ending = self.entry("termination")
        read = {*self.keys_read(), *form.ignore}
        settled = set(self) - {"termination"}  # Mapping one flag says nothing of another.
        for name in ENDINGS:
            if name in main.keys and name not in read:
                raise RolloutError(
                    f"the file has its own `{name}`, which the layout does not read; write "
                    f"`{name}: {name}`, or `ignore: [{name}]` if it means something else"
                )
        if form.done or "valid_frames" in self:
            settled |= {"done", "valid_frames"}
        if self.get("termination") == (main, "termination") and not ending.values:
            settled |= {"termination", "done"}  # The file's writer knew the format.
        if form.environments is None:
            settled.add("origins")
        for key in main.keys:
            if key not in read and meaning_of(key) not in (None, *settled):
                stored = (at.file.header(at.key) for n, at in self.items() if _ROWS[n] == "S")
                rows = next((h.shape[0] for h in stored if h.shape and not form.environments), None)
                if not says_nothing(main.source, key, rows):
                    raise refusal_of(key)
