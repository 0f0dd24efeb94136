"""Boundaries, novel stretches and form, in each piece's own time."""

from typing import Any

from suppmapp.piece import Piece
from suppmapp.pipeline.steps.common import csv_text, for_each_piece
from suppmapp.pipeline.task import Task
from suppmapp.timeline import Moment, Span, Timeline

METHOD_OF_STAGE = {"novelty": "mapp", "form": "structure"}


def boundaries(task: Task) -> dict[str, str]:
    edges, novel, sections, labs = [], [], [], {}
    for stage, describe in (("novelty", _of_novelty), ("form", _of_form)):
        if stage not in task.inputs:
            continue
        described = for_each_piece(task, ["chroma", stage], describe)
        for piece, (moments, spans) in zip(task.facts["ids"], described, strict=True):
            edges += [(METHOD_OF_STAGE[stage], piece, *moment) for moment in moments]
            if stage == "novelty":
                novel += [(piece, *span) for span in spans]
                continue
            for level, rows in spans.items():
                sections += [(piece, level, *row) for row in rows]
                labs[f"lab/{level}/{piece}.lab"] = "".join(map(_lab_line, rows))
    files = {"boundaries.csv": csv_text(("method", "piece", "beat", *Moment._fields), edges)}
    if "novelty" in task.inputs:
        files["novel.csv"] = csv_text(("piece", *Span._fields), novel)
    if "form" in task.inputs:
        files["form.csv"] = csv_text(("piece", "level", "label", *Span._fields), sections)
    return files | labs


def _of_novelty(piece: Piece, novelty: Any) -> tuple[Any, Any]:
    if not novelty:
        return [], []
    return _moments(piece, novelty), [piece.span(*span) for span in novelty.novel.tolist()]


def _of_form(piece: Piece, form: Any) -> tuple[Any, Any]:
    if not form:
        return [], {}
    return _moments(piece, form), {
        level: [(label, *piece.span(*span)) for label, span in found.spans()]
        for level, found in (("coarse", form.coarse), ("fine", form.fine))
    }


def _moments(piece: Timeline, found: Any) -> list[tuple[Any, ...]]:
    return [(step, *piece.start(step)) for step in map(int, found.boundaries)]


def _lab_line(row: tuple[Any, ...]) -> str:
    """In seconds where the piece has them, and otherwise in steps, as `segments` files are."""
    label, start, end, start_seconds, end_seconds = row[:5]
    if start_seconds is None:
        return f"{start}\t{end}\t{label}\n"
    return f"{start_seconds:.3f}\t{end_seconds:.3f}\t{label}\n"
