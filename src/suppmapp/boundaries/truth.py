"""The true form of one piece."""

from pathlib import Path

from suppmapp.boundaries.form.find import Form
from suppmapp.piece import Piece
from suppmapp.reading.truth import read_truth


def true_form(path: Path, piece: Piece) -> Form:
    return Form(**read_truth(path, piece))
