"""Opening artifacts from outside the workflow."""

import json
import os
import zipfile
from os import PathLike
from typing import Any

from suppmapp.errors import InputError
from suppmapp.pipeline import artifacts
from suppmapp.pipeline.files import DAMAGE, check_format
from suppmapp.pipeline.stages import PIECE_STAGES


def provenance(path: str | PathLike[str]) -> dict[str, Any]:
    """Return the stage, parameters, library versions and key of an `.npz` artifact."""
    if not os.path.isfile(path):
        raise InputError("no such file", path)
    try:
        with zipfile.ZipFile(path) as archive:
            header = json.loads(archive.comment)
    except DAMAGE:
        raise InputError("is damaged, or is not an artifact of suppmapp", path) from None
    check_format(header, os.fspath(path))
    return header


def load(path: str | PathLike[str]) -> Any:
    """Return an `.npz` artifact as the library would: a `Piece`, a `Hierarchy`, a MaPP and so on.

    A file in `distances/` gives `(ids, Ranking)`, and an index a dict of arrays.
    """
    stage = provenance(path)["stage"]
    try:
        if stage in PIECE_STAGES:
            return artifacts.load(os.fspath(path), PIECE_STAGES[stage])
        arrays = artifacts.read_arrays(os.fspath(path))
    except DAMAGE:
        raise InputError("is damaged; `snakemake` makes it again", path) from None
    if "neighbours" not in arrays:
        return arrays
    ranking = artifacts.resolve("versions.ranking:Ranking")(
        arrays["neighbours"], arrays["distances"]
    )
    return arrays["ids"].tolist(), ranking
