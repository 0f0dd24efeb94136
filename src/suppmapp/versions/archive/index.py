"""The windows of a whole archive, and how like each of its pieces another piece is.

This is a cascade. Every pair of windows is compared by its summaries, in matrix products. Those
that stand out in some key are aligned roughly in that key. The caller aligns the few best in full.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suppmapp.arrays import Bools, Floats, Ints
from suppmapp.batch import Stored
from suppmapp.versions.alignment.features import Prepared
from suppmapp.versions.alignment.lines import PITCH_CLASSES
from suppmapp.versions.archive import scan
from suppmapp.versions.archive.windows import View, Window, slot_count, view_of, windows


class Chance(NamedTuple):
    """The standard deviations that unrelated windows give, which put all views on one scale."""

    cosine: float  # of two summaries
    product: float  # of two slots


CHANCES: dict[View, Chance] = {
    "plain": Chance(0.07, 4.2),
    "voiced": Chance(0.04, 6.5),
    "tune": Chance(0.07, 4.2),
}
# What the rough alignment pays for a slot and for a bend, in standard deviations.
CELL, BEND = 1.1, 0.95
# Its gain grows by this share for each standard deviation of the summaries' cosine. Windows that
# are not aligned are taken to gain 1, which is less than chance does.
SUMMARY_WEIGHT = 0.3
# A clip's other tempos are less likely. They must stand out this much more, or get fewer tries.
OTHER_TEMPO, FEWER_TRIES = 1.0, 8
# The slots that a window may spend, which is 1,200 tries for a song. Starting a try costs some too.
EFFORT, SLOTS_TO_START = 400_000, 96
_ASKED_AT_ONCE = 256


@dataclass(frozen=True)
class Shelf:
    """The windows of one view, in the order of their pieces.

    Attributes:
        owners: (windows,) the piece of each.
        starts: (windows + 1,) where each begins in `codes`, which holds theirs one after another.
    """

    owners: Ints
    starts: Ints
    summaries: Ints
    codes: Ints
    lucks: Floats
    is_held: Bools

    @staticmethod
    def of(pieces: Sequence[Sequence[Window]]) -> "Shelf":
        owners = np.arange(len(pieces)).repeat([len(one) for one in pieces])
        flat = [one for own in pieces for one in own]
        summaries, codes, lucks, is_held = zip(*flat, strict=True) if flat else [()] * 4
        return Shelf(
            owners,
            np.cumsum([0, *map(len, codes)]),
            np.array(summaries, np.int8),
            np.concatenate(codes or [np.zeros((0, 0), np.uint16)]),
            np.array(lucks, float),
            np.array(is_held, bool),
        )

    def by_piece(self, count: int) -> list[list[Window]]:
        """Return what `of` was given."""
        pieces: list[list[Window]] = [[] for _ in range(count)]
        codes = map(self.codes_at, range(len(self.owners)))
        own = map(Window, self.summaries, codes, self.lucks.tolist(), self.is_held.tolist())
        for owner, window in zip(self.owners.tolist(), own, strict=True):
            pieces[owner].append(window)
        return pieces

    def codes_at(self, place: int) -> Ints:
        return self.codes[self.starts[place] : self.starts[place + 1]]


@dataclass(frozen=True)
class WindowIndex:
    """Each view's windows; and each piece's view, kind, `Prepared.digest` and length in slots."""

    shelves: dict[View, Shelf]
    views: NDArray[np.str_]
    kinds: NDArray[np.str_]
    digests: NDArray[np.bytes_]
    slots: Floats

    @classmethod
    def of_pieces(
        cls,
        count: int,
        prepared: Callable[[int], Prepared | None],
        earlier: "tuple[WindowIndex, Ints] | None" = None,
    ) -> "WindowIndex":
        """`earlier` is an index with its pieces' present places, or -1; it only saves time."""
        known: dict[int, Any] = {}
        if earlier:
            old, now = earlier
            shelves = (old.shelves[view].by_piece(len(now)) for view in CHANCES)
            about = (one.tolist() for one in (old.views, old.kinds, old.digests, old.slots))
            known = dict(zip(now.tolist(), zip(*shelves, *about, strict=True), strict=True))

        def describe(piece: Prepared | None) -> tuple[Any, ...]:
            if not piece:
                return *([] for _ in CHANCES), "plain", "", b"", 0.0
            about = view_of(piece), piece.kind, piece.digest.encode(), slot_count(piece)
            return *(windows(piece, view) for view in CHANCES), *about

        found = [known.get(place) or describe(prepared(place)) for place in range(count)]
        columns = zip(*found, strict=True)
        return cls({view: Shelf.of(next(columns)) for view in CHANCES}, *map(np.array, columns))

    @classmethod
    def of_arrays(cls, arrays: Stored) -> "WindowIndex":
        shelves = {
            view: Shelf(*(arrays[f"shelves.{view}.{field.name}"] for field in fields(Shelf)))
            for view in CHANCES
        }
        return cls(shelves, *(arrays[field.name] for field in fields(cls)[1:]))

    def likeness(
        self,
        asked: "WindowIndex",
        rows: Ints,
        columns: Ints,
        least: Floats | None = None,
    ) -> Floats:
        """Return (rows, columns): how like some pieces of `asked` are to some of these, from 0.

        Args:
            asked: The same index, or that of some queries.
            rows: Rising places in `asked`.
            columns: Rising places here.
            least: For each row, the standard deviations from which windows are aligned. No pair
                then affects another. By default, each window's likeliest are, for a fixed effort.
        """
        found = np.zeros((len(rows), len(columns)), np.float32)
        for view, ours, theirs in self._meetings(asked, rows, columns):
            a, b = asked.shelves[view], self.shelves[view]
            askers = np.flatnonzero(np.isin(a.owners, ours, kind="table"))
            held = np.flatnonzero(np.isin(b.owners, theirs, kind="table") & b.is_held)
            if not (len(askers) and len(held)):
                continue
            own = np.searchsorted(rows, a.owners[askers])
            pieces, firsts = np.unique(np.searchsorted(columns, b.owners[held]), return_index=True)
            enough = None if least is None else least[own]
            for block, lines in _compare(a, askers, b, held, CHANCES[view], enough):
                best = _best_of_runs(lines, firsts)
                for row, line in zip(own[block].tolist(), best, strict=True):
                    found[row, pieces] = np.maximum(found[row].take(pieces), line)
        return found

    def _meetings(
        self, asked: "WindowIndex", rows: Ints, columns: Ints
    ) -> Iterator[tuple[View, Ints, Ints]]:
        """Yield the rows and columns that meet in each view."""
        for view in CHANCES:
            if len(ours := rows[asked.views[rows] == view]):
                is_shared = (self.views[columns] == view) | (view == "plain")
                yield view, ours, columns[is_shared]
                yield "plain", ours, columns[~is_shared]


