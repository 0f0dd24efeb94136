"""One row for each piece: what was read, and what went wrong."""

from typing import Any

from pandas import DataFrame

from suppmapp.batch import Batch
from suppmapp.piece import Piece

_HEADER = "piece", "title", "work", "genre", "grid", "steps", "repeats", "remarks", "problem"


def inventory(*results: Batch, **sheet: list[str]) -> DataFrame:
    """`results` are the pieces, their hierarchies, and whatever else may have been refused."""
    rows = []
    for place, (title, *read) in enumerate(results[0].each(_row, results[1])):
        piece, given_title, work, genre = (sheet[column][place] for column in _HEADER[:4])
        problem = next((one.problems[place] for one in results if place in one.problems), "")
        rows.append((piece, given_title or title, work, genre, *read, problem))
    return DataFrame(rows, columns=_HEADER)


def _row(piece: Piece | None, hierarchy: Any) -> tuple[Any, ...]:
    if not piece:
        return "", "", None, None, ""
    repeats = hierarchy and len(hierarchy.starts)
    return piece.title, piece.grid, piece.steps, repeats, "; ".join(piece.remarks)
