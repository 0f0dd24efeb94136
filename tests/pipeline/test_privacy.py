"""Git and DVC publish only the workflow's files and delete none of the user's."""

import shutil
import sys

import numpy as np
import pytest
from workspaces import ROOT, Workspace, score

import suppmapp

pytestmark = pytest.mark.slow
RELEASED = "2d61763"
EXPERIMENT = "dvc", "exp", "run", "-S", "config.yaml:mapp.time_width=1/M"
STRAYS = (
    *("data/.env", "data/.private/diary.txt", "data/originals.zip", "todo.txt"),
    *("data/studies/letter.txt", "data/studies/draft [1].krn", "data/studies/.old/a.krn"),
    *("results/studies/notes.txt", "results/studies/mapp/notes.txt", "results/mine.csv"),
    *("results/studies/chroma/mine.npz", "results/studies/counts/a1.txt"),
)


def new_study(home):
    home.run(sys.executable, "-c", "from suppmapp.cli.app import main; main()", "init", "study")
    study = Workspace(home / "study")
    study.add_studies()
    study.run("dvc", "remote", "add", "-d", "storage", str(home / "storage"))
    return study


def scatter(study, strays):
    for path in strays:
        study.write(path, f"SECRET {path}")


def assert_at_home(study, strays):
    assert [(study / path).read_text() for path in strays] == [f"SECRET {one}" for one in strays]
    assert not any(b"SECRET" in one for one in study.contents("../storage").values())
    history = study.run("git", "log", "--all", "--patch", "--text")
    assert "SECRET" not in history
    assert "**kern" not in history


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The environment in which the released package runs."""
    folder = tmp_path_factory.mktemp("released")
    Workspace(ROOT).run("git", "archive", "--output", str(folder / "code.tar"), RELEASED)
    Workspace(folder).run("tar", "xf", "code.tar")
    return Workspace(folder).environment | {"PYTHONPATH": str(folder / "src")}


@pytest.mark.parametrize("age", ["new", "released"])
def test_strays_are_neither_published_nor_deleted(tmp_path, age, released):
    home = Workspace(tmp_path)
    home.environment = released if age == "released" else home.environment
    study = new_study(home)
    study.configure(methods=["mapp"])
    study.run("git", "add", "--", *(set(study.contents(".")) & {"Snakefile", "config.yaml"}))
    study.run("git", "add", "dvc.yaml", ".gitignore", ".dvcignore", ".dvc", "profiles")
    study.run("git", "commit", "--message", "start")
    # DVC follows a released dvc.yaml until today's code has run once, and so clears `results`.
    early = [path for path in STRAYS if age == "new" or not path.startswith("results")]
    scatter(study, early)
    study.run("dvc", "exp", "run")
    assert_at_home(study, early)
    scatter(study, STRAYS)

    study.write("NOTES.md", "for everyone")
    study.run("git", "add", "NOTES.md")
    said = study.run("suppmapp", "share", "-m", "one")
    assert "data/studies: recorded 4 files" in said
    assert "Left out: data/.env, data/.private/diary.txt, data/originals.zip" in said
    assert "Left out: todo.txt" in said
    assert study.run("git", "show", "HEAD:NOTES.md") == "for everyone"
    assert score(0).encode() in study.contents("../storage").values()

    later = "data/studies/later.pdf", "results/studies/sdm/later.txt", "results/studies/later.csv"
    scatter(study, later)
    shutil.copytree(study / "results/studies", study / "results/backup")
    backup, first = study.contents("results/backup"), study.contents("results/studies")
    study.run(*EXPERIMENT)
    study.run("suppmapp", "share", "-m", "two")
    study.run("git", "checkout", "HEAD~1")
    study.run("dvc", "pull")
    assert study.contents("results/studies") == first
    assert study.contents("results/backup") == backup
    assert_at_home(study, STRAYS + later)


def test_a_collection_that_becomes_a_link_is_left_alone(tmp_path):
    study = new_study(Workspace(tmp_path))
    study.configure(methods=["mapp"])
    study.run("suppmapp", "share", "-m", "one")
    (study / "data/studies").rename(tmp_path / "disk")
    (study / "data/studies").symlink_to(tmp_path / "disk")
    study.write("data/studies/d.krn", score(9, title="x") + "!! SECRET\n")
    study.replace("data/studies/pieces.csv", "c1,", "d1,d.krn,D,play\nc1,")
    disk = study.contents("../disk")
    assert "recorded without the files" in study.run("suppmapp", "share", "-m", "two")
    assert_at_home(study, ())
    study.run("git", "checkout", "HEAD~1")
    study.run("dvc", "pull")
    assert study.contents("../disk") == disk
    assert sorted(study.contents("data/studies")) == ["a.krn", "b.krn", "c.krn", "pieces.csv"]


def test_a_workspace_built_by_the_release_opens_and_runs(tmp_path, released):
    home = Workspace(tmp_path)
    home.environment = released
    study = new_study(home)
    study.configure(methods=["alignment", "mapp", "structure", "signature"])
    today, study.environment = study.environment, released
    study.run("suppmapp", "share", "-m", "released")
    old = list((study / "results").rglob("*.npz"))
    assert len({path.relative_to(study / "results/studies").parts[0] for path in old}) == 13
    for path in old:
        assert suppmapp.provenance(path)["format"] == 1
        loaded, arrays = suppmapp.load(path), dict(np.load(path))
        if isinstance(loaded, tuple):
            loaded = {**arrays, "ids": loaded[0], **vars(loaded[1])}
        for name, array in arrays.items():
            value = loaded
            for part in () if isinstance(loaded, np.ndarray) else name.split("."):
                value = value[part] if isinstance(value, dict) else getattr(value, part)
            np.testing.assert_equal(np.asarray(value), array, f"{path} {name}")
    assert len(suppmapp.load(study / "results/studies/neighbours.csv")) > 0

    study.environment = today
    scatter(study, STRAYS)
    assert "studies: 5 pieces, 4 of them in 2 groups" in study.snakemake()
    study.run(*EXPERIMENT)
    study.run("suppmapp", "share", "-m", "new")
    assert_at_home(study, STRAYS)
    assert not (study / "rescued").exists()
    assert {suppmapp.provenance(path)["format"] for path in old if path.exists()} == {2}
    study.run(sys.executable, "-c", "from suppmapp.options.reading import ReadingOptions")
