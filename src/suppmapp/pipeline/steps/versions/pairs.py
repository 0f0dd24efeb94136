"""Work on pairs of pieces, in parts. A pair keeps its part, and its result, as others change."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any
from zlib import crc32

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.pipeline.engine import arrays
from suppmapp.pipeline.engine.reuse import earlier, load
from suppmapp.pipeline.engine.task import Task


def load_often(given: Task) -> Any:
    """Every part needs nearly every piece, and a worker runs many parts."""
    return _load(given.root + given.path, given.key)


@lru_cache(16_384)
def _load(path: str, _key: str) -> Any:
    return arrays.load(path)


def lots(pieces: Sequence[Task]) -> Ints:
    return np.array([crc32(piece.key.encode()) for piece in pieces])


def each_pair(
    describe: Callable[..., Any],
    pieces: list[Task],
    pairs: Ints,
    more: Callable[[int, int], Any] | None = None,
    *,
    part: int,
    parts: int,
) -> dict[str, Any]:
    """Store the number, or rows, that `describe` gives for two results and what `more` adds."""
    drawn, known = lots(pieces), {}
    pairs = pairs[drawn[pairs].sum(axis=1) % parts == part]
    if stored := earlier():
        edges = stored["counts"].cumsum()[:-1]
        known = dict(zip(stored["keys"].tolist(), np.split(stored["rows"], edges), strict=False))
    keys, found = [], []
    for one, other in pairs.tolist():
        given = [np.asarray(more(one, other))] if more else []
        extra = "".join(f"{crc32(value.tobytes()):x}" for value in given)
        keys.append(key := f"{pieces[one].key[:12]}{pieces[other].key[:12]}{extra}".encode())
        if key not in known:
            rows = describe(load_often(pieces[one]), load_often(pieces[other]), *given)
            known[key] = np.array(rows, float, ndmin=2)[: np.size(rows)]
        found.append(known[key])
    counts = np.array([len(rows) for rows in found], np.int32)
    return {
        "pairs": pairs,
        "keys": np.array(keys, bytes),
        "counts": counts,
        "rows": _stacked(found),
    }


def gathered(parts: list[Task]) -> tuple[Ints, Floats]:
    """Return each row's pair, and the rows, by pair: the same however many parts there are."""
    found = [load(part) for part in parts]
    pairs = np.vstack([one["pairs"].repeat(one.get("counts", 1), axis=0) for one in found])
    order = np.lexsort(pairs.T[::-1])
    return pairs[order], _stacked([one["rows"] for one in found])[order]


def _stacked(tables: list[Floats]) -> Floats:
    return np.concatenate([one for one in tables if len(one)] or [np.zeros((0, 1))])
