"""The form of one piece."""

from suppmapp.boundaries.form.find import Form, find_form
from suppmapp.piece import Piece


def form_of(piece: Piece) -> Form:
    return find_form(piece.chroma, beats=piece.beats)
