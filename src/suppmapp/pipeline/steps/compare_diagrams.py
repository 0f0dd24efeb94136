"""Methods `se` and `snl`."""

from functools import partial
from typing import Any

from suppmapp.pipeline.steps.compare import rank_pairwise
from suppmapp.pipeline.task import Task
from suppmapp.representations.diagrams import se_diagram
from suppmapp.versions.distances.diagrams import diagram_distance


def se(task: Task) -> dict[str, Any]:
    return rank_pairwise(
        task,
        lambda hierarchy: se_diagram(hierarchy) if len(hierarchy.starts) else None,
        partial(diagram_distance, kind="se", options=task.recipe.parameters["options"]),
    )


def snl(task: Task) -> dict[str, Any]:
    return rank_pairwise(
        task,
        lambda diagram: diagram.points if len(diagram.starts) else None,
        partial(diagram_distance, kind="snl", options=task.recipe.parameters["options"]),
    )
