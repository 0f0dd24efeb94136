"""Users' methods, matrices and rules, and the recipes of the manual for adding to the workflow."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cosine
from workspaces import ROOT, score

import suppmapp
from suppmapp.reading.tables.matrices import read_matrix

slow = pytest.mark.slow
IDS = ["a1", "a2", "b1", "b2", "c1"]


def block(page, language):
    text = (ROOT / "docs" / page).read_text()
    return re.search(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)[1]


def table(workspace, name):
    return suppmapp.load(workspace / "results/studies" / name)


def add_rules(workspace, text):
    workspace.write("Snakefile", (workspace / "Snakefile").read_text() + text)


@slow
def test_the_manuals_method_is_swept_scored_queried_and_cached(built):
    built.write("methods/steps.py", source := block("own-methods.md", "py"))
    built.run("bash", "-c", block("own-methods.md", "sh"))
    labels = ["histogram", "steps@lag=1", "steps@lag=2", "steps@lag=4"]
    assert table(built, "covers.csv").method.tolist() == labels
    assert len(table(built, "differences.csv")) == 6
    metrics = json.loads((built / "results/metrics.json").read_text())
    assert list(metrics["studies"]["versions"]) == labels
    exec(source, method := {})
    pieces = {name: suppmapp.load(built / f"results/studies/chroma/{name}.npz") for name in IDS}
    rows = table(built, "neighbours.csv").query("method == 'steps@lag=2'")
    assert len(rows) == 20
    for row in rows.itertuples():
        a, b = (method["represent"](pieces[name], lag=2) for name in (row.piece, row.neighbour))
        assert row.distance == pytest.approx(cosine(a, b), abs=1e-6)

    built.configure(methods=["steps"], steps={"lag": 2})
    built.snakemake()
    assert (built / "results/studies/distances/steps@lag=4.npz").exists()
    said = built.run("suppmapp", "query", "data/studies/b.krn", "--method", "steps", "--json")
    found = {row["neighbour"]: row["distance"] for row in json.loads(said)["neighbours"]}
    expected = rows.query("piece == 'b1'").set_index("neighbour").distance.to_dict()
    assert found == pytest.approx(expected | {"b1": 0}, abs=1e-6)

    built.replace("methods/steps.py", "    strongest =", "    # a comment\n    strongest =")
    assert "Everything is up to date" in built.run("suppmapp", "status")
    built.replace("methods/steps.py", "argmax", "argmin")
    rewritten = {name for name in built.rewritten_by("snakemake") if name.endswith(".npz")}
    arrays = {f"studies/methods/steps/arrays/{name}.npz" for name in IDS}
    assert rewritten == arrays | {"studies/distances/steps.npz"}


@slow
def test_own_distance_boundaries_genre_and_errors(built):
    built.write("methods/tools.py", "def length(piece):\n    return piece.steps / 0\n")
    built.write(
        "methods/mine.py",
        "from tools import length\n"
        "def represent(piece):\n"
        "    assert piece.sections is None and not piece.title\n"
        "    return [length(piece)]\n"
        "def distance(a, b, scale):\n"
        "    return scale * abs(a[0] - b[0])\n"
        "def boundaries(piece):\n"
        "    return range(0, piece.steps, 32)\n",
    )
    rows = "a1,a.krn,play,x\na2,a.krn,skip,y\nb1,b.krn,play,x\nb2,b.krn,skip,y\n"
    built.write("data/studies/pieces.csv", f"id,file,repeats,genre\n{rows}")
    built.configure(methods=["mine"], mine={"scale": 2}, genre={"folds": 2}, skip_unreadable=True)
    said = built.snakemake(fails=True)
    assert "methods/tools.py:2: ZeroDivisionError: division by zero (a1 and 3 more)" in said

    built.replace("methods/tools.py", " / 0", "")
    built.snakemake()
    distances = table(built, "neighbours.csv").set_index(["piece", "neighbour"]).distance
    assert (distances["a1", "b1"], distances["a1", "a2"]) == (0, 2 * (160 - 96))
    assert table(built, "boundaries.csv").query("piece == 'a2'").beat.tolist() == [32, 64]
    genre = table(built, "genre.csv").set_index(["representation", "classifier"])
    assert genre.accuracy["mine", "logistic"] == 1


@pytest.mark.parametrize(
    ("source", "config", "message"),
    [
        ("def represent(piece:\n", {}, "methods/mine.py:1: SyntaxError"),
        ("def other(piece): ...\n", {}, "must define `represent(piece)`"),
        ("def represent(piece): ...\n", {"mine": {"lag": 1}}, "no function here takes `lag`"),
    ],
)
def test_a_mistake_in_a_method_stops_the_run_before_any_work(built, source, config, message):
    built.write("methods/mine.py", source)
    built.configure(methods=["mine"], **config)
    assert message in built.run("suppmapp", "status", fails=True)


@slow
def test_rules_produce_a_collection_and_a_matrix(workspace):
    workspace.write("source.krn", score(0))
    workspace.configure(methods=["peer"])
    add_rules(
        workspace,
        """
