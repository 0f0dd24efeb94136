import io

import numpy as np
import pytest

from suppmapp.batch import Batch
from suppmapp.genre.tables import genre
from suppmapp.options.genre import GenreOptions
from suppmapp.options.mapp import MappOptions
from suppmapp.piece import Piece


@pytest.mark.parametrize(("width", "told_apart"), [("1/M", True), (0.0925, False)])
def test_sketches_keep_what_the_configs_widths_can_show(width, told_apart):
    """The genres differ only in a ripple along time that is finer than the default width."""
    rng, genres = np.random.default_rng(0), ["a", "b"] * 15 + [""]
    ripple = np.cos(np.pi * 40 * (np.arange(50) + 0.5) / 50)
    mapps = [2 + rng.random((50, 50)) + ripple * (name == "a") for name in genres]
    ids = [*map(str, range(31))]
    files = genre(
        Batch([Piece(np.ones((12, 20)))] * 31, ids),
        Batch(mapps, ids),
        {},
        ids=ids,
        genres=genres,
        works=[""] * 31,
        sketched=MappOptions(time_width=width),
        options=GenreOptions(),
    )
    assert (files["genre.csv"]["accuracy"][0] == 1) == told_apart
    means = np.load(io.BytesIO(files["genre_means.npz"]))["mapps"]
    np.testing.assert_allclose(means[1], np.mean(mapps[1:30:2], axis=0), rtol=1e-6)
