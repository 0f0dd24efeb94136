"""The order in which written passages are played, from repeat signs, endings and jumps."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from itertools import islice
from typing import Literal

from suppmapp.errors import LimitError
from suppmapp.piece import Mark

Repeats = Literal["play", "skip"]

MAX_PASSAGES = 200_000

_DAL_SEGNO = re.compile(r"\bd[. ]+s\b|^ds\b|\bd[ao]l ?segno\b")
_DA_CAPO = re.compile(r"\bd[. |]+c\b|^dc\b|\bda ?capo\b")
_WITHOUT_REPEATS = re.compile(r"(senza|sans|no|without|ohne) (r[eéi]p|wied)")
_TO_CODA = re.compile(r"(to|al|alla|da) ?(coda|\U0001d10c)")
_TEMPO = re.compile(
    r"(?:(?:un|poco|molto|pi[uù]|meno|sehr|etwas|assez|tr[eè]s) )*"
    r"(?:adagi|allegr|andant|larg[oh]|lent|prest|viv[aoi]|grave|moderat|mod[eé]r[eé]|mosso|maestoso"
    r"|tempo|langsam|lebhaft|schnell|m[aä](?:ss|ß)ig|slow|fast|trio\b|m[ei]nuet|scherzo\b)"
)


@dataclass(slots=True)
class Signs:
    """The signs on one passage, which is a bar or part of one.

    Attributes:
        opens: A start-repeat sign stands before it.
        times: How often the end-repeat sign after it has the music played; 0 without a sign.
        ending: The numbers of the ending bracket over it.
        segno: A segno stands before it.
        coda: A coda sign stands before it.
        to_coda: After a jump, the player leaves for the coda at its end.
        fine: After a jump, the player stops at its end.
        jump: Where the player goes back to at its end.
        without_repeats: The jump says "senza replica" or the like.
        marks: The bits of `Mark` for a double bar before it, or a new key or tempo in it.
    """

    opens: bool = False
    times: int = 0
    ending: frozenset[int] = frozenset()
    segno: bool = False
    coda: bool = False
    to_coda: bool = False
    fine: bool = False
    jump: Literal["capo", "segno"] | None = None
    without_repeats: bool = False
    marks: int = 0

    def add(self, other: "Signs") -> None:
        """Take over the signs that another part has on the same passage."""
        self.marks |= other.marks
        for sign in fields(self):
            setattr(self, sign.name, getattr(self, sign.name) or getattr(other, sign.name))


def mark_direction(text: str, *, ending: Signs, starting: Signs) -> None:
    """Note a direction such as "D.C. al Fine" on the passage that it ends or starts."""
    words = " ".join(text.lower().split()).strip(".,!()[] ")
    if _DAL_SEGNO.search(words):
        ending.jump = "segno"
    elif _DA_CAPO.search(words):
        ending.jump = "segno" if "al segno" in words else "capo"
        ending.without_repeats = bool(_WITHOUT_REPEATS.search(words))
    elif _TO_CODA.fullmatch(words):
        ending.to_coda = True
    elif words in ("fine", "fin"):
        ending.fine = True
    elif words in ("segno", "\U0001d10b"):
        starting.segno = True
    elif words in ("coda", "\U0001d10c"):
        starting.coda = True
    elif _TEMPO.match(words):
        starting.marks |= Mark.TEMPO


def ending_numbers(text: str) -> frozenset[int]:
    """Return the passes that an ending's label, such as "1, 2" or "1.-3.", stands for."""
    spans = re.findall(r"(\d{1,2})(?:\.? ?- ?(\d{1,2}))?", text)
    return frozenset(n for a, b in spans for n in range(int(a), int(b or a) + 1)) - {0}


def unfold(signs: Sequence[Signs], *, repeats: Repeats) -> list[int]:
    """Return the indices of the passages in the order of playing.

    With "skip", each passage comes once, last endings are taken and no jump is.
    """
    groups = _ending_groups(signs)
    if repeats == "skip":
        early = {i for group in groups for span in _unplayed(signs, group) for i in span}
        return [i for i in range(len(signs)) if i not in early]
    order = list(islice(_play(signs, groups), MAX_PASSAGES + 1))
    check_passage_count(len(order))
    return order


def check_passage_count(count: int) -> None:
    """Refuse a score that unfolds to more bars than any music has."""
    if count > MAX_PASSAGES:
        raise LimitError(f"with its repeats, the score is past the limit of {MAX_PASSAGES:,} bars")


@dataclass(eq=False)
class _Group:
    """The endings of one repeat: the passages of each, and where the repeat starts."""

    endings: list[range] = field(default_factory=list)
    numbers: set[int] = field(default_factory=set)
    start: int = 0

    @property
    def passes(self) -> int:
        # A lone first ending implies one more pass, which goes on without it.
        return max(self.numbers) + (len(self.endings) == 1)


def _brackets(signs: Sequence[Signs]) -> Iterator[range]:
    """Yield the passages of each ending."""
    first = 0
    while first < len(signs):
        numbers, stop = signs[first].ending, first + 1
        if numbers:
            while stop < len(signs) and signs[stop].ending == numbers and not signs[stop - 1].times:
                stop += 1
            # A first ending lasts until its repeat sign, even where its bracket is drawn shorter.
            end = stop
            while end < len(signs) and not (
                signs[end - 1].times or signs[end].ending or signs[end].opens
            ):
                end += 1
            if 1 in numbers and signs[end - 1].times:
                stop = end
            yield range(first, stop)
        first = stop


