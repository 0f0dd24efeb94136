import numpy as np
import pytest
from workspaces import Workspace, score

import suppmapp
from suppmapp import Form, Piece, Sections, TimeMap, carry_form

# A model of 128 steps: verse, chorus, verse and chorus in two parts, with phrases of 16 steps.
MODEL = Form(
    Sections(np.arange(0.0, 129, 32), ("A", "B", "A", "B'"), ("verse", "chorus") * 2),
    Sections(np.arange(0.0, 129, 16), tuple("ABCCABCD")),
    Sections(np.array([0.0, 64, 128]), ("A", "A'")),
)


def piece(steps, barred=True):
    beats = np.arange(steps) % 4 + 1.0 if barred else None
    return Piece(np.random.default_rng(0).random((12, steps)), beats=beats)


def along(*passages):
    """A map from (start, end, the model's start, the model's end) of each passage."""
    steps = np.array(passages, float).reshape(-1, 2, 2).swapaxes(1, 2).reshape(-1, 2)
    return TimeMap(np.arange(len(steps)) // 2, steps, np.full(steps.shape, np.nan))


def spelling(level):
    return " ".join(level.labels), level.edges.tolist()


def test_a_slower_version_is_cut_at_the_same_music():
    found = carry_form(MODEL, piece(256), along((0, 256, 0, 128)))
    for name, level in found.levels().items():
        wanted = MODEL.levels()[name]
        assert spelling(level) == (" ".join(wanted.labels), (2 * wanted.edges).tolist())
    assert found.coarse.functions == ("verse", "chorus") * 2


@pytest.mark.parametrize("error", [-2, 0, 3])
def test_a_repeat_that_the_model_skips_is_lettered_again(error):
    end, start = 32 + error, 32 + abs(error)
    found = carry_form(MODEL, piece(160), along((0, end, 0, end), (start, 160, start - 32, 128)))
    assert spelling(found.coarse) == ("A A B A B'", [0, 32, 64, 96, 128, 160])


def test_music_that_the_model_lacks_gets_a_letter_of_its_own():
    found = carry_form(MODEL, piece(176), along((0, 64, 0, 64), (112, 176, 64, 128)))
    assert spelling(found.coarse) == ("A B C A B'", [0, 32, 64, 112, 144, 176])
    assert found.coarse.functions[2] == ""


def test_without_bars_a_cut_of_the_pieces_own_is_preferred():
    own = Form(*[Sections(np.array([0.0, 34, 80, 128]), tuple("ABC"))] * 3)
    found = carry_form(MODEL, piece(128, barred=False), along((0, 128, 0, 128)), own=own)
    assert found.coarse.edges.tolist() == [0, 34, 64, 96, 128]


def test_nothing_is_carried_to_other_music():
    assert carry_form(MODEL, piece(128), along()) is None
    assert carry_form(MODEL, piece(128), along((0, 40, 0, 40))) is None


@pytest.mark.parametrize("seed", range(30))
def test_any_map_gives_nested_sections_over_the_whole_piece(seed):
    random = np.random.default_rng(seed)
    edges = np.unique([0, *random.integers(200, size=random.integers(8)), 200])
    there = np.sort([random.choice(129, 2, replace=False) for _ in edges[1:]])
    to_model = along(*np.column_stack([edges[:-1], edges[1:], there]))
    found = carry_form(MODEL, piece(200, barred=seed % 2), to_model)
    assert set(found.top.edges) <= set(found.coarse.edges) <= set(found.fine.edges)
    for level in found.levels().values():
        assert (level.edges[0], level.edges[-1]) == (0, 200)
        assert (np.diff(level.edges) > 0).sum() == len(level.rows())


def test_a_run_gives_versions_the_form_of_their_score(tmp_path):
    workspace = Workspace.bare(tmp_path)
    for seed in range(3):
        workspace.write(f"data/a/{seed}.krn", score(seed))
    chroma = [suppmapp.read(workspace / f"data/a/{seed}.krn").chroma for seed in range(3)]
    np.save(workspace / "data/a/0 slow.npy", np.roll(chroma[0], 2, axis=0).repeat(2, axis=1))
    np.save(workspace / "data/a/medley.npy", np.hstack(chroma[1:]))
    workspace.snakemake("results/a/work_form.csv")
    table = suppmapp.load(workspace / "results/a/work_form.csv").query("level == 'coarse'")
    assert (set(table.piece), set(table.model)) == ({"0.krn", "0 slow.npy"}, {"0.krn"})
    wanted = suppmapp.find_form(suppmapp.read(workspace / "data/a/0.krn")).coarse
    slow = table.query("piece == '0 slow.npy'")
    assert tuple(slow.label) == wanted.labels
    np.testing.assert_allclose(slow.start, 2 * wanted.edges[:-1], atol=4)
