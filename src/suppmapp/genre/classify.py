"""Genre classification (section 5.2 of Savard et al., 2020), tested by cross-validation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix
from sklearn.svm import SVC

from suppmapp.arrays import Floats, Ints
from suppmapp.errors import LimitError, require
from suppmapp.genre.folds import assign_folds, related_groups
from suppmapp.genre.kernels import KERNELS, Space
from suppmapp.genre.vectors import as_vectors, compact
from suppmapp.options.genre import GenreOptions

CLASSIFIERS = ("logistic", "rbf", "poly")
BASELINE = "baseline"

# An SVM holds the kernel of every pair of labelled pieces: 3.2 GB at this limit.
MAX_LABELLED = 20_000

# Inverse strengths of regularisation, for vectors whose mean square distance from their mean is 1.
LOGISTIC_C = 10.0
SVM_C = 1.0

_PREDICTED_AT_ONCE = 1_000


class ScoreRow(TypedDict):
    """Scores over the pooled folds. Balanced accuracy is the mean of the genres' recalls."""

    representation: str
    classifier: str
    split: str
    pieces: int
    accuracy: float
    balanced_accuracy: float


class ConfusionRow(TypedDict):
    """How many pieces of one genre were given one prediction."""

    representation: str
    classifier: str
    split: str
    genre: str
    predicted: str
    pieces: int


class PredictionRow(TypedDict):
    """`piece` is a position in the input. An unlabelled piece has genre "" and no fold."""

    representation: str
    classifier: str
    split: str
    piece: int
    fold: int | None
    genre: str
    predicted: str


@dataclass(frozen=True)
class GenreReport:
    """Three tables. Baselines are the classifiers "majority" and "length" of "baseline"."""

    genres: tuple[str, ...]
    scores: list[ScoreRow]
    confusion: list[ConfusionRow]
    predictions: list[PredictionRow]


def classify_genres(
    representations: Mapping[str, ArrayLike],
    labels: Sequence[str],
    works: Sequence[str],
    lengths: ArrayLike,
    *,
    options: GenreOptions = GenreOptions(),
) -> GenreReport:
    """Test each classifier on each representation, and predict the genre of every piece.

    A labelled piece is predicted from the other folds, an unlabelled one from all labelled pieces.

    Args:
        representations: By name, (n, d) vectors or a stack of n MaPPs. Columns are centred but
            keep their relative sizes, so they should be in comparable units.
        labels: Each piece's genre, or "".
        works: Each piece's work, or "".
        lengths: Each piece's number of steps, for the length-only baseline.
        options: The folds and their seed.

    Raises:
        TooFewLabelsError: There are too few labelled pieces, genres, or works in a genre.
    """
    count = len(labels)
    steps = np.asarray(lengths, np.float64)
    require(count and representations, "classification needs pieces and a representation")
    require(BASELINE not in representations, f"a representation cannot be named {BASELINE!r}")
    require(len(works) == count and steps.shape == (count,), "each piece needs a work and a length")
    require((np.isfinite(steps) & (steps >= 0)).all(), "lengths must be finite and not negative")
    if (labelled := sum(label != "" for label in labels)) > MAX_LABELLED:
        raise LimitError(f"{labelled:,} pieces have a genre; the limit is {MAX_LABELLED:,}")
    vectors = {
        name: compact(as_vectors(values, name=name, count=count))
        for name, values in representations.items()
    }
    folds = assign_folds(
        labels, related_groups(works, steps, list(vectors.values())), options=options
    )

    genres = tuple(sorted({str(label) for label in labels} - {""}))
    code_of = {"": -1} | {genre: code for code, genre in enumerate(genres)}
    codes = np.array([code_of[label] for label in labels])
    predict = partial(_predict_by_fold, codes=codes, folds=folds, balance=options.balance)
    predicted = {}
    for name, points in vectors.items():
        for classifier, guesses in zip(CLASSIFIERS, predict(CLASSIFIERS, points), strict=True):
            predicted[name, classifier] = guesses
    predicted[BASELINE, "majority"], predicted[BASELINE, "length"] = predict(
        ("majority", "logistic"), np.log1p(steps)[:, None]
    )
    return _tabulate(predicted, codes, folds, genres, options.split)


def _model(classifier: str, balance: bool) -> Any:
    weights = "balanced" if balance else None
    if classifier == "majority":
        return DummyClassifier(strategy="most_frequent")
    if classifier == "logistic":
        return LogisticRegression(C=LOGISTIC_C, class_weight=weights, max_iter=5_000)
    # libsvm's own kernels are many times slower than a matrix product.
    return SVC(C=SVM_C, kernel="precomputed", class_weight=weights)


def _predict_by_fold(
    classifiers: Sequence[str], points: Floats, *, codes: Ints, folds: Ints, balance: bool
) -> Ints:
    """Predict each fold, the unlabelled "fold" -1 included, from the other labelled pieces."""
    predicted = np.empty((len(classifiers), len(codes)), codes.dtype)
    space = Space(points, np.flatnonzero(folds >= 0))
    for fold in np.unique(folds):
        known, tested = (
            np.flatnonzero((folds != fold) & (folds >= 0)),
            np.flatnonzero(folds == fold),
        )
        space.train_on(known)
        models = [
            _model(classifier, balance).fit(space.inputs(classifier, known), codes[known])
            for classifier in classifiers
        ]
        for pieces in np.array_split(tested, len(tested) // _PREDICTED_AT_ONCE + 1):
            products = space.products(pieces) if set(classifiers) & set(KERNELS) else None
            for guesses, classifier, model in zip(predicted, classifiers, models, strict=True):
                guesses[pieces] = model.predict(space.inputs(classifier, pieces, products))
    return predicted


def _tabulate(
    predicted: Mapping[tuple[str, str], Ints],
    codes: Ints,
    folds: Ints,
    genres: tuple[str, ...],
    split: str,
) -> GenreReport:
    report = GenreReport(genres, [], [], [])
    labelled = codes >= 0
    for (representation, classifier), guesses in predicted.items():
        key: Any = {"representation": representation, "classifier": classifier, "split": split}
        matrix = confusion_matrix(codes[labelled], guesses[labelled])
        report.scores.append(
            key
            | {
                "pieces": int(matrix.sum()),
                "accuracy": float(matrix.trace() / matrix.sum()),
                "balanced_accuracy": float(np.mean(matrix.diagonal() / matrix.sum(axis=1))),
            }
        )
        report.confusion.extend(
            key | {"genre": genre, "predicted": guess, "pieces": int(pieces)}
            for (genre, guess), pieces in zip(product(genres, genres), matrix.flat, strict=True)
        )
        report.predictions.extend(
            key
            | {
                "piece": piece,
                "fold": int(fold) if fold >= 0 else None,
                "genre": genres[code] if code >= 0 else "",
                "predicted": genres[guess],
            }
            for piece, (fold, code, guess) in enumerate(zip(folds, codes, guesses, strict=True))
        )
    return report
