"""Methods `hierarchy` and `subhierarchy`."""

from typing import Any

from suppmapp.pipeline.steps.compare import rank_pairwise
from suppmapp.pipeline.task import Task
from suppmapp.representations.subhierarchies import subhierarchies
from suppmapp.versions.distances.hierarchies import hierarchy_distance, subhierarchy_distance


def whole(task: Task) -> dict[str, Any]:
    return rank_pairwise(task, lambda one: one if len(one.starts) else None, hierarchy_distance)


def parts(task: Task) -> dict[str, Any]:
    return rank_pairwise(task, lambda one: subhierarchies(one) or None, subhierarchy_distance)
