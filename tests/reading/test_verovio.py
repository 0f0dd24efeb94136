import pytest

from benchmarks.readers.kern import our_notes, verovio_notes


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("mazurkas/mazurka41-2", 911),
        ("mazurkas/mazurka59-1", 1444),
        ("mozart/sonata15-2", 1342),
        ("editions/007-1-Sm-001", 678),
        ("editions/007-1-Sm-003", 1225),
    ],
)
def test_onsets_lengths_and_pitch_classes_equal_verovios(shared, name, count):
    path = shared / f"data/{name}.krn"
    notes = our_notes(path)
    assert notes.total() == count
    assert notes == verovio_notes(path)
