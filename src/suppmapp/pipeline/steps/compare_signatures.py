"""Method `signature`, and the two rankings that its network is made of."""

from functools import partial
from typing import Any

from suppmapp.pipeline.steps.compare import rank_pairwise
from suppmapp.pipeline.task import Task
from suppmapp.versions.distances.signatures import Vectors, signature_distance


def _ranked(vectors: Vectors, task: Task) -> dict[str, Any]:
    return rank_pairwise(
        task, lambda one: one or None, partial(signature_distance, vectors=vectors)
    )


both, spv, cpv = partial(_ranked, "both"), partial(_ranked, "spv"), partial(_ranked, "cpv")
