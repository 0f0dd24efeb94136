"""Blocks of distances from a function of two items."""

import pickle
from collections.abc import Callable, Sequence
from hashlib import blake2b
from typing import Any

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.errors import LimitError
from suppmapp.versions.ranking import BlockDistances


def pairwise(
    distance: Callable[[Any, Any], float], items: Sequence[Any], names: Sequence[str]
) -> BlockDistances:
    """Return what `rank` needs. Equal items, such as the copies of a piece, are compared once."""
    digests = [blake2b(pickle.dumps(item), digest_size=16).hexdigest() for item in items]

    def between(rows: Ints, columns: Ints) -> Floats:
        block = np.zeros((len(rows), len(columns)))
        known: dict[tuple[str, str], float] = {}
        others = columns.tolist()
        for row, one in enumerate(rows.tolist()):
            for column, other in enumerate(others[:row] if rows is columns else others):
                # Ordered by content, so that no distance depends on names or history.
                a, b = (one, other) if digests[one] <= digests[other] else (other, one)
                if (pair := (digests[a], digests[b])) not in known:
                    try:
                        known[pair] = distance(items[a], items[b])
                    except LimitError as error:
                        raise LimitError(f"{names[one]} and {names[other]}: {error}") from None
                block[row, column] = known[pair]
        return block + block.T if rows is columns else block

    return between
