"""The one writer and reader of `.npz` artifacts.

A dataclass is stored as one array per field, nested fields as `outer.inner`, and None as nothing.
The archive's comment holds the provenance as JSON.
"""

import dataclasses
import io
import json
import types
import typing
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

import numpy as np
from cachetools import FIFOCache

from suppmapp.pipeline.engine.files import write_atomically
from suppmapp.pipeline.engine.zips import packed, unpacked

# The next stage usually runs in the same worker, and reading would take longer than it does.
_RECENT: Any = FIFOCache(2**27, lambda saved: sum(500 + one.nbytes for one in saved[1].values()))
# Format 1 did not store the type.
_TYPES_IN_FORMAT_1 = {
    "chroma": "Piece",
    "sdm": "Sdm",
    "hierarchies": "Hierarchy",
    "snl": "SnlDiagram",
    "novelty": "Novelty",
    "form": "Form",
    "signatures": "Signature",
    "sections": "Sections",
}


def save(path: str, value: Any, header: Mapping[str, Any]) -> None:
    """Store a public dataclass, a dict of arrays, or one array under the stage's name."""
    if dataclasses.is_dataclass(value):
        header = {**header, "type": type(value).__name__}
        assert _public(header["type"]) is type(value)
        value = vars(value) | {one: getattr(value, one) for one in getattr(value, "STORED_TOO", ())}
    arrays = dict(_flatten(value if isinstance(value, dict) else {header["stage"]: value}, ""))
    arrays = {name: np.asarray(arrays[name], order="C") for name in sorted(arrays)}
    members = ((f"{name}.npy", _npy(array)) for name, array in arrays.items())
    write_atomically(path, *packed(members, json.dumps(header).encode()))
    with suppress(ValueError):  # too large to keep
        _RECENT[path] = header, arrays


def load(path: str, key: str = "") -> Any:
    """Return what `save` was given. With its `key`, a result that was just saved is not read."""
    if (recent := _RECENT.get(path)) and recent[0]["key"] == key:
        header, arrays = recent[0], {name: one.copy() for name, one in recent[1].items()}
    else:
        header, arrays = _read(path)
    stage = header["stage"]
    if kind := _TYPES_IN_FORMAT_1.get(stage) if header["format"] == 1 else header.get("type"):
        return _rebuild(_public(kind), arrays, "")
    return arrays[stage] if list(arrays) == [stage] else arrays


def _read(path: str) -> tuple[dict[str, Any], dict[str, Any]]:
    with open(path, "rb", buffering=0) as file:
        arrays, (members, comment) = {}, unpacked(file.readall())
    for name, content in members.items():
        start = 10 + int.from_bytes(content[8:10], "little")
        shape, _, dtype = _parse_npy_header(bytes(content[8:start]))
        arrays[name[:-4]] = np.ndarray(shape, dtype, content[start:]).copy()
    return json.loads(comment), arrays


def _npy(array: Any) -> bytes:
    """As `numpy.save` writes it, which would take longer than the stages themselves."""
    assert not array.dtype.hasobject
    return b"".join([_npy_header(array.dtype.str, array.shape), array.reshape(-1).view("B").data])


@cache
def _public(name: str) -> Any:
    """Types go by their public names, which outlast a module's move."""
    return getattr(import_module("suppmapp"), name)


@lru_cache(maxsize=4096)
def _npy_header(dtype: str, shape: tuple[int, ...]) -> bytes:
    header = io.BytesIO()
    fields = {"descr": dtype, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(header, fields)
    return header.getvalue()


@lru_cache(maxsize=4096)
def _parse_npy_header(header: bytes) -> Any:
    return np.lib.format.read_array_header_1_0(io.BytesIO(header))


def _flatten(fields: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in fields.items():
        if isinstance(value, dict) or hasattr(value, "__dataclass_fields__"):
            yield from _flatten(
                value if isinstance(value, dict) else vars(value), f"{prefix}{name}."
            )
        elif value is not None:
            yield prefix + name, value


def _rebuild(kind: Any, arrays: Mapping[str, Any], prefix: str) -> Any:
    values = {}
    for field, inner, is_optional in _fields(kind):
        if (array := arrays.get(name := prefix + field)) is not None:
            value = array if array.ndim else array.item()
            values[field] = tuple(array.tolist()) if inner is tuple and array.ndim else value
        elif dataclasses.is_dataclass(inner) and any(one.startswith(f"{name}.") for one in arrays):
            values[field] = _rebuild(inner, arrays, f"{name}.")
        elif is_optional:  # any other field is newer than the file, and keeps its default
            values[field] = None
    return kind(**values)


@cache
def _fields(kind: Any) -> list[tuple[str, Any, bool]]:
    """Each field's name, its type, and whether it may be None."""
    hints, found = typing.get_type_hints(kind), []
    for field in dataclasses.fields(kind):
        hint = hints[field.name]
        options = typing.get_args(hint) if isinstance(hint, types.UnionType) else (hint,)
        is_optional = types.NoneType in typing.get_args(hint)
        found.append((field.name, typing.get_origin(options[0]) or options[0], is_optional))
    return found
