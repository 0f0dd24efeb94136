from string import ascii_uppercase

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from suppmapp.errors import LimitError
from suppmapp.reading.notation.directions import ending_numbers, mark_direction
from suppmapp.reading.notation.unfolding import Signs, unfold


def signs_of(score):
    """Read bars such as "|: / [1,2 :| / [3 Fine", which are then called A, B, C."""
    bars = []
    for text in score.split("/"):
        signs = Signs()
        for word in text.split():
            if word == "|:":
                signs.opens = True
            elif word.startswith(":|"):
                signs.times = int(word[2:] or 2)
            elif word.startswith("["):
                signs.ending = ending_numbers(word)
            else:
                mark_direction(word.replace("_", " "), ending=signs, starting=signs)
        bars.append(signs)
    return bars


@pytest.mark.parametrize(
    ("score", "played", "skipped"),
    [
        ("/ /", "ABC", "ABC"),
        ("/ |: / :| /", "ABCBCD", "ABCD"),
        (":| / :| / :|3", "AABBCCC", "ABC"),
        ("|: / |: :| / :|", "ABBCABBC", "ABC"),
        ("/ |: /", "ABC", "ABC"),
        ("/ [1,2 :| / [3", "ABABAC", "AC"),
        ("/ [1,3 :| / [2 :| / [4", "ABACABAD", "AD"),
        ("/ [1,3 :| / [2 :| /", "ABACABD", "ABD"),
        ("/ [1 :| /", "ABAC", "AC"),
        ("/ [1 / [2", "ABAC", "AC"),
        ("/ [1 / / :| / [2", "ABCDAE", "AE"),
        ("/ [1 :| / [2 / / :|", "ABACDEDE", "ACDE"),
        ("/ [1 :| / [2 / |: / [1 :| / [2", "ABACDEDF", "ACDF"),
        ("/ [1 :| / [2 |: / :|", "ABACDCD", "ACD"),
        ("Fine / D.C._al_Fine", "ABA", "AB"),
        ("/ D.C.", "ABAB", "AB"),
        (":| Fine / :| D.C._al_Fine", "AABBAA", "AB"),
        (":| Fine / :| D.C._senza_replica", "AABBA", "AB"),
        ("Fine / D.C. / ", "ABAC", "ABC"),
        ("/ segno Fine / Dal_Segno", "ABCB", "ABC"),
        ("/ segno |: / [1 :| / [2 / To_Coda / D.S._al_Coda / Coda", "ABCBDEFBDEG", "ABDEFG"),
        ("/ segno / segno D.S.", "ABCBC", "ABC"),
        ("/ coda / D.C._al_Coda / coda :|", "ABCADD", "ABCD"),
        ("/ [1 D.C. / [2", "ABAC", "AC"),
        ("/ poco_a_poco_accelerando_al_fine / cresc. / dolce", "ABCD", "ABCD"),
    ],
)
def test_order_of_playing(score, played, skipped):
    for repeats, expected in [("play", played), ("skip", skipped)]:
        order = unfold(signs_of(score), repeats=repeats)
        assert "".join(ascii_uppercase[i] for i in order) == expected


def test_ending_labels():
    assert ending_numbers("1.-3., 5") == {1, 2, 3, 5}
    assert ending_numbers("last time") == set()


def test_nested_repeats_that_multiply_a_millionfold_are_refused():
    with pytest.raises(LimitError, match="200,000 bars"):
        unfold(signs_of("|: /" * 20 + ":| /" * 20), repeats="play")


WORDS = ["|:", ":|", ":|3", "[1", "[2", "[3", "[1,2", "segno", "coda", "To_Coda", "Fine", "D.C."]


@settings(max_examples=200)
@given(st.lists(st.lists(st.sampled_from([*WORDS, "D.S."]), max_size=3), min_size=1, max_size=8))
def test_any_signs_unfold_and_skipping_plays_nothing_new(bars):
    signs = signs_of("/".join(map(" ".join, bars)))
    played, skipped = unfold(signs, repeats="play"), unfold(signs, repeats="skip")
    assert skipped == sorted(set(skipped))
    assert {i for i, here in enumerate(signs) if not here.ending} <= set(played)
    assert set(skipped) <= set(played)
