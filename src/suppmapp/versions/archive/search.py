"""Searching an archive for new pieces, without comparing the archive with itself."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from suppmapp.arrays import Ints
from suppmapp.errors import require
from suppmapp.options.alignment import AlignmentOptions
from suppmapp.piece import PieceLike
from suppmapp.representations.harmony import harmony, harmony_distances
from suppmapp.versions.alignment.evidence import evidence
from suppmapp.versions.alignment.features import Prepared, prepare
from suppmapp.versions.alignment.scale import to_distance
from suppmapp.versions.archive import relations
from suppmapp.versions.archive.candidates import MORE_CANDIDATES, greatest
from suppmapp.versions.archive.containment import PLACED, medleys
from suppmapp.versions.archive.index import WindowIndex
from suppmapp.versions.archive.relations import Overlap, Relation
from suppmapp.versions.archive.shortlist import LONGER, SHORT_SLOTS
from suppmapp.versions.archive.windows import slot_count

# An archive of up to this many pieces is searched piece by piece.
SMALL = 300
# In a larger one, each window of a query is aligned roughly with this many at most, of those whose
# summaries agree with it by this many standard deviations.
TRIES, LEAST = 3000, 1.5
_QUERIES_AT_ONCE = 16
# A piece that is so much longer can be a version only if the other lies in it.
FAR_LONGER = 3


class Hit(NamedTuple):
    """A piece of the archive, by its place, and what the query is to it."""

    piece: int
    relation: Relation


@dataclass(frozen=True)
class Archive:
    """Pieces that are indexed for searching. Make one with `Archive.of(pieces)`."""

    index: WindowIndex
    harmonies: Ints
    prepared: Callable[[int], Prepared]
    options: AlignmentOptions = AlignmentOptions()

    @classmethod
    def of(
        cls, pieces: Sequence[PieceLike], options: AlignmentOptions = AlignmentOptions()
    ) -> "Archive":
        require(len(pieces) > 0, "an archive needs at least one piece")
        prepared = [prepare(piece) for piece in pieces]
        index = WindowIndex.of_pieces(len(prepared), prepared.__getitem__)
        harmonies = np.array([harmony(piece).ravel() for piece in pieces])
        return cls(index, harmonies, prepared.__getitem__, options)

    def search(self, pieces: Sequence[PieceLike], *, count: int = 10) -> list[list[Hit]]:
        """Return each piece's nearest, nearest first; none if it is too short, silent or static.

        A piece's result does not depend on the others that are searched with it.
        """
        found = []
        for first in range(0, len(pieces), _QUERIES_AT_ONCE):
            batch = pieces[first : first + _QUERIES_AT_ONCE]
            queries = [prepare(piece) for piece in batch]
            for query, lists in zip(queries, self._candidates(batch, queries), strict=True):
                found.append(self.hits(query, *lists, count))
        return found

    def hits(self, query: Prepared, listed: Ints, likely: Ints, count: int) -> list[Hit]:
        """Align a query with the `listed` pieces, and also seek a part in the `likely` of them."""
        limit, among = self.options.max_distance, len(self.index.kinds)
        prepared = cache(self.prepared)
        compared = [
            _compared(query, prepared(place), place in likely, limit, among)
            for place in listed.tolist()
        ]
        if not compared:
            return []
        rows = np.array([relations.as_row(*one) for one in compared])
        said, distances = relations.verdicts(rows, limit, among=among)

        @cache
        def related(one: int, other: int) -> bool:
            pair = prepared(one), prepared(other)
            return relations.verdict(evidence(*pair), relations.overlap(*pair), limit)[0] != "none"

        links = np.flatnonzero((to_distance(rows[:, 0]) <= limit) | (said != relations.NONE))
        pairs = np.column_stack([np.full(len(links), among), listed[links]])
        parts = links[
            (medleys(pairs, rows[links], related) == among) & (said[links] != relations.EXCERPT)
        ]
        said[parts], distances[parts] = relations.CONTAINS, np.minimum(distances[parts], limit)
        found = []
        for at in np.argsort(distances, kind="stable")[
            : min(count, (distances < 1).sum())
        ].tolist():
            place, answer = int(listed[at]), (relations.VERDICTS[said[at]], float(distances[at]))
            found.append(
                Hit(
                    place, relations.with_passages(query, prepared(place), compared[at][1], *answer)
                )
            )
        return found

    def _candidates(
        self, pieces: Sequence[PieceLike], queries: list[Prepared]
    ) -> Iterator[tuple[Ints, Ints]]:
        """Yield for each query the `listed` and the `likely` pieces."""
        places, rows = np.arange(len(self.index.kinds)), np.arange(len(queries))
        if len(places) <= SMALL:
            yield from [(places[self.index.kinds != ""],) * 2] * len(queries)
            return
        asked = WindowIndex.of_pieces(len(queries), queries.__getitem__)
        likeness = self.index.likeness(asked, rows, places, np.full(len(rows), LEAST), TRIES)
        apart = harmony_distances(np.array([harmony(piece) for piece in pieces]), self.harmonies)
        for query, alike, distances in zip(queries, likeness, apart, strict=True):
            by_windows = greatest(alike, MORE_CANDIDATES * self.options.window_candidates)
            by_harmony = greatest(1 - distances, max(self.options.harmony_candidates, 1))
            # Harmony helps where steps differ in length, which those of two recordings do not.
            by_harmony = by_harmony[
                (self.index.kinds[by_harmony] != "recording") | (query.kind != "recording")
            ]
            is_short = slot_count(query) <= SHORT_SLOTS
            likely = by_windows if is_short else by_windows[: self.options.window_candidates]
            yield np.union1d(by_windows, by_harmony), likely


def _compared(
    query: Prepared, piece: Prepared, is_likely: bool, limit: float, among: int
) -> tuple[float, Overlap | None]:
    """Return a pair's evidence for being versions, and its overlap, sparing what cannot matter."""
    short, long = sorted(map(slot_count, (query, piece)))
    may_lie_in = is_likely and (long >= LONGER * short or query.kind != piece.kind)
    found = relations.overlap(query, piece) if may_lie_in else None
    if found and long > FAR_LONGER * short and found.location.evidence < PLACED:
        return 0.0, found
    as_versions = evidence(query, piece) / relations.caution(among)
    if not may_lie_in and to_distance(as_versions) <= limit:
        found = relations.overlap(query, piece)
    return as_versions, found
