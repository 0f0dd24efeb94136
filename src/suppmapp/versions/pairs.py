"""Work on pairs of pieces, in parts. A pair keeps its part, and its result, as others change."""

from collections.abc import Callable, Sequence
from hashlib import blake2b
from typing import Any

import numpy as np

from suppmapp.arrays import Bools, Floats, Ints
from suppmapp.batch import Batch, Stored

# Odd numbers, by which a pair's two names and its note become one.
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)


def names_of(contents: Sequence[str] | Sequence[bytes]) -> Ints:
    """Return a uint64 for each content, such as a piece's key, by which a later run knows it."""
    encoded = (one.encode() if isinstance(one, str) else one for one in contents)
    joined = b"".join(blake2b(one, digest_size=8).digest() for one in encoded)
    return np.frombuffer(joined, "<u8")


def places_in(held: Ints, sought: Ints) -> Ints:
    """Return where each of the sought names stands among the held, or -1."""
    if not len(held):
        return np.full(len(sought), -1)
    order = np.argsort(held)
    places = order[np.searchsorted(held[order], sought).clip(max=len(held) - 1)]
    return np.where(held[places] == sought, places, -1)


def lots_of(names: Ints, *, part: int, parts: int) -> tuple[Ints, Ints]:
    """Return each piece's lot, and the lot that it meets in this part."""
    lots = (names % np.uint64(parts)).astype(np.int32)
    return lots, (part - lots) % parts


def each_pair(
    describe: Callable[[int], Any],
    names: Ints,
    pairs: Ints,
    notes: Ints | Bools,
    *,
    part: int,
    parts: int,
    earlier: Stored | None,
) -> Stored:
    """Return the rows that `describe(place in pairs)` gives for this part's pairs.

    A pair is described again only if one of its pieces' `names` has changed, or its `note`, which
    is a number that stands for whatever else `describe` depends on.
    """
    lots, met = lots_of(names, part=part, parts=parts)
    own = np.flatnonzero(met[pairs[:, 0]] == lots[pairs[:, 1]])
    keys = np.column_stack([names[pairs[own]], notes[own].astype(np.uint64)]) @ _MIXERS
    old = earlier or {"keys": keys[:0], "counts": np.zeros(0, int), "rows": np.zeros((0, 1))}
    places = places_in(old["keys"], keys)
    new = [np.asarray(describe(at), float) for at in own[places < 0].tolist()]
    places[places < 0] = len(old["keys"]) + np.arange(len(new))
    counts = np.r_[old["counts"], [*map(len, new)]].astype(np.int32)
    ends, counts = counts.cumsum()[places], counts[places]
    rows = _stacked([old["rows"], *new])[
        (ends - counts.cumsum()).repeat(counts) + np.arange(counts.sum())
    ]
    return {"pairs": pairs[own], "keys": keys, "counts": counts, "rows": _stacked([rows])}


def gathered(parts: Batch) -> tuple[Ints, Floats]:
    """Return each row's pair, and the rows, by pair: the same however many parts there are."""
    found = [*parts]
    pairs = np.vstack([one["pairs"].repeat(one.get("counts", 1), axis=0) for one in found])
    order = np.argsort(pairs.astype(np.int64) @ [1 << 32, 1], kind="stable")
    return pairs[order], _stacked([one["rows"] for one in found])[order]


def _stacked(tables: list[Floats]) -> Floats:
    return np.concatenate([one for one in tables if len(one)] or [np.zeros((0, 1))])
