import numpy as np
import pytest
from references import hierarchy_of, reference_rows
from scipy.spatial.distance import pdist, squareform
from scipy.stats import laplace, norm

from suppmapp import SuppmappError
from suppmapp.options.mapp import MappOptions
from suppmapp.options.snl import SnlOptions
from suppmapp.representations.diagrams import se_diagram, snl_diagram
from suppmapp.representations.mapp import mapp
from suppmapp.representations.supp import Supp
from suppmapp.versions.ranking import rank_matrix
from suppmapp.versions.scores import mutual_neighbours, score_versions

ROWS = [(2, (0, 7, 50)), (3, (10, 13, 90)), (21, (5, 60)), (40, (0, 55))]
HIERARCHY = hierarchy_of(ROWS, 100)


def literal_surface(times, lengths, time_width, length_width, centre=0.5, density=norm.pdf):
    highest = 0
    for length, starts in ROWS:
        for start in starts:
            along_time = density(times, (start + centre * length) / 100, time_width(length))
            along_length = density(lengths, length, length_width(length))
            highest = np.maximum(highest, along_time * along_length)
    return highest * np.clip(1 - lengths / 80, 0, 1)


def unit_laplace(values, centre, width):
    return laplace.pdf(values, centre, width / np.sqrt(2))


@pytest.mark.parametrize(
    ("options", "literal"),
    [
        ({}, (lambda _: 0.0925, lambda _: 1)),
        ({"time_width": "1/M"}, (lambda _: 0.01, lambda _: 1)),
        ({"time_width": 0.002, "length_width": 0.2}, (lambda _: 0.002, lambda _: 0.2)),
        ({"centre": "start"}, (lambda _: 0.0925, lambda _: 1, 0)),
        (
            {"time_width": "0.5*L/M", "length_width": "0.2*L"},
            (lambda n: n / 200, lambda n: n / 5),
        ),
        ({"kernel": "laplace"}, (lambda _: 0.0925, lambda _: 1, 0.5, unit_laplace)),
    ],
)
@pytest.mark.parametrize(("resolution", "nodes"), [(200, 8), (25, 64)])
def test_equals_gauss_legendre_integration(options, literal, resolution, nodes):
    places, weights = np.polynomial.legendre.leggauss(nodes)
    axis = ((np.arange(resolution)[:, None] + (places + 1) / 2) / resolution).ravel()
    heights = literal_surface(axis, 80 * axis[:, None], *literal)
    cells = heights.reshape(resolution, nodes, resolution, nodes)
    expected = np.einsum("rics,i,s->rc", cells, weights, weights) * 80 / (2 * resolution) ** 2
    found = mapp(snl_diagram(HIERARCHY), options=MappOptions(resolution=resolution, **options))
    assert np.linalg.norm(found - expected) < 0.01 * np.linalg.norm(expected)


def test_the_surface_can_be_evaluated_anywhere():
    times, lengths = np.random.default_rng(0).uniform((-0.2, -3), (1.2, 90), (500, 2)).T
    expected = literal_surface(times, lengths, lambda _: 0.0925, lambda _: 1)
    assert Supp(snl_diagram(HIERARCHY))(times, lengths) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("kernel", ["gaussian", "laplace", "epanechnikov"])
def test_one_repeat_under_a_flat_weight_has_unit_volume(kernel):
    options = MappOptions(kernel=kernel, weight="flat", time_width=0.03)
    volume = mapp(snl_diagram(hierarchy_of([(20, (40,))], 100)), options=options).sum()
    assert volume == pytest.approx(1, abs=0.01)


def test_callables_equal_their_named_forms():
    named = MappOptions(weight="late", time_width="2/M", kernel="laplace")
    called = MappOptions(
        weight=lambda time, length: time * (1 - length / 80),
        time_width=lambda _, shingles: 2 / shingles,
        kernel=lambda far: unit_laplace(far, 0, 1),
    )
    diagram = snl_diagram(HIERARCHY)
    np.testing.assert_allclose(
        mapp(diagram, options=called), mapp(diagram, options=named), atol=1e-12
    )


@pytest.mark.parametrize(
    ("normalisation", "times"),
    [
        ("length", [0.2, 0.4, 1.0]),
        ("last", [0.4, 0.8, 2.0]),
        ("range", [0, 0.5, 2]),
        ("chebyshev", [0, 1 - np.sqrt(0.5), 2]),
    ],
)
def test_diagram_points(normalisation, times):
    hierarchy = hierarchy_of([(5, (10, 20, 50))], 100)
    diagram = snl_diagram(hierarchy, options=SnlOptions(normalisation, alpha=2))
    np.testing.assert_allclose(diagram.points, np.column_stack([times, [5, 5, 5]]))
    assert se_diagram(hierarchy).tolist() == [[10, 15], [20, 25], [50, 55]]


def test_an_empty_diagram_gives_zeros():
    diagram = snl_diagram(hierarchy_of([], 0))
    assert not mapp(diagram).any()
    assert Supp(diagram)(0.5, 3) == 0


@pytest.mark.parametrize("options", [{"time_width": "M/1"}, {"weight": "x"}, {"time_width": 1e-9}])
def test_bad_options_get_our_error(options):
    with pytest.raises(SuppmappError):
        mapp(snl_diagram(HIERARCHY), options=MappOptions(**options))


@pytest.mark.parametrize(
    ("threshold", "shingle", "time_width", "precision", "recall"),
    [
        (0.01, 6, 117**-0.5, 0.952, 0.769),
        (0.02, 6, 117**-0.5, 0.974, 0.731),
        (0.03, 6, 117**-0.5, 0.952, 0.769),
        (0.03, 12, 117**-0.5, 0.976, 0.789),
        (0.04, 6, 117**-0.5, 0.952, 0.769),
        (0.04, 12, 117**-0.5, 0.976, 0.789),
        (0.05, 12, 117**-0.5, 0.954, 0.789),
        (0.05, 6, 161.5**-0.5, 0.976, 0.789),
    ],
)
def test_published_hierarchies_give_table_1(
    published, threshold, shingle, time_width, precision, recall
):
    rows, widths = published
    names = sorted({key[0] for key in widths})
    keys = [(name, shingle, threshold) for name in names]
    diagrams = [
        snl_diagram(hierarchy_of(rows[key], widths.get(key, 0)), options=SnlOptions("range"))
        for key in keys
    ]
    options = MappOptions(time_width=time_width)
    cells = np.array([mapp(diagram, options=options).ravel() for diagram in diagrams])
    distances = squareform(pdist(cells))
    empty = [not rows[key] for key in keys]
    distances[empty] = distances[:, empty] = np.inf
    ranking = rank_matrix(distances)
    works = [name.rpartition("-")[0] for name in names]
    scores = score_versions(ranking, mutual_neighbours(ranking), works)
    assert (scores.precision, scores.recall) == pytest.approx((precision, recall), abs=0.002)


@pytest.fixture(scope="module")
def published(shared):
    return reference_rows(shared / "reference/published-hierarchies.csv")
