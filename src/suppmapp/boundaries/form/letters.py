"""Which sections are the same music, and which belong together. Edges are in bars."""

from itertools import groupby, pairwise
from string import ascii_uppercase

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.boundaries.form.similarity import LOOSE, distances_by_key, mean_distance

# The mean likeness of their bars from which sections share a letter.
SAME_KIND = 0.58
TRANSPOSED_WORTH = 0.8
# A longer section is judged by this many bars at either end, which keeps memory linear.
MOST_COMPARED = 64
# A coarse part joins at most this many sections, and this share of the piece.
MOST_JOINED, LARGEST_SHARE = 12, 0.4
# What one more part costs, in bars that do not belong to their part.
PART_COST = 3.5
# A section shorter than this share of the longest in its part is a link.
LINK_SHARE = 0.4


def section_kinds(patterns: Floats, edges: Ints) -> Ints:
    """Number the sections from 0 by first appearance, with one number for like sections."""
    mean, lengths = mean_distance(patterns), np.diff(edges)
    owners = np.repeat(np.arange(len(lengths)), lengths)
    kinds = np.zeros(len(lengths), np.int64)
    for section, (start, end) in enumerate(pairwise(edges[1:]), 1):
        bars, length = np.arange(start), end - start
        span = min(length, MOST_COMPARED)
        best = np.zeros(section)
        # Lay the section over each earlier one, flush at their starts and then at their ends.
        for first, offsets in (
            (start, bars - edges[owners[bars]]),
            (end - span, bars - edges[owners[bars] + 1] + span),
        ):
            under = np.flatnonzero((offsets >= 0) & (offsets < span))
            distances = distances_by_key(patterns[first : first + span], patterns[under], mean)
            likeness = np.exp(-distances[:, offsets[under], np.arange(len(under))] / LOOSE)
            likeness[1:] *= TRANSPOSED_WORTH
            compared = np.minimum(lengths[:section], span)
            sums = np.add.reduceat(likeness, np.cumsum(compared) - compared, axis=1)
            best = np.maximum(best, sums.max(axis=0) / compared)
        overlap = 2 * np.minimum(lengths[:section], length) / (lengths[:section] + length)
        alike = best * overlap
        by_kind = np.bincount(kinds[:section], alike) / np.bincount(kinds[:section])
        kinds[section] = by_kind.argmax() if by_kind.max() >= SAME_KIND else len(by_kind)
    return kinds


def group_sections(edges: Ints, kinds: Ints) -> Ints:
    """Return the edges of the fewest coarse parts that hold together.

    Sections hold together if they come again in that order, are all of one kind, or are all heard
    only once. Any other part pays for its bars beyond the longest stretch that does hold.
    """
    sections, counts = len(kinds), np.bincount(kinds)
    text = "".join(map(chr, kinds))
    whole: dict[tuple[int, int], int] = {}
    costs, previous = np.zeros(sections + 1), np.zeros(sections + 1, np.int64)
    for end in range(1, sections + 1):
        choices = []
        for start in range(end - 1, max(end - MOST_JOINED, 0) - 1, -1):
            bars, part = edges[end] - edges[start], text[start:end]
            if len(part) > 1 and bars > LARGEST_SHARE * edges[-1]:
                break
            again = text.find(part, 0, start) >= 0 or text.find(part, end) >= 0
            if again or len(set(part)) == 1 or counts[kinds[start:end]].max() == 1:
                whole[start, end] = bars
            else:
                whole[start, end] = max(whole[start + 1, end], whole[start, end - 1])
            cost = PART_COST + bars - whole[start, end]
            # Ties go to parts that are played twice in a row, and then to parts of even length.
            twice = text.endswith(part, 0, start) or text.startswith(part, end)
            cost += (bars / edges[-1]) ** 2 - bars / edges[-1] * twice
            choices.append((costs[start] + cost, start))
        costs[end], previous[end] = min(choices)
    kept = [sections]
    while kept[-1]:
        kept.append(previous[kept[-1]])
    return edges[kept[::-1]]


def part_kinds(edges: Ints, kinds: Ints, part_edges: Ints) -> Ints:
    """Number the parts, with one number for those made of the same kinds in the same order.

    Neither a short link nor playing a section twice makes a part different.
    """
    lengths = np.diff(edges)
    seen: dict[tuple[int, ...], int] = {}
    numbers = []
    for start, end in pairwise(np.searchsorted(edges, part_edges)):
        main = kinds[start:end][lengths[start:end] >= LINK_SHARE * lengths[start:end].max()]
        numbers.append(seen.setdefault(tuple(kind for kind, _ in groupby(main)), len(seen)))
    return np.array(numbers)


def letters(kinds: Ints) -> tuple[str, ...]:
    """Name kinds A to Z, then A2 to Z2, and so on."""
    rounds, places = np.divmod(kinds, len(ascii_uppercase))
    return tuple(
        ascii_uppercase[place] + (str(turn + 1) if turn else "")
        for turn, place in zip(rounds, places, strict=True)
    )
