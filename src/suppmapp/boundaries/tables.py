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
from suppmapp.spreadsheets import from_lines, line
from suppmapp.timeline import Moment, Span

FORM_COLUMNS = "level", "label", *Span._fields, "function", "key"


def boundaries(
    pieces: Batch,
    found: Mapping[str, Batch],
    *,
    ids: list[str],
    novelty: Batch | None = None,
    form: Batch | None = None,
) -> dict[str, str]:
    require(found, "needs a method that finds boundaries, such as structure, in `methods`")
    asked: list[tuple[Any, Batch]] = [(_moments, one) for one in found.values()]
    asked += [(_novel, novelty)] if novelty else []
    asked += [(form_rows, form)] if form else []

    def describe(piece: Piece, *results: Any) -> tuple[Any, ...]:
        """All at once, so that a piece is loaded only once."""
        rows = (how(piece, one) for (how, _), one in zip(asked, results, strict=True))
        return *([*map(line, own)] for own in rows), _exports(piece, results[-1]) if form else []

    described = pieces.each(describe, *(results for _, results in asked))
    columns = (zip(ids, column, strict=True) for column in zip(*described, strict=True))
    edges = [((method, piece), own) for method in found for piece, own in next(columns)]
    files = {"boundaries.csv": from_lines(("method", "piece", "beat", *Moment._fields), edges)}
    for name, given, header in ("novel", novelty, Span._fields), ("form", form, FORM_COLUMNS):
        if given:
            groups = (([piece], own) for piece, own in next(columns))
            files[f"{name}.csv"] = from_lines(("piece", *header), groups)
    return files | {name.format(piece): text for piece, own in next(columns) for name, text in own}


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
