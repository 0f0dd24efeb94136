"""The pieces of a collection: a folder, with or without `pieces.csv`.

Every run starts here, so this imports little, and late, and works on strings where it can.
"""

import os
import posixpath
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path

from suppmapp.errors import InputError
from suppmapp.reading.collection.links import refuse_dangling, refuse_foreign_name
from suppmapp.reading.collection.sheet import SHEET_NAME, read_sheet
from suppmapp.reading.text import read_text

MAX_NAME_BYTES = 255 - len(".npz")
MAX_ID_BYTES = 800
UNFIT_CHARACTER = re.compile(r"[\x00-\x1f\ud800-\udfff]")


@dataclass(frozen=True)
class Entry:
    """One piece of a collection. Its artifacts are named `<id>.npz`; an id may hold slashes."""

    id: str
    path: Path
    work: str = ""
    genre: str = ""
    repeats: str = "play"
    beats: Path | None = None
    segments: Path | None = None
    tune: str | None = None
    title: str = ""


def list_entries(folder: Path) -> list[Entry]:
    """Return the pieces of a collection, sorted by id, with paths under `folder` as given."""
    refuse_dangling(folder)
    refuse_foreign_name(folder.name, folder)
    if not folder.is_dir():
        raise InputError("no such folder", folder)
    sheet = _find_sheet(folder)
    entries: dict[str, tuple[Entry, int | None]] = {}
    for line, listed in _from_sheet(sheet) if sheet else _from_layout(folder):
        for entry in _one_per_tune(listed):
            key = unicodedata.normalize("NFC", entry.id).casefold()
            fault = _id_fault(entry.id)
            if key in entries:
                fault = _clash(entry, *entries[key])
            if fault:
                refuse_foreign_name(entry.id, entry.path)
                raise InputError(f"the id {entry.id!r} {fault}", sheet or folder, line)
            entries[key] = entry, line
    return sorted((entry for entry, _ in entries.values()), key=attrgetter("id"))


def _find_sheet(folder: Path) -> Path | None:
    names = (SHEET_NAME, SHEET_NAME.capitalize(), SHEET_NAME.upper(), "pieces.CSV")
    if sheet := next((folder / name for name in names if os.path.lexists(folder / name)), None):
        refuse_dangling(sheet)
        return sheet
    for suffix in (".xlsx", ".xls", ".ods", ".numbers", ".tsv", ".csv.txt"):
        if (other := folder / f"pieces{suffix}").exists():
            raise InputError(f'save this as {SHEET_NAME} ("CSV UTF-8") for it to be used', other)
    return None


def _from_layout(folder: Path) -> Iterator[tuple[int | None, Entry]]:
    from suppmapp.reading.collection.scan import scan

    for file, name, work, beats, segments in scan(folder):
        beat_path = folder / beats if beats else None
        segment_path = folder / segments if segments else None
        yield None, Entry(name, folder / file, work, beats=beat_path, segments=segment_path)


def _from_sheet(sheet: Path) -> Iterator[tuple[int | None, Entry]]:
    folder = sheet.parent
    prefix = f"{folder}/"

    def locate(name: str, line: int) -> Path:
        if _leads_out(name):
            cause = f"{name!r} is outside the collection; copy or link it into {folder}"
            raise InputError(cause, sheet, line)
        if os.path.isfile(prefix + name):  # noqa: PTH113 (several times quicker than pathlib)
            return folder / name
        # A Mac stores accents as separate characters, and a spreadsheet does not.
        for form in ("NFC", "NFD"):
            if os.path.isfile(prefix + (spelling := unicodedata.normalize(form, name))):  # noqa: PTH113
                return folder / spelling
        refuse_dangling(folder / name)
        if os.path.isfile(latin := os.fsencode(prefix) + name.encode("latin-1", "replace")):  # noqa: PTH113
            refuse_foreign_name(os.fsdecode(latin), Path(os.fsdecode(latin)))
        raise InputError(f"there is no file {name!r} in {folder}", sheet, line)

    for line, (file, name, work, genre, repeats, beats, segments, tune, title) in read_sheet(sheet):
        if not file:
            raise InputError("the `file` cell is empty", sheet, line)
        if repeats.lower() not in ("", "play", "skip"):
            raise InputError(f"`repeats` must be play or skip, not {repeats!r}", sheet, line)
        file = _tidy(file)
        if tune and not file.lower().endswith(".abc"):
            raise InputError(f"`tune` is for ABC files, and {file!r} is not one", sheet, line)
        analysis = f"{file.rpartition('.')[0]}.form.csv"
        if not segments and os.path.isfile(prefix + analysis):  # noqa: PTH113
            segments = analysis
        entry = Entry(
            name.replace("\\", "/") or (f"{file}#{tune}" if tune else file),
            locate(file, line),
            unicodedata.normalize("NFC", work),
            unicodedata.normalize("NFC", genre),
            repeats.lower() or "play",
            locate(_tidy(beats), line) if beats else None,
            locate(_tidy(segments), line) if segments else None,
            tune or None,
            title,
        )
        yield line, entry


def _tidy(name: str) -> str:
    return posixpath.normpath(name.replace("\\", "/"))


def _one_per_tune(entry: Entry) -> list[Entry]:
    """Split an ABC file that holds several tunes."""
    if entry.tune is not None or not entry.path.name.lower().endswith(".abc"):
        return [entry]
    from suppmapp.reading.notation.abc.book import tune_starts

    try:
        tunes = tune_starts(read_text(entry.path, errors="replace"))
    except InputError:
        # The reader reports it with the other unreadable files.
        return [entry]
    if len(tunes) < 2:
        return [entry]
    return [replace(entry, id=f"{entry.id}#{tune}", tune=tune) for tune in tunes]


def _leads_out(name: str) -> bool:
    return name[0] == "/" or name[1:3] == ":/" or "/../" in f"/{name}/"


def _id_fault(name: str) -> str:
    if _leads_out(name):
        return "leads out of the results folder"
    padded = f"/{name}/"
    if "//" in padded or "/./" in padded or ".npz/" in name or UNFIT_CHARACTER.search(name):
        return "cannot be a file name"
    encoded = name.encode()
    if len(encoded) > MAX_NAME_BYTES and (
        len(encoded) > MAX_ID_BYTES or max(map(len, encoded.split(b"/"))) > MAX_NAME_BYTES
    ):
        return (
            f"is too long: the limits are {MAX_NAME_BYTES} bytes a name and {MAX_ID_BYTES} in all"
        )
    return ""


def _clash(entry: Entry, earlier: Entry, line: int | None) -> str:
    where = f" on line {line}" if line else ""
    if entry.id == earlier.id:
        return f"is already used{where}; give each row its own `id`"
    return f"and {earlier.id!r}{where} would be one file name on Windows and macOS; rename one"
