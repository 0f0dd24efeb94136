"""Essentia's HPCP and Qmax for `qmax_peer`. It needs only Essentia and NumPy.

Usage: python qmax_worker.py RESULT.npz RECORDING...
"""

import sys
import time
from itertools import combinations

import numpy as np
from essentia.pytools.spectral import hpcpgram
from essentia.standard import ChromaCrossSimilarity, CoverSongSimilarity, MonoLoader

# Essentia's default frames, averaged to half a second. Finer ones make Qmax far slower.
FRAMES_PER_STEP = 11

pieces = []
for path in sys.argv[2:]:
    frames = hpcpgram(MonoLoader(filename=path)())
    steps = np.add.reduceat(frames, np.arange(0, len(frames), FRAMES_PER_STEP))
    pieces.append(steps / np.maximum(steps.max(axis=1, keepdims=True), 1e-9))
reading = time.process_time()
distances = np.zeros((len(pieces), len(pieces)))
for i, j in combinations(range(len(pieces)), 2):
    matches = ChromaCrossSimilarity()(pieces[i], pieces[j])
    distances[i, j] = CoverSongSimilarity()(matches)[1]
    # Essentia divides the root of the reference's length by Qmax, so one run serves both ways.
    distances[j, i] = distances[i, j] * np.sqrt(matches.shape[0] / matches.shape[1])
np.savez(sys.argv[1], distances=distances, seconds=[reading, time.process_time() - reading])
