"""A score as it is written, whatever its format, and the piece that results from playing it."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.errors import InputError, LimitError
from suppmapp.piece import MAX_STEPS, Piece, Sections
from suppmapp.reading.chroma import chroma_from_notes, note_table
from suppmapp.reading.notation.unfolding import Signs

# Times are in quarter notes. Two times closer than this are the same.
TOLERANCE = 1e-6
MAX_NOTES = 2_000_000
MAX_BYTES = 200_000_000


@dataclass(slots=True)
class Passage:
    """A bar, or the part of a bar on one side of a repeat sign or section label.

    Attributes:
        meter: The length of a full bar; 0 where no meter is given.
        number: The bar number written at its start.
        barline: Whether a barline stands at its start.
        section: Index into the score's labels; -1 before the first label.
    """

    start: float
    end: float = 0.0
    meter: float = 0.0
    number: int | None = None
    barline: bool = True
    section: int = -1
    signs: Signs = field(default_factory=Signs)


@dataclass(frozen=True)
class Score:
    """Written music. `notes` is (notes, 3): onset, length and MIDI pitch, sorted by onset."""

    notes: Floats
    passages: Sequence[Passage]
    labels: Sequence[str] = ()
    title: str = ""
    remarks: Sequence[str] = ()


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name on errors from code that knows no paths."""
    try:
        yield
    except OSError as error:
        raise InputError(error.strerror or str(error), path) from error
    except InputError as error:
        if str(error).startswith(str(path)):
            raise
        raise type(error)(str(error), path) from error


def check_size(size: int) -> None:
    """Refuse a file with more bytes than any score has."""
    if size > MAX_BYTES:
        raise LimitError(f"the score is larger than the limit of {MAX_BYTES:,} bytes")


def load_text(path: Path) -> str:
    """Return a file's text. Only titles, comments and lyrics hold anything but ASCII."""
    with naming(path):
        check_size(path.stat().st_size)
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError("this is not UTF-8 text; save it as UTF-8", path)
    return text


def perform(score: Score, order: Sequence[int]) -> Piece:
    """Play the passages in the given order, on a grid of quarter notes from the first of them."""
    if not order:
        empty = np.zeros(0)
        return Piece(
            np.zeros((12, 0)),
            bars=empty.astype(np.int64),
            beats=empty,
            title=score.title,
            remarks=tuple(score.remarks),
        )
    played = np.asarray(order)
    starts, ends = np.array([(p.start, p.end) for p in score.passages])[played].T
    edges = np.concatenate([[0], np.cumsum(ends - starts)])
    steps = math.ceil(edges[-1] - TOLERANCE)
    if steps > MAX_STEPS:
        raise LimitError(f"the score lasts {steps:,} beats, past the limit of {MAX_STEPS:,}")

    first, stop = np.searchsorted(score.notes[:, 0], np.array([starts, ends]) - TOLERANCE)
    counts = stop - first
    if counts.sum() > MAX_NOTES:
        raise LimitError(f"the score plays more notes than the limit of {MAX_NOTES:,}")
    taken = np.arange(counts.sum()) + np.repeat(stop - counts.cumsum(), counts)
    onsets, lengths, pitches = score.notes[taken].T
    onsets = onsets + np.repeat(edges[:-1] - starts, counts)

    numbers, offsets = _place_in_bars(score.passages)
    grid = np.arange(steps)
    turn = np.searchsorted(edges[:-1], grid + TOLERANCE) - 1
    return Piece(
        chroma_from_notes(onsets, onsets + lengths, pitches, steps),
        bars=numbers[played[turn]],
        beats=(1 + offsets[played[turn]] + grid - edges[turn]).round(6),
        sections=_sections(score, played, edges) if score.labels else None,
        title=score.title,
        remarks=tuple(score.remarks),
        # Chord symbols have pitch classes and no octaves.
        notes=note_table(onsets, onsets + lengths, pitches) if (pitches >= 12).any() else None,
    )


def _place_in_bars(passages: Sequence[Passage]) -> tuple[Ints, Floats]:
    """Return each passage's bar number, and how far into that bar it starts."""
    opening = passages[0]
    second = next((p for p in passages[1:] if p.barline), None)
    missing = opening.meter - second.start if second else 0.0
    elapsed = missing if missing > TOLERANCE else 0.0
    if opening.number is not None:
        number = opening.number
    elif second and second.number is not None:
        number = second.number - 1
    else:
        number = 0 if elapsed else 1
    numbers, offsets = [], []
    for passage in passages:
        length = passage.end - passage.start
        if passage.barline and passage is not opening:
            # An unnumbered barline may stand inside a bar, as a repeat sign before an upbeat does.
            fits = elapsed + length < passage.meter + TOLERANCE
            if not (fits and passage.number in (None, number)):
                number, elapsed = number + 1 if passage.number is None else passage.number, 0.0
        numbers.append(number)
        offsets.append(elapsed)
        elapsed += length
    return np.array(numbers), np.array(offsets)


def _sections(score: Score, played: Ints, edges: Floats) -> Sections:
    written = np.array([passage.section for passage in score.passages])
    section = written[played]
    # A section starts anew when the music returns to its first passage.
    at_start = np.diff(written, prepend=-2)[played] != 0
    cuts = np.flatnonzero(at_start | (np.diff(section, prepend=-2) != 0))
    names = [*score.labels, ""]
    return Sections(
        np.append(edges[cuts], edges[-1]).round(6), tuple(names[i] for i in section[cuts])
    )
