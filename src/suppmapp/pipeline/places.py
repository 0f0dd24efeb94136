"""From a stage, at a collection, setting and method, to its tasks."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from suppmapp.options.runs import Setting
from suppmapp.pipeline.engine.task import Function, Many, Recipe, Task, digest, key_of
from suppmapp.pipeline.stages import Method, Stage, setting_name
from suppmapp.pipeline.workspace.config import Settings
from suppmapp.reading.collection.entries import Entry

if TYPE_CHECKING:
    from suppmapp.pipeline.graph import Graph

# Above this many pieces, rankings keep only their heads and MaPPs are compared by sketches.
LARGE_COLLECTION = 2000
LARGE_DEPTH = 100
_OPEN = "\0"  # stands for a piece or part in a path, since no name can hold it

# A value for each piece, by its place. It is lazy, so that asking for one hashes only that piece.
Column = Callable[[int], Any]


@dataclass(frozen=True)
class Given:
    """What a rule says with one of the words in `words.py`. It gets its value at a `Place`."""

    meaning: Callable[..., Any]
    arguments: tuple[Any, ...]

    def __call__(self, _wildcards: Any) -> list[str]:
        """To Snakemake it is an input function without files, since keys decide what is stale."""
        return []


@dataclass(eq=False)
class Collection:
    """A folder of pieces, or a view of its `members`. `guests` of its entries are queries."""

    name: str
    entries: list[Entry]
    settings: Settings
    members: list["Collection"] = field(default_factory=list)
    guests: int = 0
    made: dict[Any, Any] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return len(self.entries) - self.guests

    @property
    def is_large(self) -> bool:
        return self.size > LARGE_COLLECTION

    @cached_property
    def positions(self) -> dict[str, int]:
        return {entry.id: position for position, entry in enumerate(self.entries)}


@dataclass(frozen=True)
class Place:
    graph: "Graph"
    collection: Collection
    setting: Setting
    method: Method | None = None

    def value(self, given: Any) -> Any:
        return given.meaning(self, *given.arguments) if isinstance(given, Given) else given

    def get(self, rule: str) -> Any:
        """Return a rule's task, its `Column` of tasks, or its `Many` parts."""
        stage, collection = self.graph.stages[rule], self.collection
        members = [replace(self, collection=member) for member in collection.members]
        if len(members) == 1 and not stage.files:
            return members[0].get(rule)
        if members and stage.has("piece"):
            return [one for place in members for one in place.listed(place.get(rule))].__getitem__
        path = self.path(rule)
        if (rule, path) not in collection.made:
            setting = self.setting if stage.has("setting") else collection.settings.main_setting
            make = Place._per_piece if stage.has("piece") else Place._gather
            collection.made[rule, path] = make(replace(self, setting=setting), stage, path)
        return collection.made[rule, path]

    def path(self, rule: str) -> str:
        return self.graph.stages[rule].path.format(
            collection=self.collection.name,
            setting=setting_name(self.setting),
            method=self.method and self.method.name,
            piece=_OPEN,
            part=_OPEN,
        )

    def sweep(self, rule: str) -> Iterator["Place"]:
        swept = self.graph.stages[rule].has("setting")
        for setting in self.collection.settings.sweep if swept else [self.setting]:
            yield replace(self, setting=setting)

    def listed(self, value: Any) -> Any:
        """Turn a column into a list."""
        return list(map(value, range(len(self.collection.entries)))) if callable(value) else value

    def whole(self, value: Any) -> Any:
        """Turn columns and lists of tasks, alone or in a dict, into `Many`."""
        if isinstance(value, dict):
            return {name: self.whole(one) for name, one in value.items()}
        if not callable(value):
            return Many(value) if isinstance(value, list) else value
        if value not in (made := self.collection.made):
            made[value] = Many(self.listed(value))
        return made[value]

    def _values(self, givens: Mapping[Any, Any]) -> dict[Any, Any]:
        values = {name: self.value(given) for name, given in givens.items()}
        return {name: value for name, value in values.items() if value is not None}

    def _recipe(self, stage: Stage, parameters: dict[str, Any], code: str | None) -> Recipe:
        call = Function(stage.call)
        return self.graph.recipes.get(stage.name, call, parameters, stage.files, code)

    def _gather(self, stage: Stage, path: str) -> Task | Many:
        inputs, parameters = self.whole(self._values(stage.inputs)), self._values(stage.keywords)
        columns = [name for name, value in parameters.items() if callable(value)]
        facts = {name: self.listed(parameters.pop(name)) for name in columns}
        recipe = self._recipe(stage, parameters, self.value(stage.code))
        key = digest(" ".join([recipe.key, json.dumps(facts, default=str), key_of(inputs)]))
        whole = Task(recipe, path, key, inputs, facts, tolerant=stage.optional)
        if not stage.has("part"):
            return whole
        parts = 1 << ((self.collection.size - 1) // stage.part_size).bit_length()

        def part_of(part: int) -> Task:
            at, own = path.replace(_OPEN, str(part)), {"part": part, "parts": parts}
            return replace(whole, path=at, key=digest(f"{key} {own}"), facts=facts | own)

        return Many([*map(part_of, range(parts))])

    def _per_piece(self, stage: Stage, path: str) -> Column:
        columns, only = self._values(stage.inputs).items(), self.value(stage.only)
        parameters = self._values({**stage.keywords, "code": stage.code})
        varying = {name: one for name, one in parameters.items() if callable(one)}
        entries, tolerant = self.collection.entries, self.collection.settings.skip_unreadable
        before, after = path.split(_OPEN)

        @cache
        def recipe_with(*values: Any) -> Recipe:
            merged = parameters | dict(zip(varying, values, strict=True))
            code = merged.pop("code", None)
            given = {name: value for name, value in merged.items() if value is not None}
            return self._recipe(stage, given, code)

        @cache
        def task_at(place: int) -> Task | None:
            if only and not only(place):
                return None
            recipe = recipe_with(*[one(place) for one in varying.values()] if varying else ())
            inputs, keys, piece = {}, [], entries[place].id
            for name, column in columns:  # comprehensions would be a third of a large plan
                if one := column(place):
                    inputs[name] = one
                    keys.append(one.key)
            key = digest(recipe.key + " ".join(keys))
            return Task(recipe, before + piece + after, key, inputs, {}, piece, tolerant)

        return task_at
