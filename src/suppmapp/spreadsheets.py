"""The one writer and reader of the CSV tables among the results."""

import re
from collections.abc import Iterable, Sequence
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

# Text that a spreadsheet would run as a formula is written with an apostrophe in front.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")
_NUMBER = "%.7g".__mod__
_NEEDS_QUOTES = re.compile(r'[,"\r\n]')
# Columns of users' own words, which stay text even if they read "001" or "NA".
_WORDS = "piece", "neighbour", "query", "work", "genre", "predicted", "title", "label", "run"


def to_csv(table: pd.DataFrame) -> str:
    """Several times as fast as pandas, since each value of a column is formatted once."""
    columns = []
    for _, column in table.items():
        codes, values = pd.factorize(column)  # -1 where a cell is empty
        cell: Any = _NUMBER if column.dtype.kind == "f" else _cell
        columns.append(np.array([*map(cell, values.tolist()), ""], object)[codes].tolist())
    return "\n".join([line(table.columns), *map(",".join, zip(*columns, strict=True)), ""])


def line(cells: Iterable[Any]) -> str:
    """A row, or a part of one, for tables whose rows are kept from run to run."""
    return ",".join(map(_cell, cells))


def from_lines(header: Iterable[str], groups: Iterable[tuple[Any, list[str]]]) -> str:
    """Return a table, given groups of rows: the cells that they start with, and their `line`s."""
    starts = ((f"\n{line(cells)},", lines) for cells, lines in groups if lines)
    return "".join([line(header), *(start + start.join(lines) for start, lines in starts), "\n"])


def _cell(value: Any) -> str:
    if not isinstance(value, str):
        return "" if value is None else _NUMBER(value) if isinstance(value, float) else str(value)
    text = f"'{value}" if value.startswith(_FORMULA_STARTS) else value
    return '"{}"'.format(text.replace('"', '""')) if _NEEDS_QUOTES.search(text) else text


def read_csv(path: str | PathLike[str]) -> pd.DataFrame:
    """Empty cells are NaN among numbers and "" among text."""
    kinds = dict.fromkeys(_WORDS, object)
    table = pd.read_csv(path, dtype=kinds, keep_default_na=False, na_values=[""])
    for name, column in table.select_dtypes(exclude=["number", "bool"]).items():
        guarded = {one: one[1:] for one in column.dropna().unique() if one.startswith("'")}
        table[name] = (column.replace(guarded) if guarded else column).fillna("")
    return table


def text_columns(path: str | PathLike[str], columns: Sequence[str]) -> list[list[str]]:
    """Some columns, as they were written."""
    table = pd.read_csv(path, dtype=object, na_filter=False, usecols=columns)
    return [_unguarded(table[name].tolist()) for name in columns]


def _unguarded(cells: list[str]) -> list[str]:
    return [one.removeprefix("'") for one in cells] if "'" in "".join(cells) else cells
