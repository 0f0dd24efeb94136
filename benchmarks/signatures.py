"""Version finding by multiscale signatures, on synthesised audio and on beat chroma.

    python -m benchmarks.signatures COLLECTIONS_DIR [--audio DIR]

The audio is what `benchmarks.synthesise` makes of `asap`; by default COLLECTIONS_DIR/asap-audio.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.corpora import Item, held_out, load
from benchmarks.distances import ranked
from suppmapp.reading.audio.recordings import read_mfcc
from suppmapp.reading.collection.entries import list_entries
from suppmapp.representations.signature import BEAT_SECONDS, FRAME_SECONDS, signature
from suppmapp.versions.distances.signatures import signature_distance
from suppmapp.versions.ranking import Ranking
from suppmapp.versions.scores import mutual_neighbours, score_versions


def report(name: str, items: list[Item], step_seconds: float) -> None:
    """Print the MAP of all queries, and in brackets of those held out from tuning."""

    def cell(ranking: Ranking) -> str:
        score = partial(
            score_versions, ranking, mutual_neighbours(ranking), [item.work for item in items]
        )
        return f"{score().map:.3f} ({score(among=held_out(items)).map:.3f})"

    began = time.process_time()
    signatures = [signature(item.chroma, step_seconds=step_seconds) for item in items]
    per_piece = (time.process_time() - began) / len(items)
    cells = []
    for vectors in ("spv", "cpv", "both"):
        began = time.process_time()
        cells.append(cell(ranked(signatures, partial(signature_distance, vectors=vectors))))
    per_pair = (time.process_time() - began) / (len(items) * (len(items) - 1) / 2)
    lengths = [np.log1p(item.chroma.shape[1]) for item in items]
    rng = np.random.default_rng(0)
    cells.append(cell(ranked(lengths, lambda a, b: abs(a - b))))
    cells.append(cell(ranked(items, lambda a, b: rng.random())))
    times = f"{1000 * per_piece:.0f} ms", f"{1000 * per_pair:.1f} ms"
    print("", name, *cells, *times, "", sep=" | ", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Score multiscale signatures on versions.")
    parser.add_argument("collections", type=Path)
    parser.add_argument("--audio", type=Path)
    arguments = parser.parse_args()

    began = time.process_time()
    entries = list_entries(arguments.audio or arguments.collections / "asap-audio")
    audio = [Item(entry.id, entry.work, read_mfcc(entry.path)) for entry in entries]
    frames = np.hstack([item.chroma for item in audio])
    per_second = (time.process_time() - began) / (frames.shape[1] * FRAME_SECONDS)
    for seconds in (240, 3600):
        began = time.process_time()
        signature(frames[:, : round(seconds / FRAME_SECONDS)])
        spent = time.process_time() - began
        print(f"{seconds} s of audio: MFCCs {seconds * per_second:.1f} s, signature {spent:.1f} s")

    print("| Collection | SPV | CPV | Both | Length alone | Random | CPU a piece | a pair |")
    report("asap, synthesised audio", audio, FRAME_SECONDS)
    for name in ("asap", "mazurkas", "mozart"):
        report(name, load(arguments.collections / name), BEAT_SECONDS)


if __name__ == "__main__":
    main()
