"""Parts as groups of sections, for music that follows no classical plan. Edges are in bars."""

from itertools import groupby, pairwise

import numpy as np

from suppmapp.arrays import Floats, Ints

# A part joins at most this many sections, and this share of the piece.
MOST_JOINED, LARGEST_SHARE = 12, 0.4
# What one more part costs, in bars that do not belong to their part.
PART_COST = 3.5
# A section shorter than this share of the longest in its part is a link.
LINK_SHARE = 0.4


def group_sections(edges: Floats, kinds: Ints) -> Ints:
    """Return the sections that start the fewest parts that hold together.

    Sections hold together if they come again in that order, are all of one kind, or are all heard
    only once. Any other part pays for its bars beyond the longest stretch that does hold.
    """
    sections, places, heard = len(kinds), edges.tolist(), np.bincount(kinds)[kinds].tolist()
    text, total = "".join(map(chr, kinds.tolist())), places[-1]
    whole: dict[tuple[int, int], float] = {}
    costs, previous = [0.0] * (sections + 1), [0] * (sections + 1)
    for end in range(1, sections + 1):
        choices = []
        for start in range(end - 1, max(end - MOST_JOINED, 0) - 1, -1):
            bars, part = places[end] - places[start], text[start:end]
            if len(part) > 1 and bars > LARGEST_SHARE * total:
                break
            again = text.find(part, 0, start) >= 0 or text.find(part, end) >= 0
            if again or len(set(part)) == 1 or max(heard[start:end]) == 1:
                whole[start, end] = bars
            else:
                whole[start, end] = max(whole[start + 1, end], whole[start, end - 1])
            cost = PART_COST + bars - whole[start, end]
            # Ties go to parts that are played twice in a row, and then to parts of even length.
            twice = text.endswith(part, 0, start) or text.startswith(part, end)
            cost += (bars / total) ** 2 - bars / total * twice
            choices.append((costs[start] + cost, start))
        costs[end], previous[end] = min(choices)
    kept = [sections]
    while kept[-1]:
        kept.append(previous[kept[-1]])
    return np.array(kept[:0:-1])


def part_kinds(edges: Floats, kinds: Ints, firsts: Ints) -> Ints:
    """Number the parts, with one number for those made of the same kinds in the same order.

    Neither a short link nor playing a section twice makes a part different.
    """
    sections = [*zip(kinds.tolist(), np.diff(edges).tolist(), strict=True)]
    seen: dict[tuple[int, ...], int] = {}
    numbers = []
    for start, end in pairwise([*firsts, len(kinds)]):
        link = LINK_SHARE * max(bars for _, bars in sections[start:end])
        main = (kind for kind, bars in sections[start:end] if bars >= link)
        numbers.append(seen.setdefault(tuple(kind for kind, _ in groupby(main)), len(seen)))
    return np.array(numbers)
