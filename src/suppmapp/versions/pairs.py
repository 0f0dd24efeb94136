"""Work on pairs of pieces, in parts. A pair keeps its part, and its result, as others change."""

from collections.abc import Callable
from typing import Any
from zlib import crc32

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.batch import Batch, Stored


def lots(pieces: Batch) -> Ints:
    return np.array([crc32(key.encode()) for key in pieces.keys])


def each_pair(
    describe: Callable[..., Any],
    pieces: Batch,
    pairs: Ints,
    more: Callable[[int, int], Any] | None = None,
    *,
    part: int,
    parts: int,
    earlier: Stored | None,
) -> dict[str, Any]:
    """Store the number, or rows, that `describe` gives for two results and what `more` adds."""
    drawn, known = lots(pieces), {}
    pairs = pairs[drawn[pairs].sum(axis=1) % parts == part]
    if earlier:
        edges = earlier["counts"].cumsum()[:-1]
        known = dict(zip(earlier["keys"].tolist(), np.split(earlier["rows"], edges), strict=False))
    keys, found = [], []
    for one, other in pairs.tolist():
        given = [np.asarray(more(one, other))] if more else []
        extra = "".join(f"{crc32(value.tobytes()):x}" for value in given)
        keys.append(key := f"{pieces.keys[one][:12]}{pieces.keys[other][:12]}{extra}".encode())
        if key not in known:
            rows = describe(pieces.shared(one), pieces.shared(other), *given)
            known[key] = np.array(rows, float, ndmin=2)[: np.size(rows)]
        found.append(known[key])
    counts = np.array([len(rows) for rows in found], np.int32)
    return {
        "pairs": pairs,
        "keys": np.array(keys, bytes),
        "counts": counts,
        "rows": _stacked(found),
    }


def gathered(parts: Batch) -> tuple[Ints, Floats]:
    """Return each row's pair, and the rows, by pair: the same however many parts there are."""
    found = [*parts]
    pairs = np.vstack([one["pairs"].repeat(one.get("counts", 1), axis=0) for one in found])
    order = np.lexsort(pairs.T[::-1])
    return pairs[order], _stacked([one["rows"] for one in found])[order]


def _stacked(tables: list[Floats]) -> Floats:
    return np.concatenate([one for one in tables if len(one)] or [np.zeros((0, 1))])