def _ending_groups(signs: Sequence[Signs]) -> list[_Group]:
    groups: list[_Group] = []
    for span in _brackets(signs):
        numbers = signs[span.start].ending
        if not groups or groups[-1].endings[-1].stop < span.start or numbers & groups[-1].numbers:
            if 1 not in numbers:
                continue
            groups.append(_Group())
        groups[-1].endings.append(span)
        groups[-1].numbers |= numbers
    # Brackets with no first ending, or that send the player nowhere, are ordinary music.
    return [g for g in groups if len(g.endings) > 1 or signs[g.endings[0][-1]].times]


def _unplayed(signs: Sequence[Signs], group: _Group) -> list[range]:
    """Return the endings that the last pass leaves out."""
    return [span for span in group.endings if group.passes not in signs[span.start].ending]


def _repeat_starts(signs: Sequence[Signs], groups: list[_Group]) -> dict[int, int]:
    """Set each group's start, and map each end-repeat sign outside the groups to its start."""
    group_at = {group.endings[0].start: group for group in groups}
    ending_ends = {span[-1] for group in groups for span in group.endings}
    starts: dict[int, int] = {}
    opened: list[int] = []
    # Without a start sign, a repeat goes back to where the repeat before it ended.
    floor = 0
    for i, here in enumerate(signs):
        if here.opens:
            opened.append(i)
        if group := group_at.get(i):
            group.start = opened.pop() if opened else floor
            floor = max(span.stop for span in _unplayed(signs, group) or group.endings)
        if here.times and (i not in ending_ends or (opened and opened[-1] >= floor)):
            starts[i] = opened.pop() if opened else floor
            floor = i + 1
        elif i in ending_ends or here.jump:
            floor = max(floor, i + 1)
    return starts


def _play(signs: Sequence[Signs], groups: list[_Group]) -> Iterator[int]:
    """Yield the passages as played. After a jump's replay the music goes on behind the jump."""
    walk = _Walk(signs, groups)
    segnos = [i for i, here in enumerate(signs) if here.segno]
    taken = set()
    for i, leaving in walk.with_repeats(len(signs)):
        yield i
        if signs[i].jump and leaving and i not in taken:
            taken.add(i)
            first = 0
            if signs[i].jump == "segno":
                # A segno in the jump's own bar is part of its wording, if there is one before.
                earlier = bisect_left(segnos, i)
                first = segnos[earlier - 1] if earlier else i if signs[i].segno else 0
            yield from _replay(walk, first, i)


def _replay(walk: "_Walk", first: int, last: int) -> Iterator[int]:
    """Yield what follows a jump from `last` back to `first`, up to the Fine or the coda."""
    signs = walk.signs
    stretch = signs[first : last + 1]
    has_coda = last + 1 < len(signs)
    # Without the words "to coda", an earlier coda sign marks the place to leave.
    by_sign = has_coda and not any(here.to_coda for here in stretch)
    # Da capo al fine plays the opening again as a whole. Other jumps take no repeats.
    whole = signs[last].jump == "capo" and any(here.fine for here in stretch[:-1])
    if whole and not signs[last].without_repeats:
        steps = walk.with_repeats(last + 1)
    else:
        steps = ((i, True) for i in range(first, last + 1) if i not in walk.first_time_only)
    for i, leaving in steps:
        if by_sign and signs[i].coda and i > first:
            return
        yield i
        if leaving and (signs[i].fine or (has_coda and signs[i].to_coda)):
            return


class _Walk:
    """Follows repeat signs and endings, but no jumps."""

    def __init__(self, signs: Sequence[Signs], groups: list[_Group]) -> None:
        self.signs = signs
        self.starts = _repeat_starts(signs, groups)
        self.entries = {group.endings[0].start: group for group in groups}
        self.exits = {span[-1]: group for group in groups for span in group.endings}
        self.first_time_only = {
            i
            for group in groups
            for span in _unplayed(signs, group)
            if not any(signs[j].fine or signs[j].to_coda for j in span)
            for i in span
        }

    def with_repeats(self, stop: int) -> Iterator[tuple[int, bool]]:
        """Yield each passage played, and False if its own repeat sign sends the player back."""
        done: Counter[int | _Group] = Counter()  # Finished passes of the repeats under way.
        under_way = set()
        i = 0
        while i < stop:
            if group := self.entries.get(i):
                due = [e for e in group.endings if done[group] + 1 in self.signs[e.start].ending]
                if not due and done[group] + 1 == group.passes:
                    done[group], i = 0, group.endings[-1].stop
                    continue
                under_way.add(group)
                # A pass whose number no ending has takes the last of them.
                i = (due or group.endings)[-1].start
            if i in self.starts:
                done[i] = (done[i] + 1) % self.signs[i].times
            yield i, not done[i]
            if done[i]:
                i = self.starts[i]
            elif (group := self.exits.get(i)) and group in under_way:
                under_way.remove(group)
                done[group] = (done[group] + 1) % group.passes
                if self.signs[i].jump and not self.signs[i].times:
                    # The jump, not a repeat, leads from this ending to the next.
                    done[group], i = 0, i + 1
                else:
                    i = group.start if done[group] else group.endings[-1].stop
            else:
                i += 1
