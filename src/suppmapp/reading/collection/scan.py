"""What a folder without a sheet holds: pieces, and the annotations beside them.

Standard library only. Names are relative to the folder, with forward slashes.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from suppmapp.errors import InputError
from suppmapp.reading.collection.links import refuse_dangling
from suppmapp.reading.collection.sheet import SHEET_NAME
from suppmapp.reading.collection.strays import is_stray
from suppmapp.reading.formats import NOTATION_READERS, READERS

SYSTEM_FOLDERS = {"__MACOSX", "__pycache__", "$RECYCLE.BIN", "System Volume Information", "@eaDir"}
TEXT_SUFFIXES = {".txt", ".csv", ".tsv", ".lab", ".beats", ".segments", ".jams"}
# `_annotations.txt` is how the ASAP data set names its beats.
SIDE_FILE = re.compile(
    r"(.+)[._ -](?:(beats?|annotations(?=\.txt))|segments?|sections?|form|jams)"
    r"(?:\.(?:txt|csv|tsv|lab))?",
    re.IGNORECASE,
)
CHORD_MARKER = re.compile(r"[._ -]chords?$", re.IGNORECASE)
# A bare letter may be a chord or a section, so it is no evidence.
CHORD_LINE = re.compile(
    rb"[\s,;\"](N|[A-G][#b]?(:\S+|m|(-?7|m[679]|maj|min\d?\b|dim|sus|[m(]?add|6/9)\S*))\"?\s*$",
    re.M,
)
DATACOS_FILE = re.compile(r"(?:^|/)(W_\d+)(?:_[a-z]+)?/(P_\d+)(?:_([a-z]+))?\.h5$")
# In order of preference. The single-file edition, which holds every feature, has no suffix.
DATACOS_FEATURES = (None, "crema", "hpcp", "cens", "mfcc")


class Found(NamedTuple):
    """A piece's file, and what the folder's layout says about it."""

    file: str
    id: str
    work: str = ""
    beats: str = ""
    segments: str = ""


def scan(folder: Path) -> list[Found]:
    """Return the pieces below a folder."""
    music, texts, performances = [], [], []
    for name in sorted(_walk(os.fspath(folder), "", (os.path.realpath(folder),))):
        suffix = name[name.rfind(".") :].lower()
        if suffix in TEXT_SUFFIXES:
            texts.append(name)
        elif suffix == ".h5" and (match := DATACOS_FILE.search(name)):
            performances.append(match)
        elif suffix in READERS and (suffix != ".xml" or _is_piece(name, folder)):
            music.append(name)
    return _with_annotations(music, texts, folder) + _datacos_pieces(performances)


def _walk(directory: str, prefix: str, ancestors: tuple[str, ...]) -> Iterator[str]:
    """Yield the files that are not hidden or the system's, following links but not in circles."""
    try:
        with os.scandir(directory) as listing:
            children = [child for child in listing if not child.name.startswith((".", "~$"))]
        for child in children:
            if child.is_symlink() and not os.path.exists(child):  # noqa: PTH110
                refuse_dangling(Path(child))
            if not child.is_dir():
                yield prefix + child.name
            elif child.name not in SYSTEM_FOLDERS:
                real = f"{ancestors[-1]}{os.sep}{child.name}"
                real = os.path.realpath(real) if child.is_symlink() else real
                if real not in ancestors:
                    yield from _walk(child.path, f"{prefix}{child.name}/", (*ancestors, real))
    except OSError as error:
        raise InputError(f"cannot be listed: {error.strerror}", directory) from error


def _is_piece(name: str, folder: Path) -> bool:
    lower = name.lower()
    if lower.rpartition("/")[2] == SHEET_NAME:
        return False
    return lower.endswith(".lab") or not is_stray(folder / name)


def _stem(name: str) -> str:
    stem = name.rpartition(".")[0]
    return CHORD_MARKER.sub("", stem) if name[-4:].lower() == ".lab" else stem


def _with_annotations(music: list[str], texts: list[str], folder: Path) -> list[Found]:
    """Sort text files into pieces and annotations, and give each piece those with its name."""
    music_stems = set(map(_stem, music)) if texts else set()
    readable = {name for name in texts if name[name.rfind(".") :].lower() in READERS}
    owners = music_stems | set(map(_stem, readable)) | readable | set(music)
    pieces = list(music)
    beats: dict[str, str] = {}
    segments: dict[str, str] = {}
    unmarked: dict[str, str] = {}
    for name in texts:
        stem = _stem(name)
        if (side := SIDE_FILE.fullmatch(name)) and side[1] in owners:
            (beats if side[2] else segments).setdefault(side[1], name)
        elif (
            name.lower().endswith(".lab")
            and (stem in music_stems or stem.rpartition(".")[0] in music_stems)
            and not _holds_chords(folder / name)
        ):
            unmarked[stem] = name
        elif name in readable and _is_piece(name, folder):
            pieces.append(name)
    segments = unmarked | segments
    if not beats and not segments:
        return [Found(name, name) for name in pieces]

    def found(name: str) -> Found:
        stem = _stem(name)
        written = name[name.rfind(".") :].lower() in NOTATION_READERS
        beat_file = beats.get(name) or beats.get(stem, "")
        # Times in seconds that lie beside a recording and its score belong to the recording.
        segment_file = segments.get(name) or (
            "" if written and stem in timed else segments.get(stem, "")
        )
        return Found(name, name, "", "" if written else beat_file, segment_file)

    timed = {
        _stem(name) for name in pieces if name[name.rfind(".") :].lower() not in NOTATION_READERS
    }
    return [found(name) for name in pieces]


def _holds_chords(path: Path) -> bool:
    if CHORD_MARKER.search(path.stem):
        return True
    try:
        with path.open("rb") as file:
            return CHORD_LINE.search(file.read(4096)) is not None
    except OSError:
        # As a piece, it is reported with the other unreadable files.
        return True


def _datacos_pieces(files: list[re.Match[str]]) -> list[Found]:
    """Return one piece per performance, from the best of its feature files."""
    usable = [match for match in files if match[3] in DATACOS_FEATURES]
    usable.sort(key=lambda match: DATACOS_FEATURES.index(match[3]), reverse=True)
    best = {f"{match[1]}/{match[2]}": match for match in usable}
    return [Found(match.string, name, match[1]) for name, match in best.items()]
