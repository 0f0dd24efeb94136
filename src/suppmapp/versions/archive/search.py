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
from suppmapp.representations.harmony import harmony
from suppmapp.versions.alignment.evidence import evidence
from suppmapp.versions.alignment.features import Prepared, prepare
from suppmapp.versions.alignment.scale import to_distance
from suppmapp.versions.archive import relations
from suppmapp.versions.archive.candidates import greatest
from suppmapp.versions.archive.containment import PLACED, medleys
from suppmapp.versions.archive.harmonies import harmony_distances
from suppmapp.versions.archive.index import WindowIndex
from suppmapp.versions.archive.relations import Overlap, Relation
from suppmapp.versions.archive.shortlist import LONGER, SHORT_SLOTS
from suppmapp.versions.archive.windows import CLIP_SLOTS, slot_count

# An archive of up to this many pieces is searched piece by piece.
SMALL = 300
# In a larger one, a query first meets half of its candidates by windows. If that leaves it open,
# it meets this multiple of them.
DEEPER = 2.5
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
            for query, rounds in zip(queries, self._candidates(batch, queries, count), strict=True):
                found.append(self.hits(query, rounds, count))
        return found

    def hits(self, query: Prepared, rounds: Sequence[Ints], count: int) -> list[Hit]:
        """Compare a query with each round of pieces, likeliest first, until that settles it."""
        limit, among = self.options.max_distance, len(self.index.kinds)
        prepared, is_short = cache(self.prepared), slot_count(query) <= SHORT_SLOTS
        compared: dict[int, tuple[float, Overlap | None]] = {}
        for places in rounds:
            for place in places.tolist():
                if place not in compared:
                    is_likely = (
                        is_short
                        or among <= SMALL
                        or 2 * len(compared) < self.options.window_candidates
                    )
                    compared[place] = _compared(query, prepared(place), is_likely, limit, among)
            if not compared:
                return []
            listed = np.array(sorted(compared))
            rows = np.array([relations.as_row(*compared[place]) for place in listed.tolist()])
            said, distances = relations.verdicts(rows, limit, among=among)
            # A copy says nothing of other versions, and where most are confirmed there may be more.
            if 0 < ((said != relations.NONE) & (distances > 0)).sum() < len(said) / 2:
                break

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
                    place,
                    relations.with_passages(query, prepared(place), compared[place][1], *answer),
                )
            )
        return found

    def _candidates(
        self, pieces: Sequence[PieceLike], queries: list[Prepared], count: int
    ) -> Iterator[Sequence[Ints]]:
        kinds = self.index.kinds
        if len(kinds) <= SMALL:
            yield from [[np.flatnonzero(kinds != "")]] * len(queries)
            return
        asked = WindowIndex.of_pieces(len(queries), queries.__getitem__)
        likeness = self.index.likeness(asked, np.arange(len(queries)), np.arange(len(kinds)))
        apart = harmony_distances(np.array([harmony(piece) for piece in pieces]), self.harmonies)
        first = max(count, self.options.window_candidates // 2)
        most = max(count, round(DEEPER * self.options.window_candidates))
        for query, alike, distances in zip(queries, likeness, apart, strict=True):
            by_windows = greatest(alike, most)
            by_harmony = greatest(1 - distances, max(self.options.harmony_candidates, 1))
            # Harmony finds a whole piece whose steps are of quite another length.
            may_differ = (kinds[by_harmony] != "recording") | (query.kind != "recording")
            by_harmony = by_harmony[may_differ & (slot_count(query) > CLIP_SLOTS)]
            yield [np.append(by_windows[:first], by_harmony), by_windows[first:]]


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
