"""A task's inputs, as the values that its function gets."""

import pickle
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from suppmapp.batch import Batch, Files
from suppmapp.pipeline.engine import arrays
from suppmapp.pipeline.engine.failures import failure_of, failures_in
from suppmapp.pipeline.engine.files import DAMAGE, listed_files, write_atomically, written_header
from suppmapp.pipeline.engine.task import SCRATCH, Listed, Source, Task, digest, receipt_folder

# An item's settings run one after another, and all start from the same result.
_load_again = lru_cache(maxsize=1)(arrays.load)
# Every part needs nearly every item, and a worker runs many parts.
_load_shared = lru_cache(maxsize=16_384)(arrays.load)


def argument(task: Task, given: Any) -> Any:
    """Return what one of a detached task's inputs stands for."""
    if isinstance(given, Source):
        return Path(given.path)
    if isinstance(given, Listed):
        return _StoredBatch(task, given)
    if isinstance(given, dict):
        return _Arguments(task, given)
    if given.recipe.files:
        return _files(given)
    load = _load_again if task.item else _load_shared if "part" in task.facts else arrays.load
    return load(given.path, given.key)


def earlier(task: Task) -> Any:
    """Return what a task stored last time, if it had the same code and parameters."""
    header = {} if task.forced else written_header(task.path)
    wanted = {**task.recipe.provenance, "path": task.path}
    with suppress(*DAMAGE):
        if all(header.get(name) == value for name, value in wanted.items()):
            return arrays.load(task.path)
    return None


def _files(given: Task) -> Files:
    files, start = Files(), len(receipt_folder(given.path)) + 1
    if failure := failure_of(given):
        files.problem = failure.message
    else:
        files.update((path[start:], path) for path in listed_files(given.path))
    return files


@lru_cache(maxsize=8)  # for the next part
def _keys(recipe: str, listed: Listed) -> list[str]:
    pairs = zip(*listed.paths_and_keys(), strict=True)
    return [path and digest(recipe + path + key) for path, key in pairs]


class _Arguments(Mapping[Any, Any]):
    """Loaded one at a time, since all of them together may not fit in memory."""

    def __init__(self, task: Task, given: dict[Any, Any]) -> None:
        self._task, self._given = task, given

    def __getitem__(self, name: Any) -> Any:
        return argument(self._task, self._given[name])

    def __iter__(self) -> Iterator[Any]:
        return iter(self._given)

    def __len__(self) -> int:
        return len(self._given)


class _StoredBatch(Batch):
    def __init__(self, task: Task, listed: Listed) -> None:
        paths, self._task_keys = listed.paths_and_keys()
        super().__init__(paths, _keys(task.recipe.key, listed))
        self._task, self._listed = task, listed
        self.problems = {place: one.message for place, one in failures_in(listed).items()}

    def __getitem__(self, place: int, load: Any = arrays.load) -> Any:
        path = place not in self.problems and self._values[place]
        return load(path, self._task_keys[place]) if path else None

    def shared(self, place: int) -> Any:
        return self.__getitem__(place, _load_shared)

    def each(self, describe: Callable[..., Any], *others: Any) -> list[Any]:
        task, batches = self._task, (self, *others)
        keys = [*map("/".join, zip(*(one.keys for one in batches), strict=True))]
        name = f"{task.path} {describe.__qualname__} {[one._listed.folder for one in batches]}"
        path = Path(SCRATCH, "rows", digest(name))
        try:
            known = {} if task.forced else pickle.loads(path.read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError, AttributeError, ImportError):
            known = {}
        distinct = {one._listed: one for one in batches}

        def row(place: int) -> Any:
            values = {key: one[place] for key, one in distinct.items()}
            return describe(*(values[one._listed] for one in batches))

        rows = {key: known[key] if key in known else row(at) for at, key in enumerate(keys)}
        # A few new rows are quicker to make again than all are to write.
        if 200 * len(rows.keys() ^ known.keys()) > len(rows) and not task.root:
            write_atomically(str(path), pickle.dumps(rows))
        return [rows[key] for key in keys]
