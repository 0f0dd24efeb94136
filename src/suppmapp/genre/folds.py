"""Which labelled pieces are tested together."""

from collections.abc import Hashable, Sequence

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from sklearn.model_selection import StratifiedKFold

from suppmapp.arrays import Floats, Ints
from suppmapp.errors import ParameterError
from suppmapp.genre.vectors import originals
from suppmapp.options.genre import GenreOptions


class TooFewLabelsError(ParameterError):
    """The genre labels are too few to train and test a classifier. The message says how."""


def related_groups(works: Sequence[str], lengths: Floats, vectors: Sequence[Floats]) -> Ints:
    """Number the pieces so that versions of a work, and exact duplicates, share a number.

    Duplicates have the same length and the same (n, d) vectors in every representation. Pieces
    whose vectors are all zero have no structure, which is no sign of being the same music.
    """
    related = DisjointSet(range(len(works)))
    first_with: dict[Hashable, int] = {}
    contents = zip(lengths, *map(originals, vectors), strict=True)
    for piece, (work, content) in enumerate(zip(works, contents, strict=True)):
        if work:
            related.merge(piece, first_with.setdefault(work, piece))
        if any(rows[piece].any() for rows in vectors):
            related.merge(piece, first_with.setdefault(content, piece))
    return np.array([related[piece] for piece in range(len(works))])


def assign_folds(labels: Sequence[str], groups: Ints, *, options: GenreOptions) -> Ints:
    """Return each piece's fold from 0, or -1 where its label is "". Folds are stratified."""
    labelled = np.flatnonzero([label != "" for label in labels])
    genres = np.asarray(labels, str)[labelled]
    if options.split == "grouped":
        names, codes = np.unique(groups[labelled], return_inverse=True)
        codes = np.random.default_rng(options.seed).permutation(len(names))[codes]
        _check_sizes(genres, codes, options.folds, "separate works")
        splits = _grouped_splits(genres, codes, options.folds)
    else:
        _check_sizes(genres, labelled, options.folds, "pieces")
        splitter = StratifiedKFold(options.folds, shuffle=True, random_state=options.seed)
        splits = [tested for _, tested in splitter.split(genres, genres)]
    folds = np.full(len(labels), -1)
    for fold, tested in enumerate(splits):
        folds[labelled[tested]] = fold
        if unseen := set(genres[tested].tolist()) - set(np.delete(genres, tested).tolist()):
            raise TooFewLabelsError(
                f"all pieces of {min(unseen)!r} fall in one fold, because they share works with "
                "other genres; give each work one genre"
            )
    return folds


def _grouped_splits(genres: np.ndarray, groups: Ints, folds: int) -> list[Ints]:
    """The test sets of scikit-learn's `StratifiedGroupKFold`, which takes a millisecond a group.

    The most lopsided groups come first. Each joins the fold where it leaves the genres most evenly
    spread, and of several such the smallest.
    """
    _, kinds, sizes = np.unique(genres, return_inverse=True, return_counts=True)
    members, held = np.zeros((groups.max() + 1, len(sizes))), np.zeros((folds, len(sizes)))
    np.add.at(members, (groups, kinds), 1)
    chosen, choices = np.empty(len(members), int), np.eye(folds)[:, :, None]
    for group in np.argsort(-members.std(axis=1), kind="stable"):
        uneven = ((held + choices * members[group]) / sizes).std(axis=1).mean(axis=1).tolist()
        best, filled = 0, held.sum(axis=1).tolist()
        for fold in range(1, folds):
            is_tie = uneven[fold] - uneven[best] <= 1e-8 + 1e-5 * uneven[best]
            if uneven[fold] < uneven[best] or (is_tie and filled[fold] < filled[best]):
                best = fold
        chosen[group] = best
        held[best] += members[group]
    return [np.flatnonzero(chosen[groups] == fold) for fold in range(folds)]


def _check_sizes(genres: np.ndarray, groups: Ints, folds: int, unit: str) -> None:
    names = np.unique(genres).tolist()
    if not names:
        raise TooFewLabelsError("no piece has a genre; fill in the genre column of pieces.csv")
    if len(names) == 1:
        raise TooFewLabelsError(
            f"every labelled piece has the genre {names[0]!r}; classification needs two genres"
        )
    if len(genres) < 2 * folds:
        raise TooFewLabelsError(
            f"only {len(genres)} pieces have a genre; {folds} folds need {folds} of each genre"
        )
    sizes = {name: len(np.unique(groups[genres == name])) for name in names}
    if small := [f"{name!r} has {size}" for name, size in sizes.items() if size < folds]:
        more = f" and {len(small) - 5} more have too few" if len(small) > 5 else ""
        raise TooFewLabelsError(
            f"{folds} folds need {folds} {unit} of each genre, but {', '.join(small[:5])}{more}; "
            "add pieces, use fewer folds, or leave that genre blank"
        )
