"""After any change, results equal a run from scratch, and only what depends on it is rewritten."""

import os
import re
import shutil

import pytest
from workspaces import Workspace, score

SHEET = "data/studies/pieces.csv"
SWEPT = {"sdm", "hierarchies", "snl", "mapp"}
EVERY_STAGE = SWEPT | {
    "chroma",
    "novelty",
    "fingerprints",
    "harmony",
    "prepared",
    "form",
    "pictures",
}
EVERY_PIECE = {"a1", "a2", "b1", "b2", "c1"}
slow = pytest.mark.slow

OVER_ALL_PIECES = "index", "distances", "candidates", "alignments", "passages", "warps"


def add_piece(workspace):
    workspace.write("data/studies/d.krn", score(9))
    workspace.replace(SHEET, "a1,", "a0,d.krn,D,play\na1,")


def edit_piece(workspace):
    workspace.write("data/studies/b.krn", score(8))


def replace_by_older_file(workspace):
    """The same size and the same time, so that only the content tells."""
    path = workspace / "data/studies/c.krn"
    workspace.snakemake()
    before = path.stat()
    workspace.replace("data/studies/c.krn", "4g", "4d")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def swap_parameters(workspace):
    workspace.configure(mapp={"time_width": 1.0, "length_width": 0.0925})


def drop_methods(workspace):
    workspace.configure(methods=["structure"])


def change_code(workspace):
    workspace.use_own_code().replace(
        "src/suppmapp/representations/mapp.py", "WIDTH = 4", "WIDTH = 6"
    )


def damage_results(workspace):
    (workspace / "results/studies/sdm/s12-t0.05/a1.npz").unlink()
    os.truncate(workspace / "results/studies/mapp/s12-t0.05/a1.npz", 500)
    workspace.write("results/studies/covers.csv", "method\n")


def change_a_parameter_without_metadata(workspace):
    shutil.rmtree(workspace / ".snakemake")
    shutil.rmtree(workspace / ".suppmapp")
    workspace.configure(snl={"normalisation": "range"})


@pytest.mark.parametrize(
    ("change", "stages", "pieces"),
    [
        (add_piece, EVERY_STAGE, {"a0"}),
        (edit_piece, EVERY_STAGE, {"b1", "b2"}),
        (damage_results, {"sdm", "mapp"}, {"a1"}),
        (lambda w: w.replace(SHEET, "c1,c.krn,C,play\n", ""), set(), set()),
        (lambda w: w.configure(mapp={"weight": "flat"}), {"mapp", "pictures"}, EVERY_PIECE),
        pytest.param(lambda w: w.replace(SHEET, "c1,", "0/c,"), EVERY_STAGE, {"c"}, marks=slow),
        pytest.param(replace_by_older_file, EVERY_STAGE, {"c1"}, marks=slow),
        pytest.param(lambda w: w.replace(SHEET, ",C,", ",A,"), set(), set(), marks=slow),
        pytest.param(lambda w: w.replace(SHEET, "work", "note"), set(), set(), marks=slow),
        pytest.param(
            lambda w: w.configure(thresholds=[0.05, 0.02]), SWEPT, EVERY_PIECE, marks=slow
        ),
        pytest.param(drop_methods, set(), set(), marks=slow),
        pytest.param(swap_parameters, {"mapp", "pictures"}, EVERY_PIECE, marks=slow),
        pytest.param(change_code, {"mapp", "novelty", "pictures"}, EVERY_PIECE, marks=slow),
        pytest.param(
            change_a_parameter_without_metadata,
            {"snl", "mapp", "novelty", "pictures"},
            EVERY_PIECE,
            marks=slow,
        ),
    ],
)
def test_a_change_costs_only_what_depends_on_it(built, change, stages, pieces):
    change(built)
    data = built.contents("data")
    rewritten = [name.split("/") for name in built.rewritten_by("snakemake")]
    artifacts = [parts for parts in rewritten if parts[-1].endswith(".npz")]
    artifacts = [parts for parts in artifacts if parts[1] not in OVER_ALL_PIECES]
    assert {parts[1] for parts in artifacts} == stages
    assert {parts[-1].removesuffix(".npz") for parts in artifacts} == pieces
    assert built.contents("data") == data
    if change is drop_methods:
        built.run("suppmapp", "clean", "--yes")
    built.assert_as_from_scratch()


