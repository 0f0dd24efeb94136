"""The artifacts of one collection, and what each is made from."""

import json
import re
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from suppmapp.pipeline.config import Setting, Settings
from suppmapp.pipeline.ledger import Ledger
from suppmapp.pipeline.recipes import Recipes
from suppmapp.pipeline.stages import ALIGNMENT, COMPARISONS, INDEX, PASSAGES, PIECE_STAGES
from suppmapp.pipeline.task import Recipe, Source, Stage, Task, digest
from suppmapp.reading.collection.entries import Entry
from suppmapp.reading.formats import NOTATION_READERS, READERS, mfcc_source

# Above this many pieces, rankings keep only their heads and MaPPs are compared by sketches.
LARGE_COLLECTION = 2000
LARGE_DEPTH = 100

_SETTING = r"s(?P<shingle>[1-9]\d*)-t(?P<threshold>0\.\d+|\d(?:\.\d+)?e-\d+)"
_ARTIFACT = re.compile(rf"(?P<folder>[a-z]+)/(?:{_SETTING}/)?(?P<name>.+)\.npz", re.DOTALL)


def setting_folder(setting: Setting | None) -> str:
    return f"s{setting[0]}-t{setting[1]}/" if setting else ""


def stage_parameters(stage: Stage, settings: Settings, setting: Setting | None) -> dict[str, Any]:
    """The keywords that a stage's function gets."""
    swept = dict(zip(("shingle", "threshold"), setting or (), strict=False))
    options = {"options": getattr(settings, stage.options)} if stage.options else {}
    return options | {name: swept[name] for name in stage.takes}


def gather(recipe: Recipe, path: str, inputs: Mapping[str, Any], **facts: Any) -> Task:
    """Make a task over many pieces."""
    parts = [recipe.key, json.dumps(facts)]
    for name, given in inputs.items():
        parts.append(name)
        parts += [one.key if one else "" for one in (given if isinstance(given, list) else [given])]
    key = digest(" ".join(parts))
    return Task(recipe, path, key, inputs, facts, tolerant=recipe.stage.optional)


