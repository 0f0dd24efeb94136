"""What each file holds, remembered for as long as the file is untouched."""

import marshal
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from suppmapp.pipeline.engine.files import listed_files, read_header, write_atomically
from suppmapp.pipeline.engine.task import FORMAT, JOBS, SCRATCH, Task, file_digest

# The change time is part of a stamp because, unlike the modification time, it cannot be set back.
Stamp = tuple[int, int, int, int]
Entries = dict[str, tuple[Stamp, str]]

_PATH = f"{SCRATCH}/ledger-{FORMAT}"
# On coarse clocks, a file this young could change again without changing its stamp.
_SETTLING_NANOSECONDS = 2_000_000_000


def stamp(path: str) -> Stamp:
    status = os.stat(path)
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


class Ledger:
    """A cache only: whatever it lacks is read from the files themselves."""

    def __init__(self, entries: Entries | None = None) -> None:
        """Without `entries`, it is the workspace's, with what the last run's jobs wrote."""
        self.entries, self._changed = entries or {}, False
        markers = (path for path in Path(JOBS).glob("*") if path.suffix != ".job")
        for place, path in enumerate([Path(_PATH), *markers] if entries is None else []):
            with suppress(OSError, EOFError, ValueError, TypeError):
                self.entries |= marshal.loads(path.read_bytes())
                self._changed |= place > 0

    def save(self) -> None:
        if self._changed:
            with suppress(OSError):  # a full disk is reported by what needed the room
                write_atomically(_PATH, marshal.dumps(self.entries))
            self._changed = False

    def note(self, path: str, value: str) -> None:
        """Remember what was just written."""
        self.entries[path] = stamp(path), value

    def about_files_of(self, task: Task) -> Entries:
        listed = listed_files(task.path) if task.recipe.files else ()
        return {path: self.entries[path] for path in listed if path in self.entries}

    def forget(self, path: str) -> None:
        self._changed |= self.entries.pop(path, None) is not None

    def digest(self, path: str) -> str:
        """The hash of a file's bytes, or "" if it cannot be read."""
        return self.remembered(path, file_digest)

    def stored_key(self, path: str) -> str:
        """The key in an intact artifact or receipt of ours, or ""."""
        return self.remembered(path, _key_in)

    def written_with(self, path: str) -> list[str]:
        """An artifact, or a receipt after those of its files that nobody has changed."""
        listed = listed_files(path) if path.endswith(".json") else {}
        return [*(file for file, known in listed.items() if self.digest(file) == known), path]

    def is_fresh(self, task: Task) -> bool:
        if self.remembered(task.path, _key_in) != task.key:
            return False
        return not task.recipe.files or all(
            self.digest(path) == known for path, known in listed_files(task.path).items()
        )

    def remembered(self, path: str, read: Callable[[str], str]) -> str:
        """Return `read(path)`. A path must always be asked about with the same function."""
        try:
            current = stamp(path)
            entry = self.entries.get(path)
            if entry and entry[0] == current:
                return entry[1]
            value = read(path)
        except OSError:
            return ""
        if time.time_ns() - current[2] > _SETTLING_NANOSECONDS:
            self.entries[path] = current, value
            self._changed = True
        return value


def _key_in(path: str) -> str:
    return read_header(path).get("key", "")
