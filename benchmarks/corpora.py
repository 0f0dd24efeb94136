"""Collections for the benchmarks of version finding: reading, splitting and altering them."""

import pickle
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from importlib.resources import files
from pathlib import Path

import numpy as np

from suppmapp.arrays import Bools, Floats
from suppmapp.reading.collection.entries import list_entries
from suppmapp.reading.read import read

UNTUNED_WORKS = 150
ABC_TITLE = re.compile(r"^X: *(\d+).*?^T:([^\n]*)", re.MULTILINE | re.DOTALL)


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


def with_versions(root: Path, audio: Path | None, *, cache: Path | None) -> dict[str, list[Item]]:
    """Read the collections that have works. `audio` is the output of `benchmarks.synthesise`."""
    names = "mazurkas", "mozart", "editions", "asap"
    collections = {name: load(root / name, cache=cache) for name in names}
    collections["asap, frames"] = load(root / "asap", beats=False, cache=cache)
    if audio:
        collections["asap, audio"] = heard = load(audio, cache=cache)
        beats = {item.id: item for item in collections["asap"]}
        mixed = [item if place % 2 else beats[item.id] for place, item in enumerate(heard)]
        collections["asap, audio and beats mixed"] = mixed
    return collections


def held_out(items: list[Item]) -> Bools:
    """Mark the pieces of every second work, by name. The other works are for tuning."""
    works = sorted({item.work for item in items} - {""})
    return np.isin([item.work for item in items], works[1::2])


def transposed(items: list[Item]) -> list[Item]:
    """Move the first version of each work up by 1 to 11 semitones."""
    firsts = {item.work: item.id for item in reversed(items)}
    shifts = {name: 1 + place % 11 for place, name in enumerate(sorted(firsts.values()))}
    return [
        replace(item, chroma=np.roll(item.chroma, shifts.get(item.id, 0), axis=0)) for item in items
    ]


def untuned(*, cache: Path | None = None) -> dict[str, list[Item]]:
    """Return collections from music21's corpus, on which nothing is tuned."""
    corpus = Path(str(files("music21") / "corpus"))
    sources = {
        "chorales, repeats": partial(_played_and_skipped, corpus.glob("bach/*.mxl")),
        "fiddle tunes, repeats": partial(_played_and_skipped, corpus.glob("ryansMammoth/*.abc")),
        "chorales, same title": partial(_chorales_by_title, corpus),
        "fiddle tunes, same title": partial(_tunes_by_title, corpus),
    }
    return {name: _cached(items, name, cache) for name, items in sources.items()}


def _played_and_skipped(paths: Iterable[Path]) -> list[Item]:
    """Draw pieces that have repeat signs, and read them both ways."""
    items: list[Item] = []
    for path in np.random.default_rng(0).permutation(sorted(paths)):
        played, skipped = (read(path, repeats=repeats).chroma for repeats in ("play", "skip"))
        if played.shape != skipped.shape:
            items += Item(path.name, path.name, played), Item(f"{path.name}*", path.name, skipped)
        if len(items) == 2 * UNTUNED_WORKS:
            break
    return items


def _chorales_by_title(corpus: Path) -> list[Item]:
    """Bach's settings of one hymn. They differ in harmony, and some in metre or even melody."""
    from music21.corpus.chorales import ChoraleListRKBWV

    listed = ChoraleListRKBWV().byBWV.items()
    titles = {corpus / f"bach/bwv{number}.mxl": row["title"] for number, row in listed}
    titles = {path: title for path, title in titles.items() if path.exists()}
    sizes = Counter(titles.values())
    return [
        Item(path.name, title, read(path).chroma)
        for path, title in titles.items()
        if sizes[title] > 1
    ]


def _tunes_by_title(corpus: Path) -> list[Item]:
    """Tunes that Ryan and O'Neill print under one title. Some such pairs are different tunes."""
    books: list[dict[str, tuple[Path, str]]] = []
    for book in ("ryansMammoth", "oneills1850"):
        books.append({})
        for path in sorted((corpus / book).glob("*.abc")):
            for tune, title in ABC_TITLE.findall(path.read_text("latin-1")):
                books[-1][re.sub(r"--.*|\bthe\b|[^a-z]", "", title.lower())] = path, tune
    return [
        Item(f"{path.name}#{tune}", title, read(path, tune=tune).chroma)
        for title in sorted(books[0].keys() & books[1].keys())
        for path, tune in (book[title] for book in books)
    ]


def _cached(items: Callable[[], Iterable[Item]], name: str, cache: Path | None) -> list[Item]:
    """Keep what was read in the folder `cache`, which must be emptied when a reader changes."""
    if cache is None:
        return list(items())
    file = cache / f"{name}.pickle"
    if not file.exists():
        cache.mkdir(parents=True, exist_ok=True)
        file.write_bytes(pickle.dumps(list(items())))
    return pickle.loads(file.read_bytes())
