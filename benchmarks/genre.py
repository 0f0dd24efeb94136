"""The figures of docs/methods/genre.md.

python -m benchmarks.genre COLLECTIONS_DIR [profile] [others]
"""

import argparse
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from music21.common.pathTools import getCorpusFilePath

from benchmarks.corpora import Item, held_out, load
from suppmapp.arrays import Floats
from suppmapp.genre.classify import classify_genres
from suppmapp.genre.clusters import cluster_pieces
from suppmapp.options.genre import GenreOptions
from suppmapp.reading.collection.entries import list_entries
from suppmapp.reading.read import read
from suppmapp.representations.profile import PROFILE_PARTS, structure_profile
from suppmapp.transformer import MappTransformer

Genres = Mapping[str, list[Item]]

FROM_MUSIC21 = 80
# Whole bars in both 3/4 and 4/4.
SHUFFLED_STEPS = 12


def mapps(chromas: list[Floats]) -> dict[str, Floats]:
    return {"mapp": MappTransformer().transform(chromas)}


def profiles(chromas: list[Floats]) -> dict[str, Floats]:
    return {"profile": np.array([structure_profile(chroma) for chroma in chromas])}


def parts(chromas: list[Floats]) -> dict[str, Floats]:
    whole = profiles(chromas)
    return whole | {name: whole["profile"][:, part] for name, part in PROFILE_PARTS.items()}


def report(
    title: str,
    genres: Genres,
    *represent: Callable[[list[Floats]], dict[str, Floats]],
    splits: Iterable[GenreOptions] = (GenreOptions(),),
) -> None:
    """Print accuracy / balanced accuracy for each classifier, and how k-means agrees."""
    labels = [genre for genre, items in genres.items() for _ in items]
    works = [f"{genre}/{item.work}" for genre, items in genres.items() for item in items]
    chromas = [item.chroma for items in genres.values() for item in items]
    lengths = [chroma.shape[1] for chroma in chromas]
    vectors = {name: rows for make in represent for name, rows in make(chromas).items()}
    for options in splits:
        started = time.process_time()
        scores = classify_genres(vectors, labels, works, lengths, options=options).scores
        sizes = ", ".join(f"{len(items)} {genre}" for genre, items in genres.items())
        print(f"\n{title}: {sizes}; {options.split}; {time.process_time() - started:.1f} s of CPU")
        for name in dict.fromkeys(row["representation"] for row in scores):
            cells = (
                f"{row['classifier']} {row['accuracy']:.3f} / {row['balanced_accuracy']:.3f}"
                for row in scores
                if row["representation"] == name
            )
            print(f"  {name:9}", *cells, sep="   ")
    for name in sorted(vectors.keys() & {"mapp", "profile"}):
        print(f"  k-means on {name}: {cluster_pieces(vectors[name], labels).agreement:.2f}")


def collection(folder: Path) -> list[Item]:
    return [replace(item, work=item.work or item.id) for item in load(folder)]


def half(genres: Genres, *, held: bool) -> Genres:
    return {
        genre: [item for item, out in zip(items, held_out(items), strict=True) if out == held]
        for genre, items in genres.items()
    }


def altered(genres: Genres, alter: Callable[[Floats], Floats]) -> Genres:
    return {
        genre: [replace(item, chroma=alter(item.chroma)) for item in items]
        for genre, items in genres.items()
    }


def shuffled(chroma: Floats) -> Floats:
    """Put a piece's stretches in a random order, which keeps texture and metre but not form."""
    blocks = np.split(chroma, range(SHUFFLED_STEPS, chroma.shape[1], SHUFFLED_STEPS), axis=1)
    order = np.random.default_rng(chroma.shape[1]).permutation(len(blocks) - 1)
    return np.hstack([*(blocks[place] for place in order), blocks[-1]])


def as_triads(chroma: Floats) -> Floats:
    """Replace each step by its nearest major or minor triad, as if all were chord symbols."""
    shapes = [np.isin(range(12), (0, third, 7)) for third in (4, 3)]
    triads = np.array([np.roll(shape, root) for shape in shapes for root in range(12)], float)
    return triads[(triads @ chroma).argmax(axis=0)].T * chroma.any(axis=0)


def from_music21(pattern: str) -> list[Item]:
    """Read files spread evenly over those that match."""
    paths = sorted(getCorpusFilePath().glob(pattern))
    places = np.unique(np.linspace(0, len(paths) - 1, FROM_MUSIC21).astype(int))
    return [Item(paths[at].stem, paths[at].stem, read(paths[at]).chroma) for at in places]


def profile(folder: Path) -> None:
    genres = {name: collection(folder / name) for name in ("mazurkas", "irb")}
    report("Whole", genres, parts)
    report("Tuning half", half(genres, held=False), parts)
    report("Held-out half", half(genres, held=True), parts)
    seeds = [GenreOptions(seed=seed) for seed in range(1, 5)]
    report("Held-out half, other seeds", half(genres, held=True), profiles, splits=seeds)
    report("Shuffled", altered(genres, shuffled), parts)
    report("As triads", altered(genres, as_triads), parts)
    beats = {entry.id: read(entry.path).beats for entry in list_entries(folder / "irb")}
    in_three = {name for name, places in beats.items() if places is not None and places.max() == 3}
    genres["irb"] = [item for item in genres["irb"] if item.id in in_three]
    report("All in 3/4", genres, parts)


def others(folder: Path) -> None:
    names = "mazurkas", "mozart", "pop909", "beatles-chords", "irb"
    genres = half({name: collection(folder / name) for name in names}, held=True)
    for chosen in (names, names[:2], names[2:4], names[3:]):
        report("Held-out half", {name: genres[name] for name in chosen}, mapps, parts)
    for chosen in (names, names[:2]):
        report("Shuffled", altered({name: genres[name] for name in chosen}, shuffled), parts)
    unseen = {"chorales": from_music21("bach/bwv*.mxl")} | {
        f"{dance.lower()}s": from_music21(f"ryansMammoth/*{dance}.abc")
        for dance in ("Jig", "Reel", "Hornpipe")
    }
    for pair in (("chorales", "reels"), ("jigs", "reels"), ("hornpipes", "reels")):
        report("Never tuned on", {name: unseen[name] for name in pair}, mapps, parts)


def main() -> None:
    tables = {table.__name__: table for table in (profile, others)}
    parser = argparse.ArgumentParser(description="Measure genre classification.")
    parser.add_argument("collections", type=Path)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(tables)}; by default all")
    arguments = parser.parse_args()
    for name in arguments.tables or tables:
        tables[name](arguments.collections)


if __name__ == "__main__":
    main()
