"""Every stage and distance through the library, on a quartet that nothing is tuned to."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import suppmapp as s
from benchmarks.speed.measure import CORPUS, cpu_seconds, peak_megabytes, show
from suppmapp.report.piece import pictures
from suppmapp.representations.harmony import harmony

STEPS = 300, 3000


def run(_collections: Path, _scratch: Path) -> None:
    movements = sorted(CORPUS.glob("beethoven/opus18no1/*.krn"))
    played, skipped = (
        np.hstack([s.read(path, repeats=repeats).chroma for path in movements])
        for repeats in ("play", "skip")
    )
    usual, large = (
        _cases(played[:, :steps], np.tile(skipped, 2)[:, 40 : 40 + steps]) for steps in STEPS
    )
    rows = []
    for name in usual:
        times = [1000 * cpu_seconds(cases[name]) for cases in (usual, large)]
        rows.append((name, *times, times[1] / times[0], peak_megabytes(large[name])))
    header = "Stage", *(f"ms, {steps:,} steps" for steps in STEPS), "Growth", "MB, large"
    show("Stages", header, rows)


def _cases(chroma: Any, other: Any) -> dict[str, Callable[[], Any]]:
    sdm = s.self_dissimilarity(chroma)
    both = [s.aligned_hierarchy(one) for one in (chroma, other)]
    diagram = s.snl_diagram(both[0])
    points = [s.snl_diagram(one).points for one in both]
    signature = partial(s.signature, step_seconds=0.5)
    drawn = s.Piece(chroma), sdm, both[0], diagram, s.mapp(diagram)
    return {
        "SDM": partial(s.self_dissimilarity, chroma),
        "Hierarchy": partial(s.hierarchy_from_sdm, sdm),
        "MaPP": partial(s.mapp, diagram),
        "Novelty": partial(s.novel_segments, diagram, shingle=12, steps=chroma.shape[1]),
        "Fingerprint": partial(s.fingerprint, chroma),
        "Harmony": partial(harmony, chroma),
        "Genre profile": partial(s.structure_profile, chroma),
        "Form": partial(s.find_form, chroma),
        "Signature": partial(signature, chroma),
        "Sub-hierarchies": partial(s.subhierarchies, both[0]),
        "Pictures": partial(
            pictures, *drawn, form=s.find_form(chroma), shingle=12, options=s.MappOptions()
        ),
        "Pair: alignment": partial(s.align, s.prepare(chroma), s.prepare(other)),
        "Pair: se": partial(s.diagram_distance, *map(s.se_diagram, both), kind="se"),
        "Pair: snl": partial(s.diagram_distance, *points, kind="snl"),
        "Pair: hierarchy": partial(s.hierarchy_distance, *both),
        "Pair: subhierarchy": partial(s.subhierarchy_distance, *map(s.subhierarchies, both)),
        "Pair: signature": partial(s.signature_distance, signature(chroma), signature(other)),
    }
