"""Boundaries, novel stretches and form in each piece's own time, and their scores."""

from collections.abc import Mapping
from typing import Any

from pandas import DataFrame

from suppmapp.batch import Batch
from suppmapp.boundaries.form.find import Form
from suppmapp.boundaries.scores import MEASURES, score_levels
from suppmapp.errors import require
from suppmapp.exports.annotations import jams_text, lab_text
from suppmapp.piece import Piece
from suppmapp.timeline import Moment, Span

FORM_COLUMNS = "level", "label", *Span._fields, "function", "key"


def boundaries(
    pieces: Batch,
    found: Mapping[str, Batch],
    *,
    ids: list[str],
    novelty: Batch | None = None,
    form: Batch | None = None,
) -> dict[str, Any]:
    require(found, "needs a method that finds boundaries, such as structure, in `methods`")
    asked: list[tuple[Any, Batch]] = [(_moments, one) for one in found.values()]
    asked += [(_novel, novelty)] if novelty else []
    asked += [(form_rows, form), (_exports, form)] if form else []

    def describe(piece: Piece, *results: Any) -> list[Any]:
        """All at once, so that a piece is loaded only once."""
        return [how(piece, one) for (how, _), one in zip(asked, results, strict=True)]

    described = pieces.each(describe, *(results for _, results in asked))
    tables = (
        [(piece, *row) for piece, own in zip(ids, described, strict=True) for row in own[place]]
        for place in range(len(asked))
    )
    edges = [(method, *row) for method in found for row in next(tables)]
    files = {
        "boundaries.csv": DataFrame(edges, columns=["method", "piece", "beat", *Moment._fields])
    }
    if novelty:
        files["novel.csv"] = DataFrame(next(tables), columns=["piece", *Span._fields])
    if not form:
        return files
    files["form.csv"] = DataFrame(next(tables), columns=["piece", *FORM_COLUMNS])
    return files | {name.format(piece): text for piece, name, text in next(tables)}


def boundary_scores(pieces: Batch, truth: Batch, found: Mapping[str, Batch]) -> DataFrame:
    rows = [
        {"method": method, "level": level, **scores}
        for method, results in found.items()
        for levels in (results.each(score_levels, truth, pieces) if any(truth.keys) else ())
        for level, scores in levels.items()
    ]
    table = DataFrame(rows, columns=["method", "level", *MEASURES])
    groups = table.groupby(["method", "level"], sort=False)
    return groups.size().to_frame("pieces").join(groups.mean()).reset_index()


def _moments(piece: Piece, found: Any) -> list[tuple[Any, ...]]:
    return [(step, *piece.start(step)) for step in map(int, found.boundaries)] if found else []


def _novel(piece: Piece, novelty: Any) -> list[Span]:
    return [piece.span(*span) for span in novelty.novel.tolist()] if novelty else []


def form_rows(piece: Piece, form: Form | None) -> list[tuple[Any, ...]]:
    return [
        (name, one.label, *piece.span(one.start, one.end), one.function, one.key)
        for name, level in (form.levels() if form else {}).items()
        for one in level.rows()
    ]


def _exports(piece: Piece, form: Form | None) -> list[tuple[str, str]]:
    if not form or not piece.steps:
        return []
    labs = [(f"lab/{name}/{{}}.lab", lab_text(one, piece)) for name, one in form.levels().items()]
    return [*labs, ("jams/{}.jams", jams_text(form, piece, piece.title))]
