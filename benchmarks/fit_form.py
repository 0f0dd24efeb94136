"""Fit the weights of method `structure`'s boundaries, and rewrite `weights.py`.

    python -m benchmarks.fit_form COLLECTIONS_DIR

Only the tuning half of each collection is read. Run it after any change to the cues.
"""

import argparse
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.boundaries import Labelled, labelled_pieces
from suppmapp.arrays import Floats, Ints
from suppmapp.boundaries.form import model as form_model
from suppmapp.boundaries.form.cues import LONGEST, Cues, first_cues, run_ends, second_cues
from suppmapp.boundaries.form.model import Network, section_chances
from suppmapp.boundaries.form.similarity import into_bars

HEADER = '''"""Weights of the two readings of form. Written by `python -m benchmarks.fit_form`."""

# ruff: noqa: E501
'''
# Collection, grid, weight and stride. Lead sheets are many and much alike, so a part is enough.
TRAINING = (
    ("pop909", "bars", 0.5, 1),
    ("pop909", "beats", 0.25, 1),
    ("beatles-chords", "bars", 2.0, 1),
    ("beatles-chords", "beats", 0.5, 1),
    ("beatles-chords", "frames", 0.6, 1),
    ("pop909", "noisy", 0.25, 2),
    ("beatles-chords", "noisy", 0.5, 1),
    ("irb", "bars", 1.0, 2),
)
LINE_UNITS, RUN_UNITS = 8, 12
EPOCHS, BATCH, RATE = 12, 4, 0.03
DECAY, NOISE = 0.3, 0.5


@dataclass(frozen=True)
class Example:
    """A piece's cues, the true (LONGEST, bars) chances of its runs, and how much it counts."""

    cues: Cues
    target: Floats
    weight: float


def true_chances(bar_edges: Ints, section_edges: Floats) -> Floats:
    """Move each true edge to the nearest bar line. An overlong section may be cut anywhere."""
    bars = len(bar_edges) - 1
    nearest = np.abs(bar_edges - section_edges[:, None]).argmin(axis=1)
    scores = np.full((LONGEST, bars), -np.inf)
    for start, end in pairwise(np.union1d(nearest, [0, bars])):
        if end - start <= LONGEST:
            scores[end - start - 1, start] = 0
        else:
            for bar in range(start, end):
                scores[3 : end - bar, bar] = -5
    return section_chances(scores)


def gradient(network: Network, cues: Cues, target: Floats) -> Network:
    """Return the gradient of the negative log-likelihood of the true sections."""
    lines, runs = network.hidden(cues)
    by_score = (section_chances(network.scores(lines, runs)) - target).astype(runs.dtype)
    by_run = by_score[..., None] * network.run_out * (1 - runs**2)
    by_start = np.pad(by_run.sum(axis=0), ((0, 1), (0, 0)))
    ends = run_ends(len(lines) - 1).ravel()
    by_end = np.column_stack(
        [np.bincount(ends, unit.ravel()) for unit in by_run.transpose(2, 0, 1)]
    )
    by_boundary = np.append(by_score.sum(axis=0), 0)
    by_line = by_start @ network.start_in.T + by_end @ network.end_in.T
    by_line = (by_line + np.outer(by_boundary, network.line_out)) * (1 - lines**2)
    return Network(
        line_in=cues.lines.T @ by_line,
        line_bias=by_line.sum(axis=0),
        line_out=by_boundary @ lines,
        run_in=cues.runs.reshape(len(ends), -1).T @ by_run.reshape(len(ends), -1),
        start_in=lines.T @ by_start,
        end_in=lines.T @ by_end,
        run_bias=by_start.sum(axis=0),
        run_out=np.tensordot(by_score, runs),
        length_bias=by_score.sum(axis=1),
    )


