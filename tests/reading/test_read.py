import pytest

from suppmapp import InputError, LimitError, read
from suppmapp.errors import ParameterError
from suppmapp.options.reading import ReadingOptions


@pytest.mark.parametrize(
    ("name", "beats", "message"),
    [
        ("x.pdf", None, "x.pdf: not a supported kind of file"),
        ("y.mid", None, "y.mid: no such file"),
        ("x.lab", "b.txt", "b.txt: cannot be read: No such file"),
        ("x.krn", "b.txt", "x.krn: written music has its own beats"),
    ],
)
def test_messages_start_with_the_path_as_given(tmp_path, monkeypatch, name, beats, message):
    monkeypatch.chdir(tmp_path)
    for file in ("x.pdf", "x.lab", "x.krn"):
        (tmp_path / file).touch()
    with pytest.raises(InputError, match=f"^{message}"):
        read(name, beats=beats)


@pytest.mark.parametrize("option", [{"steps": "bars"}, {"frame_seconds": 0}, {"feature_rate": -1}])
def test_options_are_checked(option):
    with pytest.raises(ParameterError, match=next(iter(option))):
        ReadingOptions(**option)


@pytest.mark.parametrize(("name", "limit"), [("a.KRN", 20), ("a.mid", 20), ("a.mei", 40)])
def test_a_file_that_would_take_minutes_is_refused_by_its_size(tmp_path, name, limit):
    with (tmp_path / name).open("wb") as file:
        file.truncate(limit * 10**6 + 1)
    with pytest.raises(LimitError, match=f"{name}: is larger than the limit of {limit} MB"):
        read(tmp_path / name)


def test_a_huge_abc_tune_is_refused(tmp_path):
    (tmp_path / "a.abc").write_text("X:1\nK:C\n" + ("CDEF|" * 200 + "\n") * 2001)
    with pytest.raises(LimitError, match=r"a\.abc: the tune has more than the limit of 2,0"):
        read(tmp_path / "a.abc")
