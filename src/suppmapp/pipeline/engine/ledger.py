"""What each file holds, remembered for as long as the file is untouched."""

import marshal
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from suppmapp.pipeline.engine.files import listed_files, read_header, write_atomically
from suppmapp.pipeline.engine.task import FORMAT, JOBS, SCRATCH, Task, file_digest

# The change time is part of a stamp because, unlike the modification time, it cannot be set back.
Stamp = tuple[int, int, int, int]
# An answer stands under its question, which is one character, and the file's path.
Entries = dict[str, tuple[Stamp, str]]
KEY, HASH, CODE = "k", "h", "c"

_PATH = f"{SCRATCH}/answers-{FORMAT}"
# On coarse clocks, a file this young could change again without changing its stamp.
_SETTLING_NANOSECONDS = 2_000_000_000


def _stamp(path: str) -> Stamp:
    status = os.stat(path)
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


@dataclass(eq=False)
class Ledger:
    """A cache only: whatever it lacks is read from the files themselves."""

    entries: Entries = field(default_factory=dict)
    changed: bool = False

    @classmethod
    def saved(cls) -> "Ledger":
        """The workspace's, with what the markers of the last run's jobs say that they wrote."""
        markers = [path for path in Path(JOBS).glob("*") if path.suffix != ".job"]
        ledger = cls(changed=bool(markers))
        for path in (Path(_PATH), *markers):
            with suppress(OSError, EOFError, ValueError, TypeError):
                ledger.entries |= marshal.loads(path.read_bytes())
        return ledger

    def save(self) -> None:
        if self.changed:
            with suppress(OSError):  # a full disk is reported by what needed the room
                write_atomically(_PATH, marshal.dumps(self.entries))
            self.changed = False

    def note(self, question: str, path: str, answer: str) -> None:
        """Remember what was just written."""
        self.entries[question + path] = _stamp(path), answer

    def about_files_of(self, task: Task) -> Entries:
        names = (HASH + path for path in listed_files(task.path)) if task.recipe.files else ()
        return {name: self.entries[name] for name in names if name in self.entries}

    def forget(self, path: str) -> None:
        for question in (KEY, HASH):
            self.changed |= self.entries.pop(question + path, None) is not None

    def digest(self, path: str) -> str:
        """The hash of a file's bytes, or "" if it cannot be read."""
        return self.remembered(HASH, path, file_digest)

    def stored_key(self, path: str) -> str:
        """The key in an intact artifact or receipt of ours, or ""."""
        return self.remembered(KEY, path, _key_in)

    def written_with(self, path: str) -> list[str]:
        """An artifact, or a receipt after those of its files that nobody has changed."""
        listed = listed_files(path) if path.endswith(".json") else {}
        return [*(file for file, known in listed.items() if self.digest(file) == known), path]

    def is_fresh(self, task: Task) -> bool:
        if self.remembered(KEY, task.path, _key_in) != task.key:
            return False
        return not task.recipe.files or all(
            self.digest(path) == known for path, known in listed_files(task.path).items()
        )

    def remembered(self, question: str, path: str, read: Callable[[str], str]) -> str:
        """Return `read(path)`, which answers the question."""
        try:
            current = _stamp(path)
            entry = self.entries.get(question + path)
            if entry and entry[0] == current:
                return entry[1]
            answer = read(path)
        except OSError:
            return ""
        if time.time_ns() - current[2] > _SETTLING_NANOSECONDS:
            self.entries[question + path] = current, answer
            self.changed = True
        return answer


def _key_in(path: str) -> str:
    return read_header(path).get("key", "")
