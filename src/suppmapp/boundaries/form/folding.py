"""A score with its played repeats folded back, so that a written bar is judged only once."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from suppmapp.arrays import Bools, Floats, Ints
from suppmapp.boundaries.form.cells import unit
from suppmapp.piece import Mark, Piece
from suppmapp.timeline import LONGEST_ENDING

# Below this likeness, bars with a number that was used before are new bars, numbered afresh.
SAME_BARS = 0.95


@dataclass(frozen=True)
class Folded:
    """A score in the order of writing, without its first endings.

    Attributes:
        piece: Its `marks` all stand on downbeats.
        starts: (played bars,) the step of the performance at which each bar starts.
        places: (played bars,) its bar in `piece`, from 0; for a first ending, the bar before.
        returns: (played bars,) whether the player has just gone back.
    """

    piece: Piece
    starts: Ints
    places: Ints
    returns: Bools


def fold(piece: Piece) -> Folded:
    """Fold a score that has `bars`, `beats` and at least one downbeat."""
    assert piece.bars is not None and piece.beats is not None
    starts = np.flatnonzero(np.isclose(piece.beats, 1))
    ends = np.append(starts[1:], piece.steps)
    marks = np.zeros(piece.steps, np.uint8) if piece.marks is None else piece.marks
    written = _written_order(piece.bars[starts], unit(piece.chroma.T[starts] + 1e-3))

    first = np.unique(written, return_index=True)[1]
    kept = np.ones(len(first), bool)
    for leap in np.flatnonzero(np.diff(written) > 1):
        start, end = written[leap] + 1, written[leap + 1]
        if end - start <= LONGEST_ENDING or marks[starts[first[start]]] & Mark.ENDING:
            kept[start:end] = False
    places = np.cumsum(kept)[written] - 1

    # A bar may end with the upbeat to what follows, so take the turn that leads on, or the last.
    onward = np.append((np.diff(places) == 1) & kept[written[:-1]], False)
    turns = np.flatnonzero(kept[written])
    turns = turns[
        np.lexsort((np.where(onward, 1, -1)[turns] * turns, ~onward[turns], places[turns]))
    ]
    turns = turns[np.unique(places[turns], return_index=True)[1]]
    lengths = (ends - starts)[turns]
    lines = lengths.cumsum() - lengths
    steps = np.arange(lengths.sum()) + np.repeat(starts[turns] - lines, lengths)

    # A sign within a bar stands before an upbeat, and so belongs to the next bar line.
    within = np.bitwise_or.reduceat(np.where(np.isclose(piece.beats, 1), 0, marks), starts)
    arrivals = np.where(onward[turns[:-1]], turns[:-1] + 1, first[kept][1:])
    signs = np.zeros(len(steps), np.uint8)
    signs[lines[1:]] = marks[starts[arrivals]] | within[turns[:-1]]
    notes = piece.notes
    if notes is not None:
        shifts = np.full(piece.steps + 1, np.nan)
        shifts[steps] = np.arange(len(steps)) - steps
        moved = shifts[notes[:, 0].astype(np.int64)]
        notes = (notes + moved[:, None] * [1, 1, 0])[~np.isnan(moved)].round(3)
    once = replace(
        piece,
        chroma=piece.chroma[:, steps],
        bars=piece.bars[steps],
        beats=piece.beats[steps],
        notes=notes,
        marks=None if piece.marks is None else signs,
    )
    return Folded(once, starts, places, np.diff(written, prepend=-1) <= 0)


def _written_order(numbers: Ints, downbeats: Floats) -> Ints:
    """Return the place of each played bar among the written ones, from numbers and chroma."""
    first: dict[int, int] = {}
    names = np.column_stack([np.zeros_like(numbers), numbers])
    numbering = 0
    for start, end in pairwise([0, *np.flatnonzero(np.diff(numbers) <= 0) + 1, len(numbers)]):
        run = numbers[start:end].tolist()
        known = [(turn, first[bar]) for turn, bar in enumerate(run, start) if bar in first]
        if known and np.prod(downbeats[np.array(known)], axis=1).sum(axis=1).mean() < SAME_BARS:
            first = {bar: turn for bar, turn in first.items() if bar < run[0]}
            numbering += 1
        for turn, bar in enumerate(run, start):
            names[turn, 0] = numbering
            names[turn] = names[first.setdefault(bar, turn)]
    return np.unique(names, axis=0, return_inverse=True)[1].reshape(-1)


def unfold(folded: Folded, cuts: Ints) -> tuple[Ints, Ints]:
    """Return the played bars at which sections start, and which of the written sections each is.

    A section starts anew if it is played again as a whole, and not at a repeat within it.
    """
    places = folded.places
    owners = np.searchsorted(cuts, places, "right") - 1
    ends = np.append(cuts[1:], places.max() + 1)
    nearly_over = np.roll(ends[owners] - places <= LONGEST_ENDING + 1, 1)
    again = folded.returns & (places == cuts[owners]) & nearly_over
    bars = np.flatnonzero(again | (np.diff(owners, prepend=-1) != 0))
    return bars, owners[bars]
