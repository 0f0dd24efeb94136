"""Fit the weights that find form, and rewrite `weights.npz`. It needs PyTorch.

    python -m benchmarks.form.fit COLLECTIONS_DIR CLONES_DIR [--keep-networks]

Held-out music plays no part. Run it after any change to the cues. If only those of movements have
changed, the networks can be kept.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch.nn import functional

from benchmarks.form.descent import Weights, descend, first_weights
from benchmarks.form.examples import targets, variants
from benchmarks.form.fit_movements import RIDGES, fit_movements, lessons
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
    NETWORKS,
    SONG,
    WEIGHTS,
    chances,
    fitted,
    forward,
    judge_pairs,
)
from suppmapp.boundaries.form.similarity import likeness

WIDTH, HIDDEN, TOLD, PAIR_UNITS = 32, 48, 12, 24
BATCH_CELLS = 1200
NAMES_WEIGHT, SONG_WEIGHT = 0.5, 3
STEPS = {"bars": 4_800, "frames": 12_000}
DROPOUT = {"bars": 0.15, "frames": 0.22}
INVENTED = 800


class Example(NamedTuple):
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
    return Example(own, links.bfloat16(), *truth)


def batches(examples: Sequence[Example], random: np.random.Generator) -> Iterator[Example]:
    """Stack examples of one length, which need no padding, again and again."""
    while True:
        by_length = defaultdict(list)
        for place in random.permutation(len(examples)):
            by_length[len(examples[place].own)].append(examples[place])
        groups = [
            members[first::parts]
            for length, members in by_length.items()
            for parts in [min(-(-length * len(members) // BATCH_CELLS), len(members))]
            for first in range(parts)
        ]
        for place in random.permutation(len(groups)):
            yield Example(*map(torch.stack, zip(*groups[place], strict=True)))


def fit_network(examples: Sequence[Example], grid: str, seed: int) -> Weights:
    torch.manual_seed(seed)
    random, layers = np.random.default_rng(seed), LAYERS[grid]
    cues = torch.cat([one.own[::7] for one in examples])
    shapes = {"in": (cues.shape[1], WIDTH), "out": (WIDTH, SONG + 1), "out_bias": (SONG + 1,)}
    for layer, reach in enumerate(layers):
        if not reach:
            shapes[f"tell{layer}"], shapes[f"all{layer}"] = (WIDTH, TOLD), (WIDTH, HIDDEN)
        heard = 2 * WIDTH if reach else len(examples[0].links) * TOLD
        shapes[f"hear{layer}"] = WIDTH + heard, HIDDEN
        shapes[f"bias{layer}"], shapes[f"add{layer}"] = (HIDDEN,), (HIDDEN, WIDTH)
    weights = first_weights(cues, shapes)
    bar = 1 if grid == "bars" else 4
    weights["out_bias"].data[:2] = torch.tensor([-1.0, -2.0]) - np.log(bar)
    # Drawing a mask afresh would take as long as the layer itself.
    masks = functional.dropout(torch.ones(1 << 22), DROPOUT[grid])

    def dropout(values: torch.Tensor) -> torch.Tensor:
        start = random.integers(len(masks) - values.numel())
        return values * masks[start : start + values.numel()].view(values.shape)

    def loss(one: Example) -> torch.Tensor:
        given = weights, layers, one.own, one.links.float()
        out = forward(*given, arrays=torch, dropout=dropout, rectify=torch.relu)
        surprise = partial(functional.binary_cross_entropy_with_logits, reduction="sum")
        starts = surprise(out[..., :2], one.starts, one.known * torch.tensor([0.5, 1]))
        names = -((out[..., NAMES].softmax(2) * one.names).sum(2) + 1e-6).log().sum()
        song = surprise(out[..., SONG].mean(1), one.song)
        return (starts + NAMES_WEIGHT * names / bar + SONG_WEIGHT * song) / 100

    return descend(weights, map(loss, batches(examples, random)), STEPS[grid])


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
    lengths = np.diff(cuts, append=len(cells))
    cues = comparison.cues(cuts, lengths, comparison.aligned(cuts, lengths))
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

    return descend(weights, iter(loss, None), 3000)


def store(models: dict[str, Mapping[str, ArrayLike]]) -> None:
    arrays = {
        f"{name}.{part}": np.asarray(values).astype(np.float16)
        for name, weights in models.items()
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


def fit_grid(grid: str, fitting: list[tuple[str, list[Song]]]) -> dict[str, Weights]:
    chosen = (one for _, ways in fitting for one in ways)
    chosen = (one for one in chosen if (bar_edges(one.piece) is not None) == (grid == "bars"))
    examples = [example(one) for one in chosen]
    return {name: fit_network(examples, grid, seed) for seed, name in enumerate(NETWORKS[grid])}


def fit_networks(sets: dict[str, list[Song]]) -> None:
    fitting = fitting_songs(sets)
    networks = fit_grid("bars", fitting) | fit_grid("frames", fitting)
    # Letters are fitted on the sections that these networks find.
    store(networks)
    store(networks | {"letters": fit_letters(fitting)})


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--keep-networks", action="store_true")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    if not arguments.keep_networks:
        fit_networks({name: songs(name, arguments) for name in READERS})
    fit_movements(*lessons(arguments))
    store({name: fitted(name) for name in (*chain(*NETWORKS.values()), "letters", *RIDGES)})


if __name__ == "__main__":
    main()
