"""The tables that every version method fills: neighbours, matches and scores."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from suppmapp.arrays import Ints
from suppmapp.piece import Piece
from suppmapp.pipeline.steps.common import csv_text, for_each_piece, load
from suppmapp.pipeline.steps.compare import ranking_of
from suppmapp.pipeline.task import Task
from suppmapp.versions.ranking import Ranking
from suppmapp.versions.scores import mutual_neighbours, score_versions

_RUN = ("method", "shingle", "threshold")
_SCORES = ("precision", "recall", "map", "top1", "queries", "matches")


def neighbours(task: Task) -> dict[str, str]:
    def rows() -> Iterator[tuple[Any, ...]]:
        ids, count = task.facts["ids"], task.recipe.parameters["count"]
        for run, ranking, _ in _runs(task):
            heads = ranking.neighbours[:, :count].tolist(), ranking.distances[:, :count].tolist()
            for piece, others, distances in zip(ids, *heads, strict=True):
                for rank, (other, distance) in enumerate(zip(others, distances, strict=True), 1):
                    if other >= 0:
                        yield *run, piece, rank, ids[other], distance

    return {"neighbours.csv": csv_text((*_RUN, "piece", "rank", "neighbour", "distance"), rows())}


def matches(task: Task) -> dict[str, str]:
    ids, rows = task.facts["ids"], []
    for run, ranking, _ in _runs(task):
        for one, other in _matches(task, run[0], ranking):
            distance = ranking.distances[one][ranking.neighbours[one] == other].item()
            rows.append((*run, ids[one], ids[other], distance))
    return {"matches.csv": csv_text((*_RUN, "piece", "neighbour", "distance"), rows)}


def covers(task: Task) -> dict[str, str]:
    """The `distinct_` scores leave out pieces that have a version with exactly the same chroma."""
    contents = for_each_piece(task, ["chroma"], _content)
    works = [work if read else "" for work, read in zip(task.facts["works"], contents, strict=True)]
    copies = Counter(zip(works, contents, strict=True))
    distinct = np.array([copies[piece] == 1 for piece in zip(works, contents, strict=True)])
    rows = []
    for run, ranking, usable in _runs(task):
        found = _matches(task, run[0], ranking)
        every, some = (score_versions(ranking, found, works, among=of) for of in (None, distinct))
        empty = float(np.mean(~usable[np.array(contents, bool)])) if any(contents) else 1.0
        rows.append((*run, *vars(every).values(), empty, *vars(some).values()))
    header = *_RUN, *_SCORES, "empty", *(f"distinct_{score}" for score in _SCORES)
    return {"covers.csv": csv_text(header, rows)}


def _runs(task: Task) -> Iterator[tuple[Any, Ranking, Any]]:
    for run, given in zip(task.facts["runs"], task.inputs["rankings"], strict=True):
        stored = load(given)
        yield run, ranking_of(stored), stored["usable"]


def _matches(task: Task, method: str, ranking: Ranking) -> Ints:
    """Only `alignment` can tell that even the nearest piece is no version."""
    limit = task.recipe.parameters["max_distance"] if method == "alignment" else np.inf
    return mutual_neighbours(ranking, k=task.recipe.parameters["k"], max_distance=limit)


def _content(piece: Piece | None) -> str:
    return hashlib.sha256(piece.chroma.tobytes()).hexdigest() if piece else ""
