import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest

from suppmapp.errors import InputError
from suppmapp.reading.collection.entries import Entry, list_entries


def make(folder, *names, sheet=None, text=""):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    if sheet is not None:
        (folder / "pieces.csv").write_bytes(sheet.encode())
    return folder


def ids(folder):
    return [entry.id for entry in list_entries(folder)]


def test_odd_names_are_pieces_and_system_files_are_not(tmp_path):
    names = ["a b.krn", "[1]{x}.krn", 'it\'s "so".mid', "op.6.1.KRN", "étude.mp3", "-v.jazz"]
    names += ["one/x.krn", "two/x.krn", "two/x.mid"]
    junk = [".DS_Store", "._x.krn", "__MACOSX/x.krn", ".git/x.csv", "~$x.csv", "README.txt"]
    assert ids(make(tmp_path, *names, *junk)) == sorted(names)


def test_paths_stay_as_given(tmp_path, monkeypatch):
    monkeypatch.chdir(make(tmp_path, "data/x/a.krn"))
    assert list_entries(Path("data/x")) == [Entry("a.krn", Path("data/x/a.krn"))]


def test_links_are_followed_but_not_in_circles(tmp_path):
    make(tmp_path, "elsewhere/b.krn", "data/a.krn")
    (tmp_path / "data/more").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/back").symlink_to(tmp_path / "data")
    assert ids(tmp_path / "data") == ["a.krn", "more/b.krn"]


def test_annotations_beside_a_piece_belong_to_it(tmp_path):
    make(tmp_path, "a.wav", "a.krn", "a.beats.csv", "a_segments.lab", "funky_beats.csv")
    make(tmp_path, "b.chords.lab", "b.beats.txt", "b.segments.lab", "c.mid", "c_annotations.txt")
    make(tmp_path, "c.lab", "c.second.lab", text="0 8 A\n8 16 B\n")
    make(tmp_path, "a.lab", text="0 8 A:min\r\n8 16 C\r\n")
    found = {
        entry.id: tuple(path and path.name for path in (entry.beats, entry.segments))
        for entry in list_entries(tmp_path)
    }
    assert found == {
        "a.krn": (None, None),
        "a.lab": ("a.beats.csv", "a_segments.lab"),
        "a.wav": ("a.beats.csv", "a_segments.lab"),
        "b.chords.lab": ("b.beats.txt", "b.segments.lab"),
        "c.mid": ("c_annotations.txt", "c.lab"),
        "funky_beats.csv": (None, None),
    }


def test_each_abc_tune_is_a_piece(tmp_path):
    make(tmp_path, "book.abc", text="X:1\nK:C\nCDE\n\nX: 12 % reel\nK:D\nDEF\n")
    make(tmp_path, "one.abc", text="X:7\nK:C\nCDE\n")
    found = [(entry.id, entry.tune) for entry in list_entries(tmp_path)]
    assert found == [("book.abc#1", "1"), ("book.abc#12", "12"), ("one.abc", None)]
    make(tmp_path, sheet="file,tune,id\nbook.abc,12,\nbook.abc,,all\n")
    assert ids(tmp_path) == ["all#1", "all#12", "book.abc#12"]


def test_datacos_gives_one_piece_per_performance(tmp_path):
    kinds = ("cens", "hpcp", "key", "mfcc")
    make(tmp_path, *(f"set_{k}/W_1_{k}/P_{p}_{k}.h5" for k in kinds for p in (5, 6)), "W_2/P_7.h5")
    assert [(entry.id, entry.work, entry.path.name) for entry in list_entries(tmp_path)] == [
        ("W_1/P_5", "W_1", "P_5_hpcp.h5"),
        ("W_1/P_6", "W_1", "P_6_hpcp.h5"),
        ("W_2/P_7", "W_2", "P_7.h5"),
    ]


CLEAN = "id,file,work,repeats,title\n001,sub/a.krn,NA,skip,=1+1\nNA,b.krn,007,,<script>\n"


