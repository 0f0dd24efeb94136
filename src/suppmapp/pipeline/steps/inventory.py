"""One row for each piece: what was read, and what went wrong."""

from typing import Any

from pandas import DataFrame

from suppmapp.piece import Piece
from suppmapp.pipeline.engine.failures import failure_of
from suppmapp.pipeline.engine.reuse import each
from suppmapp.pipeline.engine.task import Task

_HEADER = "piece", "title", "work", "genre", "grid", "steps", "repeats", "remarks", "problem"


def inventory(*results: list[Task], **sheet: list[str]) -> DataFrame:
    """`results` are the pieces, their hierarchies, and whatever else may have been refused."""
    rows = []
    for place, (title, *read) in enumerate(each(_row, *results[:2])):
        piece, given_title, work, genre = (sheet[column][place] for column in _HEADER[:4])
        failures = (failure_of(tasks[place]) for tasks in results if tasks[place])
        problem = next((failure.message for failure in failures if failure), "")
        rows.append((piece, given_title or title, work, genre, *read, problem))
    return DataFrame(rows, columns=_HEADER)


def _row(piece: Piece | None, hierarchy: Any) -> tuple[Any, ...]:
    if not piece:
        return "", "", None, None, ""
    repeats = hierarchy and len(hierarchy.starts)
    return piece.title, piece.grid, piece.steps, repeats, "; ".join(piece.remarks)
