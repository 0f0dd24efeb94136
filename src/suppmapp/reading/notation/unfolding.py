"""The order in which written passages are played, from repeat signs, endings and jumps."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field, fields
from itertools import islice
from typing import Literal

from suppmapp.errors import LimitError

Repeats = Literal["play", "skip"]

MAX_PASSAGES = 200_000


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
        after_jump: "yes" or "no" if its end-repeat sign says whether it holds after a jump.
        segno_name: With the other names, what pairs jumps and signs where a score has several.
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
    after_jump: str = ""
    segno_name: str = ""
    jump_name: str = ""
    coda_name: str = ""
    to_coda_name: str = ""
    marks: int = 0

    def add(self, other: "Signs") -> None:
        """Take over the signs that another part has on the same passage."""
        if other != _NO_SIGNS:
            self.marks |= other.marks
            for sign in fields(self):
                setattr(self, sign.name, getattr(self, sign.name) or getattr(other, sign.name))


_NO_SIGNS = Signs()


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
    segnos = [i for i, here in enumerate(signs) if here.segno]
    taken = set()
    resume = 0
    for i, leaving in _Walk(signs, groups, lambda _: True).follow(0, len(signs)):
        if i < resume:
            continue
        resume = 0
        yield i
        if signs[i].jump and leaving and i not in taken:
            taken.add(i)
            first = 0
            if signs[i].jump == "segno":
                name = signs[i].jump_name
                named = [j for j in segnos if name and j <= i and signs[j].segno_name == name]
                # A segno in the jump's own bar is part of its wording, if there is one before.
                earlier = named or segnos[: bisect_left(segnos, i)]
                first = earlier[-1] if earlier else i if signs[i].segno else 0
            resume = yield from _replay(signs, groups, first, i)


def _replay(
    signs: Sequence[Signs], groups: list[_Group], first: int, last: int
) -> Generator[int, None, int]:
    """Yield what follows a jump from `last` back to `first`. Return where a named coda starts."""
    stretch = signs[first : last + 1]
    has_coda = last + 1 < len(signs)
    # Without the words "to coda", an earlier coda sign marks the place to leave.
    by_sign = has_coda and not any(here.to_coda for here in stretch)
    # Of several named codas, this jump leads to the next.
    names = {here.to_coda_name for here in stretch} - {""}
    coda = next((i for i in range(last + 1, len(signs)) if signs[i].coda_name in names), 0)
    # Da capo al fine plays the opening again as a whole. Other jumps take no repeats.
    whole = signs[last].jump == "capo" and any(here.fine for here in stretch[:-1])
    usual = "yes" if whole and not signs[last].without_repeats else "no"
    walk = _Walk(signs, groups, lambda i: (signs[i].after_jump or usual) == "yes")
    for i, leaving in walk.follow(first, last + 1):
        if by_sign and signs[i].coda and i > first:
            break
        yield i
        to_coda = signs[i].to_coda and (not coda or signs[i].to_coda_name == signs[coda].coda_name)
        if leaving and has_coda and to_coda:
            return coda
        if leaving and signs[i].fine:
            break
    return 0


class _Walk:
    """Follows the repeats whose end sign `takes` accepts, and the last endings of the others."""

    def __init__(
        self, signs: Sequence[Signs], groups: list[_Group], takes: Callable[[int], bool]
    ) -> None:
        self.signs = signs
        self.starts = {i: start for i, start in _repeat_starts(signs, groups).items() if takes(i)}
        repeated = [group for group in groups if takes(group.endings[0][-1])]
        self.entries = {group.endings[0].start: group for group in repeated}
        self.exits = {span[-1]: group for group in repeated for span in group.endings}
        self.left_out = {
            i
            for group in groups
            if not takes(group.endings[0][-1])
            for span in _unplayed(signs, group)
            if not any(signs[j].fine or signs[j].to_coda for j in span)
            for i in span
        }

    def follow(self, first: int, stop: int) -> Iterator[tuple[int, bool]]:
        """Yield each passage played, and False if its own repeat sign sends the player back."""
        # Finished passes of the repeats under way.
        done: defaultdict[int | _Group, int] = defaultdict(int)
        under_way = set()
        i = first
        while i < stop:
            if i in self.left_out:
                i += 1
                continue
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
