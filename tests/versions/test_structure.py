import numpy as np

from suppmapp.piece import Piece
from suppmapp.versions.alignment.features import prepare
from suppmapp.versions.structure import echo_factor, echoes, structure_distance


def pattern(seed, sounds):
    """One order of five sounds. Other `sounds` keep the order, and none of the notes."""
    palette = np.random.default_rng([sounds, 1]).permutation(np.eye(12))[:5]
    return palette[np.random.default_rng(seed).integers(5, size=120)].repeat(2, axis=0).T


def test_the_order_of_repeats_counts_and_the_notes_do_not():
    same = structure_distance(pattern(0, 0), pattern(0, 1))
    others = [structure_distance(pattern(0, 0), pattern(seed, 0)) for seed in range(1, 6)]
    assert 10 * same < min(others)


def test_a_part_in_common_is_found_where_the_lengths_differ():
    part = np.hstack([pattern(0, 1)[:, :160], *(pattern(seed, 1)[:, :120] for seed in (7, 8))])
    whole, others = echoes(prepare(pattern(0, 0))), [part, *(pattern(k, 1) for k in range(1, 6))]
    factors = [echo_factor(whole, echoes(prepare(other))) for other in others]
    assert factors[0] < 0.6 * min(factors[1:])


def test_any_kinds_meet_in_either_order_and_silence_meets_none():
    heard = Piece(pattern(0, 0), bass=pattern(0, 2), melody=pattern(0, 3))
    assert (
        structure_distance(heard, pattern(0, 1)) == structure_distance(pattern(0, 1), heard) < 0.1
    )
    assert structure_distance(heard, np.zeros((12, 100))) == np.inf
