"""The tables of the NNLS Chroma plugin (Mauch and Dixon, 2010), whose pitch classes start at A."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from suppmapp.arrays import Floats
from suppmapp.piece import Piece

# The plugin's hop of 2,048 samples, at the usual rates of recordings.
HOPS = 2048 / np.array([44_100, 48_000, 22_050, 32_000, 88_200, 96_000])
FROM_C = [*range(3, 12), 0, 1, 2]
QUIETEST_DB = -80


def rows_from_c(frames: Floats, starts: Floats, path: Path) -> list[int]:
    """Return the rows of treble and then of any bass chroma; none if this is another table.

    Twelve rows could be anyone's chroma, so there only Sonic Annotator's file name decides.
    """
    name = path.name.lower()
    if len(starts) < 2 or frames.min() < 0:
        return []
    if len(frames) == 12 and "nnls-chroma" in name:
        return FROM_C
    hop = (starts[-1] - starts[0]) / (len(starts) - 1)
    if len(frames) == 24 and ("bothchroma" in name or np.isclose(hop, HOPS, rtol=1e-3).any()):
        return [12 + row for row in FROM_C] + FROM_C
    return []


def piece(stacked: Piece) -> Piece:
    """Part treble from bass, and scale each step to a maximum of 1, as for a recording."""
    treble, bass = stacked.chroma[:12], stacked.chroma[12:]
    strength = stacked.chroma.sum(axis=0)
    share = np.maximum(strength / (strength.max(initial=0) or 1), 10 ** (QUIETEST_DB / 20))
    kind = "bass and treble chroma" if len(bass) else "chroma"
    return replace(
        stacked,
        chroma=_scaled(treble),
        bass=_scaled(bass) if len(bass) else None,
        level=20 * np.log10(share),
        remarks=(*stacked.remarks, f"taken as NNLS {kind}, which starts at A"),
    )


def _scaled(chroma: Floats) -> Floats:
    peaks = chroma.max(axis=0)
    return np.divide(chroma, peaks, out=np.zeros_like(chroma), where=peaks > 0)
