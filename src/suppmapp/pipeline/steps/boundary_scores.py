"""Boundaries against the truth: a `segments` file, or else the labels written in the score."""

from typing import Any

import numpy as np

from suppmapp.boundaries.scores import inner_boundaries, score_boundaries
from suppmapp.piece import Piece, Sections
from suppmapp.pipeline.steps.boundary_tables import METHOD_OF_STAGE
from suppmapp.pipeline.steps.common import csv_text, for_each_piece
from suppmapp.pipeline.task import Task

_HEADER = "method", "pieces", "precision", "recall", "f_measure", "strict_f_measure"


def boundary_scores(task: Task) -> dict[str, str]:
    rows = []
    for stage, method in METHOD_OF_STAGE.items():
        if stage in task.inputs:
            scores = list(filter(None, for_each_piece(task, ["chroma", "sections", stage], _score)))
            if scores:
                rows.append((method, len(scores), *np.mean(scores, axis=0).tolist()))
    return {"boundary_scores.csv": csv_text(_HEADER, rows)}


def _score(piece: Piece, given: Sections | None, found: Any) -> tuple[float, ...] | None:
    truth = found and (given or piece.sections)
    if not truth or not len(inner_boundaries(truth.edges, piece.chroma.shape[1])):
        return None
    return tuple(vars(score_boundaries(found.boundaries, truth, piece.chroma.shape[1])).values())
