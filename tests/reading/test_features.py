import h5py
import numpy as np
import pandas as pd
import pytest

from suppmapp import InputError, LimitError, read
from suppmapp.options.reading import ReadingOptions
from suppmapp.reading.collection.entries import list_entries
from suppmapp.reading.formats import mfcc_source
from suppmapp.reading.tables.datacos import read_mfcc

PITCHES = ["C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B"]


def features(dimensions=12, steps=30):
    return np.random.default_rng(0).random((dimensions, steps)).round(3)


@pytest.mark.parametrize("shape", [(12, 30), (12, 4), (20, 50), (3, 40)])
@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
def test_any_orientation_and_labelling(tmp_path, shape, turn):
    expected = features(*shape)
    np.save(tmp_path / "x.npy", turn(expected))
    assert np.array_equal(read(tmp_path / "x.npy").chroma, expected)
    for index in (None, [f"f{row}" for row in range(shape[0])]):
        table = pd.DataFrame(expected, index=index)
        for style in (
            {},
            {"index": False},
            {"header": False},
            {"index": False, "header": False},
            {"sep": ";", "decimal": ","},
            {"sep": "\t", "encoding": "utf-8-sig"},
            {"sep": " ", "index": False, "header": False},
        ):
            (table if turn is np.asarray else table.T).to_csv(tmp_path / "x.csv", **style)
            piece = read(tmp_path / "x.csv")
            assert np.array_equal(piece.chroma, expected), (index, style)
            assert piece.seconds is None


@pytest.mark.parametrize("labelled", [False, True])
def test_a_square_table_stays_as_it_is(tmp_path, labelled):
    distances = np.abs(np.arange(20) - np.arange(20)[:, None]) + np.tri(20, k=-1)
    pd.DataFrame(distances).to_csv(tmp_path / "x.csv", index=labelled, header=labelled)
    assert np.array_equal(read(tmp_path / "x.csv").chroma, distances)


def test_a_header_turns_a_square_table(tmp_path):
    table = pd.DataFrame(features(12, 12).T).add_prefix("bin")
    table.to_csv(tmp_path / "x.csv", index=False)
    assert np.array_equal(read(tmp_path / "x.csv").chroma, features(12, 12))


def test_named_chroma_is_put_in_order_and_keeps_its_times(tmp_path):
    times = pd.Index(np.arange(30) * 0.75, name="Time (s)")
    table = pd.DataFrame(features().T, times, PITCHES)[PITCHES[9:] + PITCHES[:9]]
    (tmp_path / "x.csv").write_text("Take 2\n\n" + table.to_csv() + ",,,\n")
    piece = read(tmp_path / "x.csv")
    assert np.array_equal(piece.chroma, features())
    assert piece.seconds.tolist() == [*times, 22.5]


def test_times_are_no_features_wherever_they_stand(tmp_path):
    (tmp_path / "x.csv").write_text("a,b,start,end,chord\n5,2,0,1,C\n3,4,1,2.5,G\n")
    piece = read(tmp_path / "x.csv")
    assert (piece.chroma.tolist(), piece.seconds.tolist()) == ([[5, 3], [2, 4]], [0, 1, 2])


def test_short_frames_are_averaged(tmp_path):
    expected = features().reshape(12, 6, 5).mean(axis=2)
    np.savetxt(tmp_path / "x.csv", np.c_[np.arange(30) / 10, features().T], delimiter=",")
    np.save(tmp_path / "x.npy", features())
    assert np.allclose(read(tmp_path / "x.csv").chroma, expected)
    piece = read(tmp_path / "x.npy", options=ReadingOptions(feature_rate=10))
    assert np.allclose(piece.chroma, expected)


