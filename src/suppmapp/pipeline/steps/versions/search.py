"""Searching one collection for the pieces of another, or for a query."""

from collections.abc import Callable
from typing import Any

import numpy as np

from suppmapp.options.alignment import AlignmentOptions
from suppmapp.pipeline.engine.reuse import each, earlier, load
from suppmapp.pipeline.engine.task import Task
from suppmapp.pipeline.steps.versions.pairs import gathered, load_often, lots
from suppmapp.versions.archive import rows
from suppmapp.versions.archive.index import WindowIndex
from suppmapp.versions.archive.search import Archive


def archive_of(
    prepared: Callable[[int], Task], windows: Task, harmony: Task, options: AlignmentOptions
) -> Archive:
    index, harmonies = WindowIndex.of_arrays(load_often(windows)), load(harmony)["vectors"]
    return Archive(index, harmonies, lambda place: load_often(prepared(place)), options)


def search(
    new: list[Task],
    old: list[Task],
    windows: Task,
    harmony: Task,
    *,
    options: AlignmentOptions,
    most: int,
    part: int,
    parts: int,
) -> dict[str, Any]:
    """A new piece is searched for again only if it or the archive has changed."""
    state = windows.key + harmony.key
    known: dict[str, Any] = {}
    if (stored := earlier()) and stored["archive"] == state:
        before = rows.by_pair(stored["pairs"][:, :1], stored["rows"])
        known = {stored["keys"][place]: found for (place,), found in before.items()}
    places = np.flatnonzero(lots(new) % parts == part).tolist()
    pieces = {new[at].key: load(new[at]) for at in places if new[at].key not in known}
    if pieces := {key: piece for key, piece in pieces.items() if piece}:
        archive = archive_of(old.__getitem__, windows, harmony, options)
        hits = archive.search(list(pieces.values()), count=most)
        known |= dict(zip(pieces, map(rows.hits_as_rows, hits), strict=True))
    found = rows.numbered({at: known.get(new[at].key, []) for at in places})
    return found | {"archive": state, "keys": [one.key for one in new]}


def table(new: list[Task], old: list[Task], parts: list[Task], *, ids: Any, names: Any) -> Any:
    from suppmapp.versions.archive.tables import hit_table  # a query needs no pandas

    pairs, found = gathered(parts)
    own = rows.by_pair(pairs[:, :1], found)
    listed: list[Any] = []
    for place, times in enumerate(each(lambda piece: piece and piece.times(), new)):
        hits = rows.rows_as_hits(own.get((place,), []))
        listed += rows.hit_rows(names[place], times, hits, ids, lambda at: load(old[at]))
    return hit_table(listed)
