"""Compare `alignment` with Essentia's Qmax, at its defaults, on Chopin's first editions.

Usage: python -m benchmarks.qmax_peer COLLECTIONS_DIR PYTHON_WITH_ESSENTIA [--works N]

Qmax runs on all pairs within a seeded sample of works. Its time for the whole collection is
extrapolated by the product of the lengths of each pair.
"""

import argparse
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.alignment import Search, mean_precision
from benchmarks.corpora import Item, load
from suppmapp.arrays import Floats
from suppmapp.versions.ranking import Ranking


def qmax(items: list[Item], python: Path) -> tuple[Floats, float]:
    """Return the distances from each query (row), and the CPU seconds that they took."""
    # Essentia expects frames with a maximum of 1, as its HPCP gives.
    frames = [item.chroma / np.maximum(item.chroma.max(axis=0), 1e-9) for item in items]
    with TemporaryDirectory() as folder:
        pieces, result = Path(folder, "pieces.npz"), Path(folder, "result.npz")
        np.savez(pieces, *(np.ascontiguousarray(chroma.T, np.float32) for chroma in frames))
        worker = Path(__file__).with_name("qmax_worker.py")
        subprocess.run([python, "-I", worker, pieces, result], check=True)
        with np.load(result) as stored:
            return stored["distances"], float(stored["seconds"])


def cells(items: list[Item]) -> float:
    lengths = np.array([item.chroma.shape[1] for item in items], dtype=float)
    return (lengths.sum() ** 2 - (lengths**2).sum()) / 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collections", type=Path)
    parser.add_argument("python", type=Path)
    parser.add_argument("--works", type=int, default=14)
    arguments = parser.parse_args()
    items = load(arguments.collections / "editions")
    works = sorted({item.work for item in items})
    chosen = set(np.random.default_rng(0).choice(works, arguments.works, replace=False))
    sample = [item for item in items if item.work in chosen]

    distances, seconds = qmax(sample, arguments.python)
    np.fill_diagonal(distances, -1)
    order = np.argsort(distances, axis=1)[:, 1:]
    peer = Ranking(order, np.take_along_axis(distances, order, axis=1))
    pairs = len(sample) * (len(sample) - 1) // 2
    whole = seconds * cells(items) / cells(sample)
    print(f"Sample: {len(chosen)} works, {len(sample)} pieces, {pairs} pairs")
    print(f"Qmax: MAP {mean_precision(peer, sample):.3f}, {1000 * seconds / pairs:.0f} ms a pair")
    print(f"alignment: MAP {mean_precision(Search()(sample), sample):.3f}")

    started = time.process_time()
    ranking = Search()(items)
    own = time.process_time() - started
    print(f"All {len(items)} pieces: Qmax {whole:.0f} s, extrapolated")
    print(f"alignment: {own:.1f} s for {len(ranking.pairs()[0])} pairs and their shortlists,")
    print(f"  MAP {mean_precision(ranking, items):.3f}, {whole / own:.0f} times as fast")


if __name__ == "__main__":
    main()
