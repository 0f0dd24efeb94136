"""The windows of a whole archive by bucket, and the votes that a piece's windows cast in it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from suppmapp.arrays import Floats, Ints
from suppmapp.versions.alignment.features import Prepared
from suppmapp.versions.alignment.lines import PITCH_CLASSES
from suppmapp.versions.archive.windows import BUCKETS, NONE, NORM, Windows, indexed, slot_count

# A window votes for a piece by the cube of their cosine above this.
LEAST = int(0.45 * NORM**2)
_VOTES_AT_ONCE = 25_000_000
_PRODUCTS_AT_ONCE = 500_000


@dataclass(frozen=True)
class Buckets:
    """The windows of some pieces by bucket, and then by piece.

    Attributes:
        vectors: int8 (windows, SIZE).
        shifts: (windows,).
        owners: (windows,) the piece of each.
        starts: (BUCKETS + 1,) where each bucket begins.
        sizes: (pieces,) how many windows each has.
    """

    vectors: Ints
    shifts: Ints
    owners: Ints
    starts: Ints
    sizes: Ints

    @staticmethod
    def of(pieces: Sequence[Windows]) -> "Buckets":
        sizes = np.array([len(one.buckets) for one in pieces])
        vectors, buckets, shifts = map(np.concatenate, zip(*pieces, strict=True))
        order = np.argsort(buckets, kind="stable")
        owners = np.arange(len(pieces), dtype=np.int32).repeat(sizes)
        starts = np.searchsorted(buckets[order], np.arange(BUCKETS + 1))
        return Buckets(vectors[order], shifts[order], owners[order], starts, sizes)

    def pieces(self) -> list[Windows]:
        """Return what `of` was given, but for the order of a piece's windows."""
        order = np.argsort(self.owners, kind="stable")
        buckets = np.arange(BUCKETS, dtype=np.int16).repeat(np.diff(self.starts))
        edges = self.sizes.cumsum()[:-1]
        columns = (np.split(one[order], edges) for one in (self.vectors, buckets, self.shifts))
        return list(map(Windows, *columns))


@dataclass(frozen=True)
class WindowIndex(Buckets):
    """An archive's buckets, with each piece's kind and its length in slots."""

    kinds: NDArray[np.str_]
    slots: Floats

    @classmethod
    def of_pieces(
        cls,
        count: int,
        prepared: Callable[[int], Prepared | None],
        earlier: "tuple[WindowIndex, Ints] | None" = None,
    ) -> "WindowIndex":
        """`earlier` is an index with its pieces' present places, or -1; it only saves time."""
        known = {}
        if earlier:
            old, now = earlier
            facts = zip(old.pieces(), old.kinds.tolist(), old.slots.tolist(), strict=True)
            known = dict(zip(now.tolist(), facts, strict=True))

        def describe(piece: Prepared | None) -> tuple[Windows, str, float]:
            return (indexed(piece), piece.kind, slot_count(piece)) if piece else (NONE, "", 0.0)

        found = [known.get(place) or describe(prepared(place)) for place in range(count)]
        windows, kinds, slots = zip(*found, strict=True)
        return cls(**vars(Buckets.of(windows)), kinds=np.array(kinds), slots=np.array(slots))

    @classmethod
    def of_arrays(cls, arrays: Mapping[str, Any]) -> "WindowIndex":
        return cls(*(arrays[field.name] for field in fields(cls)))

    def votes(self, queries: Sequence[Windows]) -> Iterable[Floats]:
        """Yield for each query the (pieces,) votes in each piece's best key."""
        batch = max(_VOTES_AT_ONCE // (len(self.sizes) * PITCH_CLASSES), 1)
        for first in range(0, len(queries), batch):
            asked = Buckets.of(queries[first : first + batch])
            votes = np.zeros((len(asked.sizes), len(self.sizes), PITCH_CLASSES), np.int32)
            for bucket in np.flatnonzero(np.diff(asked.starts) * np.diff(self.starts)).tolist():
                self._vote(bucket, asked, votes)
            # A long piece gathers more votes by chance.
            yield from _best_key(votes) / np.sqrt(self.sizes + 50.0)

    def _vote(self, bucket: int, asked: Buckets, votes: Ints) -> None:
        ours = slice(*self.starts[bucket : bucket + 2])
        columns = self.vectors[ours].astype(np.float32).T
        first, last = asked.starts[bucket : bucket + 2]
        count = max(_PRODUCTS_AT_ONCE // columns.shape[1], 64)
        for start in range(first, last, count):
            rows = slice(start, min(start + count, last))
            products = asked.vectors[rows].astype(np.float32) @ columns
            askers = asked.owners[rows], asked.shifts[rows]
            _count(products, *askers, self.owners[ours], self.shifts[ours], votes)


@njit(cache=True)
def _count(
    products: Floats, askers: Ints, asked_shifts: Ints, owners: Ints, shifts: Ints, votes: Ints
) -> None:
    """A row votes once for each piece, by its best window, so that repeats gain nothing."""
    for row in range(len(askers)):
        line, column = products[row], 0
        while column < len(owners):
            if line[column] <= LEAST:
                column += 1
                continue
            best = column
            while column < len(owners) and owners[column] == owners[best]:
                best = column if line[column] > line[best] else best
                column += 1
            key = (shifts[best] - asked_shifts[row] + PITCH_CLASSES) % PITCH_CLASSES
            votes[askers[row], owners[best], key] += np.int32(((line[best] - LEAST) / 256) ** 3)


@njit(cache=True)
def _best_key(votes: Ints) -> Ints:
    """NumPy is ten times slower along so short an axis."""
    best = np.zeros(votes.shape[:2], np.int32)
    for query in range(len(votes)):
        for piece in range(votes.shape[1]):
            for key in range(PITCH_CLASSES):
                best[query, piece] = max(best[query, piece], votes[query, piece, key])
    return best
