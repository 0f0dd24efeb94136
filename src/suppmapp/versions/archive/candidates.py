"""Each piece's nearest by the index of windows, in parts, updated without starting again."""

from typing import NamedTuple

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.batch import Batch, Stored
from suppmapp.versions.alignment.collection import originals
from suppmapp.versions.archive.index import WindowIndex
from suppmapp.versions.archive.windows import CLIP_SLOTS
from suppmapp.versions.pairs import names_of, places_in

# Windows are aligned if their summaries agree by this many standard deviations, and by this many
# more with each doubling of the collection. That keeps the work on a piece about the same.
LEAST, LEAST_AT, BY_DOUBLING = 1.5, 256, 0.45
# Recordings of one song can be far apart, and a clip is a small share of its whole. So both are
# aligned from this much less. Recordings, which are slow to read anyway, also get more candidates.
FAINTER, MORE_CANDIDATES = 1.2, 2
_LIKENESSES_AT_ONCE = 8_000_000


class Nearest(NamedTuple):
    """(pieces, depth) neighbours and their likeness, the likest first, padded with -1 and 0."""

    neighbours: Ints
    likeness: Floats


def index_windows(pieces: Batch, *, earlier: Stored | None) -> Stored:
    """Beside the index, each piece's name and its first copy."""
    names, known = names_of(pieces.keys), None
    if earlier:
        known = WindowIndex.of_arrays(earlier), places_in(names, earlier["names"])
    index = WindowIndex.of_pieces(len(pieces), pieces.__getitem__, known)
    original = originals(
        [
            one if one[0] else None
            for one in zip(index.digests.tolist(), index.kinds.tolist(), strict=True)
        ]
    )
    return vars(index) | {"names": names, "original": original}


def candidates(
    stored: Stored, *, most: int, budget: int, part: int, parts: int, earlier: Stored | None
) -> Stored:
    """Return the `Nearest` of this part's `askers`. Copies neither ask nor are found."""
    index, names = WindowIndex.of_arrays(stored), stored["names"]
    held = np.flatnonzero(stored["original"] == np.arange(len(names)))
    askers = held[names[held] % np.uint64(parts) == part]
    # All that depends on the collection's size changes only when that doubles.
    size = max(1 << (len(names) - 1).bit_length(), LEAST_AT)
    is_faint = (index.kinds == "recording") | (index.slots <= CLIP_SLOTS)
    least = LEAST + np.maximum(BY_DOUBLING * np.log2(size / LEAST_AT) - FAINTER * is_faint, 0)
    depth = min(max(MORE_CANDIDATES * most, 2 * budget // size), size)
    found = Nearest(
        np.full((len(askers), depth), -1, np.int32), np.zeros((len(askers), depth), np.float32)
    )
    is_known, new = np.zeros(len(askers), bool), held
    if earlier and earlier["size"] == size:
        now = np.append(held, -1)[places_in(names[held], earlier["names"])]
        new = np.setdiff1d(held, now, assume_unique=True)
        is_listed, neighbours = earlier["neighbours"] >= 0, now[earlier["neighbours"]]
        # A list that has lost a piece does not know the next.
        is_whole = (now[earlier["askers"]] >= 0) & ~(is_listed & (neighbours < 0)).any(axis=1)
        rows = np.searchsorted(askers, now[earlier["askers"][is_whole]])
        found.neighbours[rows] = np.where(is_listed, neighbours, -1)[is_whole]
        found.likeness[rows], is_known[rows] = earlier["likeness"][is_whole], True
    for chosen, columns in ((is_known, new), (~is_known, held)):
        rows, count = np.flatnonzero(chosen), max(_LIKENESSES_AT_ONCE // (len(columns) + 1), 1)
        for block in (rows[first : first + count] for first in range(0, len(rows), count)):
            likeness = index.likeness(index, askers[block], columns, least[askers[block]])
            likeness[askers[block, None] == columns] = 0
            _merge(found, block, columns, likeness)
    # Pieces are known by their place in `held`, which keeps the next run's lists short.
    places = np.where(found.neighbours >= 0, np.searchsorted(held, found.neighbours), -1)
    listed = {"askers": np.searchsorted(held, askers), "neighbours": places.astype(np.int32)}
    return listed | {"likeness": found.likeness, "names": names[held], "size": size}


def joined(parts: Batch, original: Ints) -> Nearest:
    """Return the lists of all pieces, given each part's `candidates`."""
    held, found = np.flatnonzero(original == np.arange(len(original))), [*parts]
    shape = len(original), found[0]["neighbours"].shape[1]
    nearest = Nearest(np.full(shape, -1), np.zeros(shape, np.float32))
    for one in found:
        nearest.neighbours[held[one["askers"]]] = np.append(held, -1)[one["neighbours"]]
        nearest.likeness[held[one["askers"]]] = one["likeness"]
    return nearest


def greatest(values: Floats, count: int) -> Ints:
    """Return the places of the greatest values above 0, greatest first."""
    least = np.partition(values, -count)[-count] if count < len(values) else 0
    places = np.flatnonzero((values >= least) & (values > 0))
    return places[np.argsort(-values[places], kind="stable")][:count]


def _merge(found: Nearest, rows: Ints, columns: Ints, likeness: Floats) -> None:
    depth = found.neighbours.shape[1]
    may_enter = (likeness >= found.likeness[rows, -1:]).any(axis=1)
    for row, line in zip(rows[may_enter], likeness[may_enter], strict=True):
        best = greatest(line, depth)
        places = np.append(found.neighbours[row], columns[best])
        values = np.append(found.likeness[row], line[best])
        order = np.lexsort((places, -values))[:depth]
        found.neighbours[row], found.likeness[row] = places[order], values[order]
