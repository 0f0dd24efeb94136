"""Each piece's nearest neighbours, found in blocks and updated without starting again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from suppmapp.arrays import Bools, Floats, Ints

# Returns the (rows, columns) distances between two sets of pieces. It must be symmetric, and a
# pair's distance must not depend on the rest of the block.
BlockDistances = Callable[[Ints, Ints], Floats]

_BLOCK = 1024
_NOBODY = np.uint64(0x7F800000_FFFFFFFF)  # infinity and -1, packed


@dataclass(frozen=True)
class Ranking:
    """(pieces, depth) neighbours and float32 distances, by distance and then by index.

    A list shorter than the depth is padded with -1 and infinity.
    """

    neighbours: Ints
    distances: Floats

    def nearest(self, k: int) -> Bools:
        """Mark the k nearest of each piece, and any that tie with the last of them."""
        reach = self.distances[:, :k].max(axis=1, initial=-1, keepdims=True)
        return (self.distances <= reach) & (self.neighbours >= 0)

    def pairs(self, k: int | None = None) -> tuple[Ints, Floats]:
        """Return the (pairs, 2) i < j with one among the other's first k, and their distances."""
        pieces, ranks = np.nonzero(self.neighbours[:, :k] >= 0)
        both = np.sort(np.column_stack([pieces, self.neighbours[pieces, ranks]]), axis=1)
        firsts = np.unique(both[:, 0] * len(self.neighbours) + both[:, 1], return_index=True)[1]
        return both[firsts], self.distances[pieces, ranks][firsts]

    def to_matrix(self) -> Floats:
        """Return the square matrix of distances, infinite where a pair is not ranked."""
        matrix = np.full((len(self.neighbours),) * 2, np.inf, np.float32)
        pairs, distances = self.pairs()
        matrix[pairs[:, 0], pairs[:, 1]] = matrix[pairs[:, 1], pairs[:, 0]] = distances
        np.fill_diagonal(matrix, 0)
        return matrix


def rank_matrix(distances: Floats, *, depth: int | None = None) -> Ranking:
    """Rank by a full square matrix. Pairs at an infinite or NaN distance are left out."""
    usable = np.ones(len(distances), bool)
    return rank(lambda rows, columns: distances[np.ix_(rows, columns)], usable, depth=depth)


def rank_pairs(count: int, pairs: Ints, distances: Floats) -> Ranking:
    """Rank `count` pieces by the distances of some distinct (pairs, 2) alone."""
    pieces, others = np.concatenate([pairs, pairs[:, ::-1]]).T
    packed = _pack(np.tile(distances, 2), others)
    order = np.lexsort((packed, pieces))
    return _unpack(_by_row(count, pieces[order], packed[order]))


def rank(
    between: BlockDistances,
    usable: Bools,
    *,
    depth: int | None = None,
    earlier: tuple[Ranking, Ints] | None = None,
    lots: tuple[Ints, Ints] | None = None,
) -> Ranking:
    """Return the `depth` nearest neighbours (default: all) among the usable pieces.

    `earlier` is a previous ranking with each of its pieces' present index, or -1 for a piece that
    has changed or gone. What it still knows is not computed again, and the result is the same.

    `lots` narrows the work to one part: it gives each piece's lot, and the only lot that it meets.
    """
    count = len(usable)
    depth = max(count - 1, 0) if depth is None else min(depth, max(count - 1, 0))
    best = np.full((count, depth), _NOBODY)
    known, complete = np.zeros(count, bool), np.zeros(count, bool)
    if earlier is not None:
        _carry_over(*earlier, best, known, complete)

    def merge(rows: Ints, columns: Ints, distances: Floats) -> None:
        # Once the lists are full, few of a block are near enough to enter.
        distances, reach = np.abs(distances, dtype=np.float32), _unpack(best[rows, -1:]).distances
        at, places = np.divmod(np.flatnonzero(distances <= reach), len(columns))
        others = np.where(rows[at] == columns[places], -1, columns[places])
        packed = _by_row(len(rows), at, _pack(distances[at, places], others))
        merged = np.hstack([best[rows], packed])
        merged.partition(depth - 1, axis=1)
        best[rows] = merged[:, :depth]

    own, met = lots or (np.zeros(count, int),) * 2
    for rows, columns, is_mutual in _meetings(usable & (depth > 0), known, complete, own, met):
        merge(rows, columns, distances := between(rows, columns))
        if is_mutual:
            merge(columns, rows, distances.T)
    best.sort(axis=1)
    return _unpack(best)


def joined(parts: Sequence[Ranking]) -> Ranking:
    """Return the ranking of all pairs, given that of each part of them."""
    packed = np.hstack([_pack(one.distances, one.neighbours) for one in parts])
    packed.sort(axis=1)
    return _unpack(packed[:, : parts[0].neighbours.shape[1]])


def _meetings(
    usable: Bools, known: Bools, complete: Bools, own: Ints, met: Ints
) -> Iterator[tuple[Ints, Ints, bool]]:
    """Yield the blocks of rows and columns to compare, and whether the columns need them too."""
    for lot, other in sorted({*zip(own[usable].tolist(), met[usable].tolist(), strict=True)}):
        ours, theirs = usable & (own == lot), usable & (own == other)
        old, new = _blocks(theirs & known), _blocks(theirs & ~known)
        for rows in _blocks(ours & known & ~complete):
            yield from ((rows, columns, False) for columns in old)
        for index, rows in enumerate(_blocks(ours & ~known)):
            if lot == other:
                yield rows, rows, False
            before = new[:index] if lot == other else new if other < lot else []
            yield from ((rows, columns, True) for columns in before + old)


def _carry_over(ranking: Ranking, now: Ints, best: Ints, known: Bools, complete: Bools) -> None:
    """Fill in the lists that still hold a known piece's nearest among all known pieces."""
    depth = best.shape[1]
    neighbours = np.append(now, -1)[ranking.neighbours]
    left = (neighbours >= 0).sum(axis=1)
    listed_all = (ranking.neighbours < 0).any(axis=1) | (neighbours.shape[1] >= len(now) - 1)
    reusable = (now >= 0) & (listed_all | (left >= depth))
    packed = np.sort(_pack(ranking.distances[reusable], neighbours[reusable]), axis=1)[:, :depth]
    best[now[reusable], : packed.shape[1]] = packed
    known[now[now >= 0]] = True
    complete[now[reusable]] = True


def _by_row(count: int, rows: Ints, packed: Ints) -> Ints:
    """Lay entries out in their `rows`, which rise, and pad these."""
    sizes = np.bincount(rows, minlength=count)
    table = np.full((count, sizes.max(initial=0)), _NOBODY)
    table[np.arange(table.shape[1]) < sizes[:, None]] = packed
    return table


def _blocks(chosen: Bools) -> list[Ints]:
    indices = np.flatnonzero(chosen)
    return [indices[start : start + _BLOCK] for start in range(0, len(indices), _BLOCK)]


def _pack(distances: Floats, neighbours: Ints) -> Ints:
    """Join distance and index in one integer that sorts by both, as non-negative floats do."""
    bits = np.abs(distances, dtype=np.float32).view(np.uint32).astype(np.uint64)
    packed = (bits << np.uint64(32)) | neighbours.astype(np.uint32)
    return np.where(np.isfinite(distances) & (neighbours >= 0), packed, _NOBODY)


def _unpack(packed: Ints) -> Ranking:
    distances = (packed >> np.uint64(32)).astype(np.uint32).view(np.float32)
    return Ranking(packed.astype(np.uint32).view(np.int32), distances)
