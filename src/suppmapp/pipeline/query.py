"""Searching a built collection for a piece from outside it. Nothing is written."""

from pathlib import Path
from typing import Any

import numpy as np

from suppmapp.errors import InputError, SuppmappError
from suppmapp.piece import Piece
from suppmapp.pipeline.artifacts import read_arrays, resolve
from suppmapp.pipeline.config import Config, read_config_file
from suppmapp.pipeline.graph import setting_folder, stage_parameters
from suppmapp.pipeline.ledger import Ledger
from suppmapp.pipeline.recipes import Recipes
from suppmapp.pipeline.stages import PIECE_STAGES
from suppmapp.pipeline.stored import load, provenance
from suppmapp.representations.frobenius import frobenius_distances, sketch

_MAPP_STAGES = "sdm", "hierarchies", "snl", "mapp"
_ROWS_AT_ONCE = 1024
_MAPPS_AT_ONCE = 32


class Built:
    """The results of one collection in the current workspace."""

    def __init__(self, name: str | None) -> None:
        config = Config(read_config_file())
        names = sorted(path.parent.name for path in Path("results").glob("*/distances"))
        if not names:
            raise SuppmappError("no collection is built here; run `snakemake` first")
        if name not in names and (name or len(names) > 1):
            raise SuppmappError(f"choose a --collection from {', '.join(names)}")
        self.name = name or names[0]
        self.settings = config.of(self.name)
        self._folder = f"results/{self.name}"
        self._recipes = Recipes(Ledger(remember=False))

    def best_method(self) -> str:
        built = (one for one in ("alignment", "structure") if Path(self._ranking(one)).exists())
        return next(built, "mapp")

    def nearest(self, piece: Piece, method: str) -> list[tuple[float, str]]:
        """Return the distance and id of the neighbours, nearest first; none for an empty piece."""
        if not Path(self._ranking(method)).exists():
            raise SuppmappError(f"{method} is not built; run `snakemake {self._ranking(method)}`")
        if method == "mapp":
            return self._by_mapp(piece)
        found = self._by_index(piece, "fingerprints", "fingerprint:fingerprint_distances")
        if method == "structure":
            return found
        from suppmapp.versions.alignment.align import (  # Numba is slow to load
            alignment_distance,
            prepare,
        )

        options = self.settings.alignment
        harmony = self._by_index(piece, "harmony", "harmony:harmony_distances")
        shortlist = found[: options.structure_candidates] + harmony[: options.harmony_candidates]
        prepared = prepare(piece.chroma)
        return sorted(
            (
                float(
                    alignment_distance(prepared, prepare(load(self._path("chroma", name)).chroma))
                ),
                name,
            )
            for name in {name for _, name in shortlist}
        )

    def _by_index(self, piece: Piece, stage: str, distances: str) -> list[tuple[float, str]]:
        index = load(f"{self._folder}/index/{stage}.npz")
        vector = self._made_alike(piece.chroma, stage, _usable_ids(index)[:1])
        return _search(vector, index, resolve(f"representations.{distances}"))

    def _by_mapp(self, piece: Piece) -> list[tuple[float, str]]:
        ranked = read_arrays(self._ranking("mapp"), "ids", "usable")
        names, matrix = _usable_ids(ranked), piece.chroma
        for stage in _MAPP_STAGES:
            matrix = self._made_alike(matrix, stage, names[:1])
        path = f"{self._folder}/index/{setting_folder(self.settings.main_setting)}mapp.npz"
        if "depth" in provenance(self._ranking("mapp"))["parameters"]:
            return _search(sketch(matrix), load(path), frobenius_distances)
        found: list[tuple[float, str]] = []
        for start in range(0, len(names) if matrix.any() else 0, _MAPPS_AT_ONCE):
            some = names[start : start + _MAPPS_AT_ONCE]
            cells = np.array([read_arrays(self._path("mapp", one))["mapp"].ravel() for one in some])
            distances = frobenius_distances(matrix.reshape(1, -1), cells)[0]
            found += zip(distances.tolist(), some, strict=True)
        return sorted(found)

    def _made_alike(self, value: Any, name: str, samples: list[str]) -> Any:
        """Run a stage, once sure that the collection's artifacts were made the same way."""
        stage = PIECE_STAGES[name]
        parameters = stage_parameters(stage, self.settings, self.settings.main_setting)
        recipe = self._recipes.get(stage, parameters).provenance
        for path in (self._path(name, sample) for sample in samples):
            stored = provenance(path)
            if any(stored[part] != recipe[part] for part in ("parameters", "code")):
                raise InputError("was made with other parameters or code; run `snakemake`", path)
        return resolve(stage.function)(value, **parameters)

    def _path(self, stage: str, name: str) -> str:
        setting = self.settings.main_setting if PIECE_STAGES[stage].swept else None
        return f"{self._folder}/{stage}/{setting_folder(setting)}{name}.npz"

    def _ranking(self, method: str) -> str:
        setting = self.settings.main_setting if method == "mapp" else None
        return f"{self._folder}/distances/{setting_folder(setting)}{method}.npz"


def _usable_ids(stored: dict[str, Any]) -> list[str]:
    return stored["ids"][stored["usable"]].tolist()


def _search(vector: Any, index: dict[str, Any], distances: Any) -> list[tuple[float, str]]:
    if not vector.any() or not index["usable"].any():
        return []
    blocks = np.array_split(index["vectors"], len(index["ids"]) // _ROWS_AT_ONCE + 1)
    found = np.concatenate([distances(vector[None], block)[0] for block in blocks])
    pairs = zip(found[index["usable"]].tolist(), _usable_ids(index), strict=True)
    return sorted(pair for pair in pairs if np.isfinite(pair[0]))
