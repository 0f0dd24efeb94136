"""Running users' methods: the functions in `methods/<name>.py`, or a matrix made elsewhere."""

import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from suppmapp.batch import Batch, Stored
from suppmapp.errors import MethodError
from suppmapp.piece import Boundaries, Piece
from suppmapp.reading.tables.matrices import read_matrix
from suppmapp.representations.cosine import cosine_distances, unit_vectors
from suppmapp.versions.collection import by_pairs, ranked
from suppmapp.versions.ranking import rank_matrix

Keywords = Mapping[str, Any]


def represent(piece: Piece, *, file: str, keywords: Keywords) -> Any:
    with _calling(file, "represent") as function:
        array = np.array(function(_without_truth(piece), **keywords))
        if array.dtype.kind not in "biuf" or not np.isfinite(array).all():
            raise ValueError(f"`represent` must return finite numbers, not {_short(array)}")
        return np.atleast_1d(array)


def boundaries(piece: Piece, *, file: str, keywords: Keywords) -> Boundaries:
    with _calling(file, "boundaries") as function:
        steps = np.asarray(function(_without_truth(piece), **keywords), float)
        if steps.ndim != 1 or not ((steps >= 0) & (steps <= piece.steps)).all():
            raise ValueError(f"`boundaries` must return steps of the piece, not {_short(steps)}")
    return Boundaries(np.setdiff1d(np.rint(steps).astype(int), [0, piece.steps]))


def rank(
    pieces: Batch,
    *,
    file: str,
    ids: list[str],
    earlier: Stored | None,
    keywords: Keywords | None = None,
    depth: int | None = None,
) -> dict[str, Any]:
    """`keywords` are those of the user's `distance`, and None if there is no such function."""
    if keywords is not None:
        with _calling(file, "distance") as function:

            def distance(a: Any, b: Any) -> float:
                a.flags.writeable = b.flags.writeable = False  # later pairs need them as they are
                if (found := float(function(a, b, **keywords))) < -1e-6:
                    raise ValueError(f"`distance` must not be negative, and gave {found:g}")
                return max(found, 0.0) if found == found else np.inf

            return by_pairs(pieces, distance=distance, ids=ids, depth=depth, earlier=earlier)
    arrays = [*pieces]
    if len(shapes := sorted({one.shape for one in arrays if one is not None and one.size})) > 1:
        cause = f"`represent` gives shapes {shapes[0]} and {shapes[1]}, so define `distance(a, b)`"
        raise MethodError(cause, file)
    vectors = unit_vectors(arrays)
    return ranked(
        pieces.keys,
        lambda rows, columns: cosine_distances(vectors[rows], vectors[columns]),
        np.abs(vectors).sum(axis=1) > 0,
        ids,
        depth,
        earlier,
    )


def rank_given(matrix: Path, *, ids: list[str], depth: int | None = None) -> dict[str, Any]:
    ranking = rank_matrix(read_matrix(matrix, ids), depth=depth)
    return vars(ranking) | {"usable": (ranking.neighbours >= 0).any(axis=1), "ids": ids}


def _without_truth(piece: Piece) -> Piece:
    """A copy, since the next task may get the same piece."""
    arrays: Any = {
        name: one.copy() for name, one in vars(piece).items() if isinstance(one, np.ndarray)
    }
    return replace(piece, **arrays, sections=None, title="", remarks=())


@contextmanager
def _calling(file: str, name: str) -> Iterator[Callable[..., Any]]:
    """Yield a user's function. An error is blamed on the last line of theirs that ran."""
    line = None
    try:
        function = getattr(_module(file), name)
        line = getattr(getattr(function, "__code__", None), "co_firstlineno", None)
        yield function
    except (Exception, SystemExit) as error:
        folder = Path(file).parent.resolve()
        for frame in traceback.extract_tb(error.__traceback__):
            if (path := Path(frame.filename).resolve()).is_relative_to(folder):
                file, line = str(folder.name / path.relative_to(folder)), frame.lineno
        raise MethodError(f"{type(error).__name__}: {error}", file, line) from error


@cache
def _module(file: str) -> ModuleType:
    """From source: Python's own cache misses an edit within the second that keeps the size."""
    sys.dont_write_bytecode = True
    sys.path.append(str(Path(file).parent.resolve()))
    module = ModuleType(f"suppmapp_method_{Path(file).stem}")
    sys.modules[module.__name__] = module
    module.__file__ = str(Path(file).resolve())
    exec(compile(Path(file).read_bytes(), module.__file__, "exec"), vars(module))
    return module


def _short(array: Any) -> str:
    return np.array2string(array, threshold=6, max_line_width=200)[:60]
