"""Ranking a collection by some distance, reusing what the last run found."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from suppmapp.arrays import Bools, Floats, Ints
from suppmapp.pipeline.engine.reuse import each, earlier, item_keys, load
from suppmapp.pipeline.engine.task import Task
from suppmapp.versions.distances.pairwise import pairwise
from suppmapp.versions.ranking import BlockDistances, Ranking, rank


def index(
    pieces: list[Task], *, ids: list[str], shrink: Callable[..., Any] = np.ravel, **options: Any
) -> dict[str, Any]:
    """All pieces' vectors in one array, for searching without opening a file per piece."""
    keys, known = item_keys(pieces), {}
    if stored := earlier():
        known = dict(zip(stored["keys"].tolist(), stored["vectors"], strict=True))
    vectors = [
        known[key] if key in known else _vector(load(piece), partial(shrink, **options))
        for key, piece in zip(keys, pieces, strict=True)
    ]
    return _stacked(vectors) | {"keys": keys, "ids": ids}


def by_vectors(
    pieces: list[Task],
    *,
    distances: Callable[[Any, Any], Floats],
    ids: list[str],
    index: Task | None = None,
    vector: Callable[[Any], Any] | None = None,
    depth: int | None = None,
) -> dict[str, Any]:
    """Rank by a function of two stacks of vectors: the pieces' arrays, an index or a `vector`."""
    if vector:
        found = _stacked(each(lambda piece: piece and vector(piece), pieces))
    else:
        found = load(index) or _stacked([_vector(load(piece), np.ravel) for piece in pieces])

    def between(rows: Ints, columns: Ints) -> Floats:
        left = found["vectors"][rows]
        return distances(left, left if rows is columns else found["vectors"][columns])

    keys = found["keys"].tolist() if index else item_keys(pieces)
    return ranked(keys, between, found["usable"], ids, depth)


def by_pairs(
    pieces: list[Task],
    *,
    distance: Callable[..., float],
    ids: list[str],
    prepare: Callable[[Any], Any] = lambda one: one,
    depth: int | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Rank by a function of two pieces' results, which gets the `options`."""
    items = [prepare(one) if _holds_any(one) else None for one in map(load, pieces)]
    between = pairwise(partial(distance, **options), items, ids)
    return ranked(item_keys(pieces), between, np.array([*map(_holds_any, items)]), ids, depth)


def ranked(
    keys: list[str], between: BlockDistances, usable: Bools, ids: list[str], depth: int | None
) -> dict[str, Any]:
    stored = earlier()
    known = stored and (ranking_of(stored), places_now(stored["keys"], keys))
    ranking = rank(between, usable, depth=depth, earlier=known)
    return vars(ranking) | {"usable": usable, "keys": keys, "ids": ids}


def ranking_of(stored: dict[str, Any]) -> Ranking:
    return Ranking(stored["neighbours"], stored["distances"])


def places_now(earlier_keys: Any, keys: list[str]) -> Ints:
    """Return where each earlier piece stands now, or -1 if it has changed or gone."""
    places = {key: place for place, key in enumerate(keys)}
    return np.array([places.get(key, -1) for key in earlier_keys.tolist()], int)


def _holds_any(result: Any) -> bool:
    """Hierarchies and diagrams are empty without `starts`."""
    held = getattr(result, "starts", result)
    return held.size > 0 if isinstance(held, np.ndarray) else bool(held)


def _vector(array: Any, shrink: Callable[[Any], Any]) -> Any:
    return shrink(array) if array is not None and array.any() else None


def _stacked(vectors: Sequence[Any]) -> dict[str, Any]:
    """Zeros, like None, mean that a piece is empty."""
    usable = np.array([one is not None and one.any() for one in vectors])
    blank = np.zeros_like(vectors[int(usable.argmax())]) if usable.any() else np.zeros(1)
    rows = [one if is_usable else blank for one, is_usable in zip(vectors, usable, strict=True)]
    return {"vectors": np.stack(rows), "usable": usable}
