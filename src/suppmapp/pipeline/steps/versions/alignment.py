"""Method `alignment`: align each piece with its shortlist, and find the passages of versions."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any
from zlib import crc32

import numpy as np

from suppmapp.pipeline.engine.reuse import each, earlier, item_keys, load
from suppmapp.pipeline.engine.task import Task
from suppmapp.pipeline.steps.versions.rank import places_now, ranked, ranking_of
from suppmapp.representations.harmony import harmony_distances
from suppmapp.versions.alignment import collection
from suppmapp.versions.alignment.align import align
from suppmapp.versions.alignment.evidence import evidence

_PREPARED_AT_ONCE = 16_384


def shortlist(
    pieces: list[Task],
    *,
    harmony: Task,
    structure: Task,
    by_harmony: int,
    by_structure: int,
    budget: int,
    ids: list[str],
) -> dict[str, Any]:
    """The `pairs` to align, each piece's `original`, and the ranking by harmony for next time."""
    contents = each(lambda one: (one.digest, one.kind) if one and one.digest else None, pieces)
    original, index = collection.originals(contents), load(harmony)
    distinct, vectors = original == np.arange(len(pieces)), index["vectors"]
    count = int(distinct.sum())
    keys = [f"{key} {mark}" for key, mark in zip(index["keys"], distinct, strict=True)]
    found = ranked(
        keys,
        lambda rows, columns: harmony_distances(vectors[rows], vectors[columns]),
        index["usable"] & distinct,
        ids,
        max(by_harmony, budget // max(count, 1), 1) + 8,  # some spare, so that removals cost little
    )
    if count * (count - 1) <= 2 * budget:
        return found | {"original": original, "pairs": collection.all_pairs(original)}
    lists = (found, max(by_harmony, budget // count)), (load(structure), by_structure)
    pairs = np.vstack([ranking_of(stored).pairs(k=depth)[0] for stored, depth in lists])
    return found | {"original": original, "pairs": collection.among_originals(original, pairs)}


def weigh_pairs(pieces: list[Task], listed: Task, *, part: int, parts: int) -> dict[str, Any]:
    """The evidence for this part's pairs. A pair keeps its part when other pieces come and go."""
    keys, pairs = [piece.key for piece in pieces], load(listed)["pairs"]
    lots = np.array([crc32(key.encode()) for key in keys])
    pairs = pairs[lots[pairs].sum(axis=1) % parts == part]
    used, places = np.unique(pairs, return_inverse=True)
    named, known = [keys[place] for place in used], {}
    if stored := earlier():
        now = np.sort(places_now(stored["keys"], named)[stored["places"]], axis=1)
        known = dict(zip(map(tuple, now.tolist()), stored["evidence"].tolist(), strict=True))
    prepared = _loader([pieces[place] for place in used])
    values = [
        known[one, other] if (one, other) in known else evidence(prepared(one), prepared(other))
        for one, other in places.tolist()
    ]
    return {"pairs": pairs, "evidence": np.array(values), "keys": named, "places": places}


def rank_alignments(listed: Task, parts: list[Task], *, ids: list[str]) -> dict[str, Any]:
    """Beside the ranking, `evidence` holds what each of the `pairs` gave when taken alone."""
    original, found = load(listed)["original"], [load(part) for part in parts]
    pairs, values = (np.concatenate([one[name] for one in found]) for name in ("pairs", "evidence"))
    order = np.lexsort(pairs.T[::-1])
    raw = {"original": original, "pairs": pairs[order], "evidence": values[order]}
    ranking = collection.rank_collection(**raw)
    return vars(ranking) | raw | {"usable": (ranking.neighbours >= 0).any(axis=1), "ids": ids}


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
    prepared = _loader(pieces)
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


def _loader(pieces: list[Task]) -> Callable[[int], Any]:
    return lru_cache(_PREPARED_AT_ONCE)(lambda place: load(pieces[place]))
