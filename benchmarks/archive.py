"""Excerpts, medleys and time maps, as in docs/archive.md.

python -m benchmarks.archive COLLECTIONS_DIR [--covers COVERS80_DIR]
"""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import suppmapp
from suppmapp import Archive, Piece
from suppmapp.arrays import Bools, Floats
from suppmapp.reading.collection.entries import Entry, list_entries

VOICES = "chroma", "bass", "melody", "timbre", "level"
# Two beats of two scores are the same music if they lie in equal runs of this many beats.
RUN = 8


class Item(NamedTuple):
    entry: Entry
    piece: Piece


@cache
def items(folder: Path) -> list[Item]:
    """Read a collection without its beats files."""
    entries = list_entries(folder)
    return [Item(one, suppmapp.read(one.path, repeats=one.repeats)) for one in entries]


def cut(piece: Piece, start: int, end: int) -> Piece:
    own: dict[str, Any] = {"sections": None}
    for name in (*VOICES, "bars", "beats", "marks"):
        own[name] = None if (whole := getattr(piece, name)) is None else whole[..., start:end]
    if piece.seconds is not None:
        own["seconds"] = piece.seconds[start : end + 1] - piece.seconds[start]
    if (notes := piece.notes) is not None:
        own["notes"] = notes[(notes[:, 0] >= start) & (notes[:, 0] < end)] - [start, start, 0]
        own["notes"][:, 1] = own["notes"][:, 1].clip(max=end - start)
    return replace(piece, **own)


def joined(pieces: Sequence[Piece]) -> Piece:
    """Return the pieces one after another, as one score or one recording."""
    own: dict[str, Any] = {
        name: np.concatenate([getattr(one, name) for one in pieces], axis=-1)
        for name in VOICES
        if getattr(pieces[0], name) is not None
    }
    starts = np.cumsum([0] + [one.steps for one in pieces])
    if pieces[0].notes is None:
        return Piece(grid="frames", seconds=np.arange(starts[-1] + 1) / 2, **own)
    moved = [one.notes + np.array([at, at, 0]) for one, at in zip(pieces, starts, strict=False)]
    return Piece(notes=np.vstack(moved), **own)


def beats(item: Item) -> Floats:
    assert item.entry.beats
    return np.loadtxt(item.entry.beats, usecols=0)


def asap(root: Path) -> tuple[dict[Path, Item], list[Item]]:
    """Return the scores by folder, and the performances that have their score's beats."""
    found = items(root / "asap")
    scores = {one.entry.path.parent: one for one in found if one.entry.path.stem == "midi_score"}
    played = [one for one in found if one.entry.path.stem != "midi_score"]
    return scores, [
        one for one in played if len(beats(one)) == len(beats(scores[one.entry.path.parent]))
    ]


def same_beats(a: Item, b: Item) -> Bools:
    """Return (beats of a, beats of b) for two scores, whose repeats may differ."""

    def chords(score: Item) -> list[int]:
        notes, edges = score.piece.notes, score.piece.edges
        assert notes is not None
        onsets = np.interp(notes[:, 0], np.arange(len(edges)), edges)
        places = np.searchsorted(beats(score), onsets + 0.02) - 1
        return [hash(frozenset(notes[places == at, 2])) for at in range(len(beats(score)))]

    equal = np.equal.outer(chords(a), chords(b))
    rows, columns = (size - RUN + 1 for size in equal.shape)
    runs = np.all([equal[at : at + rows, at : at + columns] for at in range(RUN)], axis=0)
    same = np.zeros_like(equal)
    for at in range(RUN):
        same[at : at + rows, at : at + columns] |= runs
    return same


def by_histogram(queries: Sequence[Piece], pieces: Sequence[Piece]) -> Floats:
    stacks = (np.array([suppmapp.histogram(one) for one in some]) for some in (queries, pieces))
    return suppmapp.histogram_distances(*stacks)


def identify(
    name: str, queries: list[tuple[str, Piece]], held: list[Item], own: Sequence[int] = ()
) -> list[Any]:
    """Report on clips of known works, and return each one's best hit. `own` is left out for each.

    A false alarm is a confirmed piece of another work, which is all that an absent work can give.
    """
    works, pieces = np.array([one.entry.work for one in held]), [one.piece for one in held]
    archive, clips = Archive.of(pieces), [clip for _, clip in queries]
    archive.search(clips[:1])
    began = time.process_time()
    found = archive.search(clips)
    seconds = (time.process_time() - began) / len(clips)
    baseline = by_histogram(clips, pieces)
    for query, place in enumerate(own):
        found[query] = [hit for hit in found[query] if hit.piece != place]
        baseline[query, place] = np.inf
    marks = [
        (
            works[nearest] == work,
            bool(hits) and works[hits[0].piece] == work,
            any(works[at] == work and one.verdict != "none" for at, one in hits),
            any(works[at] != work and one.verdict != "none" for at, one in hits),
        )
        for (work, _), hits, nearest in zip(queries, found, baseline.argmin(axis=1), strict=True)
    ]
    said = "first by histogram {:.1%}, first {:.1%}, confirmed {:.1%}, false alarms {:.1%}"
    print(f"{name}: {len(clips)} in {len(held)} pieces, {seconds:.2f} s each")
    print("  " + said.format(*np.mean(marks, axis=0)))
    return [hits[0] if hits else None for hits in found]


def written(root: Path, *names: str) -> list[Item]:
    return [one for name in names for one in items(root / name) if one.entry.repeats == "play"]


