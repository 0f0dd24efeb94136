"""What a collection looks like as a whole: k-means clusters, and the mean of each class."""

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score

from suppmapp.arrays import Floats, Ints
from suppmapp.errors import require
from suppmapp.genre.vectors import as_vectors, compact
from suppmapp.options.genre import GenreOptions

STARTS = 10


@dataclass(frozen=True)
class Clustering:
    """Each piece's cluster, numbered from 0 by first appearance.

    `agreement` is the adjusted Rand index against the genres of the labelled pieces: 1 for the
    same partition, about 0 by chance, and NaN with fewer than two genres.
    """

    clusters: Ints
    agreement: float


def cluster_pieces(
    vectors: ArrayLike, labels: Sequence[str], *, options: GenreOptions = GenreOptions()
) -> Clustering:
    """Cluster (n, d) vectors, or a stack of n MaPPs, by k-means.

    The labels ("" for none) only score the result and give the default number of clusters, which
    is at least 2. There are fewer clusters than asked for if fewer vectors differ.
    """
    genres = np.asarray(labels, str)
    labelled = genres != ""
    genre_count = len(np.unique(genres[labelled]))
    wanted = options.clusters or max(genre_count, 2)
    require(len(genres) >= wanted, f"{wanted} clusters need {wanted} pieces, not {len(genres)}")
    points = compact(as_vectors(vectors, name="vectors", count=len(genres)))
    # Rounding in `compact` must not tell identical pieces apart.
    grain = np.abs(points).max() * 2.0**-24 or 1.0
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        means = KMeans(wanted, n_init=STARTS, random_state=options.seed)
        found = means.fit_predict(np.round(points / grain))
    _, firsts, codes = np.unique(found, return_index=True, return_inverse=True)
    clusters = firsts.argsort().argsort()[codes]
    if genre_count < 2:
        return Clustering(clusters, float("nan"))
    return Clustering(clusters, float(adjusted_rand_score(genres[labelled], clusters[labelled])))


def class_means(values: Iterable[ArrayLike], labels: Sequence[str]) -> dict[str, Floats]:
    """Return the mean of each class's MaPPs or vectors, by sorted label. "" is no class.

    `values` is read once, so a generator can load one MaPP at a time.
    """
    sums: dict[str, Floats] = {}
    for value, label in zip(values, labels, strict=True):
        if label:
            sums[label] = sums.get(label, 0) + np.asarray(value, np.float64)
    sizes = Counter(labels)
    return {label: sums[label] / sizes[label] for label in sorted(sums)}
