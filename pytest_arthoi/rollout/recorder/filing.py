"""Where recorded episodes go: their numbers, their files and their rows of the manifest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from dataclasses import replace as changed
from pathlib import Path

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.importing.folder import Destination, write_rollouts
from pytest_arthoi.rollout.importing.listed_rows import Row
from pytest_arthoi.rollout.importing.staging import rows_in
from pytest_arthoi.rollout.recorder.names import Array
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.storage.manifest_cells import seed_key


@dataclass(frozen=True)
class Filing(Destination):
    """A destination that replaces only what was there when the recording began.

    The environments of a vector environment share a method and a case, and must not drop each
    other's episodes.
    """

    earlier: frozenset[object] = frozenset()

    def replacing(self) -> "Filing":
        """Return a filing whose first episode drops those that are there now."""
        rows = filter(self.owns, rows_in(Path(self.out)))
        return changed(self, replace=True, earlier=frozenset(map(self._identity, rows)))

    def drops(self, row: Row) -> bool:
        return super().drops(row) and self._identity(row) in self.earlier

    def numbered(self, seed: int) -> "Filing":
        """Return the filing of the episode with this number."""
        return changed(self, seed=seed)

    def check_free(self) -> None:
        """Refuse a number that is taken, before its episode runs."""
        for row in filter(self.owns, rows_in(Path(self.out))):
            if seed_key(row["seed"]) == str(self.seed) and not self.drops(row):
                raise RolloutError(
                    f"{self.manifest}: has seed {self.seed} of {self.method} on {self.case} "
                    "already. For a new run, pass replace=True. To add episodes, pass seed=N to "
                    "number them from N; in a vector environment, seed=1000 * index"
                )

    def write(self, arrays: Mapping[str, Array], flags: Sequence[bool]) -> Path:
        """Add an episode, with the environment's success flag after each of its steps."""
        rollout = Rollout({name: array.shape for name, array in arrays.items()}, arrays.__getitem__)
        cells = {} if any(key.startswith("ref_") for key in arrays) else {"scheduled_frames": ""}
        if flags:
            cells["env_success"] = str(any(flags)).lower()
            cells["env_success_at_end"] = str(flags[-1]).lower()
        return write_rollouts([(rollout, "recorded")], self, (), cells)[0]

    def _identity(self, row: Row) -> object:
        """A new episode may take an earlier one's number and name, but not its file's time."""
        file = Path(self.out, row["rollout"])
        return row["rollout"], file.stat().st_mtime_ns if file.exists() else None
