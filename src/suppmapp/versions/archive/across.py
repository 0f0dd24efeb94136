"""Searching one collection for the pieces of another, or for a query."""

import hashlib
from collections.abc import Callable
from typing import Any

import numpy as np

from suppmapp.batch import Batch, Stored
from suppmapp.options.alignment import AlignmentOptions
from suppmapp.versions.archive import rows
from suppmapp.versions.archive.index import WindowIndex
from suppmapp.versions.archive.search import Archive
from suppmapp.versions.pairs import gathered, names_of


def archive_of(
    prepared: Callable[[int], Any], windows: Stored, harmony: Stored, options: AlignmentOptions
) -> Archive:
    return Archive(WindowIndex.of_arrays(windows), harmony["vectors"], prepared, options)


def search(
    new: Batch,
    old: Batch,
    windows: Stored,
    harmony: Stored,
    *,
    options: AlignmentOptions,
    most: int,
    part: int,
    parts: int,
    earlier: Stored | None,
) -> dict[str, Any]:
    """A new piece is searched for again only if it or the archive has changed."""
    state = hashlib.sha256(windows["names"].tobytes() + harmony["keys"].tobytes()).hexdigest()
    known: dict[str, Any] = {}
    if earlier and earlier["archive"] == state:
        before = rows.by_pair(earlier["pairs"][:, :1], earlier["rows"])
        known = {earlier["keys"][place]: found for (place,), found in before.items()}
    places = np.flatnonzero(names_of(new.keys) % np.uint64(parts) == part).tolist()
    pieces = {new.keys[at]: new[at] for at in places if new.keys[at] not in known}
    if pieces := {key: piece for key, piece in pieces.items() if piece}:
        archive = archive_of(old.shared, windows, harmony, options)
        hits = archive.search(list(pieces.values()), count=most)
        known |= dict(zip(pieces, map(rows.hits_as_rows, hits), strict=True))
    found = rows.numbered({at: known.get(new.keys[at], []) for at in places})
    return found | {"archive": state, "keys": new.keys}


def table(new: Batch, old: Batch, parts: Batch, *, ids: Any, names: Any) -> Any:
    from suppmapp.versions.archive.tables import hit_table  # a query needs no pandas

    pairs, found = gathered(parts)
    own = rows.by_pair(pairs[:, :1], found)
    listed: list[Any] = []
    for place, times in enumerate(new.each(lambda piece: piece and piece.times())):
        hits = rows.rows_as_hits(own.get((place,), []))
        listed += rows.hit_rows(names[place], times, hits, ids, old.__getitem__)
    return hit_table(listed)
