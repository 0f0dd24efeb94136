from operator import itemgetter

import numpy as np
import pytest

from suppmapp.options.runs import Run
from suppmapp.report.findings import Findings, ShownMethod
from suppmapp.report.tables import Tables

LEFT_BLANK = "basis", "start_seconds", "end_seconds", "first_bar", "last_bar"
TABLES = {
    "inventory": """piece,title,work,genre,grid,steps,repeats,remarks,problem
        a1,,A,jazz,notated,64,4,,
        a2,,A,jazz,notated,32,2,,
        b1,,B,pop,notated,64,4,,
        b2,,B,,notated,8,0,,
        c1,,C,pop,notated,64,4,,
        c2,,C,pop,,,,,c2.krn: empty""",
    "matches": """method,shingle,threshold,piece,neighbour
        mapp,12,0.01,a1,c1
        mapp,12,0.05,a1,a2
        mapp,12,0.05,a2,c1""",
    "passages": """piece,neighbour,distance,transposition,start,end,neighbour_start,neighbour_end
        a1,a2,0.1,-2,0,32,0,32
        a1,a2,0.1,-2,32,64,0,32""",
    "contains": """piece,neighbour,distance,transposition,start,end,neighbour_start,neighbour_end
        b1,b2,0.2,0,16,24,0,8""",
    "time_maps": """piece,neighbour,passage,step,neighbour_step
        b2,b1,0,0,16
        b2,b1,0,4.04,18.5
        b2,b1,0,8,24""",
    "differences": """method,shingle,threshold,other_method,other_shingle,other_threshold,low,high
        alignment,,,mapp,12,0.01,0.3,0.4
        alignment,,,mapp,12,0.05,-0.1,0.2""",
    "genre": """representation,classifier,split,accuracy,balanced_accuracy
        mapp,rbf,grouped,0.75,0.75""",
    "genre_predictions": """representation,classifier,piece,predicted
        mapp,rbf,a1,pop
        mapp,rbf,b2,jazz""",
}
# Each piece's neighbours by place, with their distances.
RANKINGS = {
    ("mapp", 12, 0.01): {0: {4: 0.5}},
    ("mapp", 12, 0.03): {0: {4: 0.5}},
    ("mapp", 12, 0.05): {0: {1: 0.1, 2: 0.2}, 1: {0: 0.1, 4: 0.1}, 2: {0: 0.2}, 4: {1: 0.1}},
    ("alignment", None, None): {0: {2: 0.8, 4: 0.9, 1: 0.9}},
}


def stored(lists):
    neighbours, distances = np.full((6, 3), -1), np.full((6, 3), np.inf, np.float32)
    for piece, own in lists.items():
        neighbours[piece, : len(own)], distances[piece, : len(own)] = [*own], [*own.values()]
    return {"neighbours": neighbours, "distances": distances}


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    for name, text in TABLES.items():
        header, *rows = text.split("\n        ")
        blank = [column for column in LEFT_BLANK if column not in header.split(",")]
        (folder / name).write_text("\n".join([",".join([header, *blank]), *rows]))
    methods = [ShownMethod(name, "") for name in ("alignment", "mapp", "hierarchy")]
    tables = Tables({name: str(folder / name) for name in TABLES})
    rankings = {Run(*run, None): stored(lists) for run, lists in RANKINGS.items()}
    return Findings(tables, rankings, methods=methods, setting=(12, 0.05))


def test_only_the_shown_setting_gives_neighbours_and_matches(findings):
    summary = findings.summary()
    assert findings.details[0]["neighbours"]["mapp"] == ([1, 2], [0.1, 0.2])
    assert summary["nearest"]["mapp"] == [[1], [0, 4], [0], [], [1], []]
    assert summary["matches"]["mapp"] == [(0, 1), (1, 4)]
    assert [(row["threshold"], row["matches"]) for row in summary["matchCounts"]] == [
        (0.01, 1),
        (0.03, 0),
        (0.05, 2),
    ]


def test_misses(findings):
    """a2 ties with a stranger and b2 is empty. c1 is no query, as its version was unreadable."""
    misses = findings.summary()["misses"]
    columns = itemgetter("piece", "found", "foundDistance", "version", "distance", "rank", "listed")
    assert list(map(columns, misses["mapp"])) == [
        (1, 4, 0.1, 0, 0.1, 1, 2),
        (2, 0, 0.2, 3, None, None, 1),
        (3, None, None, 2, None, None, 0),
    ]
    assert columns(misses["alignment"][0]) == (0, 2, 0.8, 1, 0.9, 2, 3)


def test_differences_are_those_at_the_shown_setting(findings):
    wanted = {"methods": ("alignment", "mapp"), "low": -0.1, "high": 0.2}
    assert findings.summary()["differences"] == [wanted]


def test_passages_are_gathered_by_pair(findings):
    paths = [[(0, 32), (0, 32)], [(32, 64), (0, 32)]]
    pair = {"distance": "0.1", "transposition": -2, "basis": "", "contains": False, "paths": paths}
    assert findings.details[0]["passages"] == {1: pair}


def test_a_time_map_replaces_the_ends_of_a_passage(findings):
    pair = findings.details[2]["passages"][3]
    assert (pair["contains"], pair["paths"]) == (True, [[[16, 18.5, 24], [0, 4, 8]]])
    [row] = findings.summary()["contained"]
    assert itemgetter("piece", "neighbour", "start", "end")(row) == (2, 3, 16, 24)


def test_predictions_are_by_place(findings):
    genre = findings.summary()["genre"]
    assert genre["genres"] == ["jazz", "pop"]
    assert genre["models"][0]["predicted"] == [1, None, None, 0, None, None]
