"""What results depend on besides their inputs: parameters, code, data files and libraries.

Code counts by its syntax tree without docstrings, so comments and layout change no key. A module
may list in `__unkeyed__` those of its constants that only choose among things that have keys.
"""

import ast
import json
import os
import re
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from suppmapp.errors import InputError
from suppmapp.pipeline.engine.ledger import CODE, Ledger
from suppmapp.pipeline.engine.task import FORMAT, Function, Recipe, digest

_PACKAGE = "suppmapp"
_SOURCES = str(Path(__file__).parents[3])
_DISTRIBUTIONS = {"sklearn": "scikit-learn", "PIL": "pillow", "yaml": "pyyaml"}
_FILE_NAME = re.compile(r"[\w./ -]*\w")


class Recipes:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._module, self._closure = cache(self._describe), cache(self._follow)

    def get(
        self,
        rule: str,
        function: Function,
        parameters: Mapping[str, Any],
        files: tuple[str, ...] = (),
        code: str | None = None,
    ) -> Recipe:
        """`code` is a module, or the path of a user's file, that the function loads by name."""
        called = [one.name for one in (function, *parameters.values()) if isinstance(one, Function)]
        modules = [name.partition(":")[0] for name in called]
        modules.append(f"{_PACKAGE}.spreadsheets" if files else f"{__package__}.arrays")
        pending = [(_SOURCES, module) for module in modules]
        if code:
            folder, name = os.path.split(code.removesuffix(".py"))
            pending.append((folder or _SOURCES, name))
        hashed, versions = self._closure(*pending)
        provenance = {
            "format": FORMAT,
            "stage": rule,
            "parameters": json.loads(json.dumps(parameters, default=vars)),
            "code": digest(function.name + hashed),
            "versions": versions,
        }
        return Recipe(rule, function, parameters, files, provenance, digest(json.dumps(provenance)))

    def _follow(self, *modules: tuple[str, str]) -> tuple[str, dict[str, str]]:
        """Return a hash of these modules and all that they import, and the libraries' versions."""
        hashes: dict[str, str] = {}
        libraries, seen, pending = set(), set(), [*modules]
        while pending:
            if (entry := pending.pop()) not in seen:
                seen.add(entry)
                own, library, imports = self._module(*entry)
                hashes[entry[1]] = own or hashes.get(entry[1], "")
                libraries.add(library)
                pending += imports
        hashed = digest(" ".join([hashes[name] for name in sorted(hashes) if hashes[name]]))
        return hashed, {name: _version(name) for name in sorted({_PACKAGE, *libraries} - {""})}

    def _describe(self, root: str, module: str) -> tuple[str, str, list[tuple[str, str]]]:
        """Return a module's hash or else its library, and what it imports, as seen from `root`."""
        top = module.partition(".")[0]
        if top == _PACKAGE and root != _SOURCES:
            # The package loads its public names lazily. Its stub says from where.
            stub = self._read(f"{_SOURCES}/{top}/__init__.pyi", top)[1] if module == top else []
            return "", "", [(_SOURCES, name) for name in (module, *stub)]
        if top != _PACKAGE and (root == _SOURCES or not _locate(root, top)):
            return "", "" if top in sys.stdlib_module_names else _DISTRIBUTIONS.get(top, top), []
        if not (path := _locate(root, module)):
            return "", "", []
        parent = module.rpartition(".")[0]
        own, imports, names = self._read(path, module if path.endswith("__.py") else parent)
        data = [self._ledger.digest(file) for file in _data_files(path, names, root != _SOURCES)]
        return " ".join([own, *data]), "", [(root, name) for name in (*imports, parent) if name]

    def _read(self, path: str, package: str) -> Any:
        described = self._ledger.remembered(CODE, path, lambda _: _summary(path, package))
        return json.loads(described) if described else ("", [], [])


def parse(path: str) -> ast.Module:
    try:
        return ast.parse(Path(path).read_bytes(), path)
    except SyntaxError as error:
        raise InputError(f"{type(error).__name__}: {error.msg}", path, error.lineno) from None


def _locate(root: str, module: str) -> str:
    base = f"{root}/{module.replace('.', '/')}"
    paths = f"{base}/__init__.py", f"{base}.py"
    return next(filter(os.path.isfile, paths), paths[0] if os.path.isdir(base) else "")


def _summary(path: str, package: str) -> str:
    """JSON of a file's hash, the modules that it imports, and its strings that may name files."""
    words: list[str] = []
    imports, names = set[str](), set[str]()

    def visit(node: Any) -> None:
        kind = type(node)
        if kind is ast.Expr and type(node.value) is ast.Constant:
            return
        if kind is ast.Constant and isinstance(node.value, str):
            names.add(node.value)
        elif kind is ast.Import:
            imports.update(n for one in node.names for n in (one.name, one.name.split(".")[0]))
        elif kind is ast.ImportFrom:
            base = package.rsplit(".", node.level - 1)[0] if node.level else ""
            module = ".".join(filter(None, (base, node.module)))
            imports.update([module, *(f"{module}.{one.name}" for one in node.names)])
        # Not ast.dump, whose empty fields differ between versions of Python.
        words.append(kind.__name__)
        for field in node._fields:
            if (value := getattr(node, field, None)) is not None and value != []:
                words.append(field)
                for one in value if type(value) is list else (value,):
                    visit(one) if isinstance(one, ast.AST) else words.append(repr(one))
        words.append(")")

    body = parse(path).body
    assigned = {_assigned(one): one for one in body}
    marked: Any = assigned.get("__unkeyed__")
    unkeyed = ast.literal_eval(marked.value) if marked else ()
    for statement in body:
        if _assigned(statement) not in unkeyed:
            visit(statement)
    files = sorted(filter(_FILE_NAME.fullmatch, names))
    return json.dumps([digest(" ".join(words)), sorted(imports), files])


def _assigned(statement: ast.stmt) -> str:
    target = getattr(statement, "targets", [getattr(statement, "target", None)])[0]
    return getattr(target, "id", "")


def _data_files(module: str, names: list[str], in_workspace: bool) -> Iterator[str]:
    """The files and folders beside a module that it names, in whole or by their ending."""
    endings = tuple(name for name in names if "." in name)
    folder = os.path.dirname(module)
    for name in sorted(os.listdir(folder)):
        if name[0] in "._" or name.endswith(".py") or not (name in names or name.endswith(endings)):
            continue
        path = Path(folder, name)
        if path.is_file():
            yield str(path)
        elif not (path / "__init__.py").exists():
            yield from sorted(str(file) for file in path.rglob("[!.]*") if file.is_file())
    if in_workspace:
        yield from (one for one in names if os.path.isfile(one) and not one.endswith(".py"))


@cache
def _version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return "absent"
