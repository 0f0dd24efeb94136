"""The one writer and reader of `.npz` artifacts.

A dataclass is stored as one array per field, nested fields as `outer.inner`, and None as nothing.
The archive's comment holds the provenance as JSON.
"""

import dataclasses
import io
import json
import pkgutil
import types
import typing
import zipfile
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import Any

import numpy as np

from suppmapp.pipeline.files import write_atomically
from suppmapp.pipeline.task import Stage

_WORTH_COMPRESSING = 1024  # bytes


@cache
def resolve(name: str) -> Any:
    """Import `module:name` from this package."""
    return pkgutil.resolve_name(f"suppmapp.{name}")


def save(path: str, stage: Stage, value: Any, header: Mapping[str, Any]) -> None:
    """Store a dataclass, a dict of arrays, or one array under the stage's name."""
    if not isinstance(value, dict) and not stage.result:
        value = {stage.name: value}
    arrays = dict(_flatten(value, "")) | {name: getattr(value, name) for name in stage.extras}
    buffer = io.BytesIO()
    # numpy.savez_compressed and numpy.load would take longer than the stages themselves.
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(arrays):
            array = np.asarray(arrays[name], order="C")
            assert not array.dtype.hasobject, name
            member = zipfile.ZipInfo(f"{name}.npy")
            if stage.compressed and array.nbytes > _WORTH_COMPRESSING:
                member.compress_type = zipfile.ZIP_DEFLATED
            content = b"".join(
                [_npy_header(array.dtype.str, array.shape), array.reshape(-1).view("B").data]
            )
            archive.writestr(member, content, compresslevel=1)
        archive.comment = json.dumps(header).encode()
    write_atomically(path, buffer.getbuffer())


def read_arrays(path: str, *names: str) -> dict[str, Any]:
    """Return the named arrays, or all."""
    arrays = {}
    with zipfile.ZipFile(path) as archive:
        for name in names or [member.removesuffix(".npy") for member in archive.namelist()]:
            content = archive.read(f"{name}.npy")
            start = content.index(b"\n", 10) + 1
            shape, _, dtype = _parse_npy_header(content[8:start])
            arrays[name] = np.frombuffer(content, dtype, offset=start).reshape(shape).copy()
    return arrays


@lru_cache(maxsize=4096)
def _npy_header(dtype: str, shape: tuple[int, ...]) -> bytes:
    header = io.BytesIO()
    fields = {"descr": dtype, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(header, fields)
    return header.getvalue()


@lru_cache(maxsize=4096)
def _parse_npy_header(header: bytes) -> Any:
    return np.lib.format.read_array_header_1_0(io.BytesIO(header))


def load(path: str, stage: Stage) -> Any:
    """Return what the stage stored."""
    arrays = read_arrays(path)
    if stage.result:
        return _rebuild(resolve(stage.result), arrays, "")
    return arrays[stage.name] if list(arrays) == [stage.name] else arrays


def _flatten(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict) or dataclasses.is_dataclass(value):
        for field, inner in (value if isinstance(value, dict) else vars(value)).items():
            yield from _flatten(inner, f"{name}.{field}".lstrip("."))
    elif value is not None:
        yield name, value


def _rebuild(kind: Any, arrays: Mapping[str, Any], name: str) -> Any:
    if name in arrays:
        array = arrays[name]
        if array.ndim == 0:
            return array.item()
        return tuple(array.tolist()) if typing.get_origin(kind) is tuple else array
    if name and not any(other.startswith(f"{name}.") for other in arrays):
        return None
    if isinstance(kind, types.UnionType):
        kind = typing.get_args(kind)[0]
    return kind(
        **{
            field: _rebuild(hint, arrays, f"{name}.{field}".lstrip("."))
            for field, hint in _fields(kind).items()
        }
    )


@cache
def _fields(kind: Any) -> dict[str, Any]:
    hints = typing.get_type_hints(kind)
    return {field.name: hints[field.name] for field in dataclasses.fields(kind)}
