"""Writing files so that none is seen half written, and reading what a result says of itself."""

import json
import os
import struct
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from isal import isal_zlib

from suppmapp.errors import InputError
from suppmapp.pipeline.engine.task import FORMAT, receipt_folder
from suppmapp.pipeline.engine.zips import unpacked

PARTIAL = ".suppmapp-partial"
DAMAGE: tuple[Any, ...] = (
    OSError,
    EOFError,
    KeyError,
    ValueError,
    RuntimeError,
    zipfile.BadZipFile,
    struct.error,
    zlib.error,
    isal_zlib.error,
)


def write_atomically(path: str, *content: Any) -> None:
    folder = os.path.dirname(path)
    partial = os.path.join(folder, f"{os.urandom(8).hex()}{PARTIAL}")
    if not os.path.isdir(folder):
        os.makedirs(folder, exist_ok=True)
    try:
        with open(partial, "wb") as file:
            file.writelines(content)
        os.replace(partial, path)
    except BaseException as error:
        Path(partial).unlink(missing_ok=True)
        if isinstance(error, OSError):
            error.filename, error.filename2 = path, None
        raise


def written_header(path: str, *, check: bool = False) -> dict[str, Any]:
    """Return the provenance of an artifact or receipt, or of a copy of one; empty for others."""
    try:
        if path.endswith(".json"):
            header = json.loads(Path(path).read_bytes())
        else:
            with zipfile.ZipFile(path) as archive:
                header = json.loads(archive.comment)
                if check:  # by numpy.load's way to read it, and then by ours
                    header = {} if archive.testzip() else header
                    unpacked(Path(path).read_bytes())
    except DAMAGE:
        return {}
    if not isinstance(header, dict) or not {"key", "format"} <= header.keys():
        return {}
    if header["format"] > FORMAT:
        raise InputError("was written by a newer suppmapp; upgrade to use it", path)
    return header


def read_header(path: str) -> dict[str, Any]:
    """The same, but empty too if it is damaged or a copy. So backups are never tidied away."""
    header = written_header(path, check=True)
    return header if header.get("path") == path else {}


def listed_files(receipt: str) -> dict[str, str]:
    """Return the hash of each file that a receipt lists, by path."""
    folder, listed = receipt_folder(receipt), read_header(receipt).get("files", {})
    # Receipts come from colleagues too, and what they list may be deleted.
    return {f"{folder}/{name}": listed[name] for name in listed if "/../" not in f"/{name}/"}


def remove(path: str) -> None:
    """Remove a result, and the folders that this leaves empty."""
    Path(path).unlink(missing_ok=True)
    with suppress(OSError):
        os.removedirs(os.path.dirname(path))
