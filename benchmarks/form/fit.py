"""Fit the weights that find form, and rewrite `weights.npz`. It needs PyTorch.

    python -m benchmarks.form.fit COLLECTIONS_DIR CLONES_DIR

Held-out songs play no part. Run it after any change to the cues.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from benchmarks.form.examples import targets, variants
from benchmarks.form.invented import invented
from benchmarks.form.sets import READERS, Song, argument_parser, songs
from suppmapp.boundaries.form.cells import bar_edges, into_cells
from suppmapp.boundaries.form.cues import find_cues
from suppmapp.boundaries.form.cuts import likely_cuts
from suppmapp.boundaries.form.hearing import hear
from suppmapp.boundaries.form.letters import Comparison
from suppmapp.boundaries.form.network import (
    LAYERS,
    NAMES,
    SONG,
    WEIGHTS,
    chances,
    fitted,
    forward,
    judge_pairs,
)
from suppmapp.boundaries.form.similarity import likeness

WIDTH, HIDDEN, PAIR_UNITS = 32, 48, 24
RATE, DECAY, DROPOUT = 0.003, 0.15, 0.15
NAMES_WEIGHT, SONG_WEIGHT = 0.25, 3
STEPS = {"bars": 12_000, "frames": 12_000}
INVENTED = 200
Weights = dict[str, torch.Tensor]


class Example(NamedTuple):
    barred: bool
    own: torch.Tensor
    links: torch.Tensor
    starts: torch.Tensor
    known: torch.Tensor
    names: torch.Tensor
    song: torch.Tensor


def example(song: Song) -> Example:
    cells = into_cells(song.piece)
    own, links = map(torch.from_numpy, find_cues(cells, likeness(cells)))
    truth = (torch.tensor(one, dtype=torch.float32) for one in vars(targets(song, cells)).values())
    return Example(cells.barred, own, links.bfloat16(), *truth)


def first_weights(cues: torch.Tensor, shapes: dict[str, tuple[int, ...]]) -> Weights:
    weights = {
        name: torch.randn(shape) * (0.1 if name.startswith(("add", "out")) else 1) / shape[0] ** 0.5
        for name, shape in shapes.items()
    }
    for one in weights.values():
        one.requires_grad_()
    return weights | {"mean": cues.mean(0), "scale": 1 / (cues.std(0) + 0.05)}


def descend(weights: Weights, loss: Callable[[], torch.Tensor], steps: int, rate: float) -> Weights:
    free = [one for one in weights.values() if one.requires_grad]
    groups = [
        {"params": [one for one in free if one.ndim == 2], "weight_decay": DECAY},
        {"params": [one for one in free if one.ndim < 2], "weight_decay": 0},
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
    for step in range(steps):
        for group in optimiser.param_groups:
            group["lr"] = rate * min(step / 200 + 0.01, 1 - step / steps)
        optimiser.zero_grad()
        loss().backward()
        optimiser.step()
    return {name: one.detach() for name, one in weights.items()}


def fit_network(
    examples: Sequence[Example], layers: tuple[int, ...], steps: int, seed: int
) -> Weights:
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    cues = torch.cat([one.own[::7] for one in examples])
    shapes = {"in": (cues.shape[1], WIDTH), "out": (WIDTH, SONG + 1), "out_bias": (SONG + 1,)}
    for layer, reach in enumerate(layers):
        heard = 3 if reach else len(examples[0].links) + 2
        shapes[f"hear{layer}"] = heard * WIDTH, HIDDEN
        shapes[f"bias{layer}"], shapes[f"add{layer}"] = (HIDDEN,), (HIDDEN, WIDTH)
    weights = first_weights(cues, shapes)
    bar = 1 if examples[0].barred else 4
    weights["out_bias"].data[:2] = torch.tensor([-1.0, -2.0]) - np.log(bar)
    # Drawing a mask afresh would take as long as the layer itself.
    masks = functional.dropout(torch.ones(1 << 22), DROPOUT)

    def dropout(values: torch.Tensor) -> torch.Tensor:
        start = random.integers(len(masks) - values.numel())
        return values * masks[start : start + values.numel()].view(values.shape)

    def loss() -> torch.Tensor:
        one = examples[random.integers(len(examples))]
        out = forward(weights, layers, one.own, one.links.float(), arrays=torch, dropout=dropout)
        starts = functional.binary_cross_entropy_with_logits(
            out[:, :2], one.starts, one.known * torch.tensor([0.5, 1]), reduction="sum"
        )
        names = -((out[:, NAMES].softmax(1) * one.names).sum(1) + 1e-6).log().sum()
        song = functional.binary_cross_entropy_with_logits(out[:, SONG].mean(), one.song)
        return (starts + NAMES_WEIGHT * names / bar + SONG_WEIGHT * song) / 100

    return descend(weights, loss, steps, RATE)


def pairs(song: Song) -> np.ndarray:
    """Return (pairs, cues + 2) for the sections that are found: cues, truth and importance."""
    cells = into_cells(song.piece)
    heard = hear(cells)
    found = heard.phrases if len(song.phrases) > 1 else heard.sections
    cuts = likely_cuts(chances(found), cells.barred)
    # Music that is no song has no functions to go by.
    names = heard.names * (len(cells) % 3 > 0)
    comparison = Comparison(cells, heard.alike or likeness(cells), names)
    letters = np.unique(song.letters, return_inverse=True)[1]
    truth = letters[np.searchsorted(song.edges[1:-1], song.piece.edges[cells.starts] + 0.3)]
    counts = np.add.reduceat(np.eye(letters.max() + 1)[truth], cuts)
    sizes = np.outer(counts.sum(axis=1), counts.sum(axis=1))
    cues = comparison.cues(cuts, comparison.aligned(cuts))
    table = np.dstack([cues, counts @ counts.T / sizes, np.sqrt(sizes / sizes.sum()) / len(cuts)])
    return table[np.triu_indices(len(cuts), 1)]


def fit_letters(fitting: list[tuple[str, list[Song]]]) -> Weights:
    torch.manual_seed(0)
    # Each song as it is read, and in one other way.
    chosen = (
        one
        for place, (_, ways) in enumerate(fitting)
        for one in (ways[0], ways[1:][place % len(ways[1:])])
    )
    table = torch.tensor(np.vstack([pairs(one) for one in chosen if one.letters])).float()
    cues, truth, importance = table[:, :-2], table[:, -2], table[:, -1] / table[:, -1].mean()
    shapes = {"in": (cues.shape[1], PAIR_UNITS), "bias": (PAIR_UNITS,), "out": (PAIR_UNITS,)}
    weights = first_weights(cues, shapes | {"out_bias": (1,)})

    def loss() -> torch.Tensor:
        batch = torch.randint(len(cues), (256,))
        said = judge_pairs(weights, cues[batch])
        return functional.binary_cross_entropy_with_logits(said, truth[batch], importance[batch])

    return descend(weights, loss, 5000, RATE)


def store(networks: dict[str, list[Weights]]) -> None:
    arrays = {
        f"{name}.{number}.{part}": values.numpy().astype(np.float16)
        for name, members in networks.items()
        for number, weights in enumerate(members)
        for part, values in weights.items()
    }
    np.savez_compressed(WEIGHTS, **arrays)
    fitted.cache_clear()


def fitting_songs(sets: dict[str, list[Song]]) -> list[tuple[str, list[Song]]]:
    """Return the name of the set and the variants of each song that weights are fitted on."""
    random = np.random.default_rng(0)
    return [
        (name, list(variants(name, song, random)))
        for name, members in (sets | {"invented": list(invented(INVENTED))}).items()
        for song in members
        if song.use == "fitting"
    ]


def fit_grid(grid: str, fitting: list[tuple[str, list[Song]]]) -> Weights:
    chosen = (one for _, ways in fitting for one in ways)
    chosen = (one for one in chosen if (bar_edges(one.piece) is not None) == (grid == "bars"))
    return fit_network([example(one) for one in chosen], LAYERS[grid], STEPS[grid], seed=0)


def main() -> None:
    arguments = argument_parser(__doc__).parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    fitting = fitting_songs({name: songs(name, arguments) for name in READERS})
    networks = {grid: [fit_grid(grid, fitting)] for grid in LAYERS}
    # Letters are fitted on the sections that these networks find.
    store(networks)
    store(networks | {"letters": [fit_letters(fitting)]})


if __name__ == "__main__":
    main()
