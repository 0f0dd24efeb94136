import numpy as np
import pytest

from suppmapp.piece import Piece
from suppmapp.representations.style import PRIOR, style, style_parts


def piece(pitches, value=1):
    starts = np.arange(len(pitches)) * value
    chroma = np.eye(12)[:, np.array(pitches) % 12].repeat(value, axis=1)
    return Piece(chroma, notes=np.column_stack([starts, starts + value, pitches]).astype(float))


SCALE = [60, 62, 64, 65, 67, 69, 71, 72] * 4


@pytest.mark.parametrize("key", range(1, 12))
def test_the_key_changes_nothing(key):
    assert (style(piece(np.add(SCALE, key))) == style(piece(SCALE))).all()


def test_degrees_and_note_values_are_counted():
    parts = style_parts(piece(SCALE, value=2))
    degrees = np.array([2, 0, 1, 0, 1, 1, 0, 1, 0, 1, 0, 1]) * 8
    assert parts["harmony"][:12] ** 2 == pytest.approx(degrees / (64 + PRIOR))
    # Two steps are five octaves above a sixteenth of a step.
    assert parts["rhythm"][:15] ** 2 == pytest.approx(np.eye(15)[10] * 32 / (32 + PRIOR))


@pytest.mark.parametrize("shape", [(12, 0), (12, 1), (12, 40), (20, 40)])
def test_any_features_give_the_same_length_and_no_parts_of_notes(shape):
    features = np.random.default_rng(0).normal(size=shape)
    assert style(features).shape == style(piece(SCALE)).shape
    assert np.isfinite(style(features)).all()
    assert not style_parts(features)["rhythm"].any()


def test_silence_is_zero():
    assert not style(np.zeros((12, 40))).any()
