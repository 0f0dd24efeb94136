"""Searching a built collection: in its indexes, or as if the query were one of its pieces."""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from suppmapp.errors import InputError, SuppmappError
from suppmapp.pipeline.engine import arrays
from suppmapp.pipeline.engine.schedule import Planner, why_stale
from suppmapp.pipeline.engine.store import store
from suppmapp.pipeline.engine.task import Task, detached
from suppmapp.pipeline.engine.worker import compute
from suppmapp.pipeline.graph import Graph
from suppmapp.pipeline.places import Collection, Place
from suppmapp.pipeline.stages import Method
from suppmapp.reading.collection.entries import Entry

if TYPE_CHECKING:
    from suppmapp.versions.archive.search import Archive


class Built:
    """One collection's results by one method: by default the first in the rules that is built."""

    def __init__(self, graph: Graph, name: str | None, method: str | None) -> None:
        names = [one for one in graph.names if os.path.isdir(f"results/{one}/distances")]
        if not names:
            raise SuppmappError("no collection is built here; run `snakemake` first")
        if name not in names and (name or len(names) > 1):
            raise SuppmappError(f"choose a --collection from {', '.join(names)}")
        self._graph, self._whole = graph, graph.collection(name or names[0])
        self.name = self._whole.name
        candidates = [*graph.built_in.values(), *graph.methods(self._whole)]
        if method:
            candidates = graph.named(method, self._whole)
        if not (ranked := [one for one in candidates if one.ranking and one.file[-1:] != "/"]):
            raise SuppmappError(f"{method} cannot compare a new piece")
        self.method = next(filter(self._is_built, ranked), ranked[0])
        if not self._is_built(self.method):
            advice = f"run `snakemake {self._path(self.method)}`"
            raise SuppmappError(f"{self.method.name} is not built; {advice}")
        self.limit = graph.place(self._whole).value(self.method.limit)
        self.settings = self._whole.settings

    @contextmanager
    def archive(self) -> Iterator[tuple["Archive", list[str], Callable[[int], Any]]]:
        """Yield what method `alignment` searches, the ids, and a way to load a piece by place."""
        from suppmapp.versions.archive.across import archive_of  # Numba is slow to import

        place = self._with_guests([])
        _stale(place.get(self.method.ranking), Planner(self._graph.ledger))
        pieces, prepared = place.get("chroma"), place.get("prepared")
        with _making(self._graph) as made:
            windows, harmony = (
                made(place.get(rule)) for rule in ("index_windows", "index_harmony")
            )
            found = archive_of(
                cache(lambda at: made(prepared(at))), windows, harmony, self.settings.alignment
            )
            ids = [entry.id for entry in place.collection.entries]
            yield found, ids, lambda at: made(pieces(at))

    def nearest(self, query: Entry) -> list[tuple[float, str]]:
        """Return the distance and id of the neighbours, nearest first; none for an empty piece."""
        place = self._with_guests([replace(query, id=os.urandom(8).hex())])
        with _making(self._graph) as made:
            found = made(place.get(self.method.ranking))
        neighbours, distances = found["neighbours"][-1], found["distances"][-1]
        ids = found["ids"][neighbours[neighbours >= 0]]
        return list(zip(distances.tolist(), ids.tolist(), strict=False))

    def _with_guests(self, guests: Sequence[Entry]) -> Place:
        with np.load(self._path(self.method)) as ranking:
            built = set(ranking["ids"].tolist())
        entries = [entry for entry in self._whole.entries if entry.id in built] + [*guests]
        collection = Collection(self.name, entries, self._whole.settings, guests=len(guests))
        return self._graph.place(collection, self.method)

    def _path(self, method: Method) -> str:
        return self._graph.place(self._whole, method).path(method.ranking)

    def _is_built(self, method: Method) -> bool:
        return Path(self._path(method)).exists()


def _stale(goal: Task, planner: Planner) -> list[Task]:
    stale = planner.stale([goal])
    for task in stale:
        if why_stale(task) in ("parameters changed", "code changed"):
            raise InputError("was made with other parameters or code; run `snakemake`", task.path)
    return stale


@contextmanager
def _making(graph: Graph) -> Iterator[Callable[[Task], Any]]:
    """Yield what gives a task's result. What it has to compute goes to a temporary folder."""
    planner = Planner(graph.ledger)

    def made(goal: Task) -> Any:
        for task in _stale(goal, planner):
            task.root = f"{folder}/"
            store(task, compute(*detached([task])))
        return arrays.load(goal.root + goal.path, goal.key)

    with tempfile.TemporaryDirectory() as folder:
        yield made
