"""A semi-Markov random field: a small network scores each run of bars as a section, and a way of
cutting the piece is as likely as the exponential of its sections' summed scores."""

from typing import NamedTuple

import numpy as np

from suppmapp.arrays import Floats
from suppmapp.boundaries.form.cues import LENGTHS, LONGEST, Cues, run_ends


class Network(NamedTuple):
    """Weights. One hidden layer describes bar lines; another, runs with the lines at their ends."""

    line_in: Floats  # (line cues, line units)
    line_bias: Floats  # (line units,)
    line_out: Floats  # (line units,)
    run_in: Floats  # (run cues, run units)
    start_in: Floats  # (line units, run units)
    end_in: Floats  # (line units, run units)
    run_bias: Floats  # (run units,)
    run_out: Floats  # (run units,)
    length_bias: Floats  # (LONGEST,)

    def hidden(self, cues: Cues) -> tuple[Floats, Floats]:
        """Return the units of bar lines and of runs, shaped like their cues."""
        lines = np.tanh(cues.lines @ self.line_in + self.line_bias)
        runs = cues.runs @ self.run_in
        runs += lines[:-1] @ self.start_in + self.run_bias
        runs += (lines @ self.end_in)[run_ends(len(lines) - 1)]
        return lines, np.tanh(runs)

    def scores(self, lines: Floats, runs: Floats) -> Floats:
        """Return (LONGEST, bars) scores of runs, from the hidden units."""
        return runs @ self.run_out + lines[:-1] @ self.line_out + self.length_bias[:, None]

    def chances(self, cues: Cues) -> Floats:
        """Return (LONGEST, bars): the probability that each run is a section."""
        return section_chances(self.scores(*self.hidden(cues)))


def section_chances(scores: Floats) -> Floats:
    """Sum over every way of cutting the piece, by the forward-backward algorithm."""
    bars = scores.shape[1]
    lines = np.arange(bars)
    # Row t holds the runs that end t + 1 bars in, longest first; for the way back, mirrored.
    forward = scores[LENGTHS - 1, np.maximum(lines + 1 - LENGTHS, 0)]
    arriving = np.stack([forward, scores[:, ::-1]]).transpose(2, 0, 1)[..., ::-1]
    totals = np.full((2, LONGEST + bars), -np.inf)
    totals[:, LONGEST - 1] = 0
    for line, runs in enumerate(arriving):
        totals[:, LONGEST + line] = np.logaddexp.reduce(totals[:, line : line + LONGEST] + runs, 1)
    before, after = totals[0, LONGEST - 1 :], totals[1, ::-1]
    return np.exp(before[:-1] + scores + after[np.minimum(lines + LENGTHS, bars + 1)] - before[-1])
