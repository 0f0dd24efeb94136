"""Searching an archive for new pieces, without comparing the archive with itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.errors import require
from suppmapp.options.alignment import AlignmentOptions
from suppmapp.piece import PieceLike
from suppmapp.representations.harmony import harmony, harmony_distances
from suppmapp.versions.alignment.evidence import evidence
from suppmapp.versions.alignment.features import Prepared, prepare
from suppmapp.versions.alignment.scale import to_distance
from suppmapp.versions.archive import relations
from suppmapp.versions.archive.candidates import LONGER, most_voted
from suppmapp.versions.archive.containment import PLACED, medleys
from suppmapp.versions.archive.index import WindowIndex
from suppmapp.versions.archive.relations import Overlap, Relation
from suppmapp.versions.archive.windows import SHORT_SLOTS, probes, slot_count

# An archive of up to this many pieces is searched piece by piece, and a kind of up to a third.
SMALL = 300
# Windows often miss a clip of another performance, so up to this size it is then sought in all.
MEDIUM = 1000
PROBES, BUCKETS = 200, 8
# The candidates by windows are this multiple of those within a collection.
MORE_CANDIDATES = 3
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
        queries = [prepare(piece) for piece in pieces]
        shortlists = self._candidates(pieces, queries)
        found = []
        for query, (listed, likely) in zip(queries, shortlists, strict=True):
            hits = self._hits(query, listed, likely, count)
            is_lost = slot_count(query) <= SHORT_SLOTS and all(
                one.verdict == "none" for _, one in hits
            )
            if is_lost and SMALL < len(self.index.kinds) <= MEDIUM:
                hits = self._hits(query, self._everything, self._everything, count)
            found.append(hits)
        return found

    @cached_property
    def _everything(self) -> list[int]:
        return list(np.flatnonzero(self.index.kinds != "").tolist())

    def _candidates(self, pieces: Sequence[PieceLike], queries: list[Prepared]) -> list[Any]:
        """For each query, the pieces to align it with, and those of them in which to locate it."""
        if len(self.index.kinds) <= SMALL or not queries:
            return [(self._everything,) * 2] * len(queries)
        votes = self.index.votes([probes(query, PROBES, BUCKETS) for query in queries])
        apart = harmony_distances(np.array([harmony(piece) for piece in pieces]), self.harmonies)
        return list(map(self._shortlist, queries, votes, apart))

    def _shortlist(self, query: Prepared, votes: Floats, apart: Floats) -> tuple[Any, Any]:
        by_windows = most_voted(votes, MORE_CANDIDATES * self.options.window_candidates)
        by_harmony = most_voted(1 - apart, max(self.options.harmony_candidates, 1))
        alike = np.flatnonzero(self.index.kinds == query.kind)
        alike = alike[: len(alike) * (len(alike) <= SMALL / 3)]
        listed = np.unique(np.concatenate([by_windows, by_harmony, alike])).tolist()
        is_short = slot_count(query) <= SHORT_SLOTS
        return listed, listed if is_short else by_windows[: self.options.window_candidates].tolist()

    def _hits(
        self, query: Prepared, listed: Sequence[int], likely: Sequence[int], count: int
    ) -> list[Hit]:
        limit, among = self.options.max_distance, len(self.index.kinds)
        prepared = cache(self.prepared)
        verdicts: dict[int, tuple[relations.Verdict, float]] = {}
        overlaps: dict[int, Overlap | None] = {}
        links = {}
        for place in listed:
            as_versions, found = _compared(query, prepared(place), place in likely, limit, among)
            overlaps[place] = found
            said, distance = relations.verdict(as_versions, found, limit, among=among)
            if distance < 1:
                verdicts[place] = said, distance
            if found and (to_distance(as_versions) <= limit or said != "none"):
                links[-1, place] = found

        @cache
        def related(one: int, other: int) -> bool:
            pair = prepared(one), prepared(other)
            return relations.verdict(evidence(*pair), relations.overlap(*pair), limit)[0] != "none"

        for _, place in medleys(links, related):
            if verdicts[place][0] != "excerpt":
                verdicts[place] = "contains", min(verdicts[place][1], limit)
        nearest = sorted(verdicts, key=lambda place: verdicts[place][1])[:count]
        return [
            Hit(at, relations.with_passages(query, prepared(at), overlaps[at], *verdicts[at]))
            for at in nearest
        ]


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
