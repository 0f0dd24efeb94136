"""For functions over many items: loading inputs, and reusing work on those that are the same."""

import pickle
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from suppmapp.pipeline.engine import arrays
from suppmapp.pipeline.engine.failures import failure_of
from suppmapp.pipeline.engine.files import read_header, write_atomically
from suppmapp.pipeline.engine.task import SCRATCH, Task, digest

running: ContextVar[Task] = ContextVar("running")


def load(given: Task | None) -> Any:
    """Return an input's result, or None if it has none or the run goes on without it."""
    if given is None or failure_of(given):
        return None
    return arrays.load(given.root + given.path, given.key)


def earlier() -> Any:
    """Return what the running task stored last time, if it had the same code and parameters."""
    task = running.get()
    header = {} if task.forced else read_header(task.path)
    is_alike = all(header.get(name) == value for name, value in task.recipe.provenance.items())
    return arrays.load(task.path) if is_alike else None


def item_keys(*columns: Sequence[Task | None]) -> list[str]:
    """One key per item, which changes with its inputs and with the running task's recipe."""
    recipe = running.get().recipe.key
    return [
        digest(" ".join([recipe, *(one.path + one.key for one in row if one)]))
        for row in zip(*columns, strict=True)
    ]


def each(describe: Callable[..., Any], *columns: Sequence[Task | None]) -> list[Any]:
    """Return `describe(*results)` for each item. Answers are kept, so only changes cost time."""
    task, keys = running.get(), item_keys(*columns)
    folders = [one.path.removesuffix(f"{one.item}.npz") for one, *_ in columns if one]
    path = Path(SCRATCH, "rows", digest(f"{task.path} {describe.__qualname__} {folders}"))
    try:
        known = {} if task.forced else pickle.loads(path.read_bytes())
    except (OSError, EOFError, pickle.UnpicklingError, AttributeError, ImportError):
        known = {}
    rows = {
        key: known[key] if key in known else describe(*map(load, given))
        for key, *given in zip(keys, *columns, strict=True)
    }
    if rows.keys() != known.keys() and not task.root:
        write_atomically(str(path), pickle.dumps(rows))
    return [rows[key] for key in keys]
