"""Songs as the networks see them, on several grids and with some of their features withheld."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.form.sets import DETAIL, Song, unnamed, without_bars
from suppmapp.arrays import Floats
from suppmapp.boundaries.form.cells import Cells, bar_edges
from suppmapp.boundaries.form.folding import fold
from suppmapp.boundaries.form.hearing import guess_bars
from suppmapp.boundaries.form.network import FUNCTIONS
from suppmapp.piece import Piece
from suppmapp.reading.chroma import chroma_from_notes
from suppmapp.reading.steps import average_frames
from suppmapp.timeline import Timeline

LONGEST = 500  # frames of an imitated performance
LEFT_OUT = 0.15  # the chance that an arrangement leaves a section out


@dataclass(frozen=True)
class Targets:
    """What the network should say of each cell.

    Attributes:
        starts: (cells, 2) the chance that a phrase, and a section, starts here.
        known: (cells, 2) where the analysis says so.
        names: (cells, functions) 1 for each function that the cell may have.
        song: 1 for a song, and 0 for other music.
    """

    starts: Floats
    known: Floats
    names: Floats
    song: float


def variants(name: str, song: Song, random: np.random.Generator) -> Iterator[Song]:
    """Yield the song as it is read, and then as other users might bring it."""
    yield song
    if name == "billboard":
        for seconds in random.uniform([0.38, 0.54], [0.46, 0.66]):
            yield _on_frames(song, seconds, random)
        yield _on_frames(rearranged(song, random), random.uniform(0.46, 0.54), random)
        yield _chroma_alone(_on_frames(song, 0.5, random))
        yield as_chords(song, random.uniform(0.42, 0.58), random)
        yield _chroma_alone(_on_bars(song, song.downbeats))
        yield _on_bars(song, _quarters(song.downbeats)[::2])
        for heard in (song, replace(song, detail=song.chords)):
            for one in (heard, rearranged(heard, random)):
                yield _on_bars(one, one.downbeats)
            yield _on_guessed_bars(rearranged(heard, random), random)
        yield _on_guessed_bars(song, random)
    elif name == "beatles-chords":
        # These are few, and the only songs whose bars were marked apart from their sections.
        yield from (song, without_bars(song)) * 2
        for seconds in random.uniform([0.42, 0.5], [0.5, 0.58]):
            yield _on_frames(song, seconds, random)
        yield _on_guessed_bars(song, random)
        if (bars := bar_edges(song.piece)) is not None:
            for turn in range(9):
                one = rearranged(replace(song, downbeats=song.piece.edges[bars]), random)
                one = _on_bars(one, one.downbeats)
                yield one if turn > 1 else without_bars(one)
    elif name == "invented":
        yield without_bars(song)
    elif name == "editions":
        folded = unnamed(song.id, fold(replace(song.piece, seconds=None)).piece)
        yield from (folded, _chroma_alone(folded))
        performed = _performed(song, random)
        yield _chroma_alone(performed) if random.random() < 0.5 else performed
        yield _recorded(_performed(song, random), random)
    else:
        yield without_bars(song)
        yield _chroma_alone(song)
        yield _chroma_alone(without_bars(song))


def rearranged(song: Song, random: np.random.Generator) -> Song:
    """Return another arrangement: some sections are left out, and some runs of them come again."""
    count, longest = len(song.letters), np.diff(song.edges).argmax()
    order = [one for one in range(count) if random.random() > LEFT_OUT or one == longest]
    for _ in range(random.integers(3) * (count > 3)):
        first = random.integers(1, count - 1)
        run = range(first, min(first + random.integers(1, 4), count - 1))
        # A run goes where it can follow on: after music like that which it followed, or its own.
        fitting = song.letters[first - 1], song.letters[run[-1]]
        places = [place for place, one in enumerate(order[:-1], 1) if song.letters[one] in fitting]
        if places:
            place = random.choice(places)
            order[place:place] = run
    # Analysts mark a section a little before or after its bar line.
    edges = song.downbeats[np.abs(song.downbeats - song.edges[:, None]).argmin(axis=1)]
    order = [one for one in order if edges[one + 1] > edges[one]]
    starts, ends = edges[order], edges[1:][order]
    new = np.append(0, np.cumsum(ends - starts))

    def moved(times: Floats) -> Floats:
        parts = zip(starts, ends, new, strict=False)
        inner = (times[(times >= start) & (times < end)] - start + to for start, end, to in parts)
        return np.concatenate([*inner, new[-1:]])

    def spliced(piece: Piece) -> Piece:
        times = np.arange(0, new[-1] + 0.2, DETAIL.frame_seconds)
        middles = (times[:-1] + times[1:]) / 2
        sources = middles + (starts - new[:-1])[np.searchsorted(new[1:-1], middles)]
        steps = np.searchsorted(piece.edges[1:-1], sources)
        rows = {name: getattr(piece, name) for name in ("bass", "level")}
        rows = {name: row[..., steps] for name, row in rows.items() if row is not None}
        return Piece.on(Timeline("frames", times), piece.chroma[:, steps], **rows)

    return replace(
        song,
        edges=new,
        letters=tuple(song.letters[one] for one in order),
        functions=tuple(song.functions[one] for one in order),
        phrases=tuple(map(moved, song.phrases)),
        detail=spliced(song.detail),
        chords=None,
        downbeats=moved(song.downbeats),
    )


def as_chords(song: Song, seconds: float, random: np.random.Generator) -> Song:
    return _on_frames(replace(song, detail=song.chords), seconds, random)


def _chroma_alone(song: Song) -> Song:
    return replace(song, piece=Piece.on(song.piece.times(), song.piece.chroma))


def _quarters(edges: Floats) -> Floats:
    return np.interp(np.arange(4 * len(edges) - 3) / 4, np.arange(len(edges)), edges)


def _on_frames(song: Song, seconds: float, random: np.random.Generator) -> Song:
    edges = np.arange(random.uniform(0, seconds), song.detail.edges[-1], seconds)
    return _on(song, Timeline("frames", edges))


def _on_bars(song: Song, downbeats: Floats) -> Song:
    steps = np.arange(4 * len(downbeats) - 4)
    return _on(song, Timeline("given", _quarters(downbeats), steps // 4 + 1, steps % 4 + 1.0))


def _on_guessed_bars(song: Song, random: np.random.Generator) -> Song:
    """The phrases that are found are a little off, and some are missed."""
    frames = _on_frames(song, random.uniform(0.45, 0.55), random).piece
    places = np.arange(frames.steps + 1)
    starts = np.interp((*song.phrases, song.edges)[0][1:-1], frames.edges, places)
    starts = (starts + random.normal(0, 0.3, len(starts)))[random.random(len(starts)) > 0.15]
    lines = guess_bars(np.union1d(starts.round().clip(0, frames.steps), [0, frames.steps]))
    return _on_bars(replace(song, detail=frames), np.interp(lines, places, frames.edges))


def _on(song: Song, timeline: Timeline) -> Song:
    detail = song.detail
    amplitude = np.ones(detail.steps) if detail.level is None else 10 ** (detail.level / 20)

    def averaged(values: Floats) -> Floats:
        return average_frames(values * amplitude, detail.edges, timeline.edges)

    if detail.level is None:
        return replace(song, piece=Piece.on(timeline, averaged(detail.chroma)))
    chroma, bass = (
        one / (one.max(axis=0) + 1e-9) for one in (averaged(detail.chroma), averaged(detail.bass))
    )
    level = 20 * np.log10(averaged(np.ones((1, 1)))[0] + 1e-4)
    return replace(song, piece=Piece.on(timeline, chroma, bass=bass, level=level - level.max()))


def _drift(count: int, random: np.random.Generator) -> Floats:
    """Return noise of about unit size that changes over some twenty steps."""
    return np.interp(
        np.arange(count) / 20, np.arange(count // 20 + 2), random.normal(size=count // 20 + 2)
    )


def _performed(song: Song, random: np.random.Generator) -> Song:
    """Play a score at some tempo, with rubato, and put it on frames."""
    steps = song.piece.steps
    beat = random.uniform(0.6, 1.5)
    clock = np.append(0, np.cumsum(beat * np.exp(0.08 * _drift(steps, random))))
    times = np.interp(song.piece.notes[:, :2], np.arange(steps + 1), clock)
    pitches, count = song.piece.notes[:, 2], min(int(clock[-1]) + 1, LONGEST)
    notes = np.column_stack([times.clip(0, count), pitches])[times[:, 0] < count]
    chroma = chroma_from_notes(*notes.T, count)
    piece = Piece(chroma, "frames", np.arange(count + 1) / 2, notes=notes)
    return replace(song, piece=piece, edges=np.interp(song.edges, song.piece.edges, clock) / 2)


def _recorded(song: Song, random: np.random.Generator) -> Song:
    """Imitate the features of a recording: overtones, noise, reverberation and dynamics."""
    notes, count = song.piece.notes, song.piece.steps

    def heard(chosen: Floats) -> Floats:
        chroma = chroma_from_notes(*chosen.T, count)
        chroma += 0.3 * np.roll(chroma, 7, axis=0) + 0.2 * np.roll(chroma, 1, axis=1)
        chroma = chroma**0.7 + random.uniform(0.2, 0.7) * random.random(chroma.shape)
        return chroma / chroma.max(axis=0)

    struck = np.bincount(notes[:, 0].astype(int), minlength=count)[:count]
    level = 10 * np.log10(np.convolve(struck, [1, 0.4, 0.1])[:count] + 0.01)
    level += 3 * _drift(count, random) + random.normal(size=count)
    features = {"bass": heard(notes[notes[:, 2] < 55]), "level": level - level.max()}
    return replace(song, piece=Piece.on(song.piece.times(), heard(notes), **features))


def targets(song: Song, cells: Cells) -> Targets:
    times, count = song.piece.edges[cells.starts], len(cells)

    def spread(edges: Floats) -> Floats:
        """Share each boundary between the two cells nearest to it."""
        places = np.interp(edges[edges <= times[-1]], times, np.arange(count))
        places = places.round() if cells.barred else places
        return np.maximum(1 - np.abs(np.arange(count) - places[:, None]), 0).max(0, initial=0)

    sections = spread(song.edges[1:-1])
    starts, known = np.column_stack([sections, sections]), np.ones((count, 2))
    if not song.letters:
        # A sign marks a section, and no other is likely to start within three bars of it.
        near = np.convolve(sections, np.ones(6 * cells.bar + 1))[3 * cells.bar :][:count] > 0
        return Targets(starts, np.outer(near, [0.3, 1]), np.ones((count, len(FUNCTIONS))), 0.0)
    if not song.phrases:
        known[:, 0] = 0
    else:
        starts[:, 0] = np.mean([spread(edges[1:-1]) for edges in song.phrases], axis=0)
    if len(song.phrases) > 1:
        # These units are phrases, and two like ones in a row may or may not be one section.
        letters = np.array(song.letters)
        known[:, 1] = 0.5 * (spread(song.edges[1:-1][letters[1:] == letters[:-1]]) == 0)
    known[0] = 0
    middles = times + np.append(np.diff(times), 0) / 2
    owners = np.searchsorted(song.edges[1:-1], middles)
    sung = [function in ("verse", "chorus", "bridge") for function in FUNCTIONS]
    unknown = sung if song.phrases and song.sung else [True] * len(FUNCTIONS)
    names = [
        [one == function for function in FUNCTIONS] if one else unknown for one in song.functions
    ]
    return Targets(starts, known, np.array(names, float)[owners], float(song.sung))
