"""Ranking a collection by some distance, reusing what the last run found."""

from collections.abc import Callable
from typing import Any

import numpy as np

from suppmapp.arrays import Bools, Floats, Ints
from suppmapp.errors import LimitError
from suppmapp.pipeline.steps.common import earlier_arrays, load
from suppmapp.pipeline.steps.index import vectors_of
from suppmapp.pipeline.task import Task
from suppmapp.versions.ranking import BlockDistances, Ranking, rank


def rank_vectors(task: Task, distances: Callable[[Any, Any], Floats]) -> dict[str, Any]:
    """Rank by a function of two stacks of vectors."""
    found = vectors_of(task)

    def between(rows: Ints, columns: Ints) -> Floats:
        left = found["vectors"][rows]
        return distances(left, left if rows is columns else found["vectors"][columns])

    return _ranked(task, between, found["usable"])


def rank_pairwise(
    task: Task, prepare: Callable[[Any], Any], distance: Callable[[Any, Any], float]
) -> dict[str, Any]:
    """Rank by a function of two pieces. `prepare` gives None for an empty piece."""
    items = [None if one is None else prepare(one) for one in map(load, task.inputs["pieces"])]

    def between(rows: Ints, columns: Ints) -> Floats:
        block = np.zeros((len(rows), len(columns)))
        for row, one in enumerate(rows):
            for column, other in enumerate(columns[:row] if rows is columns else columns):
                try:
                    block[row, column] = distance(items[one], items[other])
                except LimitError as error:
                    ids = task.facts["ids"]
                    raise LimitError(f"{ids[one]} and {ids[other]}: {error}") from None
        return block + block.T if rows is columns else block

    return _ranked(task, between, np.array([item is not None for item in items]))


def ranking_of(stored: dict[str, Any]) -> Ranking:
    return Ranking(stored["neighbours"], stored["distances"])


def places_now(earlier_keys: Any, keys: list[str]) -> Ints:
    """Return where each earlier piece stands now, or -1 if it has changed or gone."""
    places = {key: place for place, key in enumerate(keys)}
    return np.array([places.get(key, -1) for key in earlier_keys.tolist()], int)


def _ranked(task: Task, between: BlockDistances, usable: Bools) -> dict[str, Any]:
    keys, stored = task.piece_keys("pieces"), earlier_arrays(task)
    earlier = (ranking_of(stored), places_now(stored["keys"], keys)) if stored else None
    ranking = rank(between, usable, depth=task.recipe.parameters.get("depth"), earlier=earlier)
    return vars(ranking) | {"usable": usable, "keys": keys, "ids": task.facts["ids"]}
