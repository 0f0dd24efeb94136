"""The paper's Figure 4, from our own run."""

from matplotlib.figure import Figure

from suppmapp.batch import Files
from suppmapp.plots.axes import COLOURS
from suppmapp.plots.saving import figure_bytes
from suppmapp.spreadsheets import read_csv

_METHODS = {"mapp": ("MaPP", "o"), "snl": ("SNL", "s"), "subhierarchy": ("AsH", "^")}
_SCORES = {
    "precision": "Precision",
    "recall": "Recall over all pieces",
    "empty": "Share left empty",
}


def figure4(covers: Files) -> dict[str, bytes]:
    runs = read_csv(covers["covers.csv"]).groupby("method")
    figure = Figure(figsize=(10, 3.4), layout="constrained")
    for ax, (score, title) in zip(figure.subplots(1, 3, sharey=True), _SCORES.items(), strict=True):
        for (method, (name, marker)), colour in zip(_METHODS.items(), COLOURS, strict=False):
            shingles = runs.get_group(method).groupby("shingle")
            for (shingle, run), line in zip(shingles, ("--", "-"), strict=True):
                style = {"color": colour, "markersize": 4, "label": f"{name}, shingle {shingle}"}
                ax.plot(run["threshold"], run[score], line + marker, **style)
        ax.set(title=title, xlabel="Threshold", ylim=(-0.03, 1.03))
        ax.grid(axis="y", color="0.9")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center")
    figure.draw_without_rendering()  # so that it is laid out once, and not for each format
    figure.set_layout_engine(None)
    return {f"figure4.{kind}": figure_bytes(figure, kind) for kind in ("svg", "pdf", "png")}