def _compare(
    a: Shelf, askers: Ints, b: Shelf, held: Ints, chance: Chance, least: Floats | None
) -> Iterator[tuple[slice, Floats]]:
    """Yield some of the asking windows, and their likeness to the held ones."""
    is_other = ~a.is_held[askers]
    if least is None:
        most = EFFORT // (np.diff(a.starts)[askers] + SLOTS_TO_START) // FEWER_TRIES**is_other
        # Chance alone passes this three times as often as needed.
        shares = (3 * most / (PITCH_CLASSES * len(held))).clip(max=0.5)
        least = -np.array([*map(NormalDist().inv_cdf, shares.tolist())])
    else:
        most, least = (
            np.full(len(askers), PITCH_CLASSES * len(held)),
            least + OTHER_TEMPO * is_other,
        )
    costs = round(CELL * chance.product), round(BEND * chance.product)
    lucks, weight = b.lucks[held] * chance.product, np.float32(SUMMARY_WEIGHT / chance.cosine)
    for first in range(0, len(askers), _ASKED_AT_ONCE):
        block = slice(first, first + _ASKED_AT_ONCE)
        enough = (least[block] * chance.cosine).astype(np.float32)
        best, tries, cosines = scan.by_summaries(
            a.summaries[askers[block]], b.summaries, held, enough
        )
        lines = 1 + weight * best
        rows, starts = np.unique(tries[:, 0], return_index=True)
        for row, own in zip(rows, np.split(np.arange(len(tries)), starts[1:]), strict=False):
            asker, chosen = (
                askers[first + row],
                own[np.argsort(-cosines[own], kind="stable")[: most[first + row]]],
            )
            codes = a.codes_at(asker)
            _, places, keys = tries[chosen].T.astype(np.int64)
            gains = scan.rough_gains(codes, b.codes, b.starts, held[places], keys.copy(), *costs)
            alike = gains / (a.lucks[asker] * lucks[places]) * (1 + weight * cosines[chosen])
            np.maximum.at(lines[row], places, alike.astype(np.float32))
        yield block, lines


def _best_of_runs(lines: Floats, firsts: Ints) -> Floats:
    """As `np.maximum.reduceat` along the rows, which is slow where most runs have one column."""
    best, lengths = lines.take(firsts, axis=1), np.diff(firsts, append=lines.shape[1])
    for step in range(1, lengths.max()):
        runs = np.flatnonzero(lengths > step)
        best[:, runs] = np.maximum(best[:, runs], lines[:, firsts[runs] + step])
    return best
