"""What the workflow writes, against the library and against plain NumPy."""

import io
import json
import shutil
import time
import wave
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import soundfile
from workspaces import score

import suppmapp
from suppmapp.representations.frobenius import frobenius_distances, quantise, sketch

METHODS = [
    "alignment",
    "structure",
    "mapp",
    "se",
    "snl",
    "hierarchy",
    "subhierarchy",
    "signature",
    "histogram",
]


def table(workspace, name):
    return pd.read_csv(workspace / "results" / name, dtype={"piece": str, "neighbour": str})


def test_artifacts_equal_the_library(built_once):
    folder = built_once / "results/studies"
    piece = suppmapp.read(built_once / "data/studies/a.krn", repeats="skip")
    hierarchy = suppmapp.aligned_hierarchy(piece.chroma)
    diagram = suppmapp.snl_diagram(hierarchy)
    stored = suppmapp.load(folder / "chroma/a2.npz")
    np.testing.assert_equal(vars(stored) | {"sections": 0}, vars(piece) | {"sections": 0})
    np.testing.assert_equal(vars(stored.sections), vars(piece.sections))
    np.testing.assert_equal(
        vars(suppmapp.load(folder / "hierarchies/s12-t0.05/a2.npz")), vars(hierarchy)
    )
    np.testing.assert_equal(np.load(folder / "snl/s12-t0.05/a2.npz")["points"], diagram.points)
    exact = suppmapp.mapp(diagram)
    found = np.load(folder / "mapp/s12-t0.05/a2.npz")["mapp"]
    assert np.abs(found - exact).max() <= exact.max() / 4096
    about = suppmapp.provenance(folder / "sdm/s12-t0.05/a2.npz")
    assert about["parameters"] == {"shingle": 12, "threshold": 0.05}
    assert about["versions"]["numpy"] == np.__version__


def test_every_artifact_opens_without_pickle(built_once):
    paths = list((built_once / "results").rglob("*.npz"))
    assert len(paths) > 50
    for path in paths:
        with np.load(path, allow_pickle=False) as arrays:
            assert all(arrays[name].dtype != object for name in arrays)
        assert suppmapp.load(path) is not None


def test_a_newer_format_is_refused(built_once, tmp_path):
    path = shutil.copy(built_once / "results/studies/chroma/a1.npz", tmp_path)
    with zipfile.ZipFile(path, "a") as archive:
        archive.comment = json.dumps(json.loads(archive.comment) | {"format": 3}).encode()
    with pytest.raises(suppmapp.InputError, match="newer suppmapp"):
        suppmapp.load(path)


def test_neighbours_are_at_frobenius_distances(built_once):
    rows = table(built_once, "studies/neighbours.csv").query("method == 'mapp'")
    assert len(rows) == 5 * 4
    for row in rows.itertuples():
        a, b = (
            np.load(built_once / f"results/studies/mapp/s12-t0.05/{name}.npz")["mapp"].astype(float)
            for name in (row.piece, row.neighbour)
        )
        assert row.distance == pytest.approx(np.linalg.norm(a - b), rel=1e-6)


@pytest.mark.parametrize(
    "widths", [{}, {"time_width": "1/M"}, {"time_width": 0.01}, {"length_width": 0.3}]
)
def test_sketches_keep_the_distances_of_mapps(widths):
    options = suppmapp.MappOptions(**widths)
    melodies = np.random.default_rng(0).integers(0, 12, (6, 5, 12))
    forms = np.random.default_rng(1).integers(0, 5, (6, 14))
    chromas = [np.eye(12)[one[form].ravel()].T for one, form in zip(melodies, forms, strict=True)]
    hierarchies = [suppmapp.aligned_hierarchy(chroma, shingle=6) for chroma in chromas]
    diagrams = map(suppmapp.snl_diagram, hierarchies)
    mapps = np.array([quantise(suppmapp.mapp(one, options=options)) for one in diagrams])
    sketches = np.array([sketch(one, options) for one in mapps])
    exact = np.linalg.norm((mapps[:, None] - mapps).reshape(6, 6, -1), axis=2)
    np.testing.assert_allclose(frobenius_distances(sketches, sketches), exact, rtol=0.01)


