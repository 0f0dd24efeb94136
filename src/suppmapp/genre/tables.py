"""Genre classification, clusters and the mean MaPP of each genre."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from pandas import DataFrame

from suppmapp.batch import Batch
from suppmapp.errors import require
from suppmapp.genre.classify import classify_genres
from suppmapp.genre.clusters import class_means, cluster_pieces
from suppmapp.genre.vectors import as_vectors, compact
from suppmapp.options.genre import GenreOptions
from suppmapp.options.mapp import MappOptions
from suppmapp.representations.frobenius import sketch

_CLUSTER_COLUMNS = "representation", "piece", "genre", "cluster", "adjusted_rand_index"


def vectors_of(
    pieces: Batch, mapps: Batch, others: Mapping[str, Batch], sketched: MappOptions | None = None
) -> tuple[Any, dict[str, Any], Any]:
    """Return the places of the pieces that could be read, compact vectors by name, and lengths.

    Given their options as `sketched`, MaPPs are cut to their lowest cosine components.
    """
    refused = [place for results in (mapps, *others.values()) for place in results.problems]
    places = np.delete(np.arange(len(mapps)), refused)
    require(len(places), "there is no piece that could be read")
    # Sketches are small enough to keep for the next run.
    found = (
        mapps.each(lambda one: one if one is None else sketch(one, sketched)) if sketched else mapps
    )
    cells: Any = None
    for row, place in enumerate(places.tolist()):
        vector = found[place].ravel()
        if cells is None:
            cells = np.empty((len(places), len(vector)), np.float32)
        require(len(vector) == cells.shape[1], "the collections need the same mapp.resolution")
        cells[row] = vector
    vectors = {"mapp": cells}
    for name, results in others.items():
        arrays = results.each(lambda array: array)
        if len({arrays[place].shape for place in places}) == 1 and arrays[places[0]].size:
            vectors[name] = np.stack([arrays[place].ravel() for place in places])
    lengths = np.array(pieces.each(lambda piece: piece.steps if piece else 0))
    points = {
        name: compact(as_vectors(rows, name=name, count=len(places)))
        for name, rows in vectors.items()
    }
    return places, points, lengths[places]


def genre(
    pieces: Batch,
    mapps: Batch,
    own: Mapping[str, Batch],
    *,
    ids: list[str],
    genres: list[str],
    works: list[str],
    sketched: MappOptions | None = None,
    options: GenreOptions,
    **features: Batch,
) -> dict[str, Any]:
    places, vectors, lengths = vectors_of(pieces, mapps, {**features, **own}, sketched)
    ids, genres, works = ([column[place] for place in places] for column in (ids, genres, works))
    report = classify_genres(vectors, genres, works, lengths, options=options)
    clusters = []
    for name, rows in vectors.items():
        found = cluster_pieces(rows, genres, options=options)
        members = zip(ids, genres, found.clusters, strict=True)
        clusters += [(name, *member, found.agreement) for member in members]
    labelled = (mapps[place] if genre else 0 for place, genre in zip(places, genres, strict=True))
    means = class_means(labelled, genres)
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
