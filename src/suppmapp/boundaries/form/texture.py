"""What a reader of notes sees besides harmony: the outer voices, the rhythm and the density."""

from typing import NamedTuple

import numpy as np

from suppmapp.arrays import Floats, Ints

# A note is followed for this many samples at most, so that held notes cost no more than others.
LONGEST_NOTE = 48
NO_PITCH = 128
# Places in a bar, and the widest repetition, step, skip and leap below an octave, in semitones.
STRIKES, INTERVALS = 24, (0, 2, 7, 11)


class Texture(NamedTuple):
    """Notes sampled evenly in time. All fields are (samples,).

    Attributes:
        top, bottom: The highest and lowest MIDI pitch that sounds; 0 and `NO_PITCH` in a rest.
        sounding: How many notes sound.
        onsets: How many notes start.
        top_onsets: 1 where a note of the top voice starts.
    """

    top: Ints
    bottom: Ints
    sounding: Ints
    onsets: Ints
    top_onsets: Ints


def sample_notes(notes: Floats, edges: Floats | Ints, samples: int) -> Texture:
    """Sample `Piece.notes` so many times between each two of the `edges`, which are in steps."""
    count = samples * (len(edges) - 1)
    notes = notes[(notes[:, 1] > edges[0]) & (notes[:, 0] < edges[-1])]
    times = np.interp(notes[:, :2], edges, samples * np.arange(len(edges)))
    first = np.minimum(times[:, 0] + 0.3, count - 1).astype(np.int64)
    lengths = np.clip((times[:, 1] + 0.5).astype(np.int64) - first, 1, LONGEST_NOTE)
    pitches = np.clip(notes[:, 2], 1, NO_PITCH - 1).astype(np.int64)
    places = np.arange(lengths.sum()) + np.repeat(first + lengths - lengths.cumsum(), lengths)
    top, bottom = np.zeros(count, np.int64), np.full(count, NO_PITCH)
    np.maximum.at(top, places, np.repeat(pitches, lengths))
    np.minimum.at(bottom, places, np.repeat(pitches, lengths))
    leading = np.bincount(first[pitches == top[first]], minlength=count)
    sounding, onsets = np.bincount(places, minlength=count), np.bincount(first, minlength=count)
    return Texture(top, bottom, sounding, onsets, np.minimum(leading, 1))


def figuration(notes: Floats, edges: Ints) -> Floats:
    """Return (bars, any): where in the bar each hand strikes, and by what intervals it moves."""
    count = len(edges) - 1
    notes = notes[(notes[:, 0] >= edges[0]) & (notes[:, 0] < edges[-1])]
    times = np.interp(notes[:, 0], edges, STRIKES * np.arange(count + 1))
    places, pitches = np.minimum(times + 0.4, count * STRIKES - 1).astype(np.int64), notes[:, 2]
    # The hands part at the mean pitch of three bars.
    sums, sizes = (
        np.convolve(np.bincount(places // STRIKES, weights, count), np.ones(3))[1:-1]
        for weights in (pitches, None)
    )
    high = pitches > (sums / np.maximum(sizes, 1))[places // STRIKES]
    layers = []
    for hand, outward in ((high, pitches), (~high, NO_PITCH - pitches)):
        voice, moves = np.zeros(count * STRIKES), np.zeros((count, len(INTERVALS) + 1))
        np.maximum.at(voice, places[hand], outward[hand])
        struck = np.flatnonzero(voice)
        kinds = np.searchsorted(INTERVALS, np.abs(np.diff(voice[struck])))
        np.add.at(moves, (struck[1:] // STRIKES, kinds), 1)
        layers += [voice.reshape(count, STRIKES) > 0, moves]
    return (
        np.hstack([np.sqrt(one / np.maximum(one.sum(1, keepdims=True), 1)) for one in layers]) / 2
    )


def voice_chroma(pitches: Ints, sounding: Ints) -> Floats:
    """Return (samples, 12): the pitch class of one voice, and nothing in a rest."""
    return np.eye(12, dtype=np.float32)[pitches % 12] * (sounding > 0)[:, None]


def register(pitches: Ints, sounding: Ints) -> Floats:
    """Return (samples,): the pitch of one voice, drawn on through rests."""
    heard = np.flatnonzero(sounding)
    if not len(heard):
        return np.zeros(len(pitches))
    return np.interp(np.arange(len(pitches)), heard, pitches[heard])
