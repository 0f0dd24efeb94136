"""Collections for the benchmarks of version finding: reading and splitting them."""

import pickle
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from suppmapp.arrays import Bools, Floats
from suppmapp.reading.collection.entries import list_entries
from suppmapp.reading.read import read


@dataclass(frozen=True)
class Item:
    """A piece and its truth. `work` is empty for a distractor."""

    id: str
    work: str
    chroma: Floats


def load(folder: Path, *, beats: bool = True, cache: Path | None = None) -> list[Item]:
    """Read a collection, with or without its beat times."""

    def items() -> Iterable[Item]:
        for entry in list_entries(folder):
            times = entry.beats if beats else None
            piece = read(entry.path, repeats=entry.repeats, beats=times, tune=entry.tune)
            yield Item(entry.id, entry.work, piece.chroma)

    return _cached(items, folder.name if beats else f"{folder.name}-frames", cache)


def held_out(items: list[Item]) -> Bools:
    """Mark the pieces of every second work, by name. The other works are for tuning."""
    works = sorted({item.work for item in items} - {""})
    return np.isin([item.work for item in items], works[1::2])


def _cached(items: Callable[[], Iterable[Item]], name: str, cache: Path | None) -> list[Item]:
    """Keep what was read in the folder `cache`, which must be emptied when a reader changes."""
    if cache is None:
        return list(items())
    file = cache / f"{name}.pickle"
    if not file.exists():
        cache.mkdir(parents=True, exist_ok=True)
        file.write_bytes(pickle.dumps(list(items())))
    return pickle.loads(file.read_bytes())
