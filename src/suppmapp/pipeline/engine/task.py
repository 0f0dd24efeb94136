"""A task makes one result. Its key names everything that the result depends on."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from typing import Any

FORMAT = 2  # of every stored file
SCRATCH = ".suppmapp"  # local state; deleting it between runs costs only time
JOBS = f"{SCRATCH}/jobs"
RESCUED = "rescued"  # where a result that somebody has edited goes before it is written again


def digest(text: str) -> str:
    """OpenSSL's hashes take longer to set up than this takes for a key."""
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=16).hexdigest()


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


@dataclass(eq=False)
class Many:
    """A rule's tasks for each item, with None where it has none, or for each part.

    All that read them share this object, so that a large collection is gone through only once.
    """

    tasks: list["Task | None"]

    @cached_property
    def key(self) -> str:
        return digest(" ".join([f"{one.item}:{one.key}" if one else "" for one in self.tasks]))

    def upstream(self) -> list["Task | Many"]:
        return [*filter(None, self.tasks)]


@dataclass(frozen=True)
class Listed:
    """`Many` as a worker gets it: one text is far quicker to send than all its paths and keys."""

    folder: str
    text: str

    @classmethod
    def of(cls, many: Many) -> "Listed":
        paths = [one.root + one.path if one else "" for one in many.tasks]
        keys = [one.key if one else "" for one in many.tasks]
        folder = next((one.path.removesuffix(f"{one.item}.npz") for one in many.tasks if one), "")
        return cls(folder, "\0".join(paths + keys))

    @lru_cache(maxsize=16)  # noqa: B019 (the next job often reads the same)
    def paths_and_keys(self) -> tuple[list[str], list[str]]:
        """Both have "" where there is no task."""
        both = self.text.split("\0")
        return both[: len(both) // 2], both[len(both) // 2 :]


@dataclass(slots=True, eq=False)
class Task:
    """The making of `path`.

    Attributes:
        inputs: The function's arguments, by position or keyword: sources, tasks and `Many`,
            alone or in dicts. `inputs.py` turns them into values.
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

    def upstream(self) -> list["Task | Many"]:
        given = self.inputs.values()
        return [one for one in (given if self.item else leaves(given)) if type(one) is not Source]


def detached(tasks: Iterable[Task]) -> Iterator[Task]:
    """Yield copies for a worker, whose inputs do not drag the whole graph along."""
    listed = cache(Listed.of)

    def cut(given: Any) -> Any:
        if isinstance(given, Task):
            return Task(given.recipe, given.root + given.path, given.key, {}, item=given.item)
        if isinstance(given, dict):
            return {name: cut(one) for name, one in given.items()}
        return listed(given) if isinstance(given, Many) else given

    return (replace(task, inputs=cut(task.inputs)) for task in tasks)


def leaves(values: Iterable[Any]) -> Iterator[Any]:
    for one in values:
        yield from leaves(one.values()) if isinstance(one, dict) else [one]


def key_of(given: Any) -> str:
    """Spell out inputs, with their names and order, for hashing."""
    if isinstance(given, dict):
        return " ".join([f"{name}=({key_of(one)})" for name, one in given.items()])
    return given.key if given else ""


def with_inputs(goals: Iterable[Task | Many]) -> dict[str, Task]:
    """These tasks and all that they are made from, by path."""
    pending, seen = [*goals][::-1], dict[Task | Many, None]()
    while pending:
        if (one := pending.pop()) not in seen:
            seen[one] = None
            pending += one.upstream()
    return {one.path: one for one in seen if type(one) is Task}
