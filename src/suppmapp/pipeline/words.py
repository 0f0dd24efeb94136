"""The words in which rules say what they read and which parameters they take.

Each is written here with the place at which it is asked, and used in a rule without it. A value of
None is left out of the call. A value for each piece is a list, for a rule over a whole collection.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any

from suppmapp.errors import InputError
from suppmapp.options.runs import Run
from suppmapp.pipeline.engine.task import Function, Source, Task, leaves
from suppmapp.pipeline.places import LARGE_DEPTH, Column, Given, Place


class _Word:
    def __init__(self, meaning: Callable[..., Any]) -> None:
        self._meaning = meaning

    def __call__(self, *arguments: Any) -> Given:
        return Given(self.meaning, arguments)

    def meaning(self, place: Place, *arguments: Any) -> Any:
        return self._meaning(place, *arguments)

    def __reduce__(self) -> str:
        return self._meaning.__name__


function = Function


@_Word
def reads(place: Place, rule: str) -> Any:
    """The result of another rule, for the same piece or for all, and at the same setting."""
    return place.get(rule)


@_Word
def setting(place: Place, *keys: str) -> Any:
    """A value of the config, such as `setting("alignment", "max_distance")`."""
    return reduce(getattr, keys, place.collection.settings)


@_Word
def swept(place: Place, name: str) -> Any:
    """The `shingle` or `threshold` in the path, or else the largest in the config."""
    return place.setting[("shingle", "threshold").index(name)]


@_Word
def sheet(place: Place, column: str) -> Column:
    """Each piece's `id`, `work`, `genre` or another field of its `Entry`."""
    entries = place.collection.entries
    return lambda index: getattr(entries[index], column)


@_Word
def piece_file(place: Place, column: str, find: Callable[[Path], Any] | None = None) -> Column:
    """Each piece's `path`, `beats` or `segments` file, or the one that `find` finds for that."""
    path_at, digest = sheet.meaning(place, column), place.graph.ledger.digest

    def source_at(index: int) -> Source | None:
        path = (given := path_at(index)) and (find(given) if find else given)
        return Source(str(path), digest(str(path))) if path else None

    return source_at


@_Word
def by_suffix(place: Place, table: Mapping[str, Any]) -> Column:
    entries = place.collection.entries
    return lambda index: table.get(entries[index].path.suffix.lower())


@_Word
def provided(place: Place, condition: Any, given: Any) -> Any:
    if not callable(holds := place.value(condition)):
        return place.value(given) if holds else None
    value = place.value(given)
    return lambda index: (value(index) if callable(value) else value) if holds(index) else None


@_Word
def of_member(place: Place, index: int, given: Any) -> Any:
    """What a word means in one collection of a group."""
    if len(place.collection.members) != 2:
        raise InputError(f"{place.collection.name} is not two collections, such as new+archive")
    there = replace(place, collection=place.collection.members[index])
    return there.listed(there.value(given))


@_Word
def if_small(place: Place, given: Any) -> Any:
    """What a word means, unless the collection is large."""
    return not place.collection.is_large and place.value(given)


@_Word
def uses(place: Place, *methods: str) -> bool:
    return any(name in place.collection.settings.methods for name in methods)


@_Word
def has_versions(place: Place) -> bool:
    works = Counter(entry.work for entry in place.collection.entries)
    return any(work and count > 1 for work, count in works.items())


@_Word
def has_genres(place: Place) -> bool:
    return len({entry.genre for entry in place.collection.entries} - {""}) > 1


@_Word
def is_large(place: Place) -> bool:
    return place.collection.is_large


@_Word
def ranking_depth(place: Place, *wanted: Any) -> int | None:
    """How many neighbours a ranking keeps, unless it keeps them all."""
    settings = place.collection.settings
    depth = max(LARGE_DEPTH, settings.neighbours, settings.mutual_k, *map(place.value, wanted))
    return depth if place.collection.is_large else None


@_Word
def rankings(place: Place) -> dict[Run, Task]:
    """The ranking of each method in the config, at each of its settings."""
    found = {}
    for method in place.graph.methods(place.collection):
        if rule := method.ranking:
            for there in replace(place, method=method).sweep(rule):
                sweeps = place.graph.stages[rule].has("setting")
                at: tuple[Any, Any] = there.setting if sweeps else (None, None)
                found[Run(method.name, *at, place.value(method.limit))] = there.get(rule)
    return found


@_Word
def of_methods(place: Place, role: str) -> dict[str, Column]:
    """The `boundaries` or `features` of each method in the config that has them."""
    return {
        method.name: replace(place, method=method).get(rule)
        for method in place.graph.methods(place.collection)
        if (rule := getattr(method, role))
    }


@_Word
def descriptions(place: Place) -> list[tuple[Any, ...]]:
    """Each method's name, description, limit and whether it ranks; users' own come last."""
    order = [*place.graph.built_in]
    methods = place.graph.methods(place.collection)
    methods.sort(key=lambda one: order.index(one.name) if one.name in order else len(order))
    return [(m.name, m.description, place.value(m.limit), bool(m.ranking)) for m in methods]


@_Word
def own(place: Place, *keys: str) -> Any:
    """A field of the user's method in the path, or an entry of that field."""
    return reduce(lambda value, key: value.get(key), keys[1:], getattr(place.method, keys[0]))


@_Word
def own_matrix(place: Place) -> Source:
    assert place.method
    path = place.graph.matrix(place.method, place.collection)
    return Source(path, place.graph.ledger.digest(path))


@_Word
def collection_name(place: Place) -> str:
    return place.collection.name


@_Word
def whole_config(place: Place) -> dict[str, Any]:
    return place.collection.settings.model_dump(mode="json", exclude={"skip_unreadable"})


@_Word
def other_tables(place: Place, but: str) -> dict[str, Task]:
    """The tables that the default target makes for this collection."""
    stages = place.graph.wanted(place)
    return {one.name: place.get(one.name) for one in stages if one.files and one.name != but}


@_Word
def libraries(place: Place, *inputs: Any) -> dict[str, str]:
    """The version of each library that these inputs were made with."""
    tasks = (one(0) if callable(one) else one for one in leaves(map(place.value, inputs)))
    return {name: at for one in tasks for name, at in one.recipe.provenance["versions"].items()}


@_Word
def of_collections(place: Place, *rules: str) -> dict[tuple[str, str], Task]:
    """These rules' results for all collections and groups, by their name and the rule."""
    return {
        (there.collection.name, rule): there.get(rule)
        for there, rule in place.graph.goals()
        if rule in rules
    }
