"""Parts, wholes, the index and time maps, on random music whose true places are known."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import suppmapp
from suppmapp.reading.chroma import chroma_from_notes, note_table
from suppmapp.versions.archive import search, warping


def music(seed, steps=160):
    rng = np.random.default_rng(seed)
    return np.array([np.isin(range(12), rng.choice(12, 3)) for _ in range(steps)], float).T


def played(chroma, edges):
    """A performance in which step i lasts from edges[i] to edges[i + 1] seconds."""
    classes, steps = np.nonzero(chroma)
    onsets, ends, frames = 2 * edges[steps], 2 * edges[steps + 1], int(2 * edges[-1]) + 1
    return suppmapp.Piece(
        chroma_from_notes(onsets, ends, classes, frames),
        "frames",
        np.arange(frames + 1) / 2,
        notes=note_table(onsets, ends, 60 + classes),
    )


def rubato(seed, steps, pace):
    sway = np.sin(np.arange(steps) / 6 + seed) / 4 + np.random.default_rng(seed).random(steps) / 5
    return np.append(0, np.cumsum(pace * (0.9 + sway)))


@given(st.integers(0, 999), st.integers(0, 200), st.integers(-5, 6), st.sampled_from([1, 2]))
def test_an_excerpt_is_located_in_any_key_and_tempo(seed, start, shift, slower):
    whole = music(seed, 248)
    part = np.roll(whole[:, start : start + 48], -shift, axis=0).repeat(slower, axis=1)
    inner, outer = suppmapp.relate(part, whole), suppmapp.relate(whole, part)
    assert (inner.verdict, inner.transposition) == ("excerpt", shift)
    assert (outer.verdict, outer.transposition % 12) == ("contains", -shift % 12)
    assert inner.distance == outer.distance
    np.testing.assert_allclose(inner.passages[0, 2:], [start, start + 48], atol=3)
    assert outer.passages.tolist() == inner.passages[:, [2, 3, 0, 1]].tolist()


def test_other_repeats_make_a_version_and_a_shared_passage_does_not():
    a, b, c = music(1, 80), music(2, 80), music(3, 80)
    assert suppmapp.relate(np.hstack([a, b]), np.hstack([a, a, b, b, a])).verdict == "version"
    assert suppmapp.relate(np.hstack([a, b]), np.hstack([b, c])).verdict == "none"
    assert suppmapp.relate(a[:, :40], np.hstack([b, c])).verdict == "none"


@pytest.mark.parametrize("empty", [np.zeros((12, 90)), np.ones((12, 90)), music(0, 3)])
def test_nothing_contains_what_is_silent_static_or_tiny(empty):
    assert suppmapp.relate(empty, music(0)).verdict == "none"
    assert suppmapp.Archive.of([music(0), empty]).search([empty[:, 1:]]) == [[]]
    assert np.isnan(suppmapp.time_map(empty, music(0))([1], in_steps=True)).all()


@pytest.mark.parametrize("small", [300, 0])
def test_a_search_finds_wholes_parts_and_versions(monkeypatch, small):
    monkeypatch.setattr(search, "SMALL", small)
    pieces = [music(seed) for seed in range(60)]
    queries = {
        "excerpt": (np.roll(pieces[7][:, 50:98], 4, axis=0), [7]),
        "version": (pieces[8].repeat(2, axis=1), [8]),
        # Neither excerpt is most of its piece, and only their being unrelated shows the medley.
        "contains": (np.hstack([pieces[3], pieces[4][:, :90], pieces[5][:, 60:]]), [3, 4, 5]),
        "none": (music(99), []),
    }
    archive = suppmapp.Archive.of(pieces)
    found = archive.search([query for query, _ in queries.values()])
    for (verdict, (query, truth)), hits in zip(queries.items(), found, strict=True):
        confirmed = {at: one.verdict for at, one in hits if one.verdict != "none"}
        assert confirmed == dict.fromkeys(truth, verdict)
        alone = archive.search([query])[0]
        assert [(at, one.distance) for at, one in alone] == [(at, o.distance) for at, o in hits]


@given(st.integers(0, 999), st.integers(1, 9), st.integers(1, 9))
def test_warping_finds_the_cheapest_path(seed, rows, columns):
    rng = np.random.default_rng(seed)
    a, b = (warping.unit(rng.normal(size=(count, 3))) for count in (rows, columns))
    costs = 1 - a @ b.T

    def paid(i, j, move):
        return 1.5 * costs[i, j] if move == (1, 1) else costs[i, j] + warping.HOLD

    best = {(-1, -1): 0}
    for i, j in np.ndindex(rows, columns):
        moves = (1, 1), (1, 0), (0, 1)
        best[i, j] = min(best.get((i - m[0], j - m[1]), np.inf) + paid(i, j, m) for m in moves)
    path = warping.warp(a, b)[0]
    moves = map(tuple, np.diff(path, axis=0, prepend=-1))
    assert sum(map(paid, *path.T, moves)) == pytest.approx(best[rows - 1, columns - 1], abs=1e-4)


@pytest.mark.parametrize(("has_notes", "error"), [(True, 0.2), (False, 0.5)])
def test_a_time_map_follows_rubato_and_repeats(has_notes, error):
    score, order = music(5, 240), np.r_[0:100, 0:240]
    plain, long = rubato(1, 240, 0.6), rubato(2, 340, 0.8)
    a, b = played(score[:, order], long), played(np.roll(score, 2, axis=0), plain)
    if not has_notes:
        a, b = replace(a, notes=None), replace(b, notes=None)
    found = suppmapp.time_map(a, b)
    assert np.mean(np.abs(found(long[:-1]) - plain[order]) < error) > 0.95
    assert np.abs(found.reversed()(plain[110:230]) - long[210:330]).max() < 2 * error
    assert np.isnan(found(long[-1] + 30))
    time, value, label = found.to_sonic_visualiser().splitlines()[200].split(",")
    assert float(value) == pytest.approx(np.interp(float(time), long[100:], plain), abs=error)
    assert label == "{}:{:02}".format(*divmod(round(float(value)), 60))