def fit(examples: list[Example], *, seed: int = 0) -> Network:
    """Fit one network by Adam, with weight decay and with noise on the cues of bar lines."""
    random = np.random.default_rng(seed)
    lines = np.vstack([example.cues.lines for example in examples])
    runs = np.vstack([np.vstack(example.cues.runs[:, ::5]) for example in examples])
    line_mean, line_spread = lines.mean(axis=0), lines.std(axis=0) + 0.05
    run_mean, run_spread = runs.mean(axis=0), runs.std(axis=0) + 0.05
    between = (LINE_UNITS, RUN_UNITS)
    shapes = [(len(line_mean), LINE_UNITS), LINE_UNITS, LINE_UNITS, (len(run_mean), RUN_UNITS)]
    shapes += [between, between, RUN_UNITS, RUN_UNITS, LONGEST]
    network = Network(*(random.normal(0, 0.1, shape).astype(np.float32) for shape in shapes))
    network.length_bias[:] = -2
    moments = [np.zeros((2, *weights.shape)) for weights in network]

    order = np.concatenate([random.permutation(len(examples)) for _ in range(EPOCHS)])
    batches = np.array_split(order, len(order) // BATCH)
    for count, batch in enumerate(batches, 1):
        slopes = []
        for example in (examples[index] for index in batch):
            noise = NOISE * random.standard_normal(example.cues.lines.shape, np.float32)
            cues = Cues(
                (example.cues.lines - line_mean) / line_spread + noise,
                (example.cues.runs - run_mean) / run_spread,
            )
            slopes.append([example.weight * s for s in gradient(network, cues, example.target)])
        for weights, (mean, square), *parts in zip(network, moments, *slopes, strict=True):
            slope = np.mean(parts, axis=0) + weights * DECAY * (1 if weights.ndim == 2 else 0.1)
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            rate = RATE * (1 - count / len(batches))
            weights -= rate * mean / (np.sqrt(square / (1 - 0.99**count)) + 1e-6)

    # Fold the scaling of the cues into the weights.
    return network._replace(
        line_in=network.line_in / line_spread[:, None],
        line_bias=network.line_bias - line_mean / line_spread @ network.line_in,
        run_in=network.run_in / run_spread[:, None],
        run_bias=network.run_bias - run_mean / run_spread @ network.run_in,
    )


def fit_both(pieces: list[tuple[Labelled, float]]) -> list[Network]:
    """Fit the first reading to weighted pieces, and the second to what the first makes of them."""
    examples, repeats = [], []
    for labelled, weight in pieces:
        bars = into_bars(labelled.piece.chroma, labelled.piece.beats)
        cues, found = first_cues(bars)
        examples.append(Example(cues, true_chances(bars.edges, labelled.truth.edges), weight))
        repeats.append(found)
    first = fit(examples)
    examples = [
        replace(example, cues=second_cues(example.cues, found, first.chances(example.cues)))
        for example, found in zip(examples, repeats, strict=True)
    ]
    return [first, fit(examples)]


def as_module(networks: list[Network]) -> str:
    """Return the text of `weights.py`."""
    text = [HEADER, "NETWORKS = ["]
    for network in networks:
        text.append("    {")
        for name, weights in network._asdict().items():
            rows = (" ".join(f"{value:.3f}" for value in row) for row in np.atleast_2d(weights))
            text += [f'        "{name}": """', *rows, '""",']
        text.append("    },")
    return "\n".join([*text, "]\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the weights that find section boundaries.")
    parser.add_argument("collections", type=Path)
    folder = parser.parse_args().collections
    pieces = []
    for name, grid, weight, stride in TRAINING:
        tuning = [each for each in labelled_pieces(folder / name, grid=grid) if each.tuning]
        pieces += [(each, weight) for each in tuning[::stride]]
    target = Path(form_model.__file__).with_name("weights.py")
    target.write_text(as_module(fit_both(pieces)), encoding="utf-8")
    print(f"Fitted to {len(pieces)} examples and wrote {target}")


if __name__ == "__main__":
    main()
