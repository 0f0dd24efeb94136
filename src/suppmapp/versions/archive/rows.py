"""Results about pairs as rows of numbers, for storing, and as rows of tables, for people."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, get_args

import numpy as np

from suppmapp.arrays import Bools, Floats, Ints
from suppmapp.piece import Piece
from suppmapp.timeline import Span, Timeline
from suppmapp.versions.alignment.evidence import basis
from suppmapp.versions.alignment.features import Kind, Prepared
from suppmapp.versions.archive.relations import VERDICTS, Relation, Verdict, overlap, with_passages
from suppmapp.versions.archive.search import Hit
from suppmapp.versions.archive.timemap import map_passages
from suppmapp.versions.pairs import places_in
from suppmapp.versions.ranking import Ranking

BASES: tuple[Kind, ...] = get_args(Kind)
PASSAGE_COLUMNS = (
    *("piece", "neighbour", "distance", "transposition"),
    *Span._fields,
    *(f"neighbour_{name}" for name in Span._fields),
    "basis",
)
HIT_COLUMNS = (
    *("query", "rank", "piece", "distance", "verdict", "transposition"),
    *Span._fields,
    *(f"query_{name}" for name in Span._fields),
)


def passage_rows(a: Prepared, b: Prepared, contains: bool) -> Ints:
    """Return (passages, 6): the four edges, the transposition, and the place in `BASES`."""
    said: Verdict = "contains" if contains else "version"
    found = with_passages(a, b, overlap(a, b) if contains else None, said, 0)
    about = np.tile([found.transposition, BASES.index(basis(a, b))], (len(found.passages), 1))
    return np.hstack([found.passages, about])


def map_rows(a: Piece, b: Piece, passages: Floats) -> Floats:
    """Return (points, 5) passage, steps and seconds of a time map, given `passage_rows`."""
    found = map_passages(a, b, passages[:, :4].astype(np.int64), int(passages[0, 4]))
    return np.column_stack([found.passage, found.steps, found.seconds]).astype(np.float32)


def related(ranking: Ranking, parts: Ints, limit: float) -> tuple[Ints, Bools]:
    """Return the confirmed (pairs, 2), with a whole before its part, and which are such."""
    pairs, code = confirmed(ranking, limit)[0], [len(ranking.neighbours), 1]
    forth, back = (places_in(parts @ code, one @ code) >= 0 for one in (pairs, pairs[:, ::-1]))
    return np.where(back[:, None], pairs[:, ::-1], pairs), forth | back


def confirmed(ranking: Ranking, limit: float) -> tuple[Ints, Floats]:
    """Return the (pairs, 2) i < j up to a distance, and theirs. Each stands in both its lists."""
    is_near = ranking.distances <= limit
    pieces, ranks = np.divmod(np.flatnonzero(is_near), max(is_near.shape[1], 1))
    pairs = np.column_stack([pieces, ranking.neighbours[pieces, ranks]])
    is_rising = pairs[:, 0] < pairs[:, 1]
    return pairs[is_rising], ranking.distances[pieces, ranks][is_rising]


def by_pair(pairs: Ints, rows: Floats) -> dict[tuple[int, ...], Floats]:
    """Split rows by their pairs, which are sorted."""
    firsts = np.flatnonzero(np.diff(pairs, axis=0, prepend=-1).any(axis=1))
    return dict(zip(map(tuple, pairs[firsts].tolist()), np.split(rows, firsts[1:]), strict=False))


def hits_as_rows(hits: Sequence[Hit]) -> list[list[float]]:
    """Return each hit's piece, verdict, distance, transposition and the edges of its `_hull`."""
    return [
        [piece, VERDICTS.index(one.verdict), one.distance, one.transposition, *_hull(one.passages)]
        for piece, one in hits
    ]


def rows_as_hits(rows: Iterable[Any]) -> list[Hit]:
    return [
        Hit(int(piece), Relation(VERDICTS[int(said)], distance, int(shift), np.array([edges], int)))
        for piece, said, distance, shift, *edges in rows
    ]


def numbered(found: Mapping[int, Any]) -> dict[str, Any]:
    """Stack each query's `rows`. Their `pairs` are the query and the rank."""
    pairs = [(query, rank) for query, own in found.items() for rank in range(len(own))]
    rows = np.array([row for own in found.values() for row in own], float)
    return {"pairs": np.array(pairs, np.int64).reshape(-1, 2), "rows": rows}


def hit_rows(
    name: str,
    query: Timeline,
    hits: Sequence[Hit],
    ids: Sequence[str],
    times: Callable[[int], Timeline],
) -> Iterator[tuple[Any, ...]]:
    """Yield the `HIT_COLUMNS` for one query. A query without neighbours still gets a row."""
    blank = (None,) * (1 + 2 * len(Span._fields))
    if not hits:
        yield name, None, "", None, "none", *blank
    for rank, (piece, one) in enumerate(hits, 1):
        where: tuple[Any, ...] = blank
        if one.verdict != "none" and (edges := _hull(one.passages))[1]:
            where = one.transposition, *times(piece).span(*edges[2:]), *query.span(*edges[:2])
        yield name, rank, ids[piece], one.distance, one.verdict, *where


def _hull(passages: Ints) -> list[int]:
    """Return the edges of each piece from its first passage to its last; zeros if it has none."""
    if not len(passages):
        return [0] * 4
    return list(np.where([1, 0, 1, 0], passages.min(axis=0), passages.max(axis=0)).tolist())
