"""The index of windows, and what each pair of pieces is to each other."""

from typing import Any

import numpy as np

from suppmapp.pipeline.engine.reuse import earlier, item_keys, load
from suppmapp.pipeline.engine.task import Task
from suppmapp.pipeline.steps.versions.pairs import each_pair, gathered, load_often, lots
from suppmapp.pipeline.steps.versions.rank import places_now, ranking_of
from suppmapp.versions.archive import candidates, containment, rows
from suppmapp.versions.archive.index import WindowIndex


def index_windows(pieces: list[Task]) -> dict[str, Any]:
    keys, stored = item_keys(pieces), earlier()
    known = stored and (WindowIndex.of_arrays(stored), places_now(stored["keys"], keys))
    index = WindowIndex.of_pieces(len(pieces), lambda place: load(pieces[place]), known)
    return vars(index) | {"keys": keys}


def vote(pieces: list[Task], index: Task, *, most: int, part: int, parts: int) -> dict[str, Any]:
    whole = WindowIndex.of_arrays(load_often(index))
    places = np.flatnonzero((lots(pieces) % parts == part) & (whole.sizes > 0)).tolist()
    ours = [load(pieces[place]) for place in places]
    pairs, votes = candidates.nearest_by_windows(whole, ours, places, most)
    return {"pairs": pairs, "rows": votes[:, None]}


def locate_pairs(
    pieces: list[Task],
    listed: Task,
    weighed: list[Task],
    voted: list[Task],
    index: Task,
    **given: Any,
) -> dict[str, Any]:
    facts = load(listed)["original"], load_often(index)["slots"], given.pop("budget")
    pairs = candidates.to_locate(*facts, gathered(weighed), gathered(voted))
    return each_pair(containment.overlap_as_rows, pieces, pairs, **given)


def find_passages(
    pieces: list[Task], ranking: Task, *, limit: float, **part: int
) -> dict[str, Any]:
    ranked = load(ranking)
    pairs, parts = rows.related(ranking_of(ranked), ranked["parts"], limit)
    return each_pair(rows.passage_rows, pieces, pairs, lambda *pair: pair in parts, **part)


def map_pairs(pieces: list[Task], passages: list[Task], **part: int) -> dict[str, Any]:
    pairs, found = gathered(passages)
    own = rows.by_pair(pairs, found)
    listed = np.array(list(own), np.int64).reshape(-1, 2)
    return each_pair(rows.map_rows, pieces, listed, lambda *pair: own[pair], **part)
