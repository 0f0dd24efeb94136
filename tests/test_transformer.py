import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils import estimator_checks

from suppmapp.errors import ParameterError
from suppmapp.options.mapp import MappOptions
from suppmapp.options.snl import SnlOptions
from suppmapp.piece import Piece
from suppmapp.repeats.hierarchy import aligned_hierarchy
from suppmapp.representations.diagrams import snl_diagram
from suppmapp.representations.mapp import mapp
from suppmapp.transformer import MappTransformer


def piece_in_form(form, seed, section=16):
    rng = np.random.default_rng(seed)
    sections = {letter: rng.random((12, section)) ** 6 for letter in sorted(set(form))}
    return np.hstack([sections[letter] for letter in form])


class RowsAsPieces(MappTransformer):
    """scikit-learn's checks feed only tables, so each row becomes a piece that is played twice."""

    def transform(self, X):  # noqa: N803
        turns = np.tile(np.asarray(X, float), 2)
        return super().transform(np.stack([np.cos(turns), np.sin(turns)], axis=1))

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = True
        tags.no_validation = True
        return tags


def test_estimator_checks():
    results = estimator_checks.check_estimator(
        RowsAsPieces(shingle=1, resolution=3, length_bounds=(0, 8)),
        expected_failed_checks={"check_estimator_sparse_tag": "pieces are not a sparse table"},
        on_skip=None,
    )
    passed = {result["check_name"] for result in results if result["status"] == "passed"}
    assert {"check_transformer_general", "check_methods_subset_invariance"} <= passed


def test_every_kind_of_piece_gives_the_mapp_of_the_functions():
    chroma = piece_in_form("AABA", 0)
    hierarchy = aligned_hierarchy(chroma, shingle=4, threshold=0.02)
    expected = mapp(
        snl_diagram(hierarchy, options=SnlOptions("range", 2)),
        options=MappOptions(resolution=10, weight="flat", time_width="2/M"),
    )
    transformer = MappTransformer(
        shingle=4,
        threshold=0.02,
        normalisation="range",
        alpha=2,
        resolution=10,
        weight="flat",
        time_width="2/M",
    )
    vectors = transformer.fit_transform(iter([chroma, Piece(chroma), hierarchy, chroma[:, :3]]))
    assert expected.any()
    np.testing.assert_array_equal(vectors, [*[expected.ravel()] * 3, np.zeros(100)])
    assert transformer.transform([]).shape == (0, 100)


def test_parameters_have_the_defaults_of_the_options():
    assert (vars(MappOptions()) | vars(SnlOptions())).items() <= vars(MappTransformer()).items()


def test_grid_search_finds_the_shingle_that_sees_the_repeats():
    forms = ["AABC", "ABCC"] * 6
    pieces = [piece_in_form(form, seed, 12 + seed % 3) for seed, form in enumerate(forms)]
    pipeline = make_pipeline(MappTransformer(resolution=16), SVC())
    search = GridSearchCV(pipeline, {"mapptransformer__shingle": [30, 4]}, cv=3).fit(pieces, forms)
    assert search.cv_results_["mean_test_score"].tolist() == [0.5, 1.0]
    assert search.predict([piece_in_form("ABCC", 99, 13)]) == ["ABCC"]


def test_columns_are_named_by_row_and_column():
    transformer = MappTransformer(resolution=2).set_output(transform="pandas")
    table = transformer.fit_transform([piece_in_form("AA", 0)])
    assert list(table) == ["mapp_0_0", "mapp_0_1", "mapp_1_0", "mapp_1_1"]


@pytest.mark.parametrize("name", ["shingle", "threshold", "resolution", "alpha", "kernel"])
def test_fit_names_a_bad_parameter(name):
    with pytest.raises(ParameterError, match=name):
        MappTransformer(**{name: -1}).fit([])


@pytest.mark.parametrize(
    ("pieces", "message"),
    [
        (np.ones((12, 40)), r"piece 0: .*\(dimensions, steps\)"),
        ([np.ones((12, 4)), np.full((12, 4), np.nan)], "piece 1: .*finite"),
        (["song.mid"], "piece 0: .*suppmapp.read"),
        (Piece(np.ones((12, 4))), "sequence of pieces"),
    ],
)
def test_bad_pieces_are_named(pieces, message):
    with pytest.raises(ParameterError, match=message):
        MappTransformer(resolution=2).transform(pieces)
