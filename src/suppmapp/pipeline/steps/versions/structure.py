"""Method `structure`."""

from functools import cache
from itertools import product
from typing import Any

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.pipeline.engine.reuse import item_keys, load
from suppmapp.pipeline.engine.task import Task
from suppmapp.pipeline.steps.versions.rank import ranked
from suppmapp.representations.fingerprint import fingerprint_distances
from suppmapp.versions.structure import MAX_ALIGNED, echo_factor, echoes


def rank_structure(
    pieces: list[Task], index: Task, *, ids: list[str], depth: int | None = None
) -> dict[str, Any]:
    found, is_aligned = load(index), len(pieces) <= MAX_ALIGNED
    described = cache(lambda place: echoes(load(pieces[place])))
    factor = cache(lambda one, other: echo_factor(described(one), described(other)))

    def between(rows: Ints, columns: Ints) -> Floats:
        distances = fingerprint_distances(found["vectors"][rows], found["vectors"][columns])
        if not is_aligned:
            return distances
        factors = [factor(*sorted(pair)) for pair in product(rows.tolist(), columns.tolist())]
        return distances * np.reshape(factors, distances.shape)

    both = zip(item_keys(pieces), found["keys"], strict=True)
    keys = [f"{one} {other} {is_aligned}" for one, other in both]
    return ranked(keys, between, found["usable"], ids, depth)
