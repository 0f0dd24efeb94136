"""The tables of versions, parts and time maps."""

from typing import Any

from suppmapp.pipeline.engine.reuse import each, load
from suppmapp.pipeline.engine.task import Task
from suppmapp.pipeline.steps.versions.pairs import gathered
from suppmapp.pipeline.steps.versions.rank import ranking_of
from suppmapp.versions.archive.tables import relation_tables, time_map_files


def versions(pieces: list[Task], ranking: Task, passages: list[Task], *, ids: list[str]) -> Any:
    times, ranked = each(lambda piece: piece and piece.times(), pieces), load(ranking)
    return relation_tables(ids, times, ranking_of(ranked), ranked["parts"], *gathered(passages))


def time_maps(pieces: list[Task], maps: list[Task], *, ids: list[str]) -> dict[str, Any]:
    in_real_time = each(lambda piece: piece and piece.grid != "notated", pieces)
    return dict(time_map_files(ids, in_real_time, *gathered(maps)))
