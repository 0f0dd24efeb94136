"""Aligned sub-hierarchies (AsH; Kinnaird 2018): the repeats inside each repeat of a piece."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from suppmapp.arrays import Ints
from suppmapp.errors import LimitError

if TYPE_CHECKING:
    from suppmapp.repeats.hierarchy import Hierarchy

MAX_REPEATS = 50_000
MAX_INNER_REPEATS = 50_000_000


class _Rows(NamedTuple):
    """Each row's length and number of starts, and all their starts."""

    lengths: Ints
    sizes: Ints
    starts: Ints


@dataclass(frozen=True)
class Subhierarchies:
    """Hierarchies packed end to end in int32 arrays, narrowest first. False when there are none.

    Attributes:
        widths: (hierarchies,) in shingles.
        row_edges: (hierarchies + 1,) hierarchy k has the rows from `row_edges[k]` to the next.
        lengths: (rows,) in shingles, rising within a hierarchy.
        start_edges: (rows + 1,) row r has the starts from `start_edges[r]` to the next.
        starts: (repeats,) in shingles from the beginning of their hierarchy, rising within a row.
    """

    widths: Ints
    row_edges: Ints
    lengths: Ints
    start_edges: Ints
    starts: Ints

    def __len__(self) -> int:
        return len(self.widths)


def subhierarchies(hierarchy: "Hierarchy") -> Subhierarchies:
    """Return the distinct sub-hierarchies of a piece.

    Each repeat keeps from every shorter row the repeats wholly inside it, if there are two or more.
    """
    starts, lengths, rows = hierarchy.starts, hierarchy.lengths, hierarchy.rows
    if len(starts) > MAX_REPEATS:
        raise _past_limit(f"{MAX_REPEATS:,} repeats")
    # A row's repeats inside a stretch are consecutive, so each pair of neighbours stands for both.
    pairs = np.flatnonzero(rows[1:] == rows[:-1])
    pair_starts, pair_ends = starts[pairs], starts[pairs + 1] + lengths[pairs]
    found: dict[tuple[int, bytes], _Rows] = {}
    total = 0
    for start, width in zip(starts.tolist(), lengths.tolist(), strict=True):
        inside = pairs[(pair_starts >= start) & (pair_ends <= start + width)]
        if not len(inside):
            continue
        inner = _rows_of_pairs(hierarchy, inside, start)
        key = width, blake2b(np.concatenate([[len(inner.sizes)], *inner]).data).digest()
        if key not in found:
            found[key] = inner
            total += len(inner.starts)
            if total > MAX_INNER_REPEATS:
                raise _past_limit(f"{MAX_INNER_REPEATS:,} repeats inside other repeats")
    return _pack([(key[0], found[key]) for key in sorted(found)])


def pack_hierarchy(hierarchy: "Hierarchy") -> Subhierarchies:
    """Return a whole hierarchy in packed form, as a set of one."""
    _, firsts, sizes = np.unique(hierarchy.rows, return_index=True, return_counts=True)
    return _pack([(hierarchy.width, _Rows(hierarchy.lengths[firsts], sizes, hierarchy.starts))])


def _rows_of_pairs(hierarchy: "Hierarchy", pairs: Ints, origin: int) -> _Rows:
    """The rows of the repeats in some pairs, ordered by length and then by first start."""
    opens = np.flatnonzero(np.append(True, pairs[1:] != pairs[:-1] + 1))
    sizes = np.append(opens[1:], len(pairs)) - opens + 1
    firsts = pairs[opens]
    order = np.lexsort((hierarchy.starts[firsts], hierarchy.lengths[firsts]))
    firsts, sizes = firsts[order], sizes[order]
    ends = sizes.cumsum()
    members = np.arange(ends[-1]) + (firsts + sizes - ends).repeat(sizes)
    parts = hierarchy.lengths[firsts], sizes, hierarchy.starts[members] - origin
    return _Rows(*(part.astype(np.int32) for part in parts))


def _pack(hierarchies: list[tuple[int, _Rows]]) -> Subhierarchies:
    def joined(parts: Iterable[Ints]) -> Ints:
        return np.concatenate([np.zeros(0, np.int32), *parts], dtype=np.int32)

    all_rows = [rows for _, rows in hierarchies]
    return Subhierarchies(
        widths=np.array([width for width, _ in hierarchies], np.int32),
        row_edges=np.cumsum([0, *(len(rows.sizes) for rows in all_rows)], dtype=np.int32),
        lengths=joined(rows.lengths for rows in all_rows),
        start_edges=np.append(0, joined(rows.sizes for rows in all_rows)).cumsum(dtype=np.int32),
        starts=joined(rows.starts for rows in all_rows),
    )


def _past_limit(limit: str) -> LimitError:
    return LimitError(
        f"the hierarchy has more than the limit of {limit} for sub-hierarchies; "
        "use a lower threshold or a longer shingle"
    )
