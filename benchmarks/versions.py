"""Accuracy of the methods that find versions from structure alone.

Usage: python -m benchmarks.versions COLLECTIONS_DIR [--method mapp] [--audio DIR] [--cache DIR]
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.corpora import Item, held_out, load, transposed, untuned, with_versions
from suppmapp.arrays import Floats
from suppmapp.repeats.hierarchy import aligned_hierarchy
from suppmapp.representations.diagrams import snl_diagram
from suppmapp.representations.fingerprint import fingerprint, fingerprint_distances
from suppmapp.representations.frobenius import frobenius_distances, quantise
from suppmapp.representations.mapp import mapp
from suppmapp.versions.ranking import rank
from suppmapp.versions.scores import VersionScores, mutual_neighbours, score_versions


@dataclass(frozen=True)
class Method:
    describe: Callable[[Floats], np.ndarray]
    between: Callable[[np.ndarray, np.ndarray], Floats]

    def vectors(self, items: list[Item]) -> np.ndarray:
        return np.stack([self.describe(item.chroma) for item in items])

    def scorer(self, vectors: np.ndarray, items: list[Item]) -> Callable[..., VersionScores]:
        usable = vectors.reshape(len(items), -1).any(axis=1)
        ranking = rank(lambda i, j: self.between(vectors[i], vectors[j]), usable)
        works = [item.work for item in items]
        return partial(score_versions, ranking, mutual_neighbours(ranking), works)


def mapp_vector(chroma: Floats) -> Floats:
    return quantise(mapp(snl_diagram(aligned_hierarchy(chroma))).ravel())


METHODS = {
    "structure": Method(fingerprint, fingerprint_distances),
    "mapp": Method(mapp_vector, frobenius_distances),
}
COLUMNS = "Pieces", "Tuning half", "Held out", "Whole", "Transposed", "With lead sheets", "P", "R"


def report(method: Method, collections: dict[str, list[Item]], sheets: list[Item]) -> None:
    """Print MAP, then the precision and recall of mutual nearest neighbours."""
    print(f"| Collection | {' | '.join(COLUMNS)} |\n{'|---' * (len(COLUMNS) + 1)}|")
    sheet_vectors = method.vectors(sheets)
    for name, items in collections.items():
        vectors, held = method.vectors(items), held_out(items)
        score = method.scorer(vectors, items)
        whole = score()
        figures = (
            score(among=~held).map,
            score(among=held).map,
            whole.map,
            method.scorer(method.vectors(transposed(items)), items)().map,
            method.scorer(np.concatenate([vectors, sheet_vectors]), items + sheets)().map,
            whole.precision,
            whole.recall,
        )
        cells = " | ".join(f"{figure:.3f}" for figure in figures)
        print(f"| {name} | {len(items)} | {cells} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collections", type=Path)
    parser.add_argument("--method", choices=METHODS, default="structure")
    parser.add_argument("--audio", type=Path, help="the output of benchmarks.synthesise")
    parser.add_argument("--cache", type=Path, help="a folder in which to keep what was read")
    arguments = parser.parse_args()
    read, root = partial(load, cache=arguments.cache), arguments.collections

    collections = with_versions(root, arguments.audio, cache=arguments.cache)
    sheets = [replace(item, work="") for item in read(root / "irb")]
    report(METHODS[arguments.method], collections | untuned(cache=arguments.cache), sheets)


if __name__ == "__main__":
    main()
