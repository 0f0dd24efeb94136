"""Method `alignment`: align each piece with its shortlist, and find the passages of versions."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from suppmapp.pipeline.steps.common import earlier_arrays, load
from suppmapp.pipeline.steps.compare import places_now, ranking_of
from suppmapp.pipeline.task import Task
from suppmapp.versions.alignment.align import align, alignment_distance, prepare
from suppmapp.versions.ranking import rank_pairs

_PREPARED_AT_ONCE = 16_384


def rank_shortlists(task: Task) -> dict[str, Any]:
    shortlists = [
        ranking_of(load(task.inputs[name])).pairs(k=count)[0]
        for name, count in task.recipe.parameters.items()
    ]
    pairs = np.unique(np.concatenate(shortlists), axis=0)
    keys, known = task.piece_keys("pieces"), {}
    if earlier := earlier_arrays(task):
        old_pairs, old_distances = ranking_of(earlier).pairs()
        now = np.sort(places_now(earlier["keys"], keys)[old_pairs], axis=1)
        known = dict(zip(map(tuple, now.tolist()), old_distances.tolist(), strict=True))
    prepared = _preparer(task)
    distances = [
        known[one, other]
        if (one, other) in known
        else alignment_distance(prepared(one), prepared(other))
        for one, other in pairs.tolist()
    ]
    ranking = rank_pairs(len(keys), pairs, np.array(distances))
    usable = np.isin(np.arange(len(keys)), pairs)
    return vars(ranking) | {"usable": usable, "keys": keys, "ids": task.facts["ids"]}


def find_passages(task: Task) -> dict[str, Any]:
    """`passages` has a row for each passage: its pair's place in `pairs`, then its four edges."""
    pairs, distances = ranking_of(load(task.inputs["ranking"])).pairs()
    confirmed = distances <= task.recipe.parameters["max_distance"]
    keys, known = task.piece_keys("pieces"), {}
    if earlier := earlier_arrays(task):
        now = places_now(earlier["keys"], keys)[earlier["pairs"]]
        edges = np.searchsorted(earlier["passages"][:, 0], np.arange(len(now) + 1))
        for place, pair in enumerate(now.tolist()):
            found = earlier["passages"][edges[place] : edges[place + 1], 1:]
            known[tuple(pair)] = earlier["transpositions"][place], found
    prepared = _preparer(task)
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


def _preparer(task: Task) -> Callable[[int], Any]:
    pieces = task.inputs["pieces"]
    return lru_cache(_PREPARED_AT_ONCE)(lambda place: prepare(load(pieces[place]).chroma))
