"""The matching distances on the mazurkas, averaged over the paper's ten settings.

python -m benchmarks.distances COLLECTIONS_DIR
"""

import argparse
import itertools
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.corpora import load
from suppmapp.options.diagram_distance import DiagramDistanceOptions
from suppmapp.repeats.hierarchy import aligned_hierarchy
from suppmapp.representations.diagrams import se_diagram, snl_diagram
from suppmapp.representations.subhierarchies import subhierarchies
from suppmapp.versions.distances.diagrams import diagram_distance
from suppmapp.versions.distances.hierarchies import hierarchy_distance, subhierarchy_distance
from suppmapp.versions.ranking import Ranking, rank_matrix
from suppmapp.versions.scores import mutual_neighbours, score_versions

SETTINGS = list(itertools.product((6, 12), (0.01, 0.02, 0.03, 0.04, 0.05)))


def ranked(pieces: Sequence[Any], distance: Callable[[Any, Any], float]) -> Ranking:
    """Rank by the distances of all pairs. A piece that is None has no neighbours."""
    matrix = np.full((len(pieces), len(pieces)), np.inf)
    usable = [index for index, piece in enumerate(pieces) if piece is not None]
    for i, j in itertools.combinations(usable, 2):
        matrix[i, j] = matrix[j, i] = distance(pieces[i], pieces[j])
    return rank_matrix(matrix)


def by_diagram(kind: str, **settings: Any) -> tuple[Callable[..., Any], Callable[..., float]]:
    points = se_diagram if kind == "se" else lambda hierarchy: snl_diagram(hierarchy).points
    return points, partial(diagram_distance, kind=kind, options=DiagramDistanceOptions(**settings))


LENIENT = {"unmatched_weight": 0.1, "time_weight": 10}
METHODS = {
    "snl": by_diagram("snl"),
    "snl, time_weight 1": by_diagram("snl", time_weight=1),
    "snl, unmatched_weight 0.1": by_diagram("snl", unmatched_weight=0.1),
    "snl, unmatched_weight 0.1, time_weight 10": by_diagram("snl", **LENIENT),
    "the same, order 2, euclidean": by_diagram("snl", order=2, ground_norm="euclidean", **LENIENT),
    "the same, bottleneck": by_diagram("snl", metric="bottleneck", **LENIENT),
    "se": by_diagram("se"),
    "se, unmatched_weight 0.1": by_diagram("se", unmatched_weight=0.1),
    "hierarchy": (lambda hierarchy: hierarchy, hierarchy_distance),
    "subhierarchy": (lambda hierarchy: subhierarchies(hierarchy) or None, subhierarchy_distance),
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the matching distances on the mazurkas.")
    parser.add_argument("collections", type=Path)
    items = load(parser.parse_args().collections / "mazurkas")
    works = [item.work for item in items]
    settings = [
        [aligned_hierarchy(item.chroma, shingle=shingle, threshold=threshold) for item in items]
        for shingle, threshold in SETTINGS
    ]
    print("| Method | Precision | Recall | CPU |")
    for name, (represent, distance) in METHODS.items():
        began, scores = time.process_time(), []
        for hierarchies in settings:
            pieces = [represent(one) if len(one.starts) else None for one in hierarchies]
            ranking = ranked(pieces, distance)
            score = score_versions(ranking, mutual_neighbours(ranking), works)
            scores.append((score.precision, score.recall))
        precision, recall = np.mean(scores, axis=0)
        spent = time.process_time() - began
        print(f"| {name} | {precision:.3f} | {recall:.3f} | {spent:.0f} s |", flush=True)


if __name__ == "__main__":
    main()
