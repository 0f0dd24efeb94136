"""The compiled core of aligned hierarchies: a piece as a string of symbols, and its repeats.

Plain loops stand in for NumPy's functions, which take Numba seconds each to compile.
"""

import numpy as np
from numba import njit

from suppmapp.arrays import Bools, Ints


@njit(cache=True)
def _root(parents: Ints, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@njit(cache=True)
def _join(parents: Ints, one: int, other: int) -> None:
    """Merge two sets of a union-find forest. A set's root is its smallest member."""
    one, other = _root(parents, one), _root(parents, other)
    parents[max(one, other)] = min(one, other)


@njit(cache=True)
def _first_at_least(ordered: Ints, low: int, high: int, value: int) -> int:
    while low < high:
        middle = (low + high) // 2
        if ordered[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low


@njit(cache=True)
def _merge_groups(
    groups: Ints, length: int, classes: Ints, cuts: Bools, last: Ints, dropped: Bools
) -> None:
    """Cut at the members of each group free of overlaps, and make their steps equivalent."""
    for start in range(len(groups)):
        leader = groups[start] = groups[groups[start]]
        dropped[leader] = leader != start and (dropped[leader] or start - last[leader] < length)
        last[leader] = start
    for start in range(len(groups)):
        leader = groups[start]
        if not dropped[leader] and last[leader] != leader:
            cuts[start] = cuts[start + length] = True
            if leader != start:
                for offset in range(length):
                    _join(classes, leader + offset, start + offset)
        groups[start] = start


@njit(cache=True)
def _spread_cuts(classes: Ints, cuts: Bools) -> None:
    """Repeat each cut before and after every equivalent step, until nothing changes."""
    width = len(classes)
    before, after = np.zeros(width, np.bool_), np.zeros(width, np.bool_)
    changed = True
    while changed:
        changed = False
        for step in range(width):
            kind = classes[step] = _root(classes, step)
            before[kind] |= cuts[step]
            after[kind] |= cuts[step + 1]
        for edge in range(1, width):
            if not cuts[edge] and (before[classes[edge]] or after[classes[edge - 1]]):
                cuts[edge] = changed = True


@njit(cache=True)
def essential_symbols(
    first: Ints, second: Ints, lengths: Ints, stretches: Ints, width: int
) -> tuple[Ints, Ints]:
    """Return the edges of the essential components, and the symbol between each two edges.

    Pairs come longest first. `stretches` holds their distinct sides, sorted, each as
    length * (width + 1) + start. Completed pairs are made and grouped one length at a time and
    never stored, since a loop has millions of them.
    """
    span = width + 1
    shortest_from, shortest_to = np.empty(span, np.int64), np.empty(span, np.int64)
    groups, classes = np.empty(width, np.int64), np.empty(width, np.int64)
    for step in range(span):
        shortest_from[step] = shortest_to[step] = span
    for step in range(width):
        groups[step] = classes[step] = step
    for index in range(len(stretches) - 1, -1, -1):
        length, start = stretches[index] // span, stretches[index] % span
        shortest_from[start] = shortest_to[start + length] = length
    cuts, dropped = np.zeros(span, np.bool_), np.zeros(width, np.bool_)
    last = np.empty(width, np.int64)
    cuts[0] = cuts[width] = True

    high = 0
    for length in range(1, lengths[0] + 1 if len(lengths) else 0):
        low, high = high, _first_at_least(stretches, high, len(stretches), (length + 1) * span)
        for pair in range(len(lengths)):
            rest = lengths[pair] - length
            if rest < 0:
                break
            for side, twin in ((first[pair], second[pair]), (second[pair], first[pair])):
                if shortest_from[side + length] <= rest:  # the part before a stretch
                    _join(groups, side, twin)
                if shortest_to[side + rest] <= rest:  # the part after one
                    _join(groups, side + rest, twin + rest)
                origin = length * span + side
                for index in range(_first_at_least(stretches, low, high, origin), high):
                    offset = stretches[index] - origin
                    if offset > rest:
                        break
                    _join(groups, side + offset, twin + offset)  # the stretch itself
        _merge_groups(groups, length, classes, cuts, last, dropped)

    _spread_cuts(classes, cuts)
    edges, symbols = np.empty(span, np.int64), np.empty(width, np.int64)
    count = 0
    for step in range(width):
        if cuts[step]:
            edges[count], symbols[count] = step, classes[step]
            count += 1
    edges[count] = width
    return edges[: count + 1], symbols[:count]


@njit(cache=True)
def repeated_strings(edges: Ints, symbols: Ints, limit: int) -> Ints:
    """Return (start, length, first start of its row) for each repeat, a row's in time order.

    Stops once there are more than `limit`.
    """
    count = len(symbols)
    places, regrouped = np.empty(count, np.int64), np.empty(count, np.int64)
    following, latest = np.empty(count, np.int64), np.empty(edges[count] + 1, np.int64)
    for place in range(count):
        places[place] = place
    for symbol in range(len(latest)):
        latest[symbol] = -1
    repeats: list[tuple[np.int32, np.int32, np.int32]] = []
    # Each entry is a slice of `places` at which the same string of `size` symbols begins.
    pending = [(0, count, 0)]
    while len(pending) and len(repeats) <= limit:
        low, high, size = pending.pop()
        earliest, final = edges[places[low]] if size else 0, edges[places[high - 1]] if size else 0
        length = edges[places[low] + size] - earliest if size else 0
        before, leader, previous = len(repeats), -1, -length
        for index in range(low, high if size else low):
            start = edges[places[index]]
            if start - earliest < length and final - start < length:
                continue  # overlaps all the others
            if start - previous < length:
                while len(repeats) > before:
                    repeats.pop()
                break
            leader, previous = start if leader < 0 else leader, start
            repeats.append((np.int32(start), np.int32(length), np.int32(leader)))

        # Split the slice by the next symbol, through linked lists that keep time order.
        for index in range(high - 1, low - 1, -1):
            if places[index] + size < count:
                symbol = symbols[places[index] + size]
                following[index], latest[symbol] = latest[symbol], index
        filled = low
        for index in range(low, high):
            if places[index] + size < count and latest[symbols[places[index] + size]] == index:
                latest[symbols[places[index] + size]] = -1
                begin, member = filled, index
                while member >= 0:
                    regrouped[filled], member = places[member], following[member]
                    filled += 1
                if filled - begin > 1:
                    pending.append((begin, filled, size + 1))
        for index in range(low, filled):
            places[index] = regrouped[index]

    table = np.empty((len(repeats), 3), np.int32)
    for index, repeat in enumerate(repeats):
        table[index, 0], table[index, 1], table[index, 2] = repeat
    return table
