"""Method `alignment`: align each piece with its shortlist, and find the passages of versions."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from suppmapp.pipeline.engine.reuse import earlier, item_keys, load
from suppmapp.pipeline.engine.task import Task
from suppmapp.pipeline.steps.versions.rank import places_now, ranking_of
from suppmapp.versions.alignment.align import align, alignment_distance
from suppmapp.versions.alignment.features import prepare
from suppmapp.versions.ranking import rank_pairs

_PREPARED_AT_ONCE = 16_384


def rank_shortlists(
    pieces: list[Task],
    *,
    harmony: Task,
    structure: Task,
    by_harmony: int,
    by_structure: int,
    ids: list[str],
) -> dict[str, Any]:
    shortlists = [
        ranking_of(load(given)).pairs(k=count)[0]
        for given, count in ((harmony, by_harmony), (structure, by_structure))
    ]
    pairs = np.unique(np.concatenate(shortlists), axis=0)
    keys, known = item_keys(pieces), {}
    if stored := earlier():
        old_pairs, old_distances = ranking_of(stored).pairs()
        now = np.sort(places_now(stored["keys"], keys)[old_pairs], axis=1)
        known = dict(zip(map(tuple, now.tolist()), old_distances.tolist(), strict=True))
    prepared = _preparer(pieces)
    distances = [
        known[one, other]
        if (one, other) in known
        else alignment_distance(prepared(one), prepared(other))
        for one, other in pairs.tolist()
    ]
    ranking = rank_pairs(len(keys), pairs, np.array(distances))
    usable = np.isin(np.arange(len(keys)), pairs)
    return vars(ranking) | {"usable": usable, "keys": keys, "ids": ids}


def find_passages(pieces: list[Task], ranking: Task, *, max_distance: float) -> dict[str, Any]:
    """`passages` has a row for each passage: its pair's place in `pairs`, then its four edges."""
    pairs, distances = ranking_of(load(ranking)).pairs()
    confirmed = distances <= max_distance
    keys, known = item_keys(pieces), {}
    if stored := earlier():
        now = places_now(stored["keys"], keys)[stored["pairs"]]
        edges = np.searchsorted(stored["passages"][:, 0], np.arange(len(now) + 1))
        for place, pair in enumerate(now.tolist()):
            found = stored["passages"][edges[place] : edges[place + 1], 1:]
            known[tuple(pair)] = stored["transpositions"][place], found
    prepared = _preparer(pieces)
    transpositions, passages = [], [np.zeros((0, 5), np.int32)]
    for place, (one, other) in enumerate(pairs[confirmed].tolist()):
        if (one, other) not in known:
            alignment = align(prepared(one), prepared(other))
            known[one, other] = alignment.transposition, alignment.passages
        transposition, found = known[one, other]
        transpositions.append(transposition)
        passages.append(np.insert(found, 0, place, axis=1).astype(np.int32))
    return {
        "pairs": pairs[confirmed],
        "distances": distances[confirmed],
        "transpositions": np.array(transpositions, np.int8),
        "passages": np.concatenate(passages),
        "keys": keys,
    }


def _preparer(pieces: list[Task]) -> Callable[[int], Any]:
    return lru_cache(_PREPARED_AT_ONCE)(lambda place: prepare(load(pieces[place])))
