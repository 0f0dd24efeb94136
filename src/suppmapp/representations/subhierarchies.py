"""Aligned sub-hierarchies (AsH; Kinnaird 2018): the repeats inside each repeat of a piece."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from suppmapp.arrays import Ints
from suppmapp.errors import LimitError
from suppmapp.jit import jit

if TYPE_CHECKING:
    from suppmapp.repeats.hierarchy import Hierarchy

MAX_REPEATS = 50_000
MAX_INNER_REPEATS = 15_000_000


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
    starts, lengths, rows = (
        np.array(one, np.int32) for one in (hierarchy.starts, hierarchy.lengths, hierarchy.rows)
    )
    if len(starts) > MAX_REPEATS:
        raise _past_limit(f"{MAX_REPEATS:,} repeats")
    found: dict[tuple[int, int, bytes], _Rows] = {}
    total, room = 0, np.empty(2 * len(starts), np.int32)
    for start, width in zip(starts.tolist(), lengths.tolist(), strict=True):
        count, inner = _rows_inside(starts, lengths, rows, start, width, room)
        if count and (key := (width, count, room[: 2 * count + inner].tobytes())) not in found:
            values = np.frombuffer(key[2], np.int32)
            found[key] = _Rows(values[:count], values[count : 2 * count], values[2 * count :])
            if (total := total + inner) > MAX_INNER_REPEATS:
                raise _past_limit(f"{MAX_INNER_REPEATS:,} repeats inside other repeats")
    return _pack([(key[0], found[key]) for key in sorted(found)])


def pack_hierarchy(hierarchy: "Hierarchy") -> Subhierarchies:
    """Return a whole hierarchy in packed form, as a set of one."""
    _, firsts, sizes = np.unique(hierarchy.rows, return_index=True, return_counts=True)
    return _pack([(hierarchy.width, _Rows(hierarchy.lengths[firsts], sizes, hierarchy.starts))])


@jit()
def _rows_inside(
    starts: Ints, lengths: Ints, rows: Ints, origin: int, width: int, room: Ints
) -> tuple[int, int]:
    """Write the arrays of `_Rows` for a stretch end to end, and count its rows and their starts.

    Rows are ordered by length and then by first start.
    """
    # A row's repeats inside a stretch are consecutive, so each pair of neighbours stands for both.
    firsts, sizes = np.empty(len(starts) // 2, np.int32), np.empty(len(starts) // 2, np.int32)
    count, previous = 0, -2
    for at in range(len(starts) - 1):
        is_inside = starts[at] >= origin and starts[at + 1] + lengths[at] <= origin + width
        if is_inside and rows[at] == rows[at + 1]:
            if at != previous + 1:
                firsts[count], sizes[count] = at, 1
                count += 1
            sizes[count - 1] += 1
            previous = at
    names = np.empty(count, np.int64)
    for row in range(count):
        names[row] = (np.int64(lengths[firsts[row]]) << 32) + starts[firsts[row]]
    filled = 2 * count
    for place, row in enumerate(np.argsort(names)):
        room[place], room[count + place] = lengths[firsts[row]], sizes[row]
        for at in range(firsts[row], firsts[row] + sizes[row]):
            room[filled] = starts[at] - origin
            filled += 1
    return count, filled - 2 * count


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
