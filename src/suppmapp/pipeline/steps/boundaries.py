"""Boundaries, novel stretches and form in each piece's own time, and their scores."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pandas import DataFrame

from suppmapp.boundaries.scores import inner_boundaries, score_boundaries
from suppmapp.errors import require
from suppmapp.piece import Piece, Sections
from suppmapp.pipeline.engine.reuse import each
from suppmapp.pipeline.engine.task import Task
from suppmapp.timeline import Moment, Span

_SCORES = "method", "pieces", "precision", "recall", "f_measure", "strict_f_measure"


def boundaries(
    pieces: list[Task],
    found: Mapping[str, list[Task]],
    *,
    ids: list[str],
    novelty: list[Task] | None = None,
    form: list[Task] | None = None,
) -> dict[str, Any]:
    require(found, "needs a method that finds boundaries, such as structure, in `methods`")

    def rows(describe: Any, results: list[Task]) -> list[tuple[Any, ...]]:
        described = zip(ids, each(describe, pieces, results), strict=True)
        return [(piece, *row) for piece, own in described for row in own]

    edges = [(method, *row) for method in found for row in rows(_moments, found[method])]
    files = {
        "boundaries.csv": DataFrame(edges, columns=["method", "piece", "beat", *Moment._fields])
    }
    if novelty:
        files["novel.csv"] = DataFrame(rows(_novel, novelty), columns=["piece", *Span._fields])
    labs: dict[str, str] = {}
    if form:
        sections = rows(_sections, form)
        files["form.csv"] = DataFrame(sections, columns=["piece", "level", "label", *Span._fields])
        for piece, level, *row in sections:
            name = f"lab/{level}/{piece}.lab"
            labs[name] = labs.get(name, "") + _lab_line(*row[:5])
    return {**files, **labs}


def boundary_scores(
    pieces: list[Task], truth: list[Task | None], found: Mapping[str, list[Task]]
) -> DataFrame:
    rows = []
    for method, results in found.items():
        if scores := list(filter(None, each(_score, pieces, truth, results))):
            rows.append((method, len(scores), *np.mean(scores, axis=0).tolist()))
    return DataFrame(rows, columns=_SCORES)


def _moments(piece: Piece, found: Any) -> list[tuple[Any, ...]]:
    return [(step, *piece.start(step)) for step in map(int, found.boundaries)] if found else []


def _novel(piece: Piece, novelty: Any) -> list[Span]:
    return [piece.span(*span) for span in novelty.novel.tolist()] if novelty else []


def _sections(piece: Piece, form: Any) -> list[tuple[Any, ...]]:
    return [
        (level, label, *piece.span(*span))
        for level in (("coarse", "fine") if form else ())
        for label, span in getattr(form, level).spans()
    ]


def _lab_line(label: str, start: int, end: int, start_seconds: Any, end_seconds: Any) -> str:
    """In seconds where the piece has them, and otherwise in steps, as `segments` files are."""
    if start_seconds is None:
        return f"{start}\t{end}\t{label}\n"
    return f"{start_seconds:.3f}\t{end_seconds:.3f}\t{label}\n"


def _score(piece: Piece, given: Sections | None, found: Any) -> tuple[float, ...] | None:
    truth = found and (given or piece.sections)
    if not truth or not len(inner_boundaries(truth.edges, piece.steps)):
        return None
    return tuple(vars(score_boundaries(found.boundaries, truth, piece.steps)).values())