@pytest.mark.parametrize(
    "sheet",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("id,file", "ID,File").replace("skip", "Skip"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\n,,,,\n\n"),
        "My pieces, by file;;\n\n" + CLEAN.replace(",", ";"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("sub/", ".\\sub\\"),
        CLEAN.replace("\n", ',"a; b,\nc",,\n'),
    ],
)
def test_sheets_as_spreadsheets_save_them(tmp_path, sheet):
    assert list_entries(make(tmp_path, "sub/a.krn", "b.krn", "unlisted.krn", sheet=sheet)) == [
        Entry("001", tmp_path / "sub/a.krn", "NA", repeats="skip", title="=1+1"),
        Entry("NA", tmp_path / "b.krn", "007", title="<script>"),
    ]


def test_accents_match_however_they_are_composed(tmp_path):
    make(tmp_path, unicodedata.normalize("NFD", "é.krn"), sheet="file\né.krn\n")
    assert list_entries(tmp_path)[0].path.is_file()


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("file\na.krn\n\na.krn", "4: the id 'a.krn' is already used on line 2"),
        ("file,id\na.krn,x\na.krn,X", "3: the id 'X' and 'x' on line 2 would be one file name"),
        ("file\nb.krn", "2: there is no file 'b.krn'"),
        ("file,beats\na.krn,a.txt", "2: there is no file 'a.txt'"),
        ("file,id\na.krn,../x", "2: the id '../x' leads out"),
        ("file,id\na.krn,a\\..\\..\\x", "2: the id 'a/../../x' leads out"),
        ("file,id\na.krn,/x", "2: the id '/x' leads out"),
        ("file,id\na.krn,x//y", "2: the id 'x//y' cannot be a file name"),
        ("file,id\na.krn," + "é" * 126, "2: the id 'é+' is too long"),
        ("file\n../a.krn", "2: '../a.krn' is outside"),
        ("file,id\n,x", "2: the `file` cell is empty"),
        ("file,repeats\na.krn,yes", "2: `repeats` must be play or skip"),
        ("file,repeat\na.krn,skip", "1: has a column `repeat`; name it `repeats`"),
        ("file,work,Work\na.krn,1,2", "1: has two `work` columns"),
        ("file,work\na.krn,Op. 6, No. 1", "2: has more cells than the header"),
        ('file,title\na.krn,"x\na.krn,y\n', "2: .* quote"),
        ("name\na.krn", "1: has no `file` column"),
    ],
)
def test_faulty_sheets_name_the_row(tmp_path, sheet, message):
    with pytest.raises(InputError, match=f"pieces.csv:{message}"):
        list_entries(make(tmp_path, "a.krn", sheet=sheet))


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings_say_how_to_save(tmp_path, encoding):
    (tmp_path / "pieces.csv").write_text("file\né.krn", encoding=encoding)
    with pytest.raises(InputError, match="CSV UTF-8"):
        list_entries(tmp_path)


def test_a_workbook_is_not_silently_ignored(tmp_path):
    with pytest.raises(InputError, match=r"pieces\.xlsx: save this as pieces\.csv"):
        list_entries(make(tmp_path, "a.krn", "pieces.xlsx"))


def test_listing_loads_no_heavy_module():
    code = "import sys, suppmapp.reading.collection; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("name", ["asap", "beatles-chords", "pop909"])
def test_real_layouts_need_no_sheet(shared, tmp_path, name):
    source = shared / "data" / name
    for child in source.iterdir():
        if child.name != "pieces.csv":
            (tmp_path / child.name).symlink_to(child)

    def files(folder):
        return {
            tuple(path and path.relative_to(folder) for path in (e.path, e.beats, e.segments))
            for e in list_entries(folder)
            if e.path.suffix != ".mxl"
        }

    assert files(tmp_path) == files(source)


@pytest.mark.parametrize(
    ("name", "text", "is_piece"),
    [
        ("tracklist.csv", "track,title,seconds\n1,Aria,183.5\n2,Variatio 1,110.2\n", False),
        ("tracks.csv", "No;Title;Time;Artist\n1;Aria;3:03;Gould\n2;Var. 1;1:50;Gould\n", False),
        ("tracks.csv", "1,Aria,Bach,1955\n2,Variatio 1,Bach,1955\n", False),
        ("tracks.csv", "track,title,start\n1,Aria,0\n2,Var,183.5\n", False),
        ("notes.csv", "composer,remark\nBach,lovely\n", False),
        ("album.xml", '<?xml version="1.0"?>\n<!-- <mei> -->\n<album><title/></album>', False),
        ("a.csv", "time,a,b,chord\n0,1,2,Am\n1,3,4,Em\n", True),
        ("a.csv", "file,a,b\nsong.wav,1,2\nsong.wav,3,4\n", True),
        ("a.csv", "a,b\n1,2\n3,nan\n", True),
        ("a.csv", "a,b\n1,2\n3,oops\n", True),
        ("a.xml", '<!DOCTYPE score-partwise PUBLIC "x" "y">\n<score-partwise version="4">', True),
        ("a.xml", "<html><body>Not found", True),
        ("a.xml", "", True),
    ],
)
def test_lists_and_other_xml_are_no_pieces_but_damaged_pieces_are(tmp_path, name, text, is_piece):
    assert ids(make(tmp_path, name, text=text)) == [name] * is_piece


@pytest.mark.parametrize(
    ("link", "sheet"),
    [
        ("m", None),
        ("m/live", None),
        ("m/deep/b.krn", None),
        ("m/a.beats.txt", None),
        ("m/pieces.csv", None),
        ("m/live", "file\nlive/b.krn"),
        ("m/b.krn", "file\nb.krn"),
    ],
)
def test_a_dangling_link_is_named(tmp_path, link, sheet):
    if link != "m":
        make(tmp_path / "m", "a.mid", "deep/c.krn", sheet=sheet)
    (tmp_path / link).symlink_to(tmp_path / "unplugged")
    with pytest.raises(InputError, match=f"/{link}: is a link to .*unplugged, which is not there"):
        list_entries(tmp_path / "m")


@pytest.mark.parametrize(
    ("name", "sheet"),
    [
        ("caf\udce9/a.krn", None),
        ("m/caf\udce9/a.krn", None),
        ("m/caf\udce9.krn", None),
        ("m/caf\udce9.krn", "file\ncafé.krn"),
    ],
    ids=range(4),
)
def test_a_latin_1_name_is_named(tmp_path, name, sheet):
    folder = make(tmp_path, name) / name.partition("/")[0]
    with pytest.raises(InputError, match=r"caf\\xe9.*: this name is not UTF-8"):
        list_entries(make(folder, sheet=sheet))
