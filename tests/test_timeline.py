import numpy as np
import pytest

from suppmapp.timeline import Timeline


def played(*runs):
    """Two steps to a bar. A bare number is an upbeat that stands in that bar."""
    steps = []
    for run in runs:
        if isinstance(run, int):
            steps.append((run, 2))
        else:
            steps += [(bar, beat) for bar in range(run[0], run[1] + 1) for beat in (1, 2)]
    bars, beats = np.array(steps).T
    return Timeline(bars=bars, beats=beats * 1.0)


@pytest.mark.parametrize(
    ("runs", "words", "ends"),
    [
        ([0, (1, 48), 0], "bars 1-48", (1, 48)),
        ([(45, 60), 44, (45, 60), 0], "bars 45-60", (45, 60)),
        ([(17, 24), 8], "bars 17-24", (17, 24)),
        ([(1, 8), (1, 6), (9, 10)], "bars 1-10", (1, 10)),
        ([(9, 16), (1, 4)], "bars 9-16, 1-4", (9, 4)),
        ([(1, 8), (40, 44)], "bars 1-8, 40-44", (1, 44)),
        ([(3, 3)], "bar 3", (3, 3)),
        ([0], "bar 0", (0, 0)),
    ],
)
def test_bars_are_cited_as_a_musician_would(runs, words, ends):
    timeline = played(*runs)
    assert timeline.words(0, len(timeline.bars)) == words
    assert timeline.span(0, len(timeline.bars))[-2:] == ends
