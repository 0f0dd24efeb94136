"""The Wasserstein distance of order 1 in the Manhattan norm, as a flow on a sparse graph.

In this norm, a way through any point of the rectangle between two points is no longer than the
direct one. So only pairs with an empty rectangle need an edge, which leaves a few for each point.
Every point also has an edge to the *ground*, at the toll that it pays when unmatched.
"""

import numpy as np

from suppmapp.arrays import Floats, Ints, as_int64, as_uint64
from suppmapp.jit import jit

# The rows of a tree. `_WAY` is 1 where a node's flow goes to its parent, and -1 where it comes.
_PARENT, _DEPTH, _WAY, _FLOW, _CHILD, _NEXT, _PREVIOUS = range(7)
_SMALLEST_GAIN = 1e-12


@jit()
def least_transport(a: Floats, b: Floats, max_edges: int) -> float:
    """Return the cost of moving the points of `a` onto those of `b`; NaN past `max_edges`.

    Each is (points, 3): x, y and toll, sorted. Tolls differ by no more than their distance.
    """
    nodes, supplies = np.empty((len(a) + len(b), 3)), np.zeros(len(a) + len(b) + 1, np.int64)
    i = j = count = 0
    while i < len(a) or j < len(b):
        if j == len(b) or (i < len(a) and (a[i, 0], a[i, 1]) <= (b[j, 0], b[j, 1])):
            x, y, toll = a[i, 0], a[i, 1], a[i, 2]
        else:
            x, y, toll = b[j, 0], b[j, 1], b[j, 2]
        while i < len(a) and a[i, 0] == x and a[i, 1] == y:
            i, supplies[count] = i + 1, supplies[count] + 1
        while j < len(b) and b[j, 0] == x and b[j, 1] == y:
            j, supplies[count] = j + 1, supplies[count] - 1
        if supplies[count]:
            nodes[count, 0], nodes[count, 1], nodes[count, 2] = x, y, toll
            count += 1
    # Rounding must not depend on which diagram came first.
    if supplies[0] < 0:
        for node in range(count):
            supplies[node] = -supplies[node]
    edges = _edges(nodes[:count], max_edges)
    if len(edges) > max_edges:
        return np.nan
    ends, costs = np.empty((len(edges), 2), np.uint32), np.empty(len(edges))
    for edge in range(len(edges)):
        ends[edge, 0], ends[edge, 1], costs[edge] = edges[edge]
    return _network_simplex(nodes[:count], supplies, ends, costs)


@jit()
def _edges(nodes: Floats, limit: int) -> list[tuple[int, int, float]]:
    edges, heights = [], nodes[:, 1].copy()
    for one in range(len(nodes)):
        x, y, toll = nodes[one, 0], nodes[one, 1], nodes[one, 2]
        edges.append((one, len(nodes), toll))
        floor, ceiling = -np.inf, np.inf
        for other in range(one + 1, len(nodes)):
            height = heights[as_uint64(other)]
            if not (floor < height) & (height < ceiling):
                continue
            floor, ceiling = (height, ceiling) if height < y else (floor, height)
            is_hidden = (
                other + 1 < len(nodes)
                and nodes[other + 1, 0] == nodes[other, 0]
                and nodes[other + 1, 1] <= y
            )
            cost = nodes[other, 0] - x + abs(height - y)
            if not is_hidden and cost < toll + nodes[other, 2]:
                edges.append((one, other, cost))
            if height == y:
                break
        if len(edges) > limit:
            break
    return edges


