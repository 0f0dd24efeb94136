"""What the classifiers see of the pieces in each fold."""

from functools import cached_property

import numpy as np

from suppmapp.arrays import Floats, Ints

KERNELS = "rbf", "poly"
# Up to this many, the labelled pieces' dot products are kept for all folds: 512 MB.
_MOST_KEPT = 8_000
# A smaller spread, as a share of all labelled pieces', is rounding.
_FLAT = 1e-6


class Space:
    """(pieces, d) points, centred on a fold's training pieces and scaled to their spread."""

    def __init__(self, points: Floats, labelled: Ints) -> None:
        self._points = points - points[labelled].mean(axis=0)
        self._labelled = labelled
        self._squares = np.vecdot(self._points, self._points)

    def train_on(self, known: Ints) -> None:
        """Choose the training pieces, among the labelled."""
        self._known, self._training = known, self._points[known]
        self._mean = self._training.mean(axis=0)
        spread = np.linalg.norm(self._training - self._mean) / np.sqrt(len(known))
        whole = np.sqrt(self._squares[self._labelled].mean())
        self._spread = spread if spread > _FLAT * whole else 1.0

    def inputs(self, classifier: str, pieces: Ints, products: Floats | None = None) -> Floats:
        """Return the pieces' points or, for an SVM, their kernel with each training piece."""
        if classifier not in KERNELS:
            return (self._points[pieces] - self._mean) / self._spread
        # In place, since it is the largest array by far.
        kernel = self.products(pieces) if products is None else products.copy()
        unit = self._spread**-2
        if classifier == "rbf":
            kernel -= self._squares[pieces, None] / 2
            kernel -= self._squares[self._known] / 2
            kernel *= 2 * unit
            return np.exp(np.minimum(kernel, 0, out=kernel), out=kernel)
        kernel -= (self._points[pieces] @ self._mean)[:, None]
        kernel -= self._training @ self._mean - self._mean @ self._mean - 1 / unit
        kernel *= unit
        for row in kernel:
            row *= row * row
        return kernel

    def products(self, pieces: Ints) -> Floats:
        """With each training piece. Both kernels start from these."""
        if len(self._labelled) <= _MOST_KEPT and np.isin(pieces, self._labelled).all():
            rows, columns = (np.searchsorted(self._labelled, one) for one in (pieces, self._known))
            return self._gram[rows].take(columns, axis=1)
        left = self._training if pieces is self._known else self._points[pieces]
        return left @ self._training.T

    @cached_property
    def _gram(self) -> Floats:
        points = self._points[self._labelled]
        return points @ points.T
