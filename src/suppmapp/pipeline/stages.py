"""A rule of `workflow/rules/`, as data."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from suppmapp.options.runs import Setting

_WILDCARDS = {
    "collection": "[^/]+",
    "setting": r"s[1-9]\d*-t(?:0\.\d+|\d(?:\.\d+)?e-\d+)",
    "method": "[^/]+",
    "part": r"\d+",
    "piece": ".+",
}


@dataclass(frozen=True)
class Method:
    """A method, as the config, the tables, the command and the report know it.

    A built-in one is declared by the rule that ranks by it, whose docstring is its description.

    Attributes:
        name: As in the config. A swept method of a user has its parameters too: `mine@window=4`.
        ranking: The rule that ranks a collection.
        boundaries: The rule that finds a piece's boundaries.
        features: The rule whose array of each piece goes to the genre classifiers.
        limit: The largest distance of a version, if the method can tell; a word such as `setting`.
        file: A user's code, or folder of matrices.
        parameters: For each function in that code, the keywords that it gets.
    """

    name: str
    description: str = ""
    ranking: str = ""
    boundaries: str = ""
    features: str = ""
    limit: Any = None
    file: str = ""
    parameters: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class View:
    """Some collections taken as one, with settings on top of the first one's."""

    collections: tuple[str, ...]
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Stage:
    """What a rule reads and writes, and how.

    The attributes from `call` on are reserved names among a rule's `params`. All other `params`
    are keywords of the function.

    Attributes:
        paths: One `.npz`, or else files in one folder, which may have `*` in their names.
        call: The function, as `module:name`.
        code: A module or file that the function loads by name, and that must count in the key.
        wanted: Whether the default target asks for it. Others are made when a rule reads them.
        only: Which pieces it applies to.
        optional: Whether the run goes on if the function refuses its input.
        part_size: With `{part}` in its path, there is a task for at most this many pieces. Their
            number is a power of two, since all work is dealt anew when it changes.
        groups: A config key with lists of collections. It is made for each, into `results/a+b/`.
        across: The collections that a rule of `snakemake paper` reads.
    """

    name: str
    paths: tuple[str, ...]
    inputs: Mapping[int | str, Any]
    keywords: Mapping[str, Any]
    call: str
    code: Any = None
    wanted: Any = False
    only: Any = None
    optional: bool = False
    part_size: int = 500
    groups: str = ""
    across: View | None = None
    method: Method | None = None

    def has(self, wildcard: str) -> bool:
        return f"{{{wildcard}}}" in self.paths[0]

    @cached_property
    def files(self) -> tuple[str, ...]:
        start = self.paths[0].rindex("/") + 1
        return () if self.paths[0].endswith(".npz") else tuple(one[start:] for one in self.paths)

    @cached_property
    def path(self) -> str:
        """Where the key is kept: in the artifact, or in a receipt beside the files."""
        folder = self.paths[0].rpartition("/")[0]
        return f"{folder}/provenance/{self.name}.json" if self.files else self.paths[0]

    def match(self, path: str) -> dict[str, str] | None:
        """Return the wildcards of a path that this stage writes."""
        for known in dict.fromkeys([self.path, *self.paths]):
            # Compiling every rule's patterns would double the time to plan a small run.
            if re.split(r"\{\w+\}|\*", known.split("/", 2)[-1])[0] in path:
                escaped = re.escape(known).replace(r"\*", ".+")
                for name, allowed in _WILDCARDS.items():
                    escaped = escaped.replace(rf"\{{{name}\}}", f"(?P<{name}>{allowed})")
                if found := re.fullmatch(escaped, path, re.DOTALL):
                    return found.groupdict()
        return None


def claimed(stages: Iterable[Stage]) -> str:
    """A pattern for the stages' paths below `results/`. All others are free for users' rules."""
    names: dict[tuple[str, str], set[str]] = defaultdict(set)
    for path in (path for stage in stages for path in stage.paths):
        first, *rest = path.split("/")[1:]
        below = "" if len(rest) < 2 else "/.+" if rest[-1] == "*" else r"/.+\.npz"
        names["[^/]+/" if rest else "", below].add(re.escape(rest[0] if rest else first))
    return "|".join(f"{a}(?:{'|'.join(sorted(own))}){b}" for (a, b), own in names.items())


def paper_collections(stages: Iterable[Stage]) -> list[str]:
    return [*dict.fromkeys(n for one in stages if one.across for n in one.across.collections)]


def setting_name(setting: Setting) -> str:
    return f"s{setting[0]}-t{setting[1]}"


def named_setting(name: str) -> Setting:
    shingle, threshold = name[1:].split("-t")
    return int(shingle), float(threshold)
