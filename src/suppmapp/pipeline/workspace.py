"""The collections in the current folder, and the tasks behind each kind of target."""

import os
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from suppmapp.errors import InputError
from suppmapp.pipeline import paper
from suppmapp.pipeline.config import CONFIG_FILE, Config
from suppmapp.pipeline.demo import DEMO, demo_entries
from suppmapp.pipeline.graph import Collection
from suppmapp.pipeline.ledger import Ledger
from suppmapp.pipeline.recipes import Recipes
from suppmapp.pipeline.reports import Reports, genre_table, table, writes
from suppmapp.pipeline.stages import METRICS, PAPER_FIGURE, PAPER_TABLE, PIECE_STAGES, TABLES
from suppmapp.pipeline.task import Task
from suppmapp.reading.collection.entries import Entry, list_entries
from suppmapp.reading.formats import READERS

DATA = Path("data")
_RESERVED = ("paper", "provenance")


def _result_pattern() -> str:
    """Our paths below `results/`. All others are free for the outputs of users' rules."""

    def any_of(names: Iterable[str]) -> str:
        return "|".join(re.escape(name).replace(r"\*", ".+") for name in names)

    folders = any_of([*PIECE_STAGES, "index", "distances"])
    stages = *TABLES.values(), PAPER_TABLE, PAPER_FIGURE
    files = any_of(name for stage in stages for name in stage.files)
    return rf"(?:{any_of(METRICS.files)}|[^/]+/(?:(?:{folders})/.+\.npz|{files}))"


RESULT_PATTERN = _result_pattern()


def collection_names() -> list[str]:
    """The folders under `data/`. One that seems only to be out of reach is an error, not gone."""
    names = []
    for path in sorted(DATA.iterdir()) if DATA.is_dir() else []:
        if path.name.startswith(".") or path.name == "__MACOSX":
            continue
        if path.is_dir():
            names.append(path.name)
            if path.name in _RESERVED:
                raise InputError(f"rename this folder: results/{path.name} has another use", path)
        elif not path.exists():
            raise InputError(f"this link leads nowhere ({path.readlink()})", path)
        elif path.suffix == ".dvc" and not path.with_suffix("").exists():
            raise InputError("the collection is missing; run `dvc pull`, or remove this file", path)
        elif path.suffix.lower() in READERS:
            raise InputError("put this in a collection, a folder such as data/mine/", path)
    return names


class Workspace:
    def __init__(self, config: Config, ledger: Ledger) -> None:
        self.config, self._ledger = config, ledger
        self._recipes = Recipes(ledger)
        self._collections: dict[str, Collection] = {}
        self._reports: dict[str, Reports] = {}
        self._on_disk = collection_names()
        self.names = self._on_disk or [DEMO]
        across = [name for names in config.run.genre_across for name in names]
        for name in (*config.run.collections, *across):
            if name not in (*self.names, DEMO, *paper.COLLECTIONS):
                raise InputError(
                    f"names the collection {name!r}, which is not in data/", CONFIG_FILE
                )

    def collection(self, name: str) -> Collection:
        if name not in self._collections:
            settings = self.config.of(name)
            found = Collection(name, self._entries(name), settings, self._ledger, self._recipes)
            self._collections[name], self._reports[name] = found, Reports(found)
        return self._collections[name]

    def reports(self, name: str) -> Reports:
        self.collection(name)
        return self._reports[name]

    def everything(self, *, with_paper: bool) -> dict[str, Task]:
        """The tasks of the default target, by path."""
        goals = [self.metrics]
        for name in self.names:
            collection, reports = self.collection(name), self.reports(name)
            goals += map(reports.get, reports.wanted())
            for setting in collection.settings.sweep:
                goals += collection.pieces("mapp", setting)
        goals += self._genre_across.values()
        # Once asked for, the paper's results are kept up to date like any others.
        if with_paper and os.path.isdir(f"{paper.FOLDER}/provenance") and "mazurkas" in self.names:
            goals += self.paper
        return with_inputs(goals)

    @cached_property
    def paper(self) -> list[Task]:
        lead_sheets = self.collection("irb") if "irb" in self.names else None
        return paper.goals(self.collection("mazurkas"), lead_sheets)

    @cached_property
    def metrics(self) -> Task:
        scored = {
            f"{name}/{kind}": self.reports(name).get(kind)
            for name in self.names
            for kind in ("covers", "boundary_scores", "genre")
            if kind in self.reports(name).wanted()
        }
        scored |= {f"{name}/genre": task for name, task in self._genre_across.items()}
        return table(self._recipes, METRICS, "results", {}, scored)

    def task_for(self, path: str) -> Task | None:
        """The task that writes a path under `results/`, if any does."""
        below = path.removeprefix("results/")
        name, _, relative = below.partition("/")
        if writes(METRICS, below):
            return self.metrics
        if name in self.names or name == DEMO:
            for stage in TABLES.values():
                if writes(stage, relative):
                    return self.reports(name).get(stage.name)
            return self.collection(name).artifact(relative)
        others: list[Task] = []
        if name == "paper" and "mazurkas" in self.names:
            others = self.paper
        elif name in self._genre_across:
            others = [self._genre_across[name]]
        return next((task for task in others if writes(task.recipe.stage, relative)), None)

    @cached_property
    def _genre_across(self) -> dict[str, Task]:
        groups = {"+".join(names): names for names in self.config.run.genre_across}
        return {
            name: genre_table([*map(self.collection, names)], f"results/{name}")
            for name, names in groups.items()
        }

    def _entries(self, name: str) -> list[Entry]:
        if name == DEMO and name not in self._on_disk:
            return demo_entries()
        if entries := list_entries(DATA / name):
            return entries
        raise InputError(f"holds no pieces; the kinds of file are {' '.join(READERS)}", DATA / name)


def with_inputs(goals: Iterable[Task]) -> dict[str, Task]:
    """These tasks and all that they are made from, by path."""
    found: dict[str, Task] = {}
    pending = list(goals)[::-1]
    while pending:
        task = pending.pop()
        if task.path not in found:
            found[task.path] = task
            pending += task.upstream()
    return found
