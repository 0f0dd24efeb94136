"""The tasks of the workspace in the current folder: all that are wanted, or one by its path."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from suppmapp.errors import InputError
from suppmapp.pipeline.engine.files import read_header
from suppmapp.pipeline.engine.keys import Recipes
from suppmapp.pipeline.engine.ledger import Ledger
from suppmapp.pipeline.engine.task import Task, receipt_folder, with_inputs
from suppmapp.pipeline.places import Collection, Place
from suppmapp.pipeline.stages import Method, Stage, View, named_setting
from suppmapp.pipeline.workspace.collections import DATA, Producers, collection_names, entries_of
from suppmapp.pipeline.workspace.config import CONFIG_FILE, Config
from suppmapp.pipeline.workspace.demo import DEMO
from suppmapp.pipeline.workspace.methods import own_methods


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
        self.collection, self._view = cache(self._collection), cache(self._make_view)
        self._positions = cache(_positions)
        self._views = [stage for stage in stages.values() if stage.across]
        viewed = {name for one in self._views if one.across for name in one.across.collections}
        for name in config.named_collections:
            if name not in (*self.names, DEMO, *viewed):
                cause = f"names the collection {name!r}, which is not in data/"
                raise InputError(cause, CONFIG_FILE)

    def place(self, collection: Collection, method: Method | None = None) -> Place:
        return Place(self, collection, collection.settings.main_setting, method)

    def methods(self, collection: Collection) -> list[Method]:
        """Those in the config, without any that has no matrix for this collection."""
        found = [
            one for name in collection.settings.methods for one in self.named(name, collection)
        ]
        return [one for one in found if not one.file.endswith("/") or self.matrix(one, collection)]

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
                if self._can_view(names):
                    yield self.place(self._view("+".join(names), View(names))), stage.name

    def everything(self, *, with_views: bool) -> dict[str, Task]:
        """The tasks of the default target, by path."""
        nowhere = self.place(Collection("", [], self.config.common))
        fixed = [one.name for one in self.stages.values() if not one.has("collection")]
        goals = [nowhere.get(rule) for rule in fixed if self.stages[rule].wanted]
        for place, rule in self.goals():
            made = place.listed(place.get(rule))
            goals += filter(None, made) if isinstance(made, list) else [made]
        # Once asked for, the paper's results are kept up to date like any others.
        if with_views and any(os.path.exists(one.path) for one in self._views):
            goals += self.of_views()
        return with_inputs(goals)

    def of_views(self) -> list[Task]:
        """The tasks of the rules with a fixed folder, as far as their collections are there."""
        return [
            self.place(self._view(stage.path.split("/")[1], stage.across)).get(stage.name)
            for stage in self._views
            if stage.across and self._can_view(stage.across.collections)
        ]

    def task_for(self, path: str) -> Task | None:
        """The task that writes a path under `results/`, at whatever setting the path names."""
        for stage in self.stages.values():
            if (found := stage.match(path)) is not None and (task := self._at(stage, found, path)):
                return task
        return None

    def is_absent(self, path: str) -> bool:
        """Whether a result is of a collection, or of a user's method, that is not here."""
        for stage in self.stages.values():
            if (found := stage.match(path)) is not None:
                name, method = found.get("collection", ""), found.get("method", "")
                if stage.across or any(name == one.path.split("/")[1] for one in self._views):
                    return not self.task_for(path)
                if name and name not in self.names and not self._can_view(name.split("+")):
                    return True
                if method and read_header(path).get("stage") == stage.name:
                    is_code = os.path.exists(f"methods/{method.partition('@')[0]}.py")
                    return not (is_code or self.task_for(path))
        return False

    def _at(self, stage: Stage, wildcards: dict[str, str], path: str) -> Task | None:
        name = wildcards.get("collection", "")
        if name in (*self.names, DEMO):
            collection = self.collection(name)
        elif stage.groups and self._can_view(names := tuple(name.split("+"))):
            collection = self._view(name, View(names))
        elif name or stage.across:
            tasks = with_inputs(self.of_views()).values() if "+" not in name else []
            ours = (one for one in tasks if one.recipe.rule == stage.name and one.recipe.files)
            return next((one for one in ours if path.startswith(_folder(one))), None)
        else:
            collection = Collection("", [], self.config.common)
        place = self.place(collection)
        if "setting" in wildcards:
            place = replace(place, setting=named_setting(wildcards["setting"]))
        if label := wildcards.get("method"):
            methods = own_methods(label, collection.settings.own, None, self._producers)
            method = next((one for one in methods if one.name == label), None)
            if not method or stage.name not in (method.ranking, method.boundaries, method.features):
                return None
            if method.file.endswith("/") and not self.matrix(method, collection):
                return None
            place = replace(place, method=method)
        made: Any = place.get(stage.name)
        if "piece" in wildcards:
            position = self._positions(collection).get(wildcards["piece"])
            made = None if position is None else made(position)
        tasks = made if isinstance(made, list) else [made]
        return next((one for one in tasks if one and (stage.files or one.path == path)), None)

    def _can_view(self, names: Sequence[str]) -> bool:
        return set(names) <= set(self.names)

    def _collection(self, name: str) -> Collection:
        self._producers.wait_for(f"{DATA}/{name}")
        return Collection(name, entries_of(name, self.present), self.config.of(name))

    def _make_view(self, name: str, view: View) -> Collection:
        members = [*map(self.collection, view.collections)]
        entries = [
            replace(entry, id=f"{member.name}/{entry.id}") if len(members) > 1 else entry
            for member in members
            for entry in member.entries
        ]
        settings = members[0].settings.model_copy(update=dict(view.settings))
        return Collection(name, entries, settings, members)


def _positions(collection: Collection) -> dict[str, int]:
    return {entry.id: position for position, entry in enumerate(collection.entries)}


def _folder(task: Task) -> str:
    return f"{receipt_folder(task.path)}/"
