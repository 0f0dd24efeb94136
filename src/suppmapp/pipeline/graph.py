"""The tasks of the workspace in the current folder: all that are wanted, or one by its path."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from suppmapp.errors import InputError
from suppmapp.pipeline.engine.files import read_header
from suppmapp.pipeline.engine.keys import Recipes
from suppmapp.pipeline.engine.ledger import Ledger
from suppmapp.pipeline.engine.task import Many, Task, with_inputs
from suppmapp.pipeline.places import Collection, Place
from suppmapp.pipeline.stages import Method, Stage, View, named_setting, paper_collections
from suppmapp.pipeline.workspace.collections import (
    DATA,
    PAPER,
    Producers,
    collection_names,
    entries_of,
)
from suppmapp.pipeline.workspace.config import CONFIG_FILE, Config
from suppmapp.pipeline.workspace.methods import own_methods
from suppmapp.reading.collection.demo import DEMO


class Graph:
    def __init__(
        self,
        stages: Mapping[str, Stage],
        config: Config,
        ledger: Ledger,
        producers: Producers = Producers(),
    ) -> None:
        self.stages, self.config, self.ledger = stages, config, ledger
        self.recipes = Recipes(ledger)
        self.built_in = {one.method.name: one.method for one in stages.values() if one.method}
        self._producers = producers
        self.present = sorted({*collection_names(), *producers.collections})
        self.names = self.present or [DEMO]
        self.collection = cache(self._collection)
        self._views = {one.name: one.across for one in stages.values() if one.across}
        self._of_paper = paper_collections(stages.values())
        for name in config.named_collections:
            if name not in (*self.names, DEMO, *self._of_paper):
                cause = f"names the collection {name!r}, which is not in data/"
                raise InputError(cause, CONFIG_FILE)

    def place(self, collection: Collection, method: Method | None = None) -> Place:
        return Place(self, collection, collection.settings.main_setting, method)

    def methods(self, collection: Collection) -> list[Method]:
        """Those in the config, without any that has no matrix for this collection."""
        named = (self.named(name, collection) for name in collection.settings.methods)
        return [one for found in named for one in found if self._applies(one, collection)]

    def named(self, name: str, collection: Collection) -> list[Method]:
        """One method, or one for each combination of a user's parameters."""
        own = collection.settings.own
        return own_methods(name, own, self.built_in, self._producers) or [self.built_in[name]]

    def matrix(self, method: Method, collection: Collection) -> str:
        paths = [f"{method.file}{collection.name}.{kind}" for kind in ("csv", "npz")]
        found = [path for path in paths if self._producers.wait_for(path) or os.path.exists(path)]
        if len(found) > 1:
            raise InputError(f"and {paths[1]} are both there; keep one", paths[0])
        return found[0] if found else ""

    def wanted(self, place: Place) -> list[Stage]:
        stages = self.stages.values()
        return [one for one in stages if one.has("collection") and place.value(one.wanted)]

    def goals(self) -> Iterator[tuple[Place, str]]:
        """The rules that the default target asks for, in each collection and group."""
        for name in self.names:
            place = self.place(self.collection(name))
            for stage in self.wanted(place):
                yield from ((there, stage.name) for there in place.sweep(stage.name))
        for stage in self.stages.values():
            for names in getattr(self.config.run, stage.groups) if stage.groups else ():
                if self._has(names):
                    yield self.place(self.collection("+".join(names))), stage.name

    def everything(self, *, with_paper: bool) -> dict[str, Task]:
        """The tasks of the default target, by path."""
        fixed = [one for one in self.stages.values() if one.wanted and not one.has("collection")]
        goals = [self.place(self.collection("")).get(one.name) for one in fixed]
        goals += (place.whole(place.get(rule)) for place, rule in self.goals())
        # Once asked for, the paper's results are kept up to date like any others.
        if with_paper and any(os.path.exists(self.stages[rule].path) for rule in self._views):
            goals += self.paper().values()
        return with_inputs(goals)

    def paper(self) -> dict[str, Task]:
        """The tasks of `snakemake paper`, as far as their collections are there."""
        views = ((rule, view) for rule, view in self._views.items() if self._has(view.collections))
        return with_inputs([self.place(self.collection(PAPER, of)).get(rule) for rule, of in views])

    def task_for(self, path: str) -> Task | None:
        """The task that writes a path under `results/`, at whatever setting the path names."""
        for stage in self.stages.values():
            if (found := stage.match(path)) is not None and (task := self._at(stage, found, path)):
                return task
        return None

    def is_absent(self, path: str) -> bool:
        """Whether a result that no task writes is of a collection or a method that is not here."""
        folder = path.split("/")[1]
        members = self._of_paper if folder == PAPER else folder.split("+")
        if folder not in self.names and not self._has(members):
            return True
        stage = self.stages.get(read_header(path).get("stage", ""))
        method = ((stage and stage.match(path)) or {}).get("method")
        return method is not None and not os.path.exists(f"methods/{method.partition('@')[0]}.py")

    def _at(self, stage: Stage, wildcards: dict[str, str], path: str) -> Task | None:
        name = wildcards.get("collection", "")
        if name == PAPER or stage.across:
            return self.paper().get(stage.path.replace("{collection}", PAPER))
        is_group = stage.groups and self._has(name.split("+"))
        if not (is_group or name in (*self.names, DEMO, "")):
            return None
        place = self.place(self.collection(name))
        if "setting" in wildcards:
            place = replace(place, setting=named_setting(wildcards["setting"]))
        if label := wildcards.get("method"):
            methods = own_methods(label, place.collection.settings.own, None, self._producers)
            method = next((one for one in methods if one.name == label), None)
            if not method or stage.name not in (method.ranking, method.boundaries, method.features):
                return None
            if not self._applies(method, place.collection):
                return None
            place = replace(place, method=method)
        made: Any = place.get(stage.name)
        if "piece" in wildcards:
            position = place.collection.positions.get(wildcards["piece"])
            made = None if position is None else made(position)
        tasks = made.tasks if isinstance(made, Many) else [made]
        return next((one for one in tasks if one and (stage.files or one.path == path)), None)

    def _applies(self, method: Method, collection: Collection) -> bool:
        return not method.file.endswith("/") or bool(self.matrix(method, collection))

    def _has(self, names: Iterable[str]) -> bool:
        return set(names) <= set(self.names)

    def _collection(self, name: str, view: View | None = None) -> Collection:
        """A folder in `data/`, a view of some, a group such as `a+b`, or for "" no pieces."""
        if not name:
            return Collection("", [], self.config.common)
        if name in (*self.names, DEMO):
            self._producers.wait_for(f"{DATA}/{name}")
            return Collection(name, entries_of(name, self.present), self.config.of(name))
        view = view or View(tuple(name.split("+")))
        members = [*map(self.collection, view.collections)]
        entries = [
            replace(entry, id=f"{member.name}/{entry.id}") if len(members) > 1 else entry
            for member in members
            for entry in member.entries
        ]
        settings = members[0].settings.model_copy(update=dict(view.settings))
        return Collection(name, entries, settings, members)
