"""MSAF's boundaries for `benchmarks.form`. It needs only MSAF 0.1.80, NumPy < 2 and SciPy < 1.12.

Usage: python msaf_worker.py PIECES.npz RESULT.json
"""

import json
import sys
import time

import numpy as np
from msaf.algorithms import foote, sf

with np.load(sys.argv[1]) as stored:
    pieces = [stored[f"arr_{place}"] for place in range(len(stored))]
results = {}
for name, algorithm in (("Foote", foote), ("structural features", sf)):
    for chroma in [pieces[0], *pieces]:
        # MSAF would compute features from audio; these stand in for them.
        segmenter = algorithm.Segmenter.__new__(algorithm.Segmenter)
        segmenter.config, segmenter.framesync = algorithm.config, False
        segmenter._preprocess = lambda chroma=chroma, **_: chroma.T.copy()
        segmenter._postprocess = lambda frames, labels: (frames, labels)
        started = time.process_time()
        frames = segmenter.processFlat()[0]
        results.setdefault(name, []).append([frames.tolist(), time.process_time() - started])
with open(sys.argv[2], "w") as file:  # noqa: PTH123
    # The first run only compiles.
    json.dump({name: runs[1:] for name, runs in results.items()}, file)
