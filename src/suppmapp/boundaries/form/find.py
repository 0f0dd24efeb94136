"""The form of a piece: its sections, with letters, at a coarse and a fine level.

It imports nothing heavier than NumPy, so that a command can print a form at once.
"""

from dataclasses import dataclass
from functools import cache
from typing import Final

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.boundaries.form import weights as form_weights
from suppmapp.boundaries.form.cues import first_cues, second_cues
from suppmapp.boundaries.form.letters import group_sections, letters, part_kinds, section_kinds
from suppmapp.boundaries.form.model import Network
from suppmapp.boundaries.form.similarity import LEAST_MEAN_DISTANCE, Bars, into_bars
from suppmapp.errors import LimitError, require
from suppmapp.piece import MAX_STEPS, Sections

# The level that is scored and listed as the boundaries of a piece.
SCORED_LEVEL: Final = "fine"
# What each level holds, from the largest to the smallest.
LEVELS: Final = {"top": "parts", "coarse": "sections", "fine": "phrases"}

# A longer piece is read in windows of this many bars, which keeps time and memory linear.
WINDOW, MARGIN = 384, 32
# A boundary is worth this much of one that lies within NEAR steps of it.
NEAR, NEAR_WORTH = 4, 0.5
# For the best expected F-measure, a boundary must be worth about half of that measure.
LEAST_WORTH = 0.3


@dataclass(frozen=True)
class Form:
    """Sections with whole-numbered edges from 0 to the number of steps. Like letters, like music.

    Every coarse edge is also a fine edge. A piece with no steps has the edge 0 and no section.
    """

    coarse: Sections
    fine: Sections
    top: Sections | None = None

    def levels(self) -> dict[str, Sections]:
        """Return the levels by name, the largest first. A form stored in format 1 has no `top`."""
        return {name: level for name in LEVELS if (level := getattr(self, name))}

    @property
    def boundaries(self) -> Ints:
        """The steps at which a section of the scored level starts, the first one aside."""
        return getattr(self, SCORED_LEVEL).edges[1:-1].astype(np.int64)


def find_form(features: Floats, *, beats: Floats | None = None) -> Form:
    """Find the form of a piece. Silence, a drone or a few bars are one section, A.

    Args:
        features: (dimensions, steps). Twelve dimensions are taken for chroma, in which a
            transposed passage counts as a repeat.
        beats: (steps,) place of each step in its bar, with 1 for the downbeat. Without it, bars
            are estimated.
    """
    features = np.asarray(features, float)
    require(features.ndim == 2 and len(features), "features must have shape (dimensions, steps)")
    require(np.isfinite(features).all(), "features must be finite")
    steps = features.shape[1]
    require(beats is None or np.shape(beats) == (steps,), "beats must have one entry per step")
    if steps > MAX_STEPS:
        raise LimitError(f"has {steps:,} steps; the limit is {MAX_STEPS:,}")
    if not steps:
        return Form(*[Sections(np.zeros(1), ())] * 2)

    bars = into_bars(features, beats)
    fine = np.union1d(pick_boundaries(boundary_chances(bars), bars.edges), [0, len(bars)])
    kinds = section_kinds(bars.patterns, fine)
    coarse = group_sections(fine, kinds)
    edges = np.concatenate([[0.0], bars.edges[1:-1], [steps]])
    return Form(
        Sections(edges[coarse], letters(part_kinds(fine, kinds, coarse))),
        Sections(edges[fine], letters(kinds)),
    )


def boundary_chances(bars: Bars) -> Floats:
    """Return (bars,): the probability that a section starts with each bar."""
    chances = np.zeros(len(bars))
    done = 0
    while done < len(bars):
        first = max(min(done - MARGIN, len(bars) - WINDOW), 0)
        window = bars.cut(first, first + WINDOW)
        end = len(bars) if first + WINDOW >= len(bars) else first + WINDOW - MARGIN
        if _has_contrast(window):
            first_reading, second_reading = _networks()
            cues, repeats = first_cues(window)
            cues = second_cues(cues, repeats, first_reading.chances(cues))
            chances[done:end] = second_reading.chances(cues).sum(axis=0)[done - first : end - first]
        done = end
    return chances


def pick_boundaries(chances: Floats, edges: Ints) -> Ints:
    """Return the bars to start sections with, given their chances and the bars' edges in steps.

    Chance is often split between neighbouring bar lines, none of which would pass on its own.
    """
    left = np.concatenate([[0, 0], chances[1:], [0]])
    near = NEAR_WORTH * (np.diff(edges) <= NEAR)
    before, after = np.append(0, near[:-1]), near
    picked: list[int] = []
    while True:
        worths = left[1:-1] + before * left[:-2] + after * left[2:]
        worths[[0, *picked]] = 0
        bar = int(worths.argmax())
        if worths[bar] < LEAST_WORTH:
            return np.array(sorted(picked), np.int64)
        picked.append(bar)
        # One boundary uses up a chance of 1: its own, and then its neighbours'.
        owed, left[bar + 1] = 1 - left[bar + 1], 0
        beside = np.array([bar, bar + 2])[[before[bar] > 0, after[bar] > 0]]
        left[beside] *= max(1 - owed / (left[beside].sum() + 1e-12), 0)


def _has_contrast(bars: Bars) -> bool:
    """Tell whether the bars differ at all. The first and last may just be incomplete."""
    inner = bars.patterns[1:-1]
    return len(inner) > 2 and inner.var(axis=0).sum() > LEAST_MEAN_DISTANCE / 10


@cache
def _networks() -> list[Network]:
    return [
        Network(**{name: np.loadtxt(text.splitlines(), np.float32) for name, text in net.items()})
        for net in form_weights.NETWORKS
    ]
