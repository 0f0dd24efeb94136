"""Ranking a collection by some distance.

`earlier` is what the same function returned for an earlier state of the collection, if anything.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from suppmapp.arrays import Bools, Floats, Ints
from suppmapp.batch import Batch, Stored
from suppmapp.versions.distances.pairwise import pairwise
from suppmapp.versions.ranking import BlockDistances, Ranking, joined, rank


def index(
    pieces: Batch,
    *,
    ids: list[str],
    earlier: Stored | None = None,
    shrink: Callable[..., Any] = np.ravel,
    **options: Any,
) -> dict[str, Any]:
    """All pieces' vectors in one array, for searching without opening a file per piece."""
    known = dict(zip(earlier["keys"].tolist(), earlier["vectors"], strict=True)) if earlier else {}
    vectors = [
        known[key] if key in known else _vector(pieces[place], partial(shrink, **options))
        for place, key in enumerate(pieces.keys)
    ]
    return _stacked(vectors) | {"keys": pieces.keys, "ids": ids}


def by_vectors(
    pieces: Batch,
    *,
    distances: Callable[[Any, Any], Floats],
    ids: list[str],
    earlier: Stored | None = None,
    index: Stored | None = None,
    vector: Callable[[Any], Any] | None = None,
    depth: int | None = None,
) -> dict[str, Any]:
    """Rank by a function of two stacks of vectors: the pieces' arrays, an index or a `vector`."""
    if vector:
        found = _stacked(pieces.each(lambda piece: piece and vector(piece)))
    else:
        found = index or _stacked([_vector(array, np.ravel) for array in pieces])

    def between(rows: Ints, columns: Ints) -> Floats:
        left = found["vectors"][rows]
        return distances(left, left if rows is columns else found["vectors"][columns])

    keys = found["keys"].tolist() if index else pieces.keys
    return ranked(keys, between, found["usable"], ids, depth, earlier)


def by_pairs(
    pieces: Batch,
    *,
    distance: Callable[..., float],
    ids: list[str],
    earlier: Stored | None = None,
    prepare: Callable[[Any], Any] = lambda one: one,
    weigh: Callable[..., Any] = lambda one, **_: one,
    depth: int | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Rank by a function of two pieces' results, each after `prepare` and `weigh`.

    `weigh` and `distance` get the `options`.
    """
    items = [weigh(prepare(one), **options) if _holds_any(one) else None for one in pieces]
    between = pairwise(partial(distance, **options), items, ids)
    usable = np.array([*map(_holds_any, items)])
    return ranked(pieces.keys, between, usable, ids, depth, earlier)


def ranked(
    keys: Sequence[str],
    between: BlockDistances,
    usable: Bools,
    ids: list[str],
    depth: int | None,
    earlier: Stored | None,
    lots: tuple[Ints, Ints] | None = None,
) -> dict[str, Any]:
    known = (ranking_of(earlier), places_now(earlier["keys"], keys)) if earlier else None
    ranking = rank(between, usable, depth=depth, earlier=known, lots=lots)
    return vars(ranking) | {"usable": usable, "keys": keys, "ids": ids}


def from_parts(parts: Batch) -> Stored:
    found = [*parts]
    ranking = joined([*map(ranking_of, found)])
    return vars(ranking) | {name: found[0][name] for name in ("usable", "ids")}


def ranking_of(stored: dict[str, Any]) -> Ranking:
    return Ranking(stored["neighbours"], stored["distances"])


def places_now(earlier_keys: Any, keys: Sequence[str]) -> Ints:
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
    blank = np.zeros_like(next((one for one in vectors if one is not None and one.any()), [0.0]))
    fits = (one is not None and (one.shape == blank.shape or one.any()) for one in vectors)
    stacked = np.array([one if ok else blank for one, ok in zip(vectors, fits, strict=True)])
    return {"vectors": stacked, "usable": stacked.any(axis=1)}
