"""The cascade's kernels against literal versions, and its updates against a fresh start."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import suppmapp
from suppmapp.batch import Batch
from suppmapp.versions.archive import candidates, containment, relations, scan, search, windows
from suppmapp.versions.archive.index import WindowIndex
from suppmapp.versions.pairs import each_pair, gathered, names_of


def music(seed, steps=160):
    rng = np.random.default_rng(seed)
    return np.array([np.isin(range(12), rng.choice(12, 3)) for _ in range(steps)], float).T


def encoded(levels):
    """The codes of (slots, voices, 12) levels from -2 to 2, digit by digit."""
    return np.array(
        [
            [
                sum((voice[group + 3 * digit] + 2) * 5**digit for digit in range(4))
                for voice in slot
                for group in range(3)
            ]
            for slot in levels
        ],
        np.uint16,
    )


@given(st.integers(0, 999), st.integers(1, 40), st.integers(0, 11), st.sampled_from([1, 3]))
def test_the_rough_alignment_is_smith_waterman_on_the_levels(seed, slots, key, voices):
    rng = np.random.default_rng(seed)
    asked, held = (rng.integers(-2, 3, (count, voices, 12)) for count in (slots, 30))
    if voices == 1:
        held[5:15] = np.roll(np.resize(asked, (10, 1, 12)), key, axis=2)
    products = np.einsum("ivk,jvk->ij", asked, np.roll(held, -key, axis=2))
    best = np.zeros((slots + 2, 32), int)
    for i, j in np.ndindex(products.shape):
        before = max(best[i + 1, j + 1], best[i, j + 1] - 6, best[i + 1, j] - 6)
        best[i + 2, j + 2] = max(before + products[i, j] - 4, 0)
    codes, starts = encoded([*held[:3], *held]), np.array([0, 3, 33])
    found = scan.rough_gains(encoded(asked), codes, starts, np.array([1]), np.array([key]), 4, 6)
    assert found.tolist() == [best.max()]


@pytest.mark.parametrize("shift", range(12))
def test_summaries_give_the_cosines_of_transposed_pieces(shift):
    def summary(chroma):
        return windows.windows(suppmapp.prepare(chroma), "plain")[0].summary

    asked, held = music(1), np.roll(np.hstack([music(1)[:, :100], music(2, 60)]), shift, axis=0)
    expected = []
    for key in range(12):
        a, b = summary(asked).ravel() / 1.0, summary(np.roll(held, -key, axis=0)).ravel() / 1.0
        expected.append(a @ b / np.sqrt((a @ a) * (b @ b)))
    best, tries, cosines = scan.by_summaries(
        summary(asked)[None], summary(held)[None], np.array([0]), np.float32([-1])
    )
    np.testing.assert_allclose(cosines, np.array(expected)[tries[:, 2]], atol=0.02)
    assert (len(tries), tries[cosines.argmax(), 2], best.item()) == (12, shift, cosines.max())


def test_a_slow_clip_finds_a_late_window_of_a_long_piece():
    pieces = [music(seed, 160 if seed else 700).repeat(2, axis=1) for seed in range(40)]
    pieces.append(music(0, 700)[:, 600:625].repeat(3, axis=1))
    index = WindowIndex.of_pieces(len(pieces), lambda at: suppmapp.prepare(pieces[at]))
    assert index.likeness(index, np.array([40]), np.arange(40), np.array([1.5])).argmax() == 0


def flattened(stored):
    shelves = stored.pop("shelves")
    return stored | {
        f"shelves.{view}.{name}": array
        for view, shelf in shelves.items()
        for name, array in vars(shelf).items()
    }


@settings(max_examples=8)
@given(st.lists(st.sets(st.integers(0, 23), min_size=1), min_size=3, max_size=3))
def test_updated_candidates_are_the_likest_of_all(states):
    """Piece 0 is silent and pieces 1 and 2 are copies. Some others are clips."""
    chromas = [np.zeros((12, 40)), music(2), *(music(at, 30 + 7 * at) for at in range(2, 24))]
    chromas[2] = chromas[1]
    pieces, stored, parts = [*map(suppmapp.prepare, chromas)], None, [None] * 3
    for state in map(sorted, states):
        batch = Batch([pieces[at] for at in state], [*map(str, state)])
        stored = flattened(candidates.index_windows(batch, earlier=stored))
        parts = [
            candidates.candidates(stored, most=1, budget=0, part=at, parts=3, earlier=one)
            for at, one in enumerate(parts)
        ]
        found = candidates.joined(parts, stored["original"])
        index = WindowIndex.of_pieces(len(batch), batch.__getitem__)
        held = [at for at, one in enumerate(state) if one and (one != 2 or 1 not in state)]
        for at in held:
            others = np.array([one for one in held if one != at], int)
            (alike,) = index.likeness(index, np.array([at]), others, np.array([candidates.LEAST]))
            best = np.argsort(-alike, kind="stable")[:2]
            assert found.neighbours[at, : len(best)].tolist() == others[best].tolist()
            assert found.likeness[at, : len(best)].tolist() == alike[best].tolist()


def test_only_new_pairs_are_described_and_each_keeps_its_rows():
    described, parts = [], [None] * 4
    for words, new in (("abcde", 10), ("abdef", 4), ("abdef", 0)):
        pairs = np.column_stack(np.triu_indices(len(words), 1))

        def rows(at, pairs=pairs, words=words):
            a, b = (ord(words[one]) for one in pairs[at])
            return [[a, b, row] for row in range((a + b) % 3)]

        described.clear()
        facts = lambda at: described.append(at) or rows(at), names_of(words), pairs, 0 * pairs[:, 0]
        parts = [each_pair(*facts, part=at, parts=4, earlier=one) for at, one in enumerate(parts)]
        assert len(described) == new
        assert gathered(parts)[1].tolist() == [row for at in range(10) for row in rows(at)]


def test_a_search_goes_on_past_its_first_candidates_for_a_large_family(monkeypatch):
    monkeypatch.setattr(search, "SMALL", 0)
    noises = np.random.default_rng(0).random((13, 12, 160)) / 5
    pieces = [*(music(0) + noise for noise in noises[1:]), *map(music, range(1, 30))]
    options = suppmapp.AlignmentOptions(window_candidates=8, harmony_candidates=1)
    archive = suppmapp.Archive.of(pieces, options)
    (hits,) = archive.search([music(0) + noises[0]], count=3)
    pairwise = [suppmapp.relate(music(0) + noises[0], one).distance for one in pieces[:12]]
    assert [hit.piece for hit in hits] == np.argsort(pairwise)[:3].tolist()


@pytest.mark.parametrize(("shared", "verdict"), [(200, "version"), (100, "none")])
def test_a_collection_skips_the_search_for_a_part_only_where_that_changes_nothing(shared, verdict):
    a, b = music(1, 204), np.hstack([music(1, 204)[:, -shared:], music(2, 204 - shared)])
    row = containment.examined(suppmapp.prepare(a), suppmapp.prepare(b), may_nest=False)
    assert np.isnan(row[-1]) == (verdict == "version")
    said, _ = relations.verdicts(np.array([row]), 0.78)
    assert relations.VERDICTS[said[0]] == suppmapp.relate(a, b).verdict == verdict
