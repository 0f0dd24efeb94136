"""The compiled core of aligned hierarchies: a piece as a string of symbols, and its repeats.

Plain loops stand in for NumPy's functions, which take Numba seconds each to compile.
"""

import numpy as np

from suppmapp.arrays import Bools, Ints, as_int64, as_uint64
from suppmapp.jit import jit

# Retired pairs are taken in growing batches, until the groups at stake are seen to overlap.
_FIRST_BATCH = 64


@jit()
def _root(parents: Ints, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@jit()
def _join(parents: Ints, one: int, other: int) -> None:
    """Merge two sets of a union-find forest. A set's root is its smallest member."""
    one, other = _root(parents, one), _root(parents, other)
    parents[max(one, other)] = min(one, other)


@jit()
def _first_at_least(ordered: Ints, value: int) -> int:
    low, high = 0, len(ordered)
    while low < high:
        middle = (low + high) // 2
        if ordered[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low


@jit()
def _find_overlaps(groups: Ints, length: int, last: Ints, dropped: Bools) -> None:
    """Note at each group's leader its last member, and whether any two members overlap."""
    for start in range(len(groups)):
        leader = groups[start] = groups[groups[start]]
        dropped[leader] = leader != start and (dropped[leader] or start - last[leader] < length)
        last[leader] = start


@jit()
def _merge_groups(
    groups: Ints, length: int, classes: Ints, cuts: Bools, last: Ints, dropped: Bools
) -> None:
    """Cut at the members of each group free of overlaps, and make their steps equivalent."""
    for start in range(len(groups)):
        leader = groups[start]
        if not dropped[leader] and last[leader] != leader:
            cuts[start] = cuts[start + length] = True
            if leader != start:
                for offset in range(length):
                    _join(classes, leader + offset, start + offset)
        groups[start] = start


@jit()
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


@jit()
def _join_parts(pairs: Ints, length: int, starts: Ints, shortest: Ints, groups: Ints) -> None:
    """Group the parts of this length into which the stretches cut the pairs, longest first.

    `starts` are those of the stretches of this length.
    """
    for pair in range(len(pairs)):
        rest = pairs[pair, 2] - length
        if rest < 0:
            return
        for turn in range(2):
            side, twin = as_int64(pairs[pair, turn]), as_int64(pairs[pair, 1 - turn])
            if shortest[0, side + length] <= rest:  # the part before a stretch
                _join(groups, side, twin)
            if shortest[1, side + rest] <= rest:  # the part after one
                _join(groups, side + rest, twin + rest)
            for index in range(as_uint64(_first_at_least(starts, side)), as_uint64(len(starts))):
                start = starts[index]
                if start > side + rest:
                    break
                if groups[as_uint64(start)] != groups[as_uint64(start + twin - side)]:
                    _join(groups, start, start + twin - side)  # the stretch itself


@jit()
def _retire(pairs: Ints, live: int, shortest: Ints, classes: Ints, cuts: Bools, reach: Ints) -> int:
    """Move the pairs that can add nothing behind the `live` ones, and return how many stay.

    Such a pair's sides are equivalent step by step, and cut wherever a stretch starts or ends.
    `reach` tells for each step the furthest end of a retired side that covers it.
    """
    span = len(cuts)
    uncut = np.zeros(span + 1, np.int64)
    for edge in range(span):
        is_end = min(shortest[0, edge], shortest[1, edge]) < span
        uncut[edge + 1] = uncut[edge] + (is_end and not cuts[edge])
    retired = np.empty((live, 3), np.int32)
    kept = count = 0
    for pair in range(live):
        first, second, length = pairs[pair, 0], pairs[pair, 1], pairs[pair, 2]
        alike = 0
        if uncut[first + length + 1] + uncut[second + length + 1] == uncut[first] + uncut[second]:
            while alike < length and classes[first + alike] == classes[second + alike]:
                alike += 1
        if alike < length:
            pairs[kept, 0], pairs[kept, 1], pairs[kept, 2] = first, second, length
            kept += 1
        else:
            retired[count, 0], retired[count, 1], retired[count, 2] = first, second, length
            count += 1
            reach[first] = max(reach[first], first + length)
            reach[second] = max(reach[second], second + length)
    # Merge them with those retired earlier, so that these too stay longest first.
    new, old = 0, live
    for place in range(kept, len(pairs)):
        if new == count:
            break
        is_new = old == len(pairs) or retired[new, 2] >= pairs[old, 2]
        for column in range(3):
            pairs[place, column] = retired[new, column] if is_new else pairs[old, column]
        new, old = new + is_new, old + (not is_new)
    for step in range(1, len(reach)):
        reach[step] = max(reach[step], reach[step - 1])
    return kept


@jit()
def essential_symbols(pairs: Ints, stretches: Ints, width: int) -> tuple[Ints, Ints]:
    """Return the edges of the essential components, and the symbol between each two edges.

    `pairs` is (first, second, length), longest first, and is reordered. `stretches` holds their
    distinct sides, sorted, each as length * (width + 1) + start. Completed pairs are made and
    grouped one length at a time and never stored, since a loop has millions of them.

    In a drone or a loop, the first lengths settle nearly everything. The retired pairs then matter
    only where they may bring an overlap into the group of a live one.
    """
    span = width + 1
    shortest = np.empty((2, span), np.int64)  # The shortest stretch from each edge, and to it.
    groups, classes = np.empty(width, np.int64), np.empty(width, np.int64)
    for step in range(span):
        shortest[0, step] = shortest[1, step] = span
    for step in range(width):
        groups[step] = classes[step] = step
    starts = np.empty(len(stretches), np.int64)
    for index in range(len(stretches) - 1, -1, -1):
        length, starts[index] = stretches[index] // span, stretches[index] % span
        shortest[0, starts[index]] = shortest[1, starts[index] + length] = length
    cuts, dropped = np.zeros(span, np.bool_), np.zeros(width, np.bool_)
    last, reach, at_stake = np.zeros(width, np.int64), np.zeros(width, np.int64), groups.copy()
    cuts[0] = cuts[width] = True

    live, high, length, next_review = len(pairs), 0, as_int64(0), 1
    while live and length < pairs[0, 2]:
        length += 1
        low, high = high, _first_at_least(stretches, (length + 1) * span)
        _join_parts(pairs[:live], length, starts[low:high], shortest, groups)
        _find_overlaps(groups, length, last, dropped)
        count = 0
        for start in range(width):
            if reach[start] >= start + length and last[groups[start]] != groups[start]:
                at_stake[count] = start
                count += 1
        done, batch = live, _FIRST_BATCH
        while count and done < len(pairs) and pairs[done, 2] >= length:
            if dropped[groups[at_stake[count - 1]]]:
                count -= 1
                continue
            _join_parts(pairs[done : done + batch], length, starts[low:high], shortest, groups)
            _find_overlaps(groups, length, last, dropped)
            done, batch = done + batch, 4 * batch
        _merge_groups(groups, length, classes, cuts, last, dropped)
        if length == next_review:
            _spread_cuts(classes, cuts)
            live = _retire(pairs, live, shortest, classes, cuts, reach)
            next_review += (next_review + 1) // 2

    _spread_cuts(classes, cuts)
    edges, symbols = np.empty(span, np.int64), np.empty(width, np.int64)
    count = 0
    for step in range(width):
        if cuts[step]:
            edges[count], symbols[count] = step, classes[step]
            count += 1
    edges[count] = width
    return edges[: count + 1], symbols[:count]


@jit()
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
    while count and len(pending) and len(repeats) <= limit:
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

        if size and final - earliest < length:
            continue  # All overlap, and so will those of any longer string.
        # In a drone or a loop, nearly always all that do not end here go on alike.
        high -= places[high - 1] + size == count
        ahead, others = symbols[size:], 0
        for index in range(as_uint64(low), as_uint64(high)):
            others += ahead[as_uint64(places[index])] != ahead[as_uint64(places[low])]
        if not others:
            if high - low > 1:
                pending.append((low, high, size + 1))
            continue

        # Split the slice by the next symbol, through linked lists that keep time order.
        for index in range(high - 1, low - 1, -1):
            symbol = ahead[places[index]]
            following[index], latest[symbol] = latest[symbol], index
        filled = low
        for index in range(low, high):
            if latest[ahead[places[index]]] == index:
                latest[ahead[places[index]]] = -1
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
