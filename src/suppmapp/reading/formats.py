"""Which module reads which kind of file. Standard library only.

Readers are named here and imported on use: a folder of Humdrum files never loads Verovio, and a
change to one reader leaves the results of the others valid.
"""

import re
from os import PathLike
from pathlib import Path, PurePath

from suppmapp.errors import InputError

# A piece's key covers its own reader, so that a new format here recomputes nothing.
__unkeyed__ = ("NOTATION_READERS", "AUDIO_SUFFIXES", "TIMED_READERS")

# Written music, which has its own beats: `read(path, *, repeats, tune) -> Piece`.
NOTATION_READERS = {
    **dict.fromkeys((".krn", ".kern"), "suppmapp.reading.notation.humdrum.kern"),
    ".jazz": "suppmapp.reading.notation.humdrum.jazz",
    **dict.fromkeys((".xml", ".musicxml", ".mxl"), "suppmapp.reading.notation.musicxml.score"),
    ".abc": "suppmapp.reading.notation.abc.tunes",
    ".mei": "suppmapp.reading.notation.mei.score",
}

AUDIO_SUFFIXES = (".wav", ".flac", ".ogg", ".opus", ".mp3", ".m4a", ".aif", ".aiff")

# Music in real time: `read(path, *, beats, options) -> Piece`.
TIMED_READERS = {
    **dict.fromkeys((".mid", ".midi"), "suppmapp.reading.midi.notes"),
    ".lab": "suppmapp.reading.chords",
    **dict.fromkeys((".csv", ".npy"), "suppmapp.reading.tables.features"),
    ".h5": "suppmapp.reading.tables.datacos",
    **dict.fromkeys(AUDIO_SUFFIXES, "suppmapp.reading.audio.recordings"),
}

READERS = NOTATION_READERS | TIMED_READERS


def reader_module(path: str | PathLike[str]) -> str:
    """Return the dotted name of the module that reads this file, going by its suffix."""
    suffix = PurePath(path).suffix.lower()
    if suffix not in READERS:
        raise InputError(f"not a supported kind of file; these are {' '.join(READERS)}", path)
    return READERS[suffix]


def mfcc_source(path: Path) -> Path | None:
    """Return the file from which this piece's reader can `read_mfcc`, if there is one.

    A recording is its own source. Da-TACOS keeps a performance's MFCCs in a parallel folder.
    """
    if path.suffix.lower() in AUDIO_SUFFIXES:
        return path
    if path.suffix.lower() != ".h5":
        return None
    tail = [re.sub(r"_(crema|hpcp|cens)(?=(\.h5)?$)", "_mfcc", part) for part in path.parts[-3:]]
    source = Path(*path.parts[:-3], *tail)
    return source if source.is_file() else None
