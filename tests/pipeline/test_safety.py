"""Under default settings nothing is lost, and no result is silently wrong."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from workspaces import ROOT, Workspace, score

import suppmapp

slow = pytest.mark.slow


@pytest.mark.parametrize("link", ["data", "data/studies", "data/more/part"])
def test_an_unplugged_disk_stops_the_run_and_removes_nothing(built, link):
    built.write("data/more/part/x.krn", score(5))
    disk = built.folder.with_name("disk")
    (built / link).rename(disk.with_name("unplugged"))
    (built / link).symlink_to(disk)
    before = built.stamps()
    assert f"Error: {link}: is a link to {disk}, which is not there" in built.snakemake(fails=True)
    assert built.stamps() == before


def test_a_folder_with_a_latin_1_name_is_named(workspace):
    folder = workspace / "data" / os.fsdecode(b"\xe9tudes")
    folder.mkdir(parents=True)
    (folder / "a.krn").write_text(score(0))
    assert "tudes: this name is not UTF-8" in workspace.snakemake(fails=True)


@slow
def test_good_results_stay_until_they_are_cleaned(built):
    plain = built.contents()
    built.snakemake("--config", "shingles=[6,12]", "methods=[mapp]")
    (built / "data/studies").rename(built / "../studies")
    built.write("data/other/x.krn", score(5))
    before = built.contents("results/studies")
    built.snakemake()
    assert built.contents("results/studies") == before

    shutil.rmtree(built / "data/other")
    (built / "../studies").rename(built / "data/studies")
    built.snakemake()
    assert {name for name in before if "s6-" in name} <= set(built.contents("results/studies"))

    built.write("results/other/notes.txt", "mine")
    kept = built.contents()
    said = built.run("suppmapp", "clean", input="n\n")
    assert "results/studies/mapp/s6-t0.05/: 5 files" in said
    assert "results/other/chroma/x.krn.npz" in said
    assert built.contents() == kept
    built.run("suppmapp", "clean", input="y\n")
    assert built.contents() == plain | {"other/notes.txt": b"mine"}
    built.run("suppmapp", "clean", "--all", "--yes")
    assert built.contents() == {"other/notes.txt": b"mine"}


def test_users_files_are_never_overwritten(built):
    for name in ("covers.csv", "queries.csv", "differences.csv", "provenance/covers.json"):
        (built / "results/studies" / name).unlink()
    built.write("results/studies/covers.csv", "mine")
    np.savez(built / "results/studies/mapp/s12-t0.05/a1.npz", mine=[1])
    built.write("results/studies/matches.csv", "corrected")
    said = built.snakemake(fails=True)
    assert "mapp/s12-t0.05/a1.npz: was not written by the workflow" in said
    assert list(np.load(built / "results/studies/mapp/s12-t0.05/a1.npz")) == ["mine"]
    assert "results/studies/covers.csv: was not written by the workflow" in said
    assert (built / "results/studies/covers.csv").read_text() == "mine"
    built.snakemake("results/studies/covers.csv", fails=True)
    assert (built / "results/studies/covers.csv").read_text() == "mine"
    assert "It is kept as rescued/studies/matches.csv" in said
    assert (built / "rescued/studies/matches.csv").read_text() == "corrected"


@slow
def test_identical_music_is_one_work_however_many_copies_there_are(shared, workspace):
    (workspace / "data/m").mkdir(parents=True)
    shutil.copy(shared / "data/mazurkas/mazurka06-2.krn", workspace / "data/m/a.krn")
    for name in "bc":
        shutil.copy(shared / "data/irb/allblues.jazz", workspace / f"data/m/{name}.jazz")
    rows = [f"{how}{n},a.krn,{how}" for how in ("play", "skip") for n in range(21)]
    sheet = ["id,file,repeats", *rows, "blues1,b.jazz,", "blues2,c.jazz,", ""]
    workspace.write("data/m/pieces.csv", "\n".join(sheet))
    workspace.snakemake("results/m/versions.csv")
    groups = suppmapp.load(workspace / "results/m/versions.csv").groupby("group").piece.agg(list)
    assert sorted(map(len, groups)) == [2, 42]
    assert ["blues1", "blues2"] in groups.tolist()


def test_the_command_agrees_with_the_config(workspace):
    import soundfile

    times = np.arange(4000) / 8000
    tones = np.random.default_rng(0).integers(200, 800, 60)[:, None] * times
    (workspace / "data/m").mkdir(parents=True)
    for name in ("a", "b"):
        soundfile.write(workspace / f"data/m/{name}.wav", np.sin(2 * np.pi * tones).ravel(), 8000)
    workspace.snakemake("results/m/distances/histogram.npz")
    workspace.configure(collections={"m": {"reading": {"frame_seconds": 2.0}}})
    assert "other parameters" in workspace.run("suppmapp", "query", "data/m/a.wav", fails=True)
    shown = json.loads(workspace.run("suppmapp", "show", "data/m/a.wav", "--json"))
    assert shown["steps"] == 30 / 2.0


def test_compare_takes_its_limit_from_the_config(built):
    command = "suppmapp", "compare", "data/studies/a.krn", "data/studies/b.krn"
    built.configure(alignment={"max_distance": 0.4321})
    assert "0.4321" in built.run(*command)


@slow
def test_an_interrupt_during_the_first_compile_breaks_nothing(built, tmp_path):
    built.environment = built.environment | {"NUMBA_CACHE_DIR": str(tmp_path / "numba")}
    targets = [f"results/studies/distances/s{n}-t0.05/subhierarchy.npz" for n in (6, 12)]
    with subprocess.Popen(
        ["snakemake", "--cores", "2", *targets],
        cwd=built.folder,
        env=built.environment,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as run:
        while not any(tmp_path.glob("numba/*/*.nbi")):
            assert run.poll() is None
            time.sleep(0.01)
        os.killpg(run.pid, signal.SIGINT)
        assert "memory" not in run.communicate()[1]
    built.snakemake("--cores", "2", *targets)
    assert np.load(built / targets[1])["neighbours"].shape == (5, 4)


@slow
def test_a_read_only_install_without_a_home_compiles(workspace):
    """Root may write anywhere, so files stand where the caches' folders would be made."""
    code = workspace.use_own_code()
    for folder in [path.parent for path in code.folder.rglob("__init__.py")]:
        shutil.rmtree(folder / "__pycache__", ignore_errors=True)
        (folder / "__pycache__").touch()
    unset = "NUMBA_CACHE_DIR", "XDG_CACHE_HOME"
    workspace.environment = {k: v for k, v in workspace.environment.items() if k not in unset}
    workspace.environment["HOME"] = str(workspace / "config.yaml")
    program = """if True:
        import numpy, suppmapp
        hierarchy = suppmapp.aligned_hierarchy(numpy.tile(numpy.eye(12), 4), shingle=6)
        print("distance", suppmapp.hierarchy_distance(hierarchy, hierarchy))"""
    assert "distance 0" in workspace.run(sys.executable, "-c", program)


def test_the_project_has_no_symbolic_links():
    """Git on Windows checks them out as files that hold a path."""
    modes = {line.split()[0] for line in Workspace(ROOT).run("git", "ls-files", "-s").splitlines()}
    assert modes <= {"100644", "100755"}
