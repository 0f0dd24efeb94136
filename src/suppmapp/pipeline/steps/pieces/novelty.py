"""The paper's boundaries, for one piece."""

from suppmapp.boundaries.novelty import Novelty, novel_segments
from suppmapp.options.boundaries import NoveltyOptions
from suppmapp.piece import Piece
from suppmapp.representations.diagrams import SnlDiagram


def novelty(diagram: SnlDiagram, piece: Piece, *, shingle: int, options: NoveltyOptions) -> Novelty:
    return novel_segments(diagram, shingle=shingle, steps=piece.chroma.shape[1], options=options)
