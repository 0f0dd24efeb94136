"""Rows of text from delimited files, as tools and spreadsheets save them. Standard library only."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from suppmapp.errors import InputError

SPACES = " "
DELIMITERS = ("\t", ";", ",", "|")
SAMPLE_LINES = 20
# A spreadsheet's errors, such as #DIV/0!, are faulty cells and not comments.
COMMENT = re.compile(r"#(?!N/A$|[A-Z/0]+[!?]$)")


class Row(NamedTuple):
    """The trimmed cells on one line of a file."""

    line: int
    cells: list[str]


def split_rows(text: str, delimiter: str, path: Path, *, keep_empty: bool = False) -> Iterator[Row]:
    """Yield the rows. `SPACES` stands for any run of white space.

    Blank lines are skipped, and so are rows of empty cells unless `keep_empty`.
    """
    if delimiter == SPACES:
        lines = enumerate(map(str.split, text.split("\n")), 1)
        yield from (Row(line, cells) for line, cells in lines if cells)
        return
    reader = csv.reader(io.StringIO(f"{text}\n\n"), delimiter=delimiter, skipinitialspace=True)
    line, cells = 1, []
    try:
        for cells in reader:
            trimmed = list(map(str.strip, cells))
            if any(trimmed) or (keep_empty and len(trimmed) > 1):
                yield Row(line, trimmed)
            start, line = line, reader.line_num + 1
    except csv.Error as error:
        raise InputError("a cell is far too long; is a quote left open?", path, line) from error
    # The text ends in a blank line, unless an open quote has swallowed it.
    if cells:
        raise InputError("a quote is opened and never closed", path, start)


def parse_number(cell: str) -> float | None:
    """Return the value of a cell with a decimal point or comma, or None if it holds no number."""
    try:
        return None if cell.endswith(",") else float(cell.replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        return None


def numeric_rows(text: str, path: Path, *, keep_empty: bool = False) -> tuple[Iterator[Row], str]:
    """Split text that holds mostly numbers. Return its rows, less `#` comments, and delimiter."""
    lines = [line for line in text.split("\n") if line.strip(' \t;,"')]
    sample = lines[:: len(lines) // SAMPLE_LINES + 1]

    def merit(delimiter: str) -> tuple[int, bool]:
        # Commas may be decimal marks and spaces may be part of labels, so take the delimiter that
        # uncovers the most numbers.
        split = [line.split(None if delimiter == SPACES else delimiter) for line in sample]
        numbers = sum(parse_number(cell.strip(' "')) is not None for row in split for cell in row)
        return numbers, 2 * sum(len(row) > 1 for row in split) > len(split)

    delimiter = max((*DELIMITERS, SPACES), key=merit)
    rows = split_rows(text, delimiter, path, keep_empty=keep_empty)
    return (row for row in rows if not COMMENT.match(row.cells[0])), delimiter
