"""A collection's tables, arranged for the page. A piece is named by its place in the inventory."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from suppmapp.arrays import Floats
from suppmapp.batch import Stored
from suppmapp.options.runs import Run, Setting
from suppmapp.palette import colours
from suppmapp.report.pairs import aligned_pairs
from suppmapp.report.tables import Tables
from suppmapp.spreadsheets import line

MAX_NEIGHBOURS = 20
MAX_TIES = 3  # arrows from one piece in the network

_RUN = ("method", "shingle", "threshold")
_VERSION_SCORES = ("map", "map_low", "map_high", "top1", "precision", "recall", "queries", "empty")
_FORM_SCORES = (
    *("pieces", "precision", "recall", "f_measure", "strict_f_measure", "f_measure_3s"),
    *("pairwise_f_measure", "names"),
)
_MODEL = ("representation", "classifier")


class ShownMethod(NamedTuple):
    """A method that gives verdicts confirms pairs up to the distance `limit`."""

    name: str
    description: str
    limit: float | None = None
    ranks: bool = True  # or else it only finds boundaries


class Findings:
    """`summary` is what the page needs at once, and `details` what it needs for each piece."""

    def __init__(
        self,
        tables: Tables,
        rankings: Mapping[Run, Stored],
        *,
        methods: Sequence[ShownMethod],
        setting: Setting,
        neighbours: int = MAX_NEIGHBOURS,
    ):
        """`methods` are in the page's order. Swept ones are shown at the shingle and threshold."""
        self._tables, self._setting, self._shown = tables, setting, methods
        self._most = min(neighbours, MAX_NEIGHBOURS)
        self._methods = [method.name for method in methods if method.ranks]
        text = "piece", "title", "work", "genre", "grid", "remarks", "problem"
        self._pieces = self._records("inventory", text, ("steps", "repeats"))
        self._places = {piece["piece"]: place for place, piece in enumerate(self._pieces)}
        self.details: list[dict[str, Any]] = [
            {"neighbours": {}, "passages": {}, "boundaries": {}, "novel": []} for _ in self._pieces
        ]
        self._swept = [run for run in rankings if run.shingle]
        for run in rankings:
            if not run.shingle or run[1:3] == setting:
                self._add_neighbours(run.method, rankings[run])
        for (piece, other), found in aligned_pairs(tables).items():
            self.details[self._places[piece]]["passages"][self._places[other]] = found
        self._add_novelty()

    def summary(self) -> dict[str, Any]:
        scores = (*_VERSION_SCORES, "distinct_map", "distinct_queries")
        edges = self._tables.rows("network", "piece", "neighbour", "given_by")
        return {
            "pieces": self._pieces,
            "methods": [method._asdict() for method in self._shown],
            "setting": self._setting,
            "groups": self._groups(),
            "contained": self._contained(),
            "hasForm": "form" in self._tables.paths,
            "nearest": {method: self._nearest(method) for method in self._methods},
            "misses": {method: list(self._misses(method)) for method in self._methods},
            "scores": self._records("covers", _RUN[:1], (*_RUN[1:], *scores)),
            "differences": self._differences(),
            **self._matches(),
            "network": [(self._places[a], self._places[b], by) for a, b, by in edges],
            "boundaryScores": self._records("boundary_scores", ("method", "level"), _FORM_SCORES),
            "genre": self._genre(),
        }

    def _records(
        self, table: str, text: Sequence[str], numbers: Sequence[str]
    ) -> list[dict[str, Any]]:
        kinds: dict[str, Callable[[str], Any]] = dict.fromkeys(text, str)
        kinds |= dict.fromkeys(numbers, _number)
        return [
            {name: kind(cell) for (name, kind), cell in zip(kinds.items(), row, strict=True)}
            for row in self._tables.rows(table, *kinds)
        ]

    def _is_shown(self, shingle: str, threshold: str) -> bool:
        return not shingle or f"{shingle},{threshold}" == line(self._setting)

    def _add_neighbours(self, method: str, ranking: Stored) -> None:
        others, exact = (ranking[name][:, : self._most] for name in ("neighbours", "distances"))
        lists = others.tolist(), _rounded(exact).tolist(), (others >= 0).sum(axis=1).tolist()
        for detail, places, distances, count in zip(self.details, *lists, strict=True):
            if count:
                detail["neighbours"][method] = places[:count], distances[:count]

    def _contained(self) -> list[dict[str, Any]]:
        where = "start", "end", "start_seconds", "end_seconds", "first_bar", "last_bar"
        return [
            row | {side: self._places[row[side]] for side in ("piece", "neighbour")}
            for row in self._records("contains", ("piece", "neighbour"), where)
        ]

    def _add_novelty(self) -> None:
        for method, piece, step in self._tables.rows("boundaries", "method", "piece", "beat"):
            self.details[self._places[piece]]["boundaries"].setdefault(method, []).append(int(step))
        for piece, start, end in self._tables.rows("novel", "piece", "start", "end"):
            self.details[self._places[piece]]["novel"].append((int(start), int(end)))

    def _groups(self) -> list[list[int]]:
        groups = defaultdict(list)
        for group, piece in self._tables.rows("versions", "group", "piece"):
            groups[group].append(self._places[piece])
        return list(groups.values())

    def _rankings(self, method: str) -> Iterator[tuple[list[int], Sequence[float]]]:
        return (detail["neighbours"].get(method, ([], ())) for detail in self.details)

    def _nearest(self, method: str) -> list[list[int]]:
        return [_tied_first(*ranking)[:MAX_TIES] for ranking in self._rankings(method)]

    def _misses(self, method: str) -> Iterator[Mapping[str, Any]]:
        """Pieces that have a version, and whose nearest neighbours are not all versions."""
        works = [piece["work"] if piece["steps"] is not None else "" for piece in self._pieces]
        members = defaultdict(list)
        for place, work in enumerate(works):
            members[work].append(place)
        for place, (others, distances) in enumerate(self._rankings(method)):
            work = works[place]
            wrong = [other for other in _tied_first(others, distances) if works[other] != work]
            if not work or len(members[work]) < 2 or (others and not wrong):
                continue
            candidates = chain(others, members[work])
            version = next(one for one in candidates if one != place and works[one] == work)
            apart = dict(zip(others, distances, strict=True))
            found = wrong[0] if wrong else None
            yield {
                "piece": place,
                "found": found,
                "foundDistance": distances[0] if wrong else None,
                "version": version,
                "distance": apart.get(version),
                # Neighbours at one distance share a rank.
                "rank": distances.index(apart[version]) + 1 if version in apart else None,
                "listed": len(others),
            }

    def _differences(self) -> list[dict[str, Any]]:
        """The differences in MAP between each two methods, at the shown setting."""
        other = (f"other_{column}" for column in _RUN)
        rows = self._tables.rows("differences", *_RUN, *other, "low", "high")
        return [
            {"methods": (row[0], row[3]), "low": _number(row[6]), "high": _number(row[7])}
            for row in rows
            if self._is_shown(*row[1:3]) and self._is_shown(*row[4:6])
        ]

    def _matches(self) -> dict[str, Any]:
        pairs: dict[str, list[tuple[int, int]]] = {method: [] for method in self._methods}
        counts = Counter[str]()
        for method, shingle, threshold, *pair in self._tables.rows(
            "matches", *_RUN, "piece", "neighbour"
        ):
            counts[f"{method},{shingle},{threshold}"] += 1
            if self._is_shown(shingle, threshold):
                pairs[method].append((self._places[pair[0]], self._places[pair[1]]))
        return {
            "matches": pairs,
            "matchCounts": [
                dict(zip(_RUN, run, strict=False), matches=counts[line(run[:3])])
                for run in self._swept
            ],
        }

    def _genre(self) -> dict[str, Any]:
        """Each model's `predicted` has, for each piece, a place in `genres` or None."""
        scores = self._records("genre", (*_MODEL, "split"), ("accuracy", "balanced_accuracy"))
        models = {itemgetter(*_MODEL)(score): score for score in scores}
        for model in scores:
            model["predicted"] = [None] * len(self._pieces)
        genres = sorted({piece["genre"] for piece in self._pieces} - {""})
        codes = {genre: code for code, genre in enumerate(genres)}
        for *name, piece, genre in self._tables.rows(
            "genre_predictions", *_MODEL, "piece", "predicted"
        ):
            models[tuple(name)]["predicted"][self._places[piece]] = codes[genre]
        return {"genres": genres, "colours": colours(len(genres)), "models": scores}


def _tied_first(others: list[int], distances: Sequence[float]) -> list[int]:
    return others[: distances.count(distances[0])] if others else []


def _rounded(distances: Floats) -> Floats:
    """To the seven digits that tables have, which also keeps the page small."""
    exact = np.where(np.isfinite(distances), distances.astype(float), 0)
    scale = 10 ** (6 - np.floor(np.log10(np.where(exact > 0, exact, 1))))
    return np.rint(exact * scale) / scale


def _number(cell: str) -> float | None:
    return float(cell) if cell else None
