"""Section 5.2 of the paper: mazurkas against lead sheets, with both kinds of folds."""

from dataclasses import replace

import numpy as np

from suppmapp.genre.classify import classify_genres
from suppmapp.pipeline.steps.common import csv_of_dicts
from suppmapp.pipeline.steps.genre import labelled_pieces
from suppmapp.pipeline.task import Task

# The paper does not say which ones it used, so they are drawn with the seed of the config.
_PAPER_LEAD_SHEETS = 676


def paper_genre(task: Task) -> dict[str, str]:
    options, pieces = task.recipe.parameters["options"], labelled_pieces(task)
    is_mazurka = pieces.places < task.facts["mazurkas"]
    genres = np.where(is_mazurka, "mazurka", "jazz")
    sheets = np.random.default_rng(options.seed).permutation(np.flatnonzero(~is_mazurka))
    rows = []
    for count in sorted({min(_PAPER_LEAD_SHEETS, len(sheets)), len(sheets)}):
        chosen = np.union1d(np.flatnonzero(is_mazurka), sheets[:count])
        for split in ("ordinary", "grouped"):
            report = classify_genres(
                {name: vectors[chosen] for name, vectors in pieces.vectors.items()},
                genres[chosen].tolist(),
                pieces.works[chosen].tolist(),
                pieces.lengths[chosen],
                options=replace(options, split=split),
            )
            rows += [{"lead_sheets": count, **row} for row in report.scores]
    return {"genre.csv": csv_of_dicts(rows)}
