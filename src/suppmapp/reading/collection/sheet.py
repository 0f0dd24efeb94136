"""The rows of `pieces.csv`, as spreadsheets save it. Standard library only."""

from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from itertools import islice
from operator import itemgetter
from pathlib import Path

from suppmapp.errors import InputError
from suppmapp.reading.delimited import DELIMITERS, Row, split_rows
from suppmapp.reading.text import read_text

SHEET_NAME = "pieces.csv"
COLUMNS = ("file", "id", "work", "genre", "repeats", "beats", "segments", "tune", "title")
MAX_TITLE_ROWS = 20


def read_sheet(path: Path) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Yield each row's line number and its cells in the order of `COLUMNS`, empty where absent."""
    header, rows = _find_header(read_text(path), path)
    names = [cell.lower() for cell in header.cells]
    _check_names(names, path, header.line)
    width = len(names)
    pick = itemgetter(*(names.index(column) if column in names else width for column in COLUMNS))
    padding = [""] * (width + 1)
    for line, cells in rows:
        if any(cells[width:]):
            cause = "has more cells than the header; put names that hold the delimiter in quotes"
            raise InputError(cause, path, line)
        picked = pick(cells + padding)
        # A cell that spans lines is welcome among notes, but here it has swallowed other rows.
        if "\n" in "".join(picked[:-1]):
            raise InputError("a cell spans several lines; is a quote left open?", path, line)
        if any(picked):
            yield line, picked


def _find_header(text: str, path: Path) -> tuple[Row, Iterator[Row]]:
    """Return the first row that has a `file` cell under some delimiter, and the rows after it."""
    candidates = []
    for delimiter in DELIMITERS:
        rows = split_rows(text, delimiter, path)
        # Under the wrong delimiter, quotes may not pair up.
        with suppress(InputError):
            for row in islice(rows, MAX_TITLE_ROWS):
                if "file" in map(str.lower, row.cells):
                    candidates.append((row, rows))
                    break
    if not candidates:
        raise InputError(f"has no `file` column; the columns are {', '.join(COLUMNS)}", path, 1)
    return max(candidates, key=lambda candidate: len(candidate[0].cells))


def _check_names(names: list[str], path: Path, line: int) -> None:
    """Let other columns be, except those that would silently lose what the user meant."""
    absent = [column for column in COLUMNS if column not in names]
    for name in names:
        if name in COLUMNS:
            if names.count(name) > 1:
                raise InputError(f"has two `{name}` columns", path, line)
        elif meant := get_close_matches(name, absent, n=1, cutoff=0.8):
            cause = f"has a column `{name}`; name it `{meant[0]}`, or something less like that"
            raise InputError(cause, path, line)
