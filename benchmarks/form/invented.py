"""Random pieces with a known form. They teach what no analyst needs to say: that music which comes
again is a section, of whatever length, and that unrelated music has another letter."""

from collections.abc import Iterator

import numpy as np

from benchmarks.form.sets import Song
from suppmapp.piece import Piece
from suppmapp.reading.chroma import chroma_from_notes

TRIADS = np.array([[0, 4, 7], [0, 3, 7]])
SCALE = np.array([0, 2, 4, 5, 7, 9, 11])


def invented(count: int) -> Iterator[Song]:
    for seed in range(count):
        yield _piece(f"invented{seed}", np.random.default_rng([seed, 1]))


def _piece(name: str, random: np.random.Generator) -> Song:
    metre, usual = random.choice([2, 3, 4, 4]), random.choice([8, 8, 8, 0, random.integers(6, 17)])
    pitches = SCALE if random.random() < 0.5 else np.arange(12)
    held, tune = random.choice([metre, metre, 1]), random.random() < 0.7

    def passage() -> np.ndarray:
        steps = metre * (usual or random.integers(6, 17))
        onsets = np.arange(0, steps, held)
        chords = (
            48 + random.choice(pitches, len(onsets))[:, None] + random.choice(TRIADS, len(onsets))
        )
        notes = [np.column_stack([onsets, onsets + held, voice]) for voice in chords.T]
        melody = np.arange(steps), np.arange(steps) + 1, 72 + random.choice(pitches, steps)
        return np.vstack(notes + [np.column_stack(melody)] * tune).astype(float)

    passages = [passage() for _ in range(random.integers(2, 6))]
    order = random.integers(len(passages), size=random.integers(3, 12))
    notes, edges = [], [0.0]
    for kind in order:
        key = random.integers(-5, 6) * (random.random() < 0.12)
        notes.append(passages[kind] + [edges[-1], edges[-1], key])
        edges.append(notes[-1][:, 1].max())
    table, steps = np.vstack(notes), np.arange(int(edges[-1]))
    chroma = chroma_from_notes(*table.T, len(steps))
    chroma += random.choice([0, 0, 0.3, 0.6]) * chroma.max() * random.random(chroma.shape)
    times = np.arange(len(steps) + 1) / 2, steps // metre + 1, steps % metre + 1.0
    piece = Piece(chroma, "given", *times, notes=table if random.random() < 0.5 else None)
    seconds, letters = np.array(edges) / 2, tuple(map(str, order))
    return Song(
        name, piece, "fitting", seconds, letters, ("",) * len(order), (seconds,), sung=False
    )
