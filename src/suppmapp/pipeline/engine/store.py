"""Writing a task's result without destroying anything that the workflow did not write."""

import hashlib
import json
import os
import re
import shutil
import zipfile
from fnmatch import translate
from itertools import count
from typing import Any

from suppmapp.errors import InputError
from suppmapp.pipeline.engine import arrays
from suppmapp.pipeline.engine.files import listed_files, remove, write_atomically, written_header
from suppmapp.pipeline.engine.ledger import HASH, Ledger
from suppmapp.pipeline.engine.task import RESCUED, Task, receipt_folder


def store(task: Task, value: Any, ledger: Ledger | None = None) -> None:
    """The `ledger` saves reading the files that are there, and learns of the new ones."""
    header = {**task.recipe.provenance, "path": task.path, "key": task.key}
    if task.recipe.files:
        contents = value if isinstance(value, dict) else {task.recipe.files[0]: value}
        encoded = {name: _as_bytes(one) for name, one in contents.items()}
        _store_files(task, encoded, header, ledger or Ledger())
        return
    path = task.root + task.path
    if os.path.lexists(path) and not written_header(path):
        if zipfile.is_zipfile(path):
            raise _not_ours(path)
        _rescue(path)
    arrays.save(path, value, header)


def _as_bytes(content: Any) -> bytes:
    if not isinstance(content, str | bytes):
        from suppmapp.spreadsheets import to_csv  # pandas is slow to import

        content = to_csv(content)
    return content.encode() if isinstance(content, str) else content


def _store_files(task: Task, contents: dict[str, bytes], header: Any, ledger: Ledger) -> None:
    folder, receipt = receipt_folder(task.path), written_header(task.path)
    assert all(map(re.compile("|".join(map(translate, task.recipe.files))).match, contents))
    hashes = {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}
    found = {name: ledger.digest(f"{folder}/{name}") for name in contents}
    changed = [name for name in contents if found[name] != hashes[name]]
    edited = []
    for name in changed:
        known = {receipt.get(listing, {}).get(name) for listing in ("files", "coming")} - {None}
        if os.path.lexists(path := f"{folder}/{name}") and found[name] not in known:
            if not known:
                raise _not_ours(path)
            edited.append(path)
    for path in edited:
        _rescue(path)
    for path, listed in listed_files(task.path).items():
        if path[len(folder) + 1 :] not in contents and ledger.digest(path) == listed:
            remove(path)
    if changed:  # so that a run that is killed halfway still knows its own files
        here = {name: one for name, one in found.items() if one}
        coming = {name: hashes[name] for name in changed}
        _write_receipt(header | {"key": "unfinished", "files": here, "coming": coming}, None)
    for name in changed:
        write_atomically(f"{folder}/{name}", contents[name])
        ledger.note(HASH, f"{folder}/{name}", hashes[name])
    _write_receipt(header | {"files": hashes})


def _write_receipt(header: dict[str, Any], indent: int | None = 2) -> None:
    write_atomically(header["path"], json.dumps(header, indent=indent).encode() + b"\n")


def _not_ours(path: str) -> InputError:
    return InputError("was not written by the workflow, which needs this name; move it", path)


def _rescue(path: str) -> None:
    """Keep a result that was changed after it was written: somebody may have corrected it."""
    stem, suffix = os.path.splitext(f"{RESCUED}/{path.partition('/')[2]}")
    names = (f"{stem}.{number}{suffix}" if number else stem + suffix for number in count())
    os.makedirs(os.path.dirname(stem), exist_ok=True)
    shutil.move(path, next(name for name in names if not os.path.lexists(name)))
