"""What each listed pair of a collection is to each other, from its alignment to the tables."""

from typing import Any

import numpy as np

from suppmapp.batch import Batch, Stored
from suppmapp.versions.archive import containment, rows
from suppmapp.versions.archive.tables import relation_tables, time_map_files
from suppmapp.versions.collection import ranking_of
from suppmapp.versions.pairs import each_pair, gathered, names_of


def align_pairs(pieces: Batch, listed: Stored, *, earlier: Stored | None, **part: int) -> Stored:
    pairs, nested = listed["pairs"], listed["nested"]

    def describe(at: int) -> Any:
        a, b = map(pieces.shared, pairs[at].tolist())
        return [containment.examined(a, b, nested[at])]

    return each_pair(describe, listed["names"], pairs, nested, earlier=earlier, **part)


def rank_alignments(listed: Stored, aligned: Batch, *, ids: list[str]) -> Stored:
    """Beside the ranking, `evidence` holds what each of the `pairs` gave when taken alone.

    `parts` lists each piece that contains another, and that other.
    """
    original, (pairs, found) = listed["original"], gathered(aligned)
    ranking, parts = containment.rank_with_parts(original, pairs.astype(np.int64), found)
    raw = {"original": original, "pairs": pairs, "evidence": found[:, 0], "names": listed["names"]}
    usable = (ranking.neighbours >= 0).any(axis=1)
    return vars(ranking) | raw | {"parts": parts, "usable": usable, "ids": ids}


def find_passages(
    pieces: Batch, ranked: Stored, *, limit: float, earlier: Stored | None, **part: int
) -> Stored:
    pairs, contains = rows.related(ranking_of(ranked), ranked["parts"], limit)

    def describe(at: int) -> Any:
        a, b = map(pieces.shared, pairs[at].tolist())
        return rows.passage_rows(a, b, contains[at])

    return each_pair(describe, ranked["names"], pairs, contains, earlier=earlier, **part)


def map_pairs(pieces: Batch, passages: Batch, *, earlier: Stored | None, **part: int) -> Stored:
    own = rows.by_pair(*gathered(passages))
    pairs, found = np.array([*own], np.int64).reshape(-1, 2), [*own.values()]

    def describe(at: int) -> Any:
        a, b = map(pieces.shared, pairs[at].tolist())
        return rows.map_rows(a, b, found[at])

    notes = names_of([one.tobytes() for one in found])
    return each_pair(describe, names_of(pieces.keys), pairs, notes, earlier=earlier, **part)


def versions(pieces: Batch, ranked: Stored, passages: Batch, *, ids: list[str]) -> Any:
    times = pieces.each(lambda piece: piece and piece.times())
    return relation_tables(ids, times, ranking_of(ranked), ranked["parts"], *gathered(passages))


def time_maps(pieces: Batch, maps: Batch, *, ids: list[str]) -> dict[str, Any]:
    in_real_time = pieces.each(
        lambda piece: piece and piece.grid != "notated" and piece.seconds is not None
    )
    return dict(time_map_files(ids, in_real_time, *gathered(maps)))
