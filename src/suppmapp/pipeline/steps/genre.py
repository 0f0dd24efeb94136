"""Genre classification, clusters and the mean MaPP of each genre."""

import io
from dataclasses import dataclass
from typing import Any

import numpy as np

from suppmapp.errors import require
from suppmapp.genre.classify import classify_genres
from suppmapp.genre.clusters import class_means, cluster_pieces
from suppmapp.pipeline.failures import failure_of
from suppmapp.pipeline.steps.common import csv_of_dicts, csv_text, for_each_piece, load
from suppmapp.pipeline.task import Task
from suppmapp.representations.frobenius import sketch

_CLUSTER_COLUMNS = "representation", "piece", "genre", "cluster", "adjusted_rand_index"


@dataclass(frozen=True)
class Labelled:
    """The pieces that could be read: their places in the task, vectors and labels."""

    places: Any
    vectors: dict[str, Any]
    genres: Any
    works: Any
    lengths: Any


def labelled_pieces(task: Task) -> Labelled:
    stages = task.inputs["mapp"], task.inputs["profiles"]
    places = np.flatnonzero([not any(map(failure_of, both)) for both in zip(*stages, strict=True)])
    require(len(places), "there is no piece that could be read")
    genres = np.array(task.facts["genres"])[places]
    mapps: Any = None
    for row, place in enumerate(places):
        matrix = load(stages[0][place])
        vector = sketch(matrix) if task.facts["sketched"] else matrix.ravel()
        if mapps is None:
            mapps = np.empty((len(places), len(vector)), np.float32)
        require(len(vector) == mapps.shape[1], "the collections need the same mapp.resolution")
        mapps[row] = vector
    described = for_each_piece(task, ["chroma", "profiles"], _length_and_profile)
    lengths, profiles = zip(*(described[place] for place in places), strict=True)
    return Labelled(
        places,
        {"mapp": mapps, "structure": np.stack(profiles)},
        genres,
        np.array(task.facts["works"])[places],
        np.array(lengths),
    )


def genre(task: Task) -> dict[str, str | bytes]:
    options, pieces = task.recipe.parameters["options"], labelled_pieces(task)
    genres, works = pieces.genres.tolist(), pieces.works.tolist()
    report = classify_genres(pieces.vectors, genres, works, pieces.lengths, options=options)
    ids = [task.facts["ids"][place] for place in pieces.places]
    clusters = []
    for name, vectors in pieces.vectors.items():
        found = cluster_pieces(vectors, genres, options=options)
        members = zip(ids, genres, found.clusters, strict=True)
        clusters += [(name, *member, found.agreement) for member in members]
    mapps = class_means((load(task.inputs["mapp"][place]) for place in pieces.places), genres)
    means = io.BytesIO()
    np.savez_compressed(means, genres=[*mapps], mapps=np.array([*mapps.values()], np.float32))
    predictions = [{**row, "piece": ids[row["piece"]]} for row in report.predictions]
    return {
        "genre.csv": csv_of_dicts(report.scores),
        "genre_confusion.csv": csv_of_dicts(report.confusion),
        "genre_predictions.csv": csv_of_dicts(predictions),
        "genre_clusters.csv": csv_text(_CLUSTER_COLUMNS, clusters),
        "genre_means.npz": means.getvalue(),
    }


def _length_and_profile(piece: Any, profile: Any) -> tuple[int, Any]:
    return piece and piece.chroma.shape[1], profile
