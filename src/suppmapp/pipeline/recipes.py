"""What a stage's results depend on besides their inputs: parameters, code and libraries."""

import ast
import dataclasses
import json
import os
import sys
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from suppmapp.pipeline.ledger import Ledger
from suppmapp.pipeline.task import FORMAT, Recipe, Stage, digest, file_digest

_PACKAGE = Path(__file__).parents[1]
_DISTRIBUTIONS = {"sklearn": "scikit-learn", "PIL": "pillow", "yaml": "pyyaml"}


class Recipes:
    """Makes recipes, each once."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._made: dict[Any, Recipe] = {}
        self._modules: dict[str, list[str]] = {}

    def get(self, stage: Stage, parameters: dict[str, Any], *modules: str) -> Recipe:
        """`modules` are those that the stage imports by name, such as a piece's reader."""
        identity = stage.name, stage.function, *modules, *parameters.items()
        if identity not in self._made:
            roots = [f"suppmapp.{stage.function.partition(':')[0]}", *modules]
            code, libraries = self._closure([*roots, "suppmapp.pipeline.artifacts"])
            code += [
                self._ledger.digest(str(path))
                for pattern in stage.assets
                for path in sorted(_PACKAGE.glob(pattern))
            ]
            provenance = {
                "format": FORMAT,
                "stage": stage.name,
                "parameters": json.loads(json.dumps(parameters, default=dataclasses.asdict)),
                "code": digest(" ".join([repr(stage), *code])),
                "versions": {name: _version(name) for name in sorted({"suppmapp", *libraries})},
            }
            key = digest(json.dumps(provenance))
            self._made[identity] = Recipe(stage, parameters, provenance, key)
        return self._made[identity]

    def _closure(self, pending: list[str]) -> tuple[list[str], set[str]]:
        """Return the hashes of our modules that these import, and the libraries that those use."""
        hashes, libraries = {}, set()
        while pending:
            module = pending.pop()
            top = module.partition(".")[0]
            if top != "suppmapp":
                libraries.add(_DISTRIBUTIONS.get(top, top))
            elif module not in hashes and (described := self._describe(module)):
                hashes[module] = described[0]
                pending += [*described[1:], module.rpartition(".")[0] or module]
        return [hashes[module] for module in sorted(hashes)], libraries

    def _describe(self, module: str) -> list[str]:
        if module not in self._modules:
            path = os.path.join(_PACKAGE.parent, *module.split("."))
            path += "/__init__.py" if os.path.isdir(path) else ".py"
            self._modules[module] = self._ledger.remembered(path, _hash_and_imports).split()
        return self._modules[module]


def _hash_and_imports(path: str) -> str:
    names = set()
    for node in ast.walk(ast.parse(Path(path).read_bytes())):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module:
            names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    imports = [name for name in names if name.partition(".")[0] not in sys.stdlib_module_names]
    return " ".join([file_digest(path), *sorted(imports)])


@cache
def _version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return "absent"
