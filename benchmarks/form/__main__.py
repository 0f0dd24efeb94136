"""Score form on the pieces that were held out, beside baselines and MSAF.

python -m benchmarks.form COLLECTIONS_DIR CLONES_DIR [--msaf PYTHON_WITH_MSAF]
"""

import json
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.form.examples import as_chords
from benchmarks.form.fit_movements import cross_validated
from benchmarks.form.movements import cut_alike, editions_alike
from benchmarks.form.sets import Song, argument_parser, songs, without_bars
from benchmarks.form.sources import collection
from suppmapp import (
    Piece,
    Sections,
    aligned_hierarchy,
    carry_form,
    find_form,
    novel_segments,
    score_sections,
    snl_diagram,
)
from suppmapp.reading.steps import to_steps
from suppmapp.versions.archive.timemap import map_passages

SHINGLE, THRESHOLD = 12, 0.05
IN_SECONDS = "f_measure_3s", "f_measure_05s", "pairwise_f_measure", "names", "ms"
IN_STEPS = "f_measure", "strict_f_measure", "pairwise_f_measure", "ms"


def report(title: str, rows: Iterable[dict[str, float]], names: Sequence[str] = ()) -> None:
    rows = list(rows)
    print(f"{title}, {len(rows)} pieces")
    for name in names or dict.fromkeys(name for row in rows for name in row):
        if values := [row[name] for row in rows if name in row]:
            error = np.std(values) / np.sqrt(len(values))
            print(f"  {name}: {np.mean(values):.3f} (standard error {error:.3f}, n {len(values)})")


def cut_at(steps: Iterable[int], piece: Piece) -> Sections:
    """Return sections that are all one letter, and all choruses."""
    edges = np.union1d([*steps], [0.0, piece.steps])
    return Sections(edges, ("A",) * (len(edges) - 1), ("chorus",) * (len(edges) - 1))


def mapp_minima(piece: Piece) -> Sections:
    diagram = snl_diagram(aligned_hierarchy(piece, shingle=SHINGLE, threshold=THRESHOLD))
    return cut_at(novel_segments(diagram, shingle=SHINGLE, steps=piece.steps).boundaries, piece)


def scored(song: Song, found: Sections, seconds: float) -> dict[str, float]:
    truth = Sections(to_steps(song.edges, song.piece.edges), song.letters, song.functions)
    return score_sections(found, truth, song.piece) | {"ms": 1000 * seconds}


def timed(song: Song, method: Callable[[Piece], Sections]) -> dict[str, float]:
    started = time.process_time()
    found = method(song.piece)
    return scored(song, found, time.process_time() - started)


def carried_to_chords(song: Song) -> dict[str, float]:
    """Score the form of a song's list of chords: its own, and that carried from the recording."""
    chords = as_chords(song, 0.43, np.random.default_rng(0))
    whole = np.array([[0, chords.piece.steps, 0, song.piece.steps]])
    own, to_model = find_form(chords.piece), map_passages(chords.piece, song.piece, whole, 0)
    carried = carry_form(find_form(song.piece), chords.piece, to_model, own=own) or own
    return {
        f"{name}, {way}": scores[name]
        for way, form in (("own", own), ("carried", carried))
        for scores in [scored(chords, form.coarse, 0)]
        for name in IN_SECONDS[:4]
    }


def msaf(members: list[Song], python: Path) -> None:
    with TemporaryDirectory() as folder:
        pieces, result = Path(folder, "pieces.npz"), Path(folder, "result.json")
        np.savez(pieces, *(song.piece.chroma for song in members))
        worker = Path(__file__).with_name("msaf_worker.py")
        subprocess.run([python, "-I", worker, pieces, result], check=True, cwd=folder)
        for name, found in json.loads(result.read_text()).items():
            rows = (
                scored(song, cut_at(frames[:-1], song.piece), seconds)
                for song, (frames, seconds) in zip(members, found, strict=True)
            )
            report(f"billboard, MSAF's {name}", rows, (*IN_SECONDS[:2], "ms"))


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--msaf", type=Path)
    arguments = parser.parse_args()
    for name, level, every, names in (
        ("billboard", "coarse", 32, IN_SECONDS),
        ("pop909", "fine", 16, IN_STEPS),
        ("beatles-chords", "coarse", 32, IN_STEPS),
    ):
        members = [song for song in songs(name, arguments) if song.use == "held out"]
        methods = {
            "structure": lambda piece, level=level: find_form(piece).levels()[level],
            "mapp": mapp_minima,
            f"every {every} steps": lambda piece, n=every: cut_at(range(0, piece.steps, n), piece),
        }
        for method, function in methods.items():
            report(f"{name}, {method}", (timed(song, function) for song in members), names)
        if name != "billboard":
            rows = (timed(without_bars(song), methods["structure"]) for song in members)
            report(f"{name}, structure without bar lines", rows, names)
        else:
            report("billboard's chord lists", map(carried_to_chords, members))
            if arguments.msaf:
                msaf(members, arguments.msaf)
    editions = collection("editions", arguments.collections, arguments.clones)
    report("two editions of a work", editions_alike(editions))
    for name in ("mozart", "mazurkas"):
        paths = sorted((arguments.collections / name).glob("*.krn"))
        report(f"{name}, cut alike with repeats played and skipped", map(cut_alike, paths))
    movements = list(cross_validated(arguments))
    for title, renumbered in (("sonatas", False), ("renumbered sonatas", True)):
        rows = (scores for one, scores in movements if one.renumbered == renumbered)
        report(f"{title}, cross-validated", rows)


if __name__ == "__main__":
    main()
