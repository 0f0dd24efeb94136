import io
import json

import numpy as np
import pandas as pd
import pytest
from workspaces import Workspace, score

import suppmapp


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """Five scores, a medley of two and an excerpt of a third; and some new pieces."""
    workspace = Workspace.bare(tmp_path_factory.mktemp("archive"))
    for seed in range(5):
        workspace.write(f"data/old/{seed}.krn", score(seed))
    chroma = [suppmapp.read(workspace / f"data/old/{seed}.krn").chroma for seed in range(5)]
    np.save(workspace / "data/old/medley.npy", np.hstack([chroma[0], np.roll(chroma[1], 2, 0)]))
    np.save(workspace / "data/old/part.npy", chroma[2][:, 64:96])
    workspace.write("data/new/other.krn", score(9))
    np.save(workspace / "data/new/=clip.npy", np.roll(chroma[3][:, 40:80], 1, axis=0))
    np.save(workspace / "data/new/slow.npy", chroma[4].repeat(2, axis=1))
    workspace.configure(methods=["alignment"], versions_across=[["new", "old"]])
    workspace.snakemake("results/new+old/query.csv")
    assert not (workspace / "results/old/alignments").exists()
    workspace.snakemake("results/old/contains.csv", "results/old/time_maps.csv")
    return workspace


def test_a_medley_contains_its_parts_and_joins_no_works(archive):
    rows = suppmapp.load(archive / "results/old/contains.csv")
    assert rows[["piece", "neighbour", "transposition"]].values.tolist() == [
        ["2.krn", "part.npy", 0],
        ["medley.npy", "0.krn", 0],
        ["medley.npy", "1.krn", -2],
    ]
    np.testing.assert_allclose(rows[["start", "end"]][1:], [[0, 160], [160, 320]], atol=2)
    assert suppmapp.load(archive / "results/old/versions.csv").empty
    ids, ranking = suppmapp.load(archive / "results/old/distances/alignment.npz")
    assert ranking.to_matrix()[ids.index("0.krn"), ids.index("1.krn")] > 0.78
    points = suppmapp.load(archive / "results/old/time_maps.csv").query("neighbour == '1.krn'")
    np.testing.assert_allclose(points.step - 160, points.neighbour_step, atol=2)


@pytest.mark.slow
def test_versions_without_seconds_get_a_map_in_steps_and_no_layer(archive, tmp_path):
    workspace, chroma = Workspace.bare(tmp_path), suppmapp.read(archive / "data/old/0.krn").chroma
    workspace.write("data/plain/other.krn", score(1))
    for name, stretch in (("once", 1), ("slow", 2)):
        np.save(workspace / f"data/plain/{name}.npy", chroma.repeat(stretch, axis=1))
    workspace.snakemake()
    points = suppmapp.load(workspace / "results/plain/time_maps.csv").query("piece == 'once.npy'")
    assert len(points) > 1
    np.testing.assert_allclose(2 * points.step, points.neighbour_step, atol=4)
    assert not (workspace / "results/plain/sonic_visualiser").exists()


def test_a_batch_query_survives_a_bad_file_and_equals_the_rule(archive, tmp_path):
    (tmp_path / "bad.mid").write_text("no music")
    asked = "suppmapp", "query", tmp_path / "bad.mid", "data/new", "--collection", "old"
    said = archive.run(*asked, "--count", "20", "--csv", tmp_path / "out.csv", fails=True)
    assert "1 of 4 could not be searched for" in said
    ours = pd.read_csv(io.StringIO((tmp_path / "out.csv").read_text().replace("data/new/", "")))
    theirs = suppmapp.load(archive / "results/new+old/query.csv")
    pd.testing.assert_frame_equal(ours, theirs, check_dtype=False)
    assert theirs.query("verdict != 'none'")[["query", "piece", "verdict"]].values.tolist() == [
        ["=clip.npy", "3.krn", "excerpt"],
        ["slow.npy", "4.krn", "version"],
    ]
    assert theirs.loc[0, ["start", "end", "transposition"]].tolist() == [40, 80, -1]
    assert "not a table of queries" in archive.run(*asked, "--csv", "config.yaml", fails=True)


def test_compare_gives_the_same_verdict(archive):
    said = archive.run("suppmapp", "compare", "data/old/medley.npy", "data/old/1.krn", "--json")
    assert (json.loads(said)["verdict"], json.loads(said)["versions"]) == ("contains", False)


@pytest.mark.slow
def test_results_depend_neither_on_parts_nor_on_history(archive, workspace):
    for name, content in archive.contents("data").items():
        (workspace / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace / "data" / name).write_bytes(content)
    workspace.configure(methods=["alignment"], versions_across=[["new", "old"]])
    code = workspace.use_own_code()
    code.replace("src/suppmapp/pipeline/stages.py", "part_size: int = 500", "part_size: int = 3")
    code.replace("workflow/rules/alignment.smk", "part_size=4000", "part_size=2")
    targets = "new+old/query.csv", "old/contains.csv", "old/time_maps.csv"
    workspace.write("data/new/other.krn", score(0))
    workspace.write("data/old/0.krn", score(1).replace("4c ", "4d "))
    workspace.snakemake(*(f"results/{name}" for name in targets))
    for name, seed in (("old/0", 0), ("new/other", 9)):
        workspace.write(f"data/{name}.krn", score(seed))
        workspace.snakemake(*(f"results/{name}" for name in targets))
    ours, theirs = workspace.contents(), archive.contents()
    assert "old/alignments/2.npz" in ours
    assert [ours[name] for name in targets] == [theirs[name] for name in targets]
    assert "old/index/structures/3.npz" in ours
    for method in ("alignment", "structure"):
        path = f"results/old/distances/{method}.npz"
        rankings = (suppmapp.load(one / path)[1] for one in (workspace, archive))
        np.testing.assert_array_equal(*(one.to_matrix() for one in rankings))
