"""`suppmapp status`: which results are stale, and why."""

from collections import defaultdict

from suppmapp.pipeline.engine.schedule import Planner, why_stale
from suppmapp.pipeline.graph import Graph
from suppmapp.pipeline.workspace.clean import out_of_date


def stale_lines(graph: Graph) -> list[str]:
    """Return a line for each piece or report that a plain `snakemake` would make or remove."""
    wanted = graph.everything(with_paper=True)
    reasons: dict[str, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    for task in Planner(graph.ledger).stale(wanted.values()):
        subject = f"{task.path.split('/')[1]}/{task.item}" if task.item else task.output
        reasons[subject][why_stale(task)][task.recipe.rule] = None
    lines = [
        f"{subject}: " + "; ".join(f"{why} ({', '.join(rules)})" for why, rules in found.items())
        for subject, found in reasons.items()
    ]
    return lines + [f"{path}: no longer wanted" for path in out_of_date(wanted, [graph])]
