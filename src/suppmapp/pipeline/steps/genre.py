"""Genre classification, clusters and the mean MaPP of each genre."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from pandas import DataFrame

from suppmapp.errors import require
from suppmapp.genre.classify import classify_genres
from suppmapp.genre.clusters import class_means, cluster_pieces
from suppmapp.options.genre import GenreOptions
from suppmapp.pipeline.engine.failures import failure_of
from suppmapp.pipeline.engine.reuse import each, load
from suppmapp.pipeline.engine.task import Task
from suppmapp.representations.frobenius import sketch

_CLUSTER_COLUMNS = "representation", "piece", "genre", "cluster", "adjusted_rand_index"


def vectors_of(
    pieces: list[Task], mapps: list[Task], others: Mapping[str, list[Task]], sketched: bool
) -> tuple[Any, dict[str, Any], Any]:
    """Return the places of the pieces that could be read, their vectors by name, and lengths."""
    columns = zip(mapps, *others.values(), strict=True)
    places = np.flatnonzero([not any(map(failure_of, results)) for results in columns])
    require(len(places), "there is no piece that could be read")
    cells: Any = None
    for row, place in enumerate(places):
        vector = (sketch if sketched else np.ravel)(load(mapps[place]))
        if cells is None:
            cells = np.empty((len(places), len(vector)), np.float32)
        require(len(vector) == cells.shape[1], "the collections need the same mapp.resolution")
        cells[row] = vector
    vectors = {"mapp": cells}
    for name, results in others.items():
        arrays = each(lambda array: array, results)
        if len({arrays[place].shape for place in places}) == 1 and arrays[places[0]].size:
            vectors[name] = np.stack([arrays[place].ravel() for place in places])
    lengths = np.array(each(lambda piece: piece.steps if piece else 0, pieces))
    return places, vectors, lengths[places]


def genre(
    pieces: list[Task],
    mapps: list[Task],
    own: Mapping[str, list[Task]],
    *,
    ids: list[str],
    genres: list[str],
    works: list[str],
    sketched: bool,
    options: GenreOptions,
    **features: list[Task],
) -> dict[str, Any]:
    places, vectors, lengths = vectors_of(pieces, mapps, {**features, **own}, sketched)
    ids, genres, works = ([column[place] for place in places] for column in (ids, genres, works))
    report = classify_genres(vectors, genres, works, lengths, options=options)
    clusters = []
    for name, rows in vectors.items():
        found = cluster_pieces(rows, genres, options=options)
        members = zip(ids, genres, found.clusters, strict=True)
        clusters += [(name, *member, found.agreement) for member in members]
    means = class_means((load(mapps[place]) for place in places), genres)
    stored = io.BytesIO()
    np.savez_compressed(stored, genres=[*means], mapps=np.array([*means.values()], np.float32))
    predictions = [{**row, "piece": ids[row["piece"]]} for row in report.predictions]
    return {
        "genre.csv": DataFrame(report.scores),
        "genre_confusion.csv": DataFrame(report.confusion),
        "genre_predictions.csv": DataFrame(predictions),
        "genre_clusters.csv": DataFrame(clusters, columns=_CLUSTER_COLUMNS),
        "genre_means.npz": stored.getvalue(),
    }