def test_versions_and_their_passages(built_once):
    versions = table(built_once, "studies/versions.csv")
    assert versions.values.tolist() == [[1, "a1"], [1, "a2"], [2, "b1"], [2, "b2"]]
    covers = table(built_once, "studies/covers.csv").set_index("method")
    assert covers.loc["alignment", ["precision", "recall", "map", "queries"]].tolist() == [
        1,
        1,
        1,
        4,
    ]
    assert covers.loc["alignment", ["shingle", "threshold"]].isna().all()
    assert set(table(built_once, "studies/passages.csv").transposition) == {0}


def test_boundaries_are_in_bars(built_once):
    rows = table(built_once, "studies/boundaries.csv").query(
        "method == 'structure' & piece == 'a2'"
    )
    assert {32, 64} <= set(rows.beat)
    assert rows.bar.diff().dropna().tolist() == (rows.beat.diff().dropna() / 4).tolist()


@pytest.mark.slow
def test_awkward_names_empty_pieces_and_every_method(workspace):
    names = ["-dash.krn", "=1+1.krn", "{a} [b] 'é'.KRN", "x/same.krn", "y/same.krn", "same.kern"]
    for seed, name in enumerate(names):
        workspace.write(f"data/my music/{name}", score(seed // 2, title="=1+1"))
    workspace.write("data/my music/._x.krn", "\0")
    for name in ("short1", "short2"):
        workspace.write(f"data/my music/{name}.krn", "**kern\n4c\n4d\n4e\n4f\n*-\n")
    with wave.open(str(workspace / "data/my music/silence.wav"), "w") as silence:
        silence.setparams((1, 2, 8000, 0, "NONE", ""))
        silence.writeframes(bytes(160_000))
    workspace.configure(methods=list(METHODS))
    workspace.snakemake()
    neighbours = table(workspace, "my music/neighbours.csv")
    shown = {f"'{name}" if name[0] in "-=" else name for name in names}
    short = neighbours.piece.str.startswith("short")
    assert neighbours[short][["method", "distance"]].values.tolist() == [["alignment", 0]] * 2
    assert set(neighbours[~short].piece) == set(neighbours[~short].neighbour) == shown
    assert set(neighbours.method) >= set(METHODS) - {"subhierarchy"}
    assert "'=1+1" in set(table(workspace, "my music/inventory.csv").title)
    graph = nx.read_graphml(io.BytesIO(workspace.contents()["my music/network.graphml"]))
    assert graph.has_edge("-dash.krn", "=1+1.krn")
    workspace.snakemake("results/my music/mapp/s6-t0.01/{a} [b] 'é'.KRN.npz")

    workspace.write("data/my music/x/same.krn", score(11))
    workspace.snakemake()
    workspace.run("suppmapp", "clean", "--yes")  # the setting that was asked for by its path
    workspace.assert_as_from_scratch()


@pytest.mark.slow
def test_a_large_collection_is_updated_and_queried_through_its_index(workspace):
    code = workspace.use_own_code()
    code.replace("src/suppmapp/pipeline/places.py", "COLLECTION = 2000", "COLLECTION = 5")
    code.replace("src/suppmapp/pipeline/places.py", "DEPTH = 100", "DEPTH = 3")
    workspace.configure(
        neighbours=3, alignment={"harmony_candidates": 2, "structure_candidates": 2}
    )
    for seed in range(12):
        workspace.write(f"data/big/{seed}.krn", score(seed).replace("A,A,B", "A," * seed + "B"))
    workspace.snakemake()
    assert np.load(workspace / "results/big/distances/s12-t0.05/mapp.npz")["distances"].shape == (
        12,
        3,
    )
    said = workspace.run("suppmapp", "query", "data/big/4.krn", "--method", "mapp", "--json")
    assert json.loads(said)["neighbours"][0] == {"rank": 1, "neighbour": "4.krn", "distance": 0}
    (workspace / "data/big/3.krn").unlink()
    workspace.write("data/big/5.krn", score(6))
    workspace.snakemake()
    workspace.assert_as_from_scratch()


@pytest.mark.slow
def test_genre_within_and_across_collections(workspace):
    for name, order in (("plain", "A,A,B,B,C"), ("rondo", "A,B,A,B,A,B,A,C")):
        for seed in range(7):
            text = score(f"{name}{seed}").replace("A,A,B,B,C", order)
            workspace.write(f"data/{name}/{seed}.krn", text)
        rows = "".join(f"{seed}.krn,{name if seed else ''}\n" for seed in range(7))
        workspace.write(f"data/{name}/pieces.csv", f"file,genre\n{rows}")
    workspace.replace("data/plain/pieces.csv", "6.krn,plain", "6.krn,rare")
    workspace.configure(methods=["mapp"], genre_across=[["plain", "rondo"]])
    assert "rare" in workspace.snakemake()  # too few to classify, which the rest survives
    assert "5 folds need" in workspace.snakemake("results/plain/genre.csv", fails=True)
    workspace.replace("data/plain/pieces.csv", "rare", "plain")
    workspace.snakemake()
    predictions = table(workspace, "plain+rondo/genre_predictions.csv")
    chosen = predictions.query("representation == 'structure' & classifier == 'logistic'")
    assert chosen.predicted.tolist() == [piece.split("/")[0] for piece in chosen.piece]
    assert len(chosen) == 14
    before = workspace.stamps()
    time.sleep(2)  # only files of this age are remembered
    workspace.snakemake()
    assert workspace.stamps() == before


@pytest.mark.slow
def test_a_cluster_gets_one_submission_for_each_shard(built_once, workspace):
    workspace.add_studies()
    workspace.write(
        "submit",
        """#!/bin/sh\necho $(grep -o "[a-z_]*:job=" "$1") >> submitted\nsh "$1" >> log 2>&1 &\n""",
    )
    (workspace / "submit").chmod(0o755)
    workspace.replace("profiles/slurm/config.yaml", "executor: slurm", "executor: cluster-generic")
    workspace.configure(pieces_per_job=3)
    workspace.snakemake(
        "results/studies/neighbours.csv",
        *("--workflow-profile", "profiles/slurm", "--cluster-generic-submit-cmd", "./submit"),
        *("--seconds-between-status-checks", "1", "--config", "methods=[mapp]"),
    )
    submitted = (workspace / "submitted").read_text().splitlines()
    assert sum("chroma" in jobs and "mapp" in jobs for jobs in submitted) == 2
    expected = table(built_once, "studies/neighbours.csv").query("method == 'mapp'")
    assert table(workspace, "studies/neighbours.csv").values.tolist() == expected.values.tolist()


@pytest.mark.slow
def test_recordings_match_across_formats_and_tempos(shared, workspace):
    folder = workspace / "data/audio"
    folder.mkdir(parents=True)
    for path in (*shared.glob("data/goldberg-audio/*.ogg"), *shared.glob("formats/audio/var04.*")):
        (folder / path.name).symlink_to(path)
    pitches = np.random.default_rng(0).integers(55, 80, (2, 32, 3))[[0, 0, 1, 0]].reshape(-1, 3)
    for tempo in (70, 140):
        times = np.arange(8000 * 60 // tempo) / 8000
        chords = np.sin(2 * np.pi * 440 * 2 ** ((pitches[..., None] - 69) / 12) * times).mean(
            axis=1
        )
        soundfile.write(folder / f"{tempo}.wav", chords.ravel(), 8000)
    soundfile.write(folder / "one second.wav", chords.ravel()[:8000], 8000)
    workspace.snakemake()
    groups = table(workspace, "audio/versions.csv").groupby("group").piece.agg(set).tolist()
    assert groups == [{"70.wav", "140.wav"}, {"var04.ogg", "var04.mp3", "var04.m4a"}]
    nearest = table(workspace, "audio/neighbours.csv").query("method != 'mapp' & rank <= 2")
    assert set(nearest[nearest.piece.isin(groups[1])].neighbour) == groups[1]
    assert "one second.wav" not in {*nearest.piece, *nearest.neighbour}
