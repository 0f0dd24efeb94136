import base64
import json
import zlib

import numpy as np
import pytest

from suppmapp.options.mapp import MappOptions
from suppmapp.options.snl import SnlOptions
from suppmapp.piece import Piece, Sections
from suppmapp.repeats.hierarchy import hierarchy_from_sdm
from suppmapp.repeats.sdm import self_dissimilarity
from suppmapp.report.pictures import GRID, MAX_MARKS, MAX_ROWS, describe_piece, pack
from suppmapp.representations.diagrams import snl_diagram
from suppmapp.representations.mapp import mapp


def melody(pitches):
    return np.eye(12)[:, np.asarray(pitches, int)]


def shown(piece, *, shingle=4, sections=None, snl=SnlOptions()):
    """What the page gets, with the SDM, hierarchy and MaPP that it is of."""
    sdm = self_dissimilarity(piece.chroma, shingle=shingle)
    hierarchy = hierarchy_from_sdm(sdm)
    diagram = snl_diagram(hierarchy, options=snl)
    matrix = mapp(diagram)
    description = describe_piece(
        piece,
        sdm,
        hierarchy,
        diagram,
        matrix,
        sections or {},
        shingle=shingle,
        options=MappOptions(),
    )
    return json.loads(zlib.decompress(base64.b64decode(pack(description)))), sdm, hierarchy, matrix


def values_of(image):
    cells = np.frombuffer(image["cells"].encode(), np.uint8) - ord("0")
    return cells.reshape(image["rows"], image["columns"]) / image["levels"] * image["peak"]


def test_a_small_piece_is_shown_exactly():
    chroma = melody([0, 1, 2, 3, 4, 5, 9, 11, 0, 1, 2, 3, 4, 5, 7, 7])
    form = Sections(np.array([0.0, 8, 16]), ("A", "A"))
    page, _, _, matrix = shown(Piece(chroma), sections={"coarse": form, "written": None})
    assert page["sdm"] == {"cell": 1, "runs": [[0], [8], [3]]}
    assert page["hierarchy"] == {"total": 1, "rows": [[3, 2, [0, 8]]]}
    assert page["snl"] == {"alpha": 1, "times": [0, round(8000 / 13)], "lengths": [3, 3]}
    assert page["stepsPerUnit"] == 13
    [level] = page["levels"]
    assert (level["name"], level["edges"], level["labels"]) == ("coarse", [0, 8, 16], ["A", "A"])
    np.testing.assert_array_equal(values_of(page["chroma"]), chroma)
    halved = matrix.reshape(100, 2, 100, 2).mean(axis=(1, 3))
    np.testing.assert_allclose(values_of(page["mapp"]), halved, atol=halved.max() / 75)


BARS, HUNDREDTHS = [1, 2, 1, 2], [50, 100, 175, 200, 300]


@pytest.mark.parametrize(
    ("grid", "given", "wanted"),
    [
        ("notated", ("bars", "seconds"), {"bars": BARS, "hundredths": HUNDREDTHS}),
        ("given", ("bars", "seconds"), {"hundredths": HUNDREDTHS}),
        ("frames", ("seconds",), {"hundredths": HUNDREDTHS}),
        ("frames", (), {}),
    ],
)
def test_scores_are_in_bars_and_performances_in_seconds(grid, given, wanted):
    times = {"bars": np.array(BARS), "seconds": np.array(HUNDREDTHS) / 100}
    piece = Piece(melody(range(4)), grid, **{name: times[name] for name in given})
    clock = shown(piece)[0]["clock"]
    assert {name: np.cumsum(values).tolist() for name, values in clock.items()} == wanted


def test_a_piece_without_notes_is_played_as_chords():
    """Two steps of C major with a faint D, a rest, and G alone."""
    chroma = np.zeros((12, 4))
    chroma[[0, 4, 7], :2], chroma[2, 1], chroma[7, 3] = 1, 0.2, 1
    notes = shown(Piece(chroma))[0]["notes"]
    steps = np.array([np.cumsum(notes["onsets"]), notes["lengths"]]) / notes["ticksPerStep"]
    assert steps.tolist() == [[0, 0, 0, 3], [2, 2, 2, 1]]
    assert notes["pitches"] == [60, 64, 55, 55]


def test_a_bent_time_axis_has_no_bars():
    page = shown(Piece(melody([*range(8)] * 2)), snl=SnlOptions(normalisation="chebyshev"))[0]
    assert page["stepsPerUnit"] is None


@pytest.mark.parametrize("chroma", [np.zeros((12, 0)), np.zeros((12, 40)), np.ones((20, 3))])
def test_pieces_without_structure(chroma):
    page = shown(Piece(chroma))[0]
    assert page["sdm"]["runs"] == [[], [], []]
    assert page["hierarchy"] == {"total": 0, "rows": []}
    assert page["snl"]["times"] == []
    assert page["mapp"]["peak"] == 0


def test_many_matches_are_merged_in_their_places():
    page, sdm, _, _ = shown(Piece(melody(np.random.default_rng(0).integers(0, 4, 1403))))
    assert len(sdm.runs) > MAX_MARKS
    cell = page["sdm"]["cell"]
    assert cell == 1400 // GRID
    first, second = np.nonzero(np.triu(sdm.to_matrix(), 1))
    wanted = {(i // cell, round((j - i) / cell)) for i, j in zip(first, second, strict=True)}
    runs = zip(*page["sdm"]["runs"], strict=True)
    assert {(start + k, lag) for start, lag, length in runs for k in range(length)} == wanted


def test_of_many_rows_the_main_ones_are_kept():
    rng = np.random.default_rng(1)
    motifs = rng.integers(0, 12, (4, 9))
    section = [*motifs[rng.integers(0, 4, 9)].ravel()]
    page, _, hierarchy, _ = shown(Piece(melody([*section, *rng.integers(0, 12, 20), *section])))
    rows = [
        (hierarchy.lengths[hierarchy.rows == row][0], hierarchy.starts[hierarchy.rows == row])
        for row in range(hierarchy.rows[-1] + 1)
    ]

    def lies_inside(length, starts, longer, others):
        shifts = set(starts - others) if len(starts) == len(others) else ()
        return len(shifts) == 1 and length < longer and 0 <= shifts.pop() <= longer - length

    main = [
        [length, len(starts), starts.tolist()]
        for length, starts in rows
        if not any(lies_inside(length, starts, *other) for other in rows)
    ]
    assert 1 < len(main) <= MAX_ROWS < len(rows) == page["hierarchy"]["total"]
    assert page["hierarchy"]["rows"] == main


def test_a_long_piece_stays_small():
    rng = np.random.default_rng(2)
    phrases = rng.integers(0, 12, (6, 16))
    piece = Piece(melody(phrases[rng.integers(0, 6, 250)].ravel()))
    page, _, hierarchy, _ = shown(piece)
    assert len(hierarchy.starts) > 3 * MAX_MARKS
    assert len(pack(page)) < 60_000
    assert len(page["hierarchy"]["rows"]) == MAX_ROWS
    assert (page["chroma"]["span"], page["chroma"]["columns"]) == (8, 500)
    times = np.rint(hierarchy.starts / hierarchy.width * 1000).tolist()
    points = set(zip(page["snl"]["times"], page["snl"]["lengths"], strict=True))
    assert points < set(zip(times, hierarchy.lengths.tolist(), strict=True))
    assert max(page["snl"]["lengths"]) == hierarchy.lengths.max()
