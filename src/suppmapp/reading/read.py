"""Read any supported file."""

from importlib import import_module
from os import PathLike
from pathlib import Path

from suppmapp.errors import InputError, require
from suppmapp.options.reading import DEFAULT_READING, ReadingOptions
from suppmapp.piece import Piece
from suppmapp.reading.annotations import read_beats
from suppmapp.reading.collection.links import refuse_dangling
from suppmapp.reading.formats import NOTATION_READERS, reader_module
from suppmapp.reading.steps import check_steps
from suppmapp.reading.text import check_size

AUDIO_PACKAGES = ("av", "librosa")
# Formats that take up to a second a megabyte have a lower limit than other files.
MAX_MEGABYTES = {".mei": 40} | dict.fromkeys(
    (".krn", ".kern", ".jazz", ".mid", ".midi", ".lab"), 20
)


def read(
    path: str | PathLike[str],
    *,
    repeats: str = "play",
    beats: str | PathLike[str] | None = None,
    tune: str | None = None,
    options: ReadingOptions = DEFAULT_READING,
) -> Piece:
    """Read a score, lead sheet, MIDI file, chord list, feature table or recording.

    Args:
        path: The file. Its suffix chooses the reader.
        repeats: `play` or `skip` the repeats of written music.
        beats: A file of beat times in seconds, for anything but written music.
        tune: The `X:` number of one tune in an ABC file.
        options: What a step is where no beats are written or given.

    Raises:
        InputError: The file cannot be used. The message says where and why.
    """
    require(repeats in ("play", "skip"), f"repeats must be 'play' or 'skip', not {repeats!r}")
    path = Path(path)
    module = reader_module(path)
    written = path.suffix.lower() in NOTATION_READERS
    if not path.is_file():
        refuse_dangling(path)
        raise InputError("no such file", path)
    if written and beats is not None:
        raise InputError("written music has its own beats and takes no beats file", path)
    try:
        if megabytes := MAX_MEGABYTES.get(path.suffix.lower()):
            check_size(path.stat().st_size, path, megabytes * 10**6)
        reader = import_module(module)
        if written:
            piece = reader.read(path, repeats=repeats, tune=tune)
        else:
            given = None if beats is None else read_beats(Path(beats))
            piece = reader.read(path, beats=given, options=options)
    except ModuleNotFoundError as error:
        if error.name not in AUDIO_PACKAGES:
            raise
        advice = 'needs the audio extra: run `pip install ".[audio]"` in the suppmapp checkout'
        raise InputError(advice, path) from error
    except InputError as error:
        if error.path is not None:
            raise
        raise type(error)(error.cause, path, error.line) from error
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from error
    check_steps(piece.steps, path)
    return piece
