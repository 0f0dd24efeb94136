"""Section 5.2 of the paper: mazurkas against lead sheets, with both kinds of folds."""

from dataclasses import replace

import numpy as np
from pandas import DataFrame

from suppmapp.batch import Batch
from suppmapp.genre.classify import classify_genres
from suppmapp.genre.tables import vectors_of
from suppmapp.options.genre import GenreOptions

# The paper does not say which ones it used, so they are drawn with the seed of the config.
_PAPER_LEAD_SHEETS = 676


def genre(
    pieces: Batch,
    mapps: Batch,
    *,
    ids: list[str],
    works: list[str],
    options: GenreOptions,
    **features: Batch,
) -> DataFrame:
    places, vectors, lengths = vectors_of(pieces, mapps, features)
    is_mazurka = np.char.startswith(np.array(ids)[places], "mazurkas/")
    genres = np.where(is_mazurka, "mazurka", "jazz")
    sheets = np.random.default_rng(options.seed).permutation(np.flatnonzero(~is_mazurka))
    rows = []
    for count in sorted({min(_PAPER_LEAD_SHEETS, len(sheets)), len(sheets)}):
        chosen = np.union1d(np.flatnonzero(is_mazurka), sheets[:count])
        for split in ("ordinary", "grouped"):
            report = classify_genres(
                {name: all_rows[chosen] for name, all_rows in vectors.items()},
                genres[chosen].tolist(),
                [works[place] for place in places[chosen]],
                lengths[chosen],
                options=replace(options, split=split),
            )
            rows += [{"lead_sheets": count, **row} for row in report.scores]
    return DataFrame(rows)
