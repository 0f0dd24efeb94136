"""MaPP as a scikit-learn transformer, for pipelines and grid searches."""

from collections.abc import Callable, Iterable
from dataclasses import fields
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from suppmapp.arrays import Floats
from suppmapp.errors import SuppmappError, require
from suppmapp.options.mapp import Centre, KernelName, MappOptions, WeightName, Width
from suppmapp.options.repeats import SHINGLE, THRESHOLD
from suppmapp.options.snl import Normalisation, SnlOptions
from suppmapp.piece import Piece
from suppmapp.repeats.hierarchy import Hierarchy, aligned_hierarchy
from suppmapp.representations.diagrams import snl_diagram
from suppmapp.representations.mapp import mapp

Pieces = Iterable[Piece | Hierarchy | ArrayLike]


class MappTransformer(TransformerMixin, BaseEstimator):
    """Turn each piece into its flattened MaPP, of resolution ** 2 values.

    A piece is a `Piece`, a (dimensions, steps) array or a `Hierarchy`, and pieces may differ in
    length. `shingle` and `threshold` are those of `aligned_hierarchy`, so they do nothing to a
    ready hierarchy. The other parameters are those of `SnlOptions` and `MappOptions`.

    Nothing is learnt from the data, so `transform` works without `fit`.
    """

    def __init__(
        self,
        *,
        shingle: int = SHINGLE,
        threshold: float = THRESHOLD,
        normalisation: Normalisation = SnlOptions.normalisation,
        alpha: float = SnlOptions.alpha,
        centre: Centre = MappOptions.centre,
        time_width: Width = MappOptions.time_width,
        length_width: Width = MappOptions.length_width,
        kernel: KernelName | Callable[..., Any] = MappOptions.kernel,
        weight: WeightName | Callable[..., Any] = MappOptions.weight,
        length_bounds: tuple[float, float] = MappOptions.length_bounds,
        time_bounds: tuple[float, float] = MappOptions.time_bounds,
        resolution: int = MappOptions.resolution,
    ) -> None:
        self.shingle = shingle
        self.threshold = threshold
        self.normalisation = normalisation
        self.alpha = alpha
        self.centre = centre
        self.time_width = time_width
        self.length_width = length_width
        self.kernel = kernel
        self.weight = weight
        self.length_bounds = length_bounds
        self.time_bounds = time_bounds
        self.resolution = resolution

    def fit(self, X: Pieces, y: object = None) -> Self:  # noqa: N803
        """Check the parameters."""
        self._hierarchy(np.zeros((1, 0)))
        self._options()
        return self

    def transform(self, X: Pieces) -> Floats:  # noqa: N803
        """Return (pieces, resolution ** 2). A piece without repeats gives zeros."""
        require(isinstance(X, Iterable) and not issparse(X), "X must be a sequence of pieces")
        snl_options, options = self._options()
        pieces = list(X)
        vectors = np.empty((len(pieces), self.resolution**2))
        for index, piece in enumerate(pieces):
            try:
                diagram = snl_diagram(self._hierarchy(piece), options=snl_options)
            except SuppmappError as error:
                raise type(error)(f"piece {index}: {error}") from error
            vectors[index] = mapp(diagram, options=options).ravel()
        return vectors

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Return `mapp_<row>_<column>` for each cell: the row is length, the column time."""
        cells = np.ndindex(self.resolution, self.resolution)
        return np.array([f"mapp_{row}_{column}" for row, column in cells], dtype=object)

    def _options(self) -> tuple[SnlOptions, MappOptions]:
        chosen = {field.name: getattr(self, field.name) for field in fields(MappOptions)}
        return SnlOptions(self.normalisation, self.alpha), MappOptions(**chosen)

    def _hierarchy(self, piece: Piece | Hierarchy | ArrayLike) -> Hierarchy:
        if isinstance(piece, Hierarchy):
            return piece
        return aligned_hierarchy(piece, shingle=self.shingle, threshold=self.threshold)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        return tags