rule collection:
    output: "data/studies/pieces.csv"
    shell: "cp source.krn data/studies/a.krn; printf 'id,file,work,repeats\\\\n"
        "a1,a.krn,A,play\\\\na2,a.krn,A,skip\\\\nb1,a.krn,B,skip\\\\n' > {output}"

rule peer:
    input: "results/{name}/chroma/a1.npz"
    output: "methods/peer/{name}.csv"
    shell: "printf ',b1,a1,a2\\\\nb1,0,1,5\\\\na1,1,0,2\\\\na2,5,4,0\\\\n' > {output}"
""",
    )
    workspace.snakemake()
    # a1 has b1 at 1 before a2 at 3, and a2 has a1 first.
    assert table(workspace, "queries.csv").average_precision.tolist() == [0.5, 1]
    assert workspace.rewritten_by("snakemake") == set()


def test_matrices_as_programs_write_them(tmp_path):
    names, values = ["007", "b,c 2", "NA"], np.array([[0, 1, 2], [3, 0, np.nan], [2, 5, 0]])
    frame = pd.DataFrame(values, names, names)
    frame.to_csv(tmp_path / "pandas.csv")
    frame.to_csv(tmp_path / "excel.csv", sep=";", decimal=",", encoding="utf-8-sig")
    frame.to_csv(tmp_path / "r.csv", sep="\t", index_label=False, na_rep="NA")
    np.savez(tmp_path / "numpy.npz", ids=names, distances=values)
    for path in tmp_path.iterdir():
        assert read_matrix(path, names[::-1]).tolist() == [[0, 5, 2], [5, 0, 2], [2, 2, 0]], path
    with pytest.raises(suppmapp.InputError, match="lacks 1 of the ids, such as 'x'"):
        read_matrix(tmp_path / "pandas.csv", ["x", "NA"])
    (tmp_path / "bad.csv").write_text(",a,b\na,0,1\nb,far,0\n")
    with pytest.raises(suppmapp.InputError, match=r"bad\.csv:3: 'far' is not a number"):
        read_matrix(tmp_path / "bad.csv", ["a", "b"])


@slow
def test_the_manuals_rule_runs_first_time_and_keeps_its_input(workspace):
    workspace.add_studies()
    workspace.configure(methods=["histogram"])
    rule = block("own-methods.md", "snakemake").replace("scores", "studies")
    wanted = '"results/studies/counts/a1.txt", "results/late.txt",'
    workspace.replace("Snakefile", "plan.everything,", f"plan.everything, {wanted}")
    late = """
rule late:
    input: "results/studies/snl/s6-t0.01/a1.npz"
    output: "results/late.txt"
    shell: "until ls .suppmapp/jobs/*.finish; do sleep 0.1; done 2>&-; cp {input} {output}"
"""
    add_rules(workspace, f"\n{rule}{late}")
    workspace.snakemake("--cores", "2")
    repeats = suppmapp.aligned_hierarchy(suppmapp.read(workspace / "data/studies/a.krn")).starts
    assert int((workspace / "results/studies/counts/a1.txt").read_text()) == len(repeats) > 0


@slow
def test_the_recipe_for_a_built_in_stage_method_and_table(built):
    code = built.use_own_code()
    code.write("src/suppmapp/loudness.py", block("architecture.md", "py"))
    rules = "workflow/rules/methods.smk"
    code.write(rules, (code / rules).read_text() + block("architecture.md", "snakemake"))
    built.configure(methods=["loudness"])
    built.snakemake()
    loudness = table(built, "loudness.csv").set_index("piece").loudness
    piece = suppmapp.read(built / "data/studies/c.krn")
    assert loudness["c1"] == pytest.approx(piece.chroma.sum() / piece.steps)
    for row in table(built, "neighbours.csv").itertuples():
        expected = abs(loudness[row.piece] - loudness[row.neighbour])
        assert (row.method, row.distance) == ("loudness", pytest.approx(expected, abs=1e-6))
    said = built.run("suppmapp", "query", "data/studies/c.krn", "--method", "loudness", "--json")
    assert len(json.loads(said)["neighbours"]) == 5
