"""The collections under `data/`, and the files that users' own rules will put in the workspace."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from suppmapp.errors import InputError
from suppmapp.reading.collection.demo import DEMO, demo_entries
from suppmapp.reading.collection.entries import Entry, list_entries
from suppmapp.reading.collection.links import refuse_dangling, refuse_foreign_name
from suppmapp.reading.formats import READERS

DATA = Path("data")
PAPER = "paper"  # where the rules with `across` write
_RESERVED = (PAPER, "provenance")


@dataclass(frozen=True)
class Producers:
    """What the rules in a user's Snakefile write.

    Attributes:
        collections: The names of the collections.
        writes_in: Whether one of them writes in a folder.
        wait_for: Has a file or collection made, if one of them writes it, and says whether so.
    """

    collections: Sequence[str] = ()
    writes_in: Callable[[str], bool] = lambda _: False
    wait_for: Callable[[str], bool] = lambda _: False


def collection_names() -> list[str]:
    """The folders under `data/`. One that seems only to be out of reach is an error, not gone."""
    names = []
    for path in [Path("results"), DATA, *(sorted(DATA.iterdir()) if DATA.is_dir() else [])]:
        if path.name.startswith(".") or path.name == "__MACOSX":
            continue
        refuse_dangling(path)
        if path.parent != DATA:
            continue
        if path.is_dir():
            names.append(path.name)
            if path.name in _RESERVED:
                raise InputError(f"rename this folder: results/{path.name} has another use", path)
            refuse_foreign_name(path.name, path)
        elif path.suffix == ".dvc" and not path.with_suffix("").exists():
            raise InputError("the collection is missing; run `dvc pull`, or remove this file", path)
        elif path.suffix.lower() in READERS:
            raise InputError("put this in a collection, a folder such as data/mine/", path)
    return names


def entries_of(name: str, present: Sequence[str]) -> list[Entry]:
    if name == DEMO and name not in present:
        return demo_entries()
    if entries := list_entries(DATA / name):
        return entries
    raise InputError(f"holds no pieces; the kinds of file are {' '.join(READERS)}", DATA / name)
