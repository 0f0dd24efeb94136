"""Users' methods in `methods/`, as far as they can be known without running their code."""

import ast
import os
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cache
from itertools import product
from typing import Any
from urllib.parse import parse_qsl, quote

from suppmapp.errors import InputError
from suppmapp.pipeline.engine.keys import parse
from suppmapp.pipeline.stages import Method
from suppmapp.pipeline.workspace.collections import Producers
from suppmapp.pipeline.workspace.config import CONFIG_FILE

FOLDER = "methods"
_NAME = re.compile(r"\w[\w-]*")
_FUNCTIONS = "represent", "distance", "boundaries"
_ANY = "**"


def own_methods(
    label: str,
    config: Mapping[str, Mapping[str, Any]],
    built_in: Collection[str] | None,
    producers: Producers,
) -> list[Method]:
    """Return a user's method for each combination of its parameters, or none for a built-in one.

    A label such as `mine@window=4` fixes those parameters. Without `built_in`, an unknown name
    gives no method, where it would be an error.
    """
    name, _, fixed = label.partition("@")
    file, folder = f"{FOLDER}/{name}.py", f"{FOLDER}/{name}/"
    is_code = _NAME.fullmatch(name) and os.path.isfile(file)
    if built_in and name in built_in:
        if is_code:
            raise InputError(f"rename this file: {name} is a built-in method", file)
        return []
    if is_code:
        given = {key: [value] for key, value in parse_qsl(fixed, separator=",")}
        return _variants(name, file, {**config.get(name, {}), **given}, given)
    if _NAME.fullmatch(label) and (os.path.isdir(folder) or producers.writes_in(folder)):
        return [Method(name, f"Distances from {folder}.", "rank_matrix", file=folder)]
    if built_in:
        cause = f"must be one of {', '.join(built_in)}, or your own in {file} (found {label!r})"
        raise InputError(f"{CONFIG_FILE} or --config has a mistake:\n  methods: {cause}")
    return []


def _variants(name: str, file: str, values: dict[str, Any], named: Collection[str]) -> list[Method]:
    description, takes = _inspect(file)
    takes = {one: set(values) if _ANY in names else names for one, names in takes.items()}
    if unknown := set(values).difference(*takes.values()):
        raise InputError(f"no function here takes `{min(unknown)}`, which the config sets", file)
    lists = {key: one if isinstance(one, list) else [one] for key, one in sorted(values.items())}
    if empty := [key for key in lists if not lists[key]]:
        raise InputError(f"{name}.{empty[0]} is an empty list, so nothing would run", CONFIG_FILE)
    swept = [key for key in lists if len(lists[key]) > 1 or key in named]
    methods = {}
    for combination in product(*lists.values()):
        chosen = dict(zip(lists, map(_typed, combination), strict=True))
        words = ",".join(f"{key}={quote(str(chosen[key]), safe='')}" for key in swept)
        methods[words] = Method(
            f"{name}@{words}" if words else name,
            description,
            ranking="rank_own" if "represent" in takes else "",
            boundaries="own_boundaries" if "boundaries" in takes else "",
            features="represent" if "represent" in takes else "",
            file=file,
            parameters={
                one: {key: chosen[key] for key in chosen if key in takes[one]} for one in takes
            },
        )
    return list(methods.values())


@cache
def _inspect(file: str) -> tuple[str, dict[str, set[str]]]:
    """Return a file's description, and the names of the arguments of each function of ours."""
    tree, takes = parse(file), {}
    for node in ast.walk(tree):
        name = getattr(node, "asname", None) or getattr(node, "name", getattr(node, "id", None))
        if isinstance(node, ast.FunctionDef) and node in tree.body and name in _FUNCTIONS:
            takes[node.name] = {one.arg for one in (*node.args.args[1:], *node.args.kwonlyargs)}
            takes[node.name] |= {_ANY} if node.args.kwarg else set()
        elif name in _FUNCTIONS and (isinstance(node, ast.alias) or _is_set(node, tree)):
            takes.setdefault(str(name), set())
    if not takes.keys() - {"distance"}:
        raise InputError("must define `represent(piece)` or `boundaries(piece)`", file)
    return " ".join((ast.get_docstring(tree) or f"From {file}.").split("\n\n")[0].split()), takes


def _is_set(node: ast.AST, tree: ast.Module) -> bool:
    return any(node in getattr(statement, "targets", ()) for statement in tree.body)


def _typed(value: Any) -> Any:
    """`--config` and paths give numbers as text."""
    if isinstance(value, str):
        with suppress(ValueError, SyntaxError):
            return ast.literal_eval(value.title() if value in ("true", "false") else value)
    return value
