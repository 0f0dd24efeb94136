"""A score as it is written, whatever its format, and the piece that results from playing it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.errors import LimitError
from suppmapp.piece import Mark, Piece, Sections
from suppmapp.reading.chroma import chroma_on_grid, note_table
from suppmapp.reading.notation.grid import TOLERANCE, Passage, bar_numbers, lay_grid
from suppmapp.reading.notation.unfolding import Repeats, unfold
from suppmapp.reading.steps import to_steps

MAX_NOTES = 2_000_000
PITCH_CLASSES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}


@dataclass(frozen=True)
class Score:
    """Written music, with times in quarter notes.

    `notes` is (notes, 4), sorted by onset: onset, length, MIDI pitch, and 1 if a tie leads to it.
    """

    notes: Floats
    passages: Sequence[Passage]
    labels: Sequence[str] = ()
    title: str = ""
    remarks: Sequence[str] = ()


def key_signature(fifths: int) -> dict[str, int]:
    """Return the semitones by which so many sharps, or flats if negative, alter each letter."""
    return {letter: (fifths - place + 6) // 7 for place, letter in enumerate("FCGDAEB")}


def play(score: Score, repeats: Repeats) -> Piece:
    """Play a score by its repeat signs, endings and jumps."""
    return perform(score, unfold([passage.signs for passage in score.passages], repeats=repeats))


def perform(score: Score, order: Sequence[int]) -> Piece:
    """Play the passages in the given order, on a grid of quarter notes from each barline."""
    if not any(score.passages[i].end > score.passages[i].start + TOLERANCE for i in order):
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
    grid = lay_grid(score.passages, order)

    first, stop = np.searchsorted(score.notes[:, 0], np.array([starts, ends]) - TOLERANCE)
    counts = stop - first
    if counts.sum() > MAX_NOTES:
        raise LimitError(f"the score plays more notes than the limit of {MAX_NOTES:,}")
    taken = np.arange(counts.sum()) + np.repeat(stop - counts.cumsum(), counts)
    onsets, lengths, pitches, tied = score.notes[taken].T
    onsets = onsets + np.repeat(edges[:-1] - starts, counts)
    times = to_steps(np.array([onsets, onsets + lengths]), grid.edges)
    seams = to_steps(edges, grid.edges).round(6)
    seams[0] = 0
    return Piece(
        chroma_on_grid(times[0], times[1], pitches, np.diff(grid.edges)),
        bars=bar_numbers(score.passages)[played[grid.turns]],
        beats=grid.beats,
        sections=_sections(score, played, seams) if score.labels else None,
        title=score.title,
        remarks=tuple(score.remarks),
        # Chord symbols have pitch classes and no octaves.
        notes=note_table(times[0], times[1], pitches, tied > 0) if (pitches >= 12).any() else None,
        marks=_marks(score.passages, played, seams, len(grid.beats)),
    )


def _marks(passages: Sequence[Passage], played: Ints, seams: Floats, steps: int) -> Ints:
    """Return `Piece.marks`. A seam has the signs that end one passage and that start the next."""
    starting, ending = [], []
    for earlier, here in zip([passages[0], *passages], passages, strict=False):
        signs = here.signs
        mark = signs.marks
        if signs.opens:
            mark |= Mark.REPEAT_START
        if signs.ending and (signs.ending != earlier.signs.ending):
            mark |= Mark.ENDING
        if signs.segno or signs.coda:
            mark |= Mark.JUMP
        if here.meter != earlier.meter:
            mark |= Mark.METER
        starting.append(mark)
        leaves = signs.jump or signs.fine or signs.to_coda
        ending.append((Mark.REPEAT_END if signs.times else 0) | (Mark.JUMP if leaves else 0))
    # What stands at each written barline, whichever way the player comes to it.
    written = np.array([*starting, 0]) | np.array([0, *ending])
    closing = Mark.REPEAT_END | Mark.DOUBLE_BAR | Mark.JUMP
    found = written[played]
    found[1:] |= written[played[:-1] + 1] & closing
    marks = np.zeros(steps + 1, np.uint8)
    np.bitwise_or.at(marks, seams[:-1].astype(np.int64), found.astype(np.uint8))
    return marks[:steps]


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
