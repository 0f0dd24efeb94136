"""A piece as every reader returns it: features on a grid of steps, tied to the user's own time."""

from dataclasses import KW_ONLY, dataclass
from enum import IntEnum
from itertools import pairwise
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from suppmapp.arrays import Floats, Ints
from suppmapp.errors import LimitError, require
from suppmapp.timeline import Timeline

MAX_STEPS = 50_000
# Features times steps squared, where every step is compared with every other.
MAX_PRODUCTS = 48 * MAX_STEPS**2
# The levels of a form and what each holds, from the largest to the smallest.
LEVELS = {"top": "parts", "coarse": "sections", "fine": "phrases"}


class Mark(IntEnum):
    """The bits of `Piece.marks`: what a score prints where a step starts, or within it."""

    REPEAT_START = 1
    REPEAT_END = 2
    ENDING = 4
    DOUBLE_BAR = 8  # or a final bar
    JUMP = 16  # segno, coda, Fine, da capo and the like
    KEY = 32
    METER = 64
    TEMPO = 128


class Section(NamedTuple):
    label: str
    start: int
    end: int
    function: str
    key: str


@dataclass(frozen=True)
class Sections:
    """Consecutive labelled stretches. `edges` is in steps and has one more entry than `labels`.

    `functions`, such as "chorus", and `keys`, such as "Eb major", have an entry for each label, or
    none. An entry is empty where there is nothing to say.
    """

    edges: Floats
    labels: tuple[str, ...]
    functions: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()

    def spans(self) -> list[tuple[str, tuple[int, int]]]:
        """Return each label with its start and end, in whole steps."""
        return list(zip(self.labels, pairwise(map(int, self.edges)), strict=True))

    def rows(self) -> list["Section"]:
        """Return the sections one by one, in whole steps."""
        blank = ("",) * len(self.labels)
        columns = self.spans(), self.functions or blank, self.keys or blank
        return [Section(label, *span, *more) for (label, span), *more in zip(*columns, strict=True)]


@dataclass(frozen=True)
class Boundaries:
    """The steps at which a user's method says that sections start."""

    boundaries: Ints


@dataclass(frozen=True)
class _Features:
    chroma: Floats  # declared apart so that it is a piece's first argument


@dataclass(frozen=True)
class Piece(Timeline, _Features):
    """One piece of music: features on a `Timeline`, whose attributes it has too.

    Attributes:
        chroma: (12, steps) with C first, or (dimensions, steps) for other features.
        sections: The section labels written in the file. They are truth: no method may see them.
        title: As the file gives it.
        notes: (notes, 3) onset and end in steps, and MIDI pitch, ties joined; for scores and MIDI.
        marks: (steps,) bits of `Mark`, for scores. Unlike `sections`, a method may use them.
        bass: (12, steps) chroma of the bass alone; for recordings and NNLS chroma.
        melody: (12, steps) chroma of the leading voice alone; for recordings.
        timbre: (coefficients, steps) MFCCs without the level; for recordings.
        level: (steps,) in decibels below the loudest step; for recordings and NNLS chroma.
    """

    sections: Sections | None = None
    title: str = ""
    _: KW_ONLY
    notes: Floats | None = None
    marks: Ints | None = None
    bass: Floats | None = None
    melody: Floats | None = None
    timbre: Floats | None = None
    level: Floats | None = None

    @classmethod
    def on(
        cls, timeline: Timeline, chroma: Floats, *, remarks: tuple[str, ...] = (), **more: Any
    ) -> "Piece":
        """Return the piece that has these features, (dimensions, steps), on a timeline."""
        times: dict[str, Any] = vars(timeline) | {"remarks": timeline.remarks + remarks}
        return cls(chroma, **times, **more)

    @property
    def steps(self) -> int:
        return self.chroma.shape[1]


PieceLike = Piece | ArrayLike


def check_products(dimensions: int, steps: int) -> None:
    """Refuse features whose steps would take minutes to compare with each other."""
    if dimensions * steps**2 > MAX_PRODUCTS:
        raise LimitError(
            f"{dimensions:,} features for {steps:,} steps are too many to compare; the limit at "
            f"this length is {MAX_PRODUCTS // steps**2:,}"
        )


def features_of(piece: PieceLike) -> Floats:
    """Return the (dimensions, steps) features of a piece, or check an array that stands for one."""
    require(not isinstance(piece, str | PathLike), "is a path; read it first with suppmapp.read")
    values = np.ascontiguousarray(piece.chroma if isinstance(piece, Piece) else piece, np.float64)
    shape = values.shape
    require(
        len(shape) == 2 and shape[0], f"features must have shape (dimensions, steps), not {shape}"
    )
    require(
        isinstance(piece, Piece) or not (shape[1] == 12 < shape[0]),
        f"features of shape {shape} look transposed; time is the last axis, so pass `features.T`",
    )
    require(np.isfinite(values).all(), "features must be finite")
    return values