@jit()
def _network_simplex(nodes: Floats, supplies: Ints, ends: Ints, costs: Floats) -> float:
    """Start with every point tied to the ground, and swap edges into the tree while any gains."""
    ground = len(nodes)
    tree = np.empty((7, ground + 1), np.int64)
    lengths, prices = np.zeros(ground + 1), np.zeros(ground + 1)  # Lengths lead to the parents.
    tree[_DEPTH, ground], tree[_CHILD, ground] = 0, -1
    least_gain = 0.0
    for node in range(ground):
        tree[_DEPTH, node], tree[_CHILD, node] = 1, -1
        tree[_WAY, node], tree[_FLOW, node] = 1 if supplies[node] > 0 else -1, abs(supplies[node])
        lengths[node], prices[node] = nodes[node, 2], tree[_WAY, node] * nodes[node, 2]
        _attach(tree, node, ground)
        least_gain = max(least_gain, _SMALLEST_GAIN * lengths[node])

    # Take the best edge of each block that has any, until a whole round finds none.
    block = 8 + int(len(costs) ** 0.5)
    first = idle = 0
    while idle < len(costs):
        best, most = -1, least_gain
        stop = min(first + block, len(costs))
        for edge in range(as_uint64(first), as_uint64(stop)):
            gain = abs(prices[ends[edge, 0]] - prices[ends[edge, 1]]) - costs[edge]
            if gain > most:
                best, most = as_int64(edge), gain
        idle = idle + stop - first if best < 0 else 0
        first = stop if stop < len(costs) else 0
        if best >= 0:
            turn = int(prices[ends[best, 0]] < prices[ends[best, 1]])
            source, target = as_int64(ends[best, turn]), as_int64(ends[best, 1 - turn])
            _reprice(tree, lengths, prices, _pivot(tree, lengths, source, target, costs[best]))
    total = 0.0
    for node in range(ground):
        total += tree[_FLOW, node] * lengths[node]
    return total


@jit()
def _pivot(tree: Ints, lengths: Floats, source: int, target: int, length: float) -> int:
    """Send flow along a new edge until an edge of its cycle is empty. Return the subtree moved."""
    # Of several that empty at once, the last from the top of the cycle leaves. This prevents loops.
    a, b = source, target
    a_least = b_least = 2**62
    a_leaving = b_leaving = -1
    while a != b:
        if tree[_DEPTH, a] > tree[_DEPTH, b]:
            if tree[_WAY, a] > 0 and tree[_FLOW, a] < a_least:
                a_least, a_leaving = tree[_FLOW, a], a
            a = tree[_PARENT, a]
        else:
            if tree[_WAY, b] < 0 and tree[_FLOW, b] <= b_least:
                b_least, b_leaving = tree[_FLOW, b], b
            b = tree[_PARENT, b]
    flow = min(a_least, b_least)
    for node, change in ((source, -flow), (target, flow)):
        while flow and node != a:
            tree[_FLOW, node] += tree[_WAY, node] * change
            node = tree[_PARENT, node]

    # The path from the new edge to the one that leaves turns upside down.
    top, parent, leaving, way = (
        (source, target, a_leaving, 1) if a_least < b_least else (target, source, b_leaving, -1)
    )
    node = top
    while parent != leaving:
        above = tree[_PARENT, node]
        before, after = tree[_PREVIOUS, node], tree[_NEXT, node]
        if before < 0:
            tree[_CHILD, above] = after
        else:
            tree[_NEXT, before] = after
        if after >= 0:
            tree[_PREVIOUS, after] = before
        _attach(tree, node, parent)
        tree[_WAY, node], way = way, -tree[_WAY, node]
        tree[_FLOW, node], flow = flow, tree[_FLOW, node]
        lengths[node], length = length, lengths[node]
        parent, node = node, above
    return top


@jit(inline="always")
def _attach(tree: Ints, node: int, parent: int) -> None:
    sibling = tree[_CHILD, parent]
    tree[_PARENT, node], tree[_NEXT, node], tree[_PREVIOUS, node] = parent, sibling, -1
    tree[_CHILD, parent] = node
    if sibling >= 0:
        tree[_PREVIOUS, sibling] = node


@jit()
def _reprice(tree: Ints, lengths: Floats, prices: Floats, top: int) -> None:
    node = top
    while True:
        parent = tree[_PARENT, node]
        tree[_DEPTH, node] = tree[_DEPTH, parent] + 1
        prices[node] = prices[parent] + tree[_WAY, node] * lengths[node]
        if tree[_CHILD, node] >= 0:
            node = tree[_CHILD, node]
            continue
        while node != top and tree[_NEXT, node] < 0:
            node = tree[_PARENT, node]
        if node == top:
            return
        node = tree[_NEXT, node]
