"""Whole figures, made of the panels."""

from typing import Any

from matplotlib.figure import Figure

from suppmapp.boundaries.form.find import Form, find_form
from suppmapp.options.repeats import SHINGLE, THRESHOLD
from suppmapp.piece import Piece
from suppmapp.plots import panels
from suppmapp.repeats.hierarchy import aligned_hierarchy, hierarchy_from_sdm
from suppmapp.repeats.sdm import self_dissimilarity
from suppmapp.representations.diagrams import snl_diagram
from suppmapp.representations.mapp import mapp
from suppmapp.representations.supp import Supp

# Finding repeats takes time with the square of the length, and no more would fit a panel.
MOST_STEPS = 5_000


def overview(
    piece: Piece,
    *,
    form: Form | None = None,
    title: str = "",
    shingle: int = SHINGLE,
    threshold: float = THRESHOLD,
) -> Figure:
    """Draw a piece's form, which is found unless given, and every step from chroma to MaPP."""
    opening = _opening(piece)
    sdm = self_dissimilarity(opening, shingle=shingle, threshold=threshold)
    hierarchy = hierarchy_from_sdm(sdm)
    diagram = snl_diagram(hierarchy)
    # Margins are fixed, since Matplotlib takes as long to work them out as to draw.
    figure = Figure(figsize=(12, 7))
    titles: Any = ["Matches (SDM)", "Aligned hierarchy", "SNL diagram", "MaPP"]
    margins: Any = {"left": 0.068, "right": 0.975}
    above, below = (
        {"top": 0.9, "bottom": 0.545, "hspace": 0.52, **margins},
        {"top": 0.395, "bottom": 0.075, "wspace": 0.3, **margins},
    )
    axes = figure.subplot_mosaic([["Form"], ["Chroma"]], height_ratios=[1, 1.4], gridspec_kw=above)
    axes |= figure.subplot_mosaic([titles], gridspec_kw=below)
    panels.plot_form(form or find_form(piece), piece=piece, ax=axes["Form"])
    panels.plot_chroma(piece, ax=axes["Chroma"])
    panels.plot_sdm(sdm, piece=opening, ax=axes[titles[0]])
    panels.plot_hierarchy(hierarchy, piece=opening, ax=axes[titles[1]])
    panels.plot_snl(diagram, ax=axes[titles[2]])
    panels.plot_mapp(mapp(diagram), ax=axes[titles[3]])
    for name, ax in axes.items():
        ax.set_title(name + _part_drawn(piece) * (name in titles), loc="left", y=1)
    axes["Form"].set_xlabel("")
    figure.suptitle(title or piece.title, parse_math=False)
    return figure


def repeats_to_surface(
    piece: Piece, *, shingle: int = SHINGLE, threshold: float = THRESHOLD
) -> Figure:
    """Draw the hierarchy, the SNL diagram and SuPP side by side, as in the paper's Figure 1."""
    hierarchy = aligned_hierarchy(piece.chroma, shingle=shingle, threshold=threshold)
    diagram = snl_diagram(hierarchy)
    figure = Figure(figsize=(12, 3.8), layout="constrained")
    titles: Any = ["Aligned hierarchy", "SNL diagram", "SuPP"]
    axes = figure.subplot_mosaic([titles], per_subplot_kw={"SuPP": {"projection": "3d"}})
    panels.plot_hierarchy(hierarchy, piece=piece, ax=axes[titles[0]])
    panels.plot_snl(diagram, ax=axes[titles[1]])
    panels.plot_supp(Supp(diagram), ax=axes[titles[2]])
    for name, ax in axes.items():
        ax.set_title(name)
    return figure


def comparison(
    first: Piece,
    second: Piece,
    *,
    titles: tuple[str, str] = ("", ""),
    shingle: int = SHINGLE,
    threshold: float = THRESHOLD,
) -> Figure:
    """Draw two pieces' SNL diagrams and MaPPs, as in the paper's Figure 5, and their alignment."""
    from suppmapp.versions.alignment.align import align  # slow to import, and only needed here

    figure = Figure(figsize=(12, 6), layout="constrained")
    axes = figure.subplot_mosaic("abe;cde", width_ratios=[1, 1, 1.4])
    for piece, title, (above, below) in zip(
        (first, second), titles, (("a", "c"), ("b", "d")), strict=True
    ):
        opening = _opening(piece)
        diagram = snl_diagram(aligned_hierarchy(opening, shingle=shingle, threshold=threshold))
        heading = (title or piece.title) + _part_drawn(piece)
        panels.plot_snl(diagram, ax=axes[above]).set_title(heading, parse_math=False)
        panels.plot_mapp(mapp(diagram), ax=axes[below])
    longest = max(axes[name].get_ylim()[1] for name in "ab")
    for name in "ab":
        axes[name].set_ylim(0, longest)
    alignment = align(first, second)
    panels.plot_alignment(alignment, first, second, ax=axes["e"])
    axes["e"].set_title(f"Alignment, at distance {alignment.distance:.2f}")
    return figure


def _opening(piece: Piece) -> Piece:
    seconds = None if piece.seconds is None else piece.seconds[: MOST_STEPS + 1]
    bars = None if piece.bars is None else piece.bars[:MOST_STEPS]
    beats = None if piece.beats is None else piece.beats[:MOST_STEPS]
    return Piece(piece.chroma[:, :MOST_STEPS], piece.grid, seconds, bars, beats)


def _part_drawn(piece: Piece) -> str:
    return f"\nof the first {MOST_STEPS:,} steps" if piece.steps > MOST_STEPS else ""
