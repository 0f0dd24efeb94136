"""Every collection's scores in the forms that `dvc metrics` and `dvc plots` read."""

import json
from collections.abc import Mapping
from typing import Any

from pandas import DataFrame

from suppmapp.batch import Files
from suppmapp.spreadsheets import text_columns

_RANKING_SCORES = "precision", "recall", "map", "top1"
# For each table: its heading, the columns that name a row, and the scores to keep.
_KINDS = {
    "covers": ("versions", ("method", "shingle", "threshold"), _RANKING_SCORES),
    "boundary_scores": ("boundaries", ("method", "level"), ("precision", "recall", "f_measure")),
    "genre": ("genre", ("representation", "classifier"), ("accuracy", "balanced_accuracy")),
}


def metrics(tables: Mapping[tuple[str, str], Files]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    plotted = []
    for (collection, rule), files in tables.items():
        heading, naming, scores = _KINDS[rule]
        path = files.get(f"{rule}.csv")
        for row in zip(*text_columns(path, (*naming, *scores)), strict=True) if path else ():
            run = "-".join(filter(None, row[: len(naming)]))
            cells = zip(scores, row[len(naming) :], strict=True)
            values = {score: float(cell) for score, cell in cells if cell}
            nested.setdefault(collection, {}).setdefault(heading, {})[run] = values
            if rule == "covers":
                plotted.append((f"{collection} {run}", *(values.get(one, 0.0) for one in scores)))
    return {
        "metrics.json": json.dumps(nested, indent=2) + "\n",
        "scores.csv": DataFrame(plotted, columns=["run", *_RANKING_SCORES]),
    }
