import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from suppmapp.errors import ParameterError
from suppmapp.representations.signature import Signature
from suppmapp.versions.distances.signatures import _gaps, _in_order, signature_distance

patterns = st.lists(st.text("ABCDE", min_size=1, max_size=12), min_size=2, max_size=2)


def signature_of(*patterns):
    ids = [list(dict.fromkeys(text)).index(letter) + 1 for text in patterns for letter in text]
    edges = np.cumsum([0, *map(len, patterns)])
    return Signature(np.arange(len(patterns)) + 1, edges, np.int32(ids), np.arange(len(ids)))


def test_worked_example():
    a, b = signature_of("AABA"), signature_of("ABA")
    # Gaps back and ahead are 01 12 00 20 against 02 00 20; 12 is half like 02, 01 three quarters.
    by_spv = 0.1 * 2 / 2 + 0.1 * 3 / 3.5 + 0.8 * 2.75 / 3.5
    # Without B they are 01 11 10 against 01 10.
    by_cpv = 0.1 * 1 / 1 + 0.1 * 2 / 2.5 + 0.8 * 2 / 2.5
    by_both = 0.1 * 3 / 3 + 0.1 * 5 / 6 + 0.8 * 4.75 / 6
    assert signature_distance(a, b, vectors="spv") == pytest.approx(1 - by_spv)
    assert signature_distance(a, b, vectors="cpv") == pytest.approx(1 - by_cpv)
    assert signature_distance(a, b) == pytest.approx(1 - by_both)


def test_an_extra_id_at_the_start_matters_less_than_another_order():
    piece = signature_of("ABCABCDD")
    extra, reordered = signature_of("XXABCABCDD"), signature_of("AABBCDCD")
    assert signature_distance(piece, extra) < signature_distance(piece, reordered)


@given(patterns, patterns, st.sampled_from(["spv", "cpv", "both"]))
def test_is_symmetric_bounded_and_zero_to_itself(first, second, vectors):
    a, b = signature_of(*first, "AA"), signature_of(*second, "ABA")
    distance = signature_distance(a, b, vectors=vectors)
    assert 0 <= distance == signature_distance(b, a, vectors=vectors) <= 1
    assert signature_distance(a, a, vectors=vectors) == 0


def test_empty_signatures_and_scales():
    empty = signature_of("", "")
    assert signature_distance(empty, empty) == math.inf
    assert signature_distance(empty, signature_of("AA", "")) == math.inf
    assert signature_distance(signature_of("", "AA"), signature_of("AA", "")) == 1


def test_refuses_signatures_of_other_scales():
    with pytest.raises(ParameterError, match="scales"):
        signature_distance(signature_of("AA"), signature_of("AA", "AA"))


@given(*[st.text("ABCDE", min_size=1, max_size=40)] * 2)
def test_the_order_equals_the_plain_recurrence(first, second):
    x, y = (_gaps(signature_of(text).ids) for text in (first, second))
    totals = np.zeros((len(first) + 1, len(second) + 1))
    for i, j in np.ndindex(len(first), len(second)):
        shares = [min(pair) / max(pair) if any(pair) else 1 for pair in np.c_[x[:, i], y[:, j]]]
        paired = totals[i, j] + np.mean(shares)
        totals[i + 1, j + 1] = max(paired, totals[i, j + 1], totals[i + 1, j])
    assert _in_order(x, y) == totals[-1, -1]
