"""The index of windows, and what each pair of pieces is to each other."""

from typing import Any

import numpy as np

from suppmapp.batch import Batch, Stored
from suppmapp.versions.archive import candidates, containment, rows
from suppmapp.versions.archive.index import WindowIndex
from suppmapp.versions.archive.tables import relation_tables, time_map_files
from suppmapp.versions.collection import places_now, ranking_of
from suppmapp.versions.pairs import each_pair, gathered, lots


def index_windows(pieces: Batch, *, earlier: Stored | None) -> dict[str, Any]:
    keys = pieces.keys
    known = (WindowIndex.of_arrays(earlier), places_now(earlier["keys"], keys)) if earlier else None
    index = WindowIndex.of_pieces(len(pieces), pieces.__getitem__, known)
    return vars(index) | {"keys": keys}


def vote(pieces: Batch, index: Stored, *, most: int, part: int, parts: int) -> dict[str, Any]:
    whole = WindowIndex.of_arrays(index)
    places = np.flatnonzero((lots(pieces) % parts == part) & (whole.sizes > 0)).tolist()
    ours = [pieces[place] for place in places]
    pairs, votes = candidates.nearest_by_windows(whole, ours, places, most)
    return {"pairs": pairs, "rows": votes[:, None]}


def locate_pairs(
    pieces: Batch,
    listed: Stored,
    weighed: Batch,
    voted: Batch,
    index: Stored,
    *,
    budget: int,
    earlier: Stored | None,
    **part: int,
) -> dict[str, Any]:
    facts = listed["original"], index["slots"], budget
    pairs = candidates.to_locate(*facts, gathered(weighed), gathered(voted))
    return each_pair(containment.overlap_as_rows, pieces, pairs, None, earlier=earlier, **part)


def find_passages(
    pieces: Batch, ranked: Stored, *, limit: float, earlier: Stored | None, **part: int
) -> dict[str, Any]:
    pairs, parts = rows.related(ranking_of(ranked), ranked["parts"], limit)
    return each_pair(
        rows.passage_rows, pieces, pairs, lambda *pair: pair in parts, earlier=earlier, **part
    )


def map_pairs(
    pieces: Batch, passages: Batch, *, earlier: Stored | None, **part: int
) -> dict[str, Any]:
    pairs, found = gathered(passages)
    own = rows.by_pair(pairs, found)
    listed = np.array(list(own), np.int64).reshape(-1, 2)
    return each_pair(
        rows.map_rows, pieces, listed, lambda *pair: own[pair], earlier=earlier, **part
    )


def versions(pieces: Batch, ranked: Stored, passages: Batch, *, ids: list[str]) -> Any:
    times = pieces.each(lambda piece: piece and piece.times())
    return relation_tables(ids, times, ranking_of(ranked), ranked["parts"], *gathered(passages))


def time_maps(pieces: Batch, maps: Batch, *, ids: list[str]) -> dict[str, Any]:
    in_real_time = pieces.each(lambda piece: piece and piece.grid != "notated")
    return dict(time_map_files(ids, in_real_time, *gathered(maps)))
