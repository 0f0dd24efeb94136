"""Boundaries, novel stretches and form in each piece's own time, and their scores."""

from collections.abc import Mapping
from typing import Any

from pandas import DataFrame

from suppmapp.boundaries.form.find import Form
from suppmapp.boundaries.scores import MEASURES, score_levels
from suppmapp.errors import require
from suppmapp.exports.annotations import jams_text, lab_text
from suppmapp.piece import Piece
from suppmapp.pipeline.engine.reuse import each
from suppmapp.pipeline.engine.task import Task
from suppmapp.timeline import Moment, Span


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
    if not form:
        return files
    columns = ["piece", "level", "label", *Span._fields, "function", "key"]
    files["form.csv"] = DataFrame(rows(_sections, form), columns=columns)
    return files | {name.format(piece): text for piece, name, text in rows(_exports, form)}


def boundary_scores(
    pieces: list[Task], truth: list[Task | None], found: Mapping[str, list[Task]]
) -> DataFrame:
    rows = [
        {"method": method, "level": level, **scores}
        for method, results in found.items()
        for levels in (each(score_levels, results, truth, pieces) if any(truth) else ())
        for level, scores in levels.items()
    ]
    table = DataFrame(rows, columns=["method", "level", *MEASURES])
    groups = table.groupby(["method", "level"], sort=False)
    return groups.size().to_frame("pieces").join(groups.mean()).reset_index()


def _moments(piece: Piece, found: Any) -> list[tuple[Any, ...]]:
    return [(step, *piece.start(step)) for step in map(int, found.boundaries)] if found else []


def _novel(piece: Piece, novelty: Any) -> list[Span]:
    return [piece.span(*span) for span in novelty.novel.tolist()] if novelty else []


def _sections(piece: Piece, form: Form | None) -> list[tuple[Any, ...]]:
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