def test_a_label_reaches_only_the_tables_that_read_labels(built):
    built.replace(SHEET, ",C,", ",A,")
    rewritten = {name for name in built.rewritten_by("snakemake") if "provenance" not in name}
    names = "covers.csv", "queries.csv", "differences.csv", "inventory.csv", "report.html"
    tables = {f"studies/{name}" for name in names}
    assert rewritten == tables | {"metrics.json", "scores.csv"}


def test_touching_and_moving_recompute_nothing(built):
    for path in built.folder.rglob("*"):
        path.touch()
    moved = Workspace(built.folder.rename(built.folder.with_name("moved here")))
    assert "Nothing to be done" in moved.snakemake("--dry-run")
    assert moved.rewritten_by("snakemake") == set()


def test_a_dry_run_tells_what_a_run_then_does(built):
    edit_piece(built)
    before = built.stamps()
    assert re.search("chroma +2 input changed", built.snakemake("--dry-run"))
    status = built.run("suppmapp", "status").splitlines()
    assert built.stamps() == before
    pieces = {line.partition(": input changed")[0] for line in status if "results/" not in line}
    assert pieces == {"studies/b1", "studies/b2"}


@slow
def test_narrower_runs_keep_other_work(built):
    built.snakemake("--config", "thresholds=[0.01,0.05]")
    wide = set(built.contents())
    built.snakemake("--config", "thresholds=[0.02]", "methods=[mapp]")
    built.snakemake("results/studies/neighbours.csv")
    assert {name for name in wide if name.endswith(".npz")} <= set(built.contents())
    built.snakemake()
    built.run("suppmapp", "clean", "--yes")
    built.assert_as_from_scratch()


def test_only_our_own_files_are_tidied_away(built):
    shutil.copytree(built / "results/studies", built / "results/backup")
    built.write("results/studies/mapp/notes.txt", "mine")
    built.write("results/studies/lab/fine/c1.lab", "corrected by hand")
    backup = built.contents("results/backup")
    built.replace(SHEET, "c1,c.krn,C,play\n", "")
    assert "Files to remove: " in built.snakemake("--dry-run")
    built.snakemake()
    assert built.contents("results/backup") == backup
    left = {name for name in built.contents("results/studies") if "c1" in name or "notes" in name}
    assert left == {"mapp/notes.txt", "lab/fine/c1.lab"}


@slow
def test_any_artifact_by_its_path_is_fresh(built):
    path = "studies/snl/s6-t0.01/b1.npz"
    made = built.rewritten_by("snakemake", f"results/{path}")
    assert made == {path.replace("snl", stage) for stage in ("sdm", "hierarchies", "snl")}
    before = built.contents()[path]
    edit_piece(built)
    os.utime(built / "results" / path, (4e9, 4e9))
    built.snakemake(f"results/{path}")
    assert built.contents()[path] != before
    assert "not a result" in built.snakemake("results/studies/snl/s6-t0.01/x.npz", fails=True)


@slow
def test_a_rule_of_the_user_follows_our_artifacts(built):
    with (built / "Snakefile").open("a") as snakefile:
        snakefile.write(
            'rule mine:\n    input: "results/studies/chroma/{id}.npz"\n'
            '    output: "results/studies/{id}.copy"\n    shell: "cp {input} {output}"\n'
        )
    for _ in range(2):
        built.snakemake("results/studies/b1.copy")
        results = built.contents("results/studies")
        assert results["b1.copy"] == results["chroma/b1.npz"]
        assert "Nothing to be done" in built.snakemake("results/studies/b1.copy")
        edit_piece(built)


def test_forcing_a_rule_reruns_it(built):
    rewritten = built.rewritten_by("snakemake", "--forcerun", "harmony")
    assert rewritten == {f"studies/harmony/{piece}.npz" for piece in EVERY_PIECE}
