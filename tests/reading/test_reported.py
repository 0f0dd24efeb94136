"""Small files after the kinds that users of other tools report, with their right values."""

import json
from pathlib import Path

import numpy as np
import pytest

import suppmapp

FOLDER = Path(__file__).with_name("reported")
CASES = json.loads((FOLDER / "expected.json").read_text())


@pytest.mark.parametrize("name", CASES)
def test_reported_case(name):
    case, piece = CASES[name], suppmapp.read(FOLDER / name)
    if "bars" in case:
        assert piece.bars.tolist() == case["bars"]
    elif isinstance(case["steps"][0], list):
        assert [np.flatnonzero(step).tolist() for step in piece.chroma.T] == case["steps"]
    else:
        assert [step.argmax() if step.any() else -1 for step in piece.chroma.T] == case["steps"]