def clips(root: Path, rng: np.random.Generator) -> None:
    scores, played = asap(root)
    held = [*{one.entry.work: one for one in scores.values()}.values(), *written(root, "mazurkas")]
    held += items(root / "folk")[::8]
    starts = [int(rng.uniform(0.1, 0.9) * (one.piece.steps - 40)) for one in played]
    queries = [
        (one.entry.work, cut(one.piece, start, start + 40))
        for one, start in zip(played, starts, strict=True)
    ]
    located = []
    for one, start, hit in zip(played, starts, identify("20 s", queries, held), strict=True):
        if (
            hit.relation.verdict == "none"
            or (score := held[hit.piece]).entry.work != one.entry.work
        ):
            continue
        assert score.piece.bars is not None
        ours, _, theirs, _ = hit.relation.passages[0]
        beat = min(np.searchsorted(beats(one), (start + ours) / 2), len(beats(one)) - 1)
        true = beats(score)[same_beats(scores[one.entry.path.parent], score)[beat]]
        steps = np.searchsorted(score.piece.edges, true + 0.01) - 1
        bars = score.piece.bars[steps.clip(max=score.piece.steps - 1)]
        located.append(np.any(np.abs(bars - score.piece.bars[theirs]) <= 2))
    print(f"  of those confirmed, {np.mean(located):.1%} start within two bars of that music")


def copies(root: Path, rng: np.random.Generator) -> None:
    held = written(root, "mazurkas", "mozart")
    queries = []
    for entry, piece in held[::2]:
        assert piece.bars is not None
        edges = np.append(np.flatnonzero(np.diff(piece.bars, prepend=-9)), piece.steps)
        first = rng.integers(len(edges) - 16)
        queries.append((entry.work, cut(piece, edges[first], edges[first + 16])))
    identify("16 bars", queries, held)


def wholes(name: str, held: Sequence[Piece], groups: Sequence[Sequence[Any]]) -> None:
    """Each group lists its parts as (the piece that is played, the place of it or its cover)."""
    found = Archive.of(held).search(
        [joined([one for one, _ in group]) for group in groups], count=30
    )
    verdicts, others = [], 0
    for group, hits in zip(groups, found, strict=True):
        said = {at: one.verdict for at, one in hits if one.verdict != "none"}
        verdicts += [said.pop(place, "none") for _, place in group]
        others += len(said)
    counts = {one: verdicts.count(one) for one in sorted(set(verdicts))}
    print(f"{name}: {len(groups)} with {len(verdicts)} parts, {counts}; {others} other pieces")


def medleys(root: Path, rng: np.random.Generator) -> None:
    held = [one.piece for one in written(root, "mazurkas")]
    drawn = [rng.choice(len(held), 2 + at % 4, replace=False) for at in range(12)]
    wholes("Medleys", held, [[(held[at], at) for at in places] for places in drawn])
    movements = written(root, "mozart")
    sonatas: dict[str, list[tuple[Piece, int]]] = {}
    for place, (entry, piece) in enumerate(movements):
        sonatas.setdefault(entry.path.stem.partition("-")[0], []).append((piece, place))
    several = [one for one in sonatas.values() if len(one) > 1]
    wholes("Whole sonatas", [one.piece for one in movements], several)


def covers(folder: Path, rng: np.random.Generator) -> None:
    held = items(folder)
    starts = [int(rng.uniform(0.2, 0.8) * (one.piece.steps - 60)) for one in held]
    queries = [
        (one.entry.work, cut(one.piece, start, start + 60))
        for one, start in zip(held, starts, strict=True)
    ]
    identify("30 s against the cover", queries, held, own=range(len(held)))


def errors(a: Item, b: Item, scores: dict[Path, Item], turn: Callable[[Floats], Floats]) -> Floats:
    """Return each beat's error; across different repeats, to the nearest playing of that beat."""
    first, second = (scores[one.entry.path.parent] for one in (a, b))
    if first is second:
        return np.abs(turn(beats(a)) - beats(b))
    same = same_beats(first, second)
    apart = np.where(same, np.abs(turn(beats(a))[:, None] - beats(b)), np.inf)
    return apart.min(axis=1)[same.any(axis=1)]


def time_maps(root: Path, _: np.random.Generator) -> None:
    scores, played = asap(root)

    def shares(a: Item, b: Item) -> Iterator[Bools]:
        heard = [Piece.on(one.piece.times(), one.piece.chroma) for one in (a, b)]
        stretch = b.piece.edges[-1] / a.piece.edges[-1]
        for turn in (
            lambda seconds: seconds * stretch,
            suppmapp.time_map(heard[0], heard[1]),
            suppmapp.time_map(a.piece, b.piece),
        ):
            yield errors(a, b, scores, turn) <= 0.5

    pairs = [(a, b) for a, b in combinations(played, 2) if a.entry.work == b.entry.work]
    for name, differ in (("the same repeats", False), ("different repeats", True)):
        own = [(a, b) for a, b in pairs if differ == (a.entry.path.parent != b.entry.path.parent)]
        right = (
            np.concatenate(one).mean() for one in zip(*(shares(*two) for two in own), strict=True)
        )
        said = "stretching evenly {:.1%}, from chroma {:.1%}, from notes {:.1%}".format(*right)
        print(f"Beats within 0.5 s, {len(own)} pairs with {name}: {said}")


def main() -> None:
    parts = {one.__name__: one for one in (clips, copies, medleys, time_maps)}
    parser = argparse.ArgumentParser(description="Measure excerpts, medleys and time maps.")
    parser.add_argument("collections", type=Path)
    parser.add_argument("--covers", type=Path)
    parser.add_argument("--parts", nargs="*", choices=parts, default=list(parts))
    parser.add_argument("--seed", type=int, default=7, help="Another gives other cuts.")
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](arguments.collections, np.random.default_rng(arguments.seed))
    if arguments.covers:
        covers(arguments.covers, np.random.default_rng(arguments.seed))


if __name__ == "__main__":
    main()
