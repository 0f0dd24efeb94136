"""The config: what each key may hold, and how a collection's own settings combine with the rest."""

import dataclasses
import difflib
import os
from collections.abc import Mapping
from contextlib import chdir
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from suppmapp.errors import InputError
from suppmapp.options.alignment import AlignmentOptions
from suppmapp.options.boundaries import NoveltyOptions
from suppmapp.options.diagram_distance import DiagramDistanceOptions
from suppmapp.options.genre import GenreOptions
from suppmapp.options.mapp import MappOptions
from suppmapp.options.reading import ReadingOptions
from suppmapp.options.repeats import SHINGLE, THRESHOLD
from suppmapp.options.runs import Setting
from suppmapp.options.signature import SignatureOptions
from suppmapp.options.snl import SnlOptions

CONFIG_FILE = "config.yaml"

# One value counts as a list, and the order in which values are typed makes no difference.
_AS_LIST = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
_AS_SET = AfterValidator(lambda values: tuple(sorted(set(values))))
_SOME = Field(min_length=1)
Count = Annotated[int, Field(ge=1, le=1000)]
Threshold = Annotated[float, Field(ge=0, lt=1)]


def _apart(names: tuple[str, str]) -> tuple[str, str]:
    if names[0] == names[1]:
        raise ValueError("must name two different collections")
    return names


class _Checked(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Settings(_Checked):
    """What may differ between collections. config.yaml explains each key."""

    methods: Annotated[tuple[str, ...], _AS_LIST, _SOME, _AS_SET] = (
        "alignment",
        "histogram",
        "mapp",
        "structure",
    )
    shingles: Annotated[tuple[Count, ...], _AS_LIST, _SOME, _AS_SET] = (SHINGLE,)
    thresholds: Annotated[tuple[Threshold, ...], _AS_LIST, _SOME, _AS_SET] = (THRESHOLD,)
    neighbours: Count = 20
    mutual_k: Count = 1
    skip_unreadable: bool = False
    reading: ReadingOptions = ReadingOptions()
    snl: SnlOptions = SnlOptions()
    mapp: MappOptions = MappOptions()
    diagram_distance: DiagramDistanceOptions = DiagramDistanceOptions()
    signature: SignatureOptions = SignatureOptions()
    alignment: AlignmentOptions = AlignmentOptions()
    novelty: NoveltyOptions = NoveltyOptions()
    genre: GenreOptions = GenreOptions()
    own: dict[str, dict[str, Any]] = {}  # users write `mine: {...}` for methods/mine.py

    @property
    def sweep(self) -> list[Setting]:
        return [(shingle, threshold) for shingle in self.shingles for threshold in self.thresholds]

    @property
    def main_setting(self) -> Setting:
        """The setting of the results that do not sweep: boundaries, genre and pictures."""
        return self.shingles[-1], self.thresholds[-1]


class RunOptions(_Checked):
    """The keys that hold for the whole workspace."""

    collections: dict[str, dict[str, Any]] = {}
    genre_across: tuple[Annotated[tuple[str, ...], Field(min_length=2), _AS_SET], ...] = ()
    versions_across: tuple[Annotated[tuple[str, str], AfterValidator(_apart)], ...] = ()
    pieces_per_job: Annotated[int, Field(ge=1)] = 500
    mirrors: dict[str, str] = {}
    user: dict[str, Any] = {}


class Config:
    """A checked config. Overrides, from the command line, beat a collection's own settings."""

    def __init__(self, values: Mapping[str, Any], overrides: Mapping[str, Any] = {}) -> None:
        self.values = _merged(values, overrides)
        merged = dict(self.values)
        shared = {key: merged.pop(key) for key in RunOptions.model_fields if key in merged}
        if isinstance(shared.get("collections"), dict):  # a folder named 2024 is a number to YAML
            shared["collections"] = {str(key): own for key, own in shared["collections"].items()}
        self.run = _checked(RunOptions, {k: v for k, v in shared.items() if v is not None}, "")
        self.common = _checked(Settings, merged, "")
        forced = {key: value for key, value in overrides.items() if key not in shared}
        self._own = {
            name: _checked(Settings, _merged(_merged(merged, own), forced), f"collections.{name}.")
            for name, own in self.run.collections.items()
        }

    def of(self, collection: str) -> Settings:
        return self._own.get(collection, self.common)

    @property
    def named_collections(self) -> list[str]:
        groups = *self.run.genre_across, *self.run.versions_across
        return [*self.run.collections, *(name for one in groups for name in one)]


def settings_for(file: Path) -> Settings:
    """Those of the workspace that we are in, and of the file's collection; or else the defaults."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        snakefile, config = folder / "Snakefile", folder / CONFIG_FILE
        if config.is_file() and snakefile.is_file() and b"suppmapp" in snakefile.read_bytes():
            collection = os.path.relpath(file, folder / "data").partition(os.sep)[0]
            with chdir(folder):
                return Config(read_config_file()).of(collection)
    return Settings()


def read_config_file(path: str = CONFIG_FILE) -> dict[str, Any]:
    try:
        values = yaml.load(Path(path).read_bytes(), _SingleKeys) or {}
    except FileNotFoundError:
        raise InputError("not found; run this in a workspace (see `suppmapp init`)", path) from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise InputError(str(error.problem), path, line) from None
    except yaml.YAMLError:
        raise InputError("is not UTF-8 text", path) from None
    if not isinstance(values, dict):
        raise InputError("must hold lines like `key: value`", path)
    return values


class _SingleKeys(yaml.SafeLoader):
    """Refuses a key that is given twice, of which YAML loaders silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                problem = f"`{key.value}` is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def _merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in over.items():
        nested = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = _merged(merged[key], value) if nested else value
    return merged


def _checked(model: Any, values: dict[str, Any], prefix: str) -> Any:
    if model is Settings:
        others = [key for key in values if key not in model.model_fields]
        own = {key: values[key] or {} for key in others if Path(f"methods/{key}.py").exists()}
        values = {key: values[key] for key in values if key not in own} | {"own": own}
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems: dict[str, str] = {}
        for found in error.errors():
            keys = [part for part in found["loc"][:2] if isinstance(part, str) and part != "own"]
            if found["type"] != "too_short" or not found["input"]:
                problems.setdefault(prefix + ".".join(keys), _explain(found, keys))
        lines = "".join(f"\n  {key}: {problem}" for key, problem in problems.items())
        raise InputError(f"{CONFIG_FILE} or --config has a mistake:{lines}") from None


def _explain(found: Any, keys: list[str]) -> str:
    if found["type"] not in ("extra_forbidden", "unexpected_keyword_argument"):
        given = "" if isinstance(found["input"], dict) else f" (found {found['input']!r})"
        return found["msg"].removeprefix("Value error, ") + given
    known = [*Settings.model_fields, *RunOptions.model_fields]
    if len(keys) > 1:
        known = [field.name for field in dataclasses.fields(Settings.model_fields[keys[0]].default)]
    close = difflib.get_close_matches(keys[-1], known, n=1)
    return f"unknown key; did you mean `{close[0]}`?" if close else f"unknown key; use {known}"