class Collection:
    """Makes tasks on demand, so that asking for one piece's result hashes only that piece."""

    def __init__(
        self, name: str, entries: list[Entry], settings: Settings, ledger: Ledger, recipes: Recipes
    ) -> None:
        self.name, self.entries, self.settings = name, entries, settings
        self.folder = f"results/{name}"
        self.ids = [entry.id for entry in entries]
        self.recipes = recipes
        self._ledger = ledger
        self._columns: dict[tuple[str, Setting | None], Callable[[int], Any]] = {}
        self._gathered: dict[str, Task] = {}

    def pieces(self, stage: str, setting: Setting | None = None) -> list[Any]:
        """One task for each piece; None where the stage does not apply to it."""
        return list(map(self._column(stage, setting), range(len(self.entries))))

    def vectors(self, stage: str, setting: Setting | None = None) -> dict[str, Any]:
        """The inputs of a step that needs every piece's vector."""
        if stage == "mapp" and len(self.entries) <= LARGE_COLLECTION:
            return {"pieces": self.pieces(stage, setting)}
        return {"pieces": self.pieces(stage, setting), "index": self.index(stage, setting)}

    def index(self, stage: str, setting: Setting | None = None) -> Task:
        path = f"{self.folder}/index/{setting_folder(setting)}{stage}.npz"
        return self._gather(INDEX, path, {}, lambda: {"pieces": self.pieces(stage, setting)})

    def sweep(self, method: str) -> list[Setting | None]:
        swept = method in COMPARISONS and PIECE_STAGES[COMPARISONS[method].source].swept
        return [*self.settings.sweep] if swept else [None]

    def distances(self, method: str, setting: Setting | None = None) -> Task:
        path = f"{self.folder}/distances/{setting_folder(setting)}{method}.npz"
        aligning = self.settings.alignment
        shortlist = {
            "harmony": aligning.harmony_candidates,
            "structure": aligning.structure_candidates,
        }
        if method == "alignment":
            inputs = {name: self.distances(name) for name in shortlist}
            return self._gather(
                ALIGNMENT, path, shortlist, lambda: {"pieces": self.pieces("chroma"), **inputs}
            )
        how = COMPARISONS[method]
        parameters = stage_parameters(how.stage, self.settings, None)
        if len(self.entries) > LARGE_COLLECTION:
            wanted = self.settings.neighbours, self.settings.mutual_k, shortlist.get(method, 0)
            parameters["depth"] = max(LARGE_DEPTH, *wanted)

        def compared() -> dict[str, Any]:
            if how.indexed or how.source == "mapp":
                return self.vectors(how.source, setting)
            return {"pieces": self.pieces(how.source, setting)}

        return self._gather(how.stage, path, parameters, compared)

    def passages(self) -> Task:
        return self._gather(
            PASSAGES,
            f"{self.folder}/distances/passages.npz",
            {"max_distance": self.settings.alignment.max_distance},
            lambda: {"pieces": self.pieces("chroma"), "ranking": self.distances("alignment")},
        )

    def artifact(self, relative: str) -> Task | None:
        """The task of a path below the collection's results, at whatever setting it names."""
        if not (match := _ARTIFACT.fullmatch(relative)):
            return None
        folder, name = match["folder"], match["name"]
        setting = (int(match["shingle"]), float(match["threshold"])) if match["shingle"] else None
        task = None
        if folder in PIECE_STAGES:
            if not PIECE_STAGES[folder].swept:
                name, setting = relative[len(folder) + 1 : -len(".npz")], None
            if name in self._places and bool(setting) == PIECE_STAGES[folder].swept:
                task = self._column(folder, setting)(self._places[name])
        elif folder == "index" and name in ("fingerprints", "harmony", "profiles", "mapp"):
            task = self.index(name, setting) if bool(setting) == (name == "mapp") else None
        elif folder == "distances" and name == "passages":
            task = self.passages()
        elif folder == "distances" and name in (*COMPARISONS, "alignment"):
            fits = bool(setting) == bool(self.sweep(name)[0])
            task = self.distances(name, setting) if fits else None
        return task if task and task.path == f"{self.folder}/{relative}" else None

    @cached_property
    def _places(self) -> dict[str, int]:
        return {piece: place for place, piece in enumerate(self.ids)}

    def _gather(
        self,
        stage: Stage,
        path: str,
        parameters: dict[str, Any],
        inputs: Callable[[], dict[str, Any]],
    ) -> Task:
        if path not in self._gathered:
            recipe = self.recipes.get(stage, parameters)
            self._gathered[path] = gather(recipe, path, inputs(), ids=self.ids)
        return self._gathered[path]

    def _column(self, name: str, setting: Setting | None) -> Callable[[int], Any]:
        """Return a function from a piece's place to its task at this stage and setting."""
        stage = PIECE_STAGES[name]
        setting = setting if stage.swept else None
        if (name, setting) in self._columns:
            return self._columns[name, setting]
        parameters = stage_parameters(stage, self.settings, setting)
        sources = {
            given: self._column(given.partition(".")[0].rstrip("="), setting)
            for given in stage.inputs
            if given != "form=" or "structure" in self.settings.methods
        }
        common = self.recipes.get(stage, parameters)
        prefix = f"{self.folder}/{name}/{setting_folder(setting)}"
        tolerant = self.settings.skip_unreadable
        made: list[Task | None] = [None] * len(self.entries)

        def task_at(place: int) -> Task | None:
            if made[place]:
                return made[place]
            entry, recipe = self.entries[place], common
            inputs = {given: one for given, column in sources.items() if (one := column(place))}
            if name == "chroma":
                recipe, inputs = self._reading(entry)
            elif name == "sections":
                if not entry.segments:
                    return None
                inputs = {"file": self._source(entry.segments), **inputs}
            elif name == "signatures" and (recording := mfcc_source(entry.path)):
                recipe = self.recipes.get(stage, parameters, *_reader(entry))
                inputs["recording"] = self._source(recording)
            key = digest(recipe.key + " ".join([given.key for given in inputs.values()]))
            path = f"{prefix}{entry.id}.npz"
            made[place] = Task(recipe, path, key, inputs, piece=entry.id, tolerant=tolerant)
            return made[place]

        self._columns[name, setting] = task_at
        return task_at

    def _reading(self, entry: Entry) -> tuple[Recipe, dict[str, Any]]:
        suffix = entry.path.suffix.lower()
        parameters: dict[str, Any] = {"options": self.settings.reading}
        if suffix in NOTATION_READERS:
            parameters = {"repeats": entry.repeats, "tune": entry.tune}
        inputs = {"file": self._source(entry.path)}
        if entry.beats:
            inputs["beats="] = self._source(entry.beats)
        return self.recipes.get(PIECE_STAGES["chroma"], parameters, *_reader(entry)), inputs

    def _source(self, path: Path) -> Source:
        return Source(str(path), self._ledger.digest(str(path)))


def _reader(entry: Entry) -> tuple[str, ...]:
    """The module that reads a piece, if there is one. If not, reading it says so."""
    reader = READERS.get(entry.path.suffix.lower())
    return (reader,) if reader else ()
