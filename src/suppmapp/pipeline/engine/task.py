"""A task makes one result. Its key names everything that the result depends on."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

FORMAT = 2  # of every stored file
SCRATCH = ".suppmapp"  # local state; deleting it between runs costs only time
JOBS = f"{SCRATCH}/jobs"
RESCUED = "rescued"  # where a result that somebody has edited goes before it is written again


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def file_digest(path: str) -> str:
    hashed = hashlib.sha256()
    with open(path, "rb", buffering=0) as file:  # hashlib.file_digest is slow on small files
        while block := file.read(2**16):
            hashed.update(block)
    return hashed.hexdigest()


def receipt_folder(receipt: str) -> str:
    """The files of `<folder>/provenance/<rule>.json` lie in `<folder>`."""
    return receipt.rsplit("/", 2)[0]


@dataclass(frozen=True)
class Function:
    """`module:name`. It is imported only where it is called, and its code counts in the key."""

    name: str


@dataclass(frozen=True, eq=False)
class Recipe:
    """A function with its parameters. `provenance` is their stored form, with code and versions.

    Without `files` the result is one `.npz`. With them, the function returns contents by file
    name, and the task's own path is a receipt that lists those files.
    """

    rule: str
    function: Function
    parameters: Mapping[str, Any]
    files: tuple[str, ...]
    provenance: Mapping[str, Any]
    key: str


@dataclass(slots=True, eq=False)
class Source:
    """A user's file. Its key is the hash of its bytes."""

    path: str
    key: str


@dataclass(frozen=True)
class Listed:
    """A list of tasks as a worker gets it. Both lists have "" where there is no task."""

    paths: list[str] = field(compare=False)
    keys: list[str] = field(compare=False)
    folder: str
    key: str


@dataclass(slots=True, eq=False)
class Task:
    """The making of `path`.

    Attributes:
        inputs: The function's arguments, by position or keyword: sources and tasks, alone or in
            lists and dicts. `inputs.py` turns them into values.
        facts: Keywords with an entry for each item. Unlike parameters, they may change without
            spoiling what it stored earlier.
        item: The one item that the task is about, if any.
        tolerant: Whether the run may go on if the task's input is refused.
        forced: Whether earlier results must not be reused.
        root: A prefix for `path`, for a result that is not to be kept.
    """

    recipe: Recipe
    path: str
    key: str
    inputs: Mapping[Any, Any]
    facts: Mapping[str, Any] = field(default_factory=dict)
    item: str = ""
    tolerant: bool = False
    forced: bool = False
    root: str = ""

    @property
    def output(self) -> str:
        """The path by which users know the result."""
        files = self.recipe.files
        return f"{receipt_folder(self.path)}/{files[0]}" if files else self.path

    def upstream(self, seen: set[int] | None = None) -> list["Task"]:
        """The parts of a rule share their many inputs. With `seen`, only the first lists them."""
        if seen is not None and not self.item:
            if id(self.inputs) in seen:
                return []
            seen.add(id(self.inputs))
        given = self.inputs.values() if self.item else leaves(self.inputs)
        return [one for one in given if type(one) is Task]


def detached(tasks: Iterable[Task]) -> Iterator[Task]:
    """Yield copies for a worker, whose inputs do not drag the whole graph along."""
    whole, cut = None, {}
    for task in tasks:
        if task.inputs is not whole:
            whole, cut = task.inputs, _cut(task.inputs)
        yield replace(task, inputs=cut)


def leaves(given: Any) -> Iterator[Any]:
    for one in given.values() if isinstance(given, dict) else given:
        if isinstance(one, dict):
            yield from leaves(one)
        else:
            yield from one if isinstance(one, list) else [one]


def key_of(given: Any) -> str:
    """Spell out inputs, with their names and order, for hashing."""
    if isinstance(given, dict):
        return " ".join([f"{name}=({key_of(one)})" for name, one in given.items()])
    if isinstance(given, list):
        return " ".join([f"{one.item}:{one.key}" if one else "" for one in given])
    return given.key if given else ""


def with_inputs(goals: list[Task]) -> dict[str, Task]:
    """These tasks and all that they are made from, by path."""
    found: dict[str, Task] = {}
    pending, seen = goals[::-1], set[int]()
    while pending:
        task = pending.pop()
        if task.path not in found:
            found[task.path] = task
            pending += task.upstream(seen)
    return found


def _cut(given: Any) -> Any:
    if isinstance(given, Task):
        return Task(given.recipe, given.root + given.path, given.key, {}, item=given.item)
    if isinstance(given, dict):
        return {name: _cut(one) for name, one in given.items()}
    if not isinstance(given, list):
        return given
    folder = next((one.path.removesuffix(f"{one.item}.npz") for one in given if one), "")
    paths = [one.root + one.path if one else "" for one in given]
    keys = [one.key if one else "" for one in given]
    return Listed(paths, keys, folder, digest("\0".join(paths + keys)))