def test_beats_time_a_table_with_one_frame_each(tmp_path):
    np.save(tmp_path / "x.npy", features())
    np.savetxt(tmp_path / "beats.txt", np.arange(31) * 0.75)
    piece = read(tmp_path / "x.npy", beats=tmp_path / "beats.txt")
    assert (piece.grid, len(piece.seconds), piece.seconds[-1]) == ("given", 31, 22.5)
    np.savetxt(tmp_path / "beats.txt", np.arange(10))
    with pytest.raises(InputError, match="has 30 frames for 10 beats"):
        read(tmp_path / "x.npy", beats=tmp_path / "beats.txt")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n3,nan\n", ":3: column 2 is empty, NaN"),
        ("a,b\n1,2\n,\n3,4\n", ":3: column 1 is empty"),
        ("1,2,4\n3,2\n4,4,4\n", ":2: column 3 is empty"),
        ("NA,2,1\n3,2,2\n4,4,4\n", ":1: column 1 is empty"),
        ("a,b\n1,\n3,\n", ":2: column 2 is empty"),
        ("time,a\n1,2\n1,3\n", "`time` must rise"),
        ("time\n1.5\n2\n", "holds times but no features"),
        ("composer,title\nBach,Aria\n", "is not a table of numbers"),
    ],
)
def test_faulty_csv(tmp_path, text, message):
    (tmp_path / "x.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "x.csv")


@pytest.mark.parametrize(
    ("array", "error", "message"),
    [
        (np.array([[1, 2], [np.nan, 4]]), InputError, r"holds nan at index \[1, 0\]"),
        (np.ones((2, 3, 4)), InputError, "two axes"),
        (np.array([{}]), InputError, "is not an array of numbers"),
        (np.ones((2, 3), complex), InputError, "not real numbers"),
        (np.ones((2, 50_001), bool), LimitError, "the limit is 50,000"),
    ],
)
def test_faulty_arrays(tmp_path, array, error, message):
    np.save(tmp_path / "x.npy", array)
    with pytest.raises(error, match=message):
        read(tmp_path / "x.npy")


@pytest.mark.parametrize("suffix", [".npy", ".h5"])
def test_other_bytes_are_refused(tmp_path, suffix):
    (tmp_path / f"x{suffix}").write_text("text")
    with pytest.raises(InputError, match="is not a"):
        read(tmp_path / f"x{suffix}")


@pytest.mark.parametrize(("name", "row"), [("crema", 0), ("hpcp", 9)])
@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
def test_datacos_features_start_at_c(tmp_path, name, row, turn):
    with h5py.File(tmp_path / "x.h5", "w") as file:
        file[name] = turn(np.eye(12)[:, [0] * 100])
    piece = read(tmp_path / "x.h5")
    assert piece.seconds.tolist() == [0, 0.5, 1, 1.5]
    assert np.allclose(piece.chroma[:, 0], np.eye(12)[row])


def test_nnls_chroma_agrees_with_the_chords_that_experts_heard(shared):
    piece = read(shared / "formats/nnls/0004-bothchroma.csv")
    chords = read(shared / "formats/nnls/0004.chords.lab").chroma
    steps = min(piece.steps, chords.shape[1])
    for chroma in (piece.chroma, piece.bass):
        fits = [np.sum(np.roll(chroma, key, 0)[:, :steps] * chords[:, :steps]) for key in range(12)]
        assert np.argmax(fits) == 0
    assert (piece.level.shape, piece.level.max()) == ((piece.steps,), 0)
    assert "NNLS" in piece.remarks[0]


def test_nnls_tables_are_known_by_their_hop_or_name(tmp_path):
    def strongest(name, hop, columns):
        table = np.c_[np.arange(40) * hop, np.tile(columns, (40, 1))]
        np.savetxt(tmp_path / name, table, delimiter=",")
        piece = read(tmp_path / name)
        return [part[:, 0].argmax() for part in (piece.chroma, piece.bass) if part is not None]

    both = np.eye(24)[0] + 2 * np.eye(24)[15]
    assert strongest("x.csv", 2048 / 48_000, both) == [0, 9]
    assert strongest("x.csv", 0.1, both) == [15]
    assert strongest("x_vamp_nnls-chroma_nnls-chroma_chroma.csv", 0.1, both[:12]) == [9]
    assert strongest("x.csv", 2048 / 44_100, both[:12]) == [0]


def test_real_datacos_features_agree(shared):
    folder = shared / "formats/da-tacos"
    (entry,) = list_entries(folder)
    crema = read(entry.path).chroma
    assert (entry.work, crema.shape) == ("W_163992", (12, 354))
    for name in ("hpcp", "cens"):
        other = read(next(folder.rglob(f"*_{name}.h5"))).chroma
        assert np.argmax([np.sum(crema * np.roll(other, key, axis=0)) for key in range(12)]) == 0
    mfcc = read_mfcc(mfcc_source(entry.path))
    assert mfcc.shape == (13, 1763)
    assert np.isfinite(mfcc).all()
    with pytest.raises(InputError, match="holds none of the Da-TACOS features"):
        read(next(folder.rglob("*_tags.h5")))


@pytest.mark.parametrize(
    "names",
    [
        PITCHES,
        [f"chroma_{name}" for name in PITCHES],
        [name.replace("C#", "C#/Db").replace("Eb", "E♭") for name in PITCHES],
        [f"chroma{number}" for number in range(12)],
    ],
)
@pytest.mark.parametrize("turn", [False, True])
def test_named_chroma_leaves_other_numbers_out_and_says_so(tmp_path, names, turn):
    table = pd.DataFrame(features().T, pd.Index(np.arange(30) / 2, name="time"), names)
    table.insert(0, "beat", np.arange(30) % 4 + 1)
    table["rms"] = 7.5 if turn else [np.nan, 7.5] * 15
    if turn:
        table.reset_index().T.to_csv(tmp_path / "x.csv", header=False)
    else:
        table.to_csv(tmp_path / "x.csv")
    piece = read(tmp_path / "x.csv")
    assert np.array_equal(piece.chroma, features())
    assert piece.seconds[-1] == 15
    assert piece.remarks[0].endswith("not taken as features: beat, rms")


def test_a_row_of_units_below_the_names(tmp_path):
    (tmp_path / "x.csv").write_text("beat,time,a\nno.,s,dB\n1,0,5\n2,1,3\n")
    assert read(tmp_path / "x.csv").chroma.tolist() == [[5, 3]]


def test_guesses_are_remarked(tmp_path):
    np.savetxt(tmp_path / "x.csv", np.c_[np.arange(30) * 0.75, features(5).T], delimiter=",")
    assert read(tmp_path / "x.csv").remarks == (
        "taken as 5 features, with one frame to a row",
        "a rising column is taken as seconds",
    )
    np.save(tmp_path / "x.npy", features())
    assert read(tmp_path / "x.npy").remarks == ()
