"""The order of playing that a Humdrum file's section labels and expansion lists give."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from suppmapp.errors import InputError
from suppmapp.reading.notation.unfolding import Repeats, check_passage_count, unfold
from suppmapp.reading.notation.written import Score

_NUMBERED = re.compile(r"(\D*)([1-9])(\D*)")


class ExpansionList(NamedTuple):
    """The section names of a record such as `*>[A,A,B]`, and its line."""

    names: Sequence[str]
    line: int


def playing_order(
    score: Score, lists: Mapping[str, ExpansionList], *, repeats: Repeats, path: Path
) -> tuple[list[int], list[str]]:
    """Return the passages in the order of playing, and remarks. The default list is named ""."""
    # The last entry, which index -1 reaches, is the music before the first label.
    passages: list[list[int]] = [[] for _ in range(len(score.labels) + 1)]
    for i, passage in enumerate(score.passages):
        passages[passage.section].append(i)
    closed = [bool(own and score.passages[own[-1]].signs.times) for own in passages]
    _mark_endings(score, passages, closed)

    if not score.labels or not ("" in lists or (repeats == "skip" and "norep" in lists)):
        order = unfold([passage.signs for passage in score.passages], repeats=repeats)
        if "" in lists:
            return order, ["an expansion list but no section labels; the barlines are followed"]
        return order, []
    if repeats == "skip" and "norep" in lists:
        sections = _resolve(lists["norep"], score.labels, path)
    else:
        sections = _resolve(lists[""], score.labels, path)
        if repeats == "skip":
            sections = _once_each(sections, score.labels, closed)

    listed = {name for expansion in lists.values() for name in expansion.names}
    remarks = [
        f"section {label} is in no expansion list and is not played"
        for label, own in zip(score.labels, passages, strict=False)
        if own and label not in listed
    ]
    sections = [-1, *sections]
    check_passage_count(sum(len(passages[section]) for section in sections))
    return [i for section in sections for i in passages[section]], remarks


def _resolve(expansion: ExpansionList, labels: Sequence[str], path: Path) -> list[int]:
    places = defaultdict(list)
    for i, label in enumerate(labels):
        places[label].append(i)
    sections: list[int] = []
    for name in expansion.names:
        if name not in places:
            cause = f"the expansion list names section {name!r}, which the file does not define"
            raise InputError(cause, path, expansion.line)
        # Of several sections with one label, the list means the next, or else the first.
        later = bisect_left(places[name], sections[-1] + 1 if sections else 0)
        sections.append(places[name][later % len(places[name])])
    return sections


def _are_successive_endings(label: str, following: str) -> bool:
    one, other = _NUMBERED.fullmatch(label), _NUMBERED.fullmatch(following)
    return bool(one and other and one[1] == other[1] and one[2] < other[2])


def _once_each(sections: list[int], labels: Sequence[str], closed: list[bool]) -> list[int]:
    """Keep each section once, without the endings that lead back into a repeat."""
    moves = set(pairwise(sections))
    first_move = dict(reversed(list(pairwise(sections))))
    used = dict.fromkeys(sections)
    return [
        i
        for i in used
        if first_move.get(i, i) >= i
        or i + 1 not in used
        or (i, i + 1) in moves
        or not (closed[i] or _are_successive_endings(labels[i], labels[i + 1]))
    ]


def _mark_endings(score: Score, passages: list[list[int]], closed: list[bool]) -> None:
    """Put ending brackets over sections such as A1 and A2 that a repeat sign separates."""
    for i, pair in enumerate(pairwise(score.labels)):
        if not (closed[i] and passages[i + 1] and _are_successive_endings(*pair)):
            continue
        own = passages[i]
        if own[0] == 0 or any(score.passages[j].signs.opens for j in own):
            continue  # A whole repeated section, whose name merely has a number.
        number, following = (int(re.sub(r"\D", "", label)) for label in pair)
        for j in own:
            score.passages[j].signs.ending = frozenset(range(number, following))
        # The label runs on past the ending, so only its first bar is sure to be under the bracket.
        score.passages[passages[i + 1][0]].signs.ending = frozenset([following])
