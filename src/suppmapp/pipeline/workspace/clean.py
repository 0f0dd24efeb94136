"""Which results may go. Only what the workflow wrote, and nobody has changed, is ever listed."""

import os
from collections.abc import Container, Iterator, Sequence

from suppmapp.errors import SuppmappError
from suppmapp.pipeline.engine.files import PARTIAL
from suppmapp.pipeline.engine.ledger import Ledger
from suppmapp.pipeline.graph import Graph


def our_results(ledger: Ledger, but: Container[str] = ()) -> Iterator[tuple[str, str]]:
    """Yield each artifact and receipt under `results/` with its key, and half-written files."""
    for parent, _, names in os.walk("results"):
        for name in names:
            if (path := f"{parent}/{name}") in but:
                continue
            if name.endswith(PARTIAL):
                yield path, ""
            elif name.endswith(".json" if parent.endswith("/provenance") else ".npz") and (
                key := ledger.stored_key(path)
            ):
                yield path, key


def unwanted(ledger: Ledger, wanted: Container[str]) -> list[str]:
    """The files that `suppmapp clean` removes."""
    return sorted(
        one for path, _ in our_results(ledger, wanted) for one in ledger.written_with(path)
    )


def out_of_date(wanted: Container[str], graphs: Sequence[Graph]) -> list[str]:
    """The files that a run removes: those that are wrong by each of these graphs' configs."""
    ledger = graphs[0].ledger
    return [
        file
        for path, key in our_results(ledger, wanted)
        if not (key and any(_may_be_good(path, key, graph) for graph in graphs))
        for file in ledger.written_with(path)
    ]


def _may_be_good(path: str, key: str, graph: Graph) -> bool:
    try:
        task = graph.task_for(path)
        return task.key == key if task else graph.is_absent(path)
    except SuppmappError:
        return True  # of a method that is not in use, and whose file is being written
