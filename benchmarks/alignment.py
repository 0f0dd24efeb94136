"""Accuracy, false alarms and speed of the version method `alignment`.

Usage: python -m benchmarks.alignment COLLECTIONS_DIR [--audio DIR] [--cache DIR]
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.corpora import Item, held_out, load, transposed, with_versions
from suppmapp.arrays import Floats, Ints
from suppmapp.options.alignment import AlignmentOptions
from suppmapp.representations.fingerprint import fingerprint, fingerprint_distances
from suppmapp.representations.harmony import harmony, harmony_distances
from suppmapp.versions.alignment.align import align, alignment_distance
from suppmapp.versions.alignment.features import prepare
from suppmapp.versions.ranking import Ranking, rank, rank_pairs
from suppmapp.versions.scores import mutual_neighbours, score_versions
from suppmapp.versions.works import group_works

OPTIONS = AlignmentOptions()
SHORTLISTS = (
    (harmony, harmony_distances, OPTIONS.harmony_candidates),
    (fingerprint, fingerprint_distances, OPTIONS.structure_candidates),
)


class Search:
    """The workflow's search. It remembers pieces and pairs by the identity of their chroma."""

    def __init__(self) -> None:
        self._known: dict[tuple[object, ...], tuple[object, object]] = {}

    def __call__(self, items: list[Item], *, queries: int | None = None) -> Ranking:
        """Rank the shortlists of all pieces, or of the first `queries` of them."""
        chromas = [item.chroma for item in items]
        shortlists = [self._shortlist(chromas, *shortlist) for shortlist in SHORTLISTS]
        pairs = np.unique(np.concatenate(shortlists), axis=0)
        pairs = pairs[pairs[:, 0] < (queries or len(items))]
        prepared = [self._once(prepare, chroma) for chroma in chromas]
        distances = [self._once(alignment_distance, prepared[i], prepared[j]) for i, j in pairs]
        return rank_pairs(len(items), pairs, np.array(distances))

    def _shortlist(
        self, chromas: list[Floats], describe: Callable, between: Callable, depth: int
    ) -> Ints:
        vectors = np.stack([self._once(describe, chroma) for chroma in chromas])
        usable = vectors.any(axis=(1, 2))
        return rank(lambda i, j: between(vectors[i], vectors[j]), usable, depth=depth).pairs()[0]

    def _once(self, function: Callable, *arrays: Floats) -> np.ndarray:
        key = (function, *map(id, arrays))
        if key not in self._known:
            # Keeping the arrays keeps their identities from being used again.
            self._known[key] = function(*arrays), arrays
        return self._known[key][0]


def mean_precision(ranking: Ranking, items: list[Item], *, held: bool = False) -> float:
    among = held_out(items) if held else None
    works = [item.work for item in items]
    return score_versions(ranking, mutual_neighbours(ranking), works, among=among).map


def confirmed(ranking: Ranking) -> tuple[Ints, Floats]:
    pairs, distances = ranking.pairs()
    kept = distances <= OPTIONS.max_distance
    return pairs[kept], distances[kept]


def report_versions(name: str, items: list[Item], distractors: list[Item], search: Search) -> None:
    started = time.process_time()
    ranking = search(items)
    seconds = time.process_time() - started
    moved, crowd = transposed(items), items + distractors
    single = list({item.work: item for item in items}.values())
    works = np.array([item.work for item in items])
    same = np.triu(works[:, None] == works, 1)
    pairs = confirmed(ranking)[0]
    right = same[pairs[:, 0], pairs[:, 1]]
    labels = group_works(len(items), pairs)
    exact = sum(np.array_equal(works == w, labels == labels[works == w][0]) for w in set(works))
    cells = (
        f"{mean_precision(ranking, items):.3f}",
        f"{mean_precision(ranking, items, held=True):.3f}",
        f"{mean_precision(search(moved), moved):.3f}",
        f"{mean_precision(search(crowd, queries=len(items)), crowd):.3f}",
        f"{right.sum()} of {same.sum()}",
        f"{(~right).sum()}",
        f"{exact} of {len(single)}",
        f"{len(np.unique(confirmed(search(single))[0]))} of {len(single)}",
        f"{seconds:.1f}",
    )
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def report_alarms(name: str, items: list[Item], search: Search) -> None:
    pairs, distances = confirmed(search(items))
    print(f"\n{name}: {len(np.unique(pairs))} of {len(items)} pieces get a version", flush=True)
    for distance, (i, j) in sorted(zip(distances, pairs.tolist(), strict=True)):
        print(f"  {distance:.2f} {items[i].id}, {items[j].id}")


def report_passages(name: str, items: list[Item]) -> None:
    """Judge passages where two versions come from one score, so right ones hold equal notes."""
    versions: dict[str, list[Floats]] = {}
    for item in items:
        versions.setdefault(item.work, []).append(item.chroma)
    steps = covered = right = 0
    for a, b in versions.values():
        places = np.full(a.shape[1], -1)
        for start, end, other_start, other_end in align(prepare(a), prepare(b)).passages:
            places[start:end] = np.linspace(
                other_start, other_end, end - start, endpoint=False
            ).round()
        near = np.clip(places + np.arange(-2, 3)[:, None], 0, b.shape[1] - 1)
        equal = np.isclose(b[:, near], a[:, None]).all(axis=0).any(axis=0)
        steps += len(places)
        covered += (places >= 0).sum()
        right += equal[places >= 0].sum()
    print(f"\n{name}: passages cover {covered / steps:.1%} of the beats of the first version,")
    print(f"  and lead {right / covered:.1%} of those to within two beats of the same notes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collections", type=Path)
    parser.add_argument("--audio", type=Path, help="the output of benchmarks.synthesise")
    parser.add_argument("--cache", type=Path, help="a folder in which to keep what was read")
    arguments = parser.parse_args()
    read = partial(load, cache=arguments.cache)
    root = arguments.collections

    collections = with_versions(root, arguments.audio, cache=arguments.cache)
    sheets = [replace(item, work="") for item in read(root / "irb")]

    search = Search()
    search(sheets[:2])  # Loading compiled code is not timed.
    print("| Collection | MAP | Held out | Transposed | With lead sheets | Pairs confirmed", end="")
    print(" | Wrong pairs | Works exact | False alarms | CPU s |\n" + "|---" * 10 + "|")
    for name, items in collections.items():
        report_versions(name, items, sheets, search)
    report_passages("mozart", collections["mozart"])
    report_alarms("irb", sheets, search)
    for name in ("pop909", "beatles-chords", "goldberg-audio"):
        report_alarms(name, read(root / name), search)


if __name__ == "__main__":
    main()
