"""Opening results from outside the workflow."""

import os
from os import PathLike
from pathlib import Path
from typing import Any

from suppmapp.errors import InputError
from suppmapp.pipeline.engine import arrays
from suppmapp.pipeline.engine.files import DAMAGE, written_header
from suppmapp.versions.ranking import Ranking


def provenance(path: str | PathLike[str]) -> dict[str, Any]:
    """Return the stage, parameters, library versions and key of an `.npz` artifact."""
    if not Path(path).is_file():
        raise InputError("no such file", path)
    if header := written_header(os.fspath(path)):
        return header
    raise InputError("is damaged, or is not an artifact of suppmapp", path)


def load(path: str | PathLike[str]) -> Any:
    """Return a result as the library would: a `Piece`, a `Hierarchy`, a MaPP and so on.

    A table gives a pandas DataFrame, a file in `distances/` gives `(ids, Ranking)`, and an index a
    dict of arrays.
    """
    if os.fspath(path).endswith(".csv") and Path(path).is_file():
        from suppmapp.spreadsheets import read_csv  # pandas is slow to import

        return read_csv(path)
    provenance(path)
    try:
        found = arrays.load(os.fspath(path))
    except DAMAGE:
        raise InputError("is damaged; `snakemake` makes it again", path) from None
    if isinstance(found, dict) and {"neighbours", "ids"} <= found.keys():
        return found["ids"].tolist(), Ranking(found["neighbours"], found["distances"])
    return found
