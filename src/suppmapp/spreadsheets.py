"""The one writer and reader of the CSV tables among the results."""

from os import PathLike
from typing import Any

import pandas as pd

# Text that a spreadsheet would run as a formula is written with an apostrophe in front.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")
# Columns of users' own words, which stay text even if they read "001" or "NA".
_WORDS = "piece", "neighbour", "query", "work", "genre", "predicted", "title", "label", "run"


def to_csv(table: pd.DataFrame) -> str:
    guarded = table.copy(deep=False)
    for name, column in table.select_dtypes(exclude=["number", "bool"]).items():
        words = (one for one in column.unique() if isinstance(one, str))
        if formulas := {one: f"'{one}" for one in words if one.startswith(_FORMULA_STARTS)}:
            guarded[name] = column.astype(object).replace(formulas)
    return guarded.to_csv(index=False, lineterminator="\n", float_format="%.7g")


def read_csv(path: str | PathLike[str], *, as_text: bool = False, **options: Any) -> pd.DataFrame:
    """Empty cells are NaN among numbers and "" among text. `options` are those of pandas."""
    kinds = object if as_text else dict.fromkeys(_WORDS, object)
    table = pd.read_csv(path, dtype=kinds, keep_default_na=False, na_values=[""], **options)
    for name, column in table.select_dtypes(exclude=["number", "bool"]).items():
        guarded = {one: one[1:] for one in column.dropna().unique() if one.startswith("'")}
        table[name] = (column.replace(guarded) if guarded else column).fillna("")
    return table
