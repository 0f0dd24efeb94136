"""Method `alignment`: align each piece with its shortlist."""

from typing import Any

import numpy as np

from suppmapp.batch import Batch, Stored
from suppmapp.representations.harmony import harmony_distances
from suppmapp.versions.alignment import collection
from suppmapp.versions.alignment.evidence import evidence
from suppmapp.versions.archive.candidates import within_rare_kinds
from suppmapp.versions.archive.containment import rank_with_parts
from suppmapp.versions.collection import ranked, ranking_of
from suppmapp.versions.pairs import each_pair, gathered


def shortlist(
    pieces: Batch,
    *,
    harmony: Stored,
    structure: Stored,
    windows: Batch,
    by_harmony: int,
    by_structure: int,
    budget: int,
    ids: list[str],
    earlier: Stored | None,
) -> dict[str, Any]:
    """The `pairs` to align, each piece's `original`, and the ranking by harmony for next time."""
    contents = pieces.each(lambda one: (one.digest, one.kind) if one and one.digest else None)
    original = collection.originals(contents)
    distinct, vectors = original == np.arange(len(pieces)), harmony["vectors"]
    count = int(distinct.sum())
    keys = [f"{key} {mark}" for key, mark in zip(harmony["keys"], distinct, strict=True)]
    found = ranked(
        keys,
        lambda rows, columns: harmony_distances(vectors[rows], vectors[columns]),
        harmony["usable"] & distinct,
        ids,
        max(by_harmony, budget // max(count, 1), 1) + 8,  # some spare, so that removals cost little
        earlier,
    )
    if count * (count - 1) <= 2 * budget:
        return found | {"original": original, "pairs": collection.all_pairs(original)}
    lists = (found, max(by_harmony, budget // count)), (structure, by_structure)
    kinds = np.array([one[1] if one else "" for one in contents])
    pairs = np.vstack(
        [ranking_of(stored).pairs(k=depth)[0] for stored, depth in lists]
        + [gathered(windows)[0], within_rare_kinds(np.where(distinct, kinds, ""), budget)]
    )
    return found | {"original": original, "pairs": collection.among_originals(original, pairs)}


def weigh_pairs(
    pieces: Batch, listed: Stored, *, earlier: Stored | None, **part: int
) -> dict[str, Any]:
    """The evidence for this part's pairs."""
    return each_pair(evidence, pieces, listed["pairs"], None, earlier=earlier, **part)


def rank_alignments(
    listed: Stored, weighed: Batch, located: Batch, *, ids: list[str]
) -> dict[str, Any]:
    """Beside the ranking, `evidence` holds what each of the `pairs` gave when taken alone.

    `parts` lists each piece that contains another, and that other.
    """
    original, (pairs, values) = listed["original"], gathered(weighed)
    raw = {"original": original, "pairs": pairs, "evidence": values.ravel()}
    ranking, parts = rank_with_parts(original, pairs, values.ravel(), *gathered(located))
    usable = (ranking.neighbours >= 0).any(axis=1)
    return vars(ranking) | raw | {"parts": parts, "usable": usable, "ids": ids}
