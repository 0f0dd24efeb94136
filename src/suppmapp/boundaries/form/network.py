"""The network that reads cues. It runs on NumPy, and is fitted through the same code on PyTorch."""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from suppmapp.arrays import Floats

WEIGHTS = Path(__file__).with_name("weights.npz")
# Each layer lets a cell hear those so many cells away, or, for 0, those that it is linked to.
LAYERS = {
    "bars": (1, 2, 0, 4, 8, 0, 1, 2, 0, 4, 1),
    "frames": (1, 2, 4, 0, 8, 16, 0, 32, 4, 0, 2, 1),
}
# Networks fitted apart err apart. On bars they cost little, so several are averaged.
NETWORKS = {"bars": ("bars", "bars2", "bars3", "bars4"), "frames": ("frames",)}
FUNCTIONS = ("intro", "verse", "chorus", "bridge", "instrumental", "outro")
# The columns of the output, all log-odds.
PHRASE, SECTION, NAMES, SONG = 0, 1, slice(2, 8), 8


def rectified(values: Floats) -> Floats:
    """Against as many zeros, NumPy is four times as fast as against a number."""
    return np.maximum(values, np.zeros(values.shape, values.dtype), out=values)


def forward(
    weights: Mapping[str, Any],
    layers: tuple[int, ...],
    own: Any,
    links: Any,
    *,
    arrays: Any = np,
    dropout: Callable[[Any], Any] = lambda values: values,
    rectify: Callable[[Any], Any] = rectified,
) -> Any:
    """Turn (..., cells, cues) into (..., cells, outputs). `arrays` is their module."""
    state = dropout((own - weights["mean"]) * weights["scale"]) @ weights["in"]
    *batch, count, width = state.shape
    mean = arrays.full((1, count), 1 / count, dtype=state.dtype)
    for layer, reach in enumerate(layers):
        if reach:
            margin = arrays.zeros((*batch, reach, width), dtype=state.dtype)
            padded = arrays.concatenate([margin, state, margin], -2)
            heard = [padded[..., :count, :], padded[..., 2 * reach :, :]]
            bias = weights[f"bias{layer}"]
        else:
            told = links @ (state @ weights[f"tell{layer}"])[..., None, :, :]
            heard = [told.swapaxes(-2, -3).reshape(*batch, count, -1)]
            bias = weights[f"bias{layer}"] + mean @ state @ weights[f"all{layer}"]
        hidden = arrays.concatenate([state, *heard], -1) @ weights[f"hear{layer}"]
        hidden += bias
        state = state + dropout(rectify(hidden)) @ weights[f"add{layer}"]
    return state @ weights["out"] + weights["out_bias"]


def judge_pairs(weights: Mapping[str, Any], cues: Any) -> Any:
    """Return (...): the log-odds that two sections share a letter, from (..., cues)."""
    hidden = ((cues - weights["mean"]) * weights["scale"]) @ weights["in"] + weights["bias"]
    return hidden.clip(0) @ weights["out"] + weights["out_bias"]


@cache
def fitted(name: str) -> dict[str, Floats]:
    """Return the weights of the model of this name."""
    with np.load(WEIGHTS) as stored:
        own = (key for key in stored if key.startswith(f"{name}."))
        return {key.partition(".")[2]: stored[key].astype(np.float32) for key in own}


def chances(log_odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)
