import numpy as np
import pytest
from matplotlib.figure import Figure
from references import hierarchy_of

from suppmapp import Piece, plots
from suppmapp.boundaries.form.find import Form
from suppmapp.piece import Sections
from suppmapp.plots import figures
from suppmapp.plots.saving import figure_bytes


def test_a_hierarchy_has_a_bar_for_each_repeat():
    hierarchy = hierarchy_of([(2, (0, 7)), (5, (1, 10))], 20)
    ax = plots.plot_hierarchy(hierarchy, ax=Figure().add_subplot())
    extents = [path.get_extents() for path in ax.collections[0].get_paths()]
    assert [(box.x0, box.x1) for box in extents] == [(0, 2), (7, 9), (1, 6), (10, 15)]


def axes():
    return Figure().add_subplot()


def across(ax, step):
    """Where a step lies, as a share of the axis."""
    return (ax.transData + ax.transAxes.inverted()).transform((step, 0))[0]


@pytest.mark.parametrize(
    ("times", "label", "ticks"),
    [
        ({"seconds": np.arange(9) * 20.0}, "Time", ["0:00", "1:00", "2:00"]),
        ({"bars": np.repeat([5, 6, 7, 8], 2)}, "Bar", ["5", "6", "7", "8"]),
        ({"bars": np.repeat([1, 2, 1, 2], 2)}, "Bar", ["1", "2", "1", "2"]),
        ({"bars": np.array([0, 1, 1, 1, 1, 2, 2, 2])}, "Bar", ["1", "2"]),
    ],
)
def test_time_is_the_pieces_own(times, label, ticks):
    ax = plots.plot_chroma(Piece(np.ones((12, 8)), **times), ax=axes())
    assert (ax.get_xlabel(), [tick.get_text() for tick in ax.get_xticklabels()]) == (label, ticks)


def test_a_performance_is_spaced_by_seconds_and_stacked_plots_line_up():
    """The first ten of its twenty beats take a quarter of the time."""
    piece = Piece(np.eye(12, 20), seconds=np.cumsum([0, *[1] * 10, *[3] * 10]).astype(float))
    level = Sections(np.array([0.0, 10, 20]), ("A", "B"))
    stacked = [
        plots.plot_form(Form(level, level, level), piece=piece, ax=axes()),
        plots.plot_hierarchy(hierarchy_of([(2, (0, 10))], 17), piece=piece, ax=axes()),
        plots.plot_chroma(piece, ax=axes()),
    ]
    for ax in stacked:
        assert [across(ax, step) for step in (0, 10, 20)] == pytest.approx([0, 0.25, 1])
        assert [across(ax, at) for at in ax.get_xticks()] == pytest.approx([0, 0.25, 0.5, 0.75])


def test_a_letter_has_one_colour_in_every_lane_and_no_other_has_it():
    fine = Sections(np.arange(13.0), tuple("LKJIHGFEDCBA"))
    coarse = Sections(np.array([0.0, 6, 12]), ("A", "B'"))
    ax = plots.plot_form(Form(coarse, fine, coarse), ax=axes())
    fills = [tuple(fill) for lane in ax.collections for fill in lane.get_facecolor()]
    assert len(set(fills[:12])) == 12
    assert fills[12:14] == [fills[11], fills[10]]


@pytest.mark.parametrize(("kind", "start"), [("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_an_empty_piece_is_drawn_reproducibly(kind, start):
    piece = Piece(np.zeros((12, 3)))
    first, second = (figure_bytes(plots.repeats_to_surface(piece), kind) for _ in range(2))
    assert first.startswith(start)
    assert first == second


def test_a_long_piece_says_how_much_of_its_repeats_is_drawn(monkeypatch):
    monkeypatch.setattr(figures, "MOST_STEPS", 60)
    piece = Piece(np.tile(np.eye(12), 20), "frames", np.arange(241) / 2)
    _, chroma, matches, *_ = plots.overview(piece).axes
    assert matches.get_title("left") == "Matches (SDM)\nof the first 60 steps"
    assert matches.get_xlim()[1] <= 60 < chroma.get_xlim()[1]
