"""Workspaces outside the checkout, with git and DVC against local folders."""

import re
import shutil
import sys

import pytest
from workspaces import ROOT, Workspace, score

pytestmark = pytest.mark.slow


def test_the_manuals_walkthrough(tmp_path):
    """Each `sh` block of the page runs in one shell, as a reader would type them."""
    home = Workspace(tmp_path)
    for seed in range(3):
        home.write(f"scores/{seed}.krn", score(seed))
    rows = "".join(f"{n}-{how},{n}.krn,{n},{how}\n" for n in range(3) for how in ("play", "skip"))
    home.write("scores/pieces.csv", f"id,file,work,repeats\n{rows}")
    home.write("new.krn", score(9))
    page = (ROOT / "docs/versioning.md").read_text()
    said = home.run("bash", "-euc", "\n".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)))
    assert re.search(r"config.yaml +mapp.time_width +0.0925 +1/M", said)
    assert "results/metrics.json" in said
    study, colleague = Workspace(tmp_path / "study"), Workspace(tmp_path / "colleague")
    assert "Nothing to be done" in colleague.snakemake()
    assert colleague.contents() == study.contents()
    assert "analytics = false" in (colleague / ".dvc/config").read_text()

    # The colleague has never had the older version.
    colleague.run("bash", "-euc", re.findall(r"```sh\n(git checkout.*?)```", page, re.DOTALL)[0])
    assert colleague.contents() == study.contents()
    colleague.run("bash", "-euc", "git checkout HEAD~1; dvc pull")
    assert colleague.rewritten_by("snakemake") == set()
    colleague.assert_as_from_scratch()
    newest = study.contents()

    # Old results under the newer data and config, which Snakemake's own triggers take for fresh.
    study.run("git", "checkout", "HEAD~1")
    study.run("dvc", "checkout")
    study.run("git", "checkout", "-")
    study.run("dvc", "checkout", "data/scores.dvc")
    study.snakemake()
    assert study.contents() == newest


def test_sharing_never_claims_what_it_did_not_push(tmp_path):
    Workspace(tmp_path).run("suppmapp", "init", "study")
    study = Workspace(tmp_path / "study")
    study.add_studies()
    study.configure(methods=["mapp"])
    assert "nowhere to push" in study.run("suppmapp", "share", fails=True)
    (tmp_path / "file").touch()
    study.run("dvc", "remote", "add", "-d", "storage", str(tmp_path / "file/storage"))
    assert "`dvc push` failed" in study.run("suppmapp", "share", fails=True)
    assert "already has Snakefile" in study.run("suppmapp", "init", ".", fails=True)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_demo_and_a_collection(tmp_path, source):
    home, checkout = Workspace(tmp_path), Workspace(tmp_path / "checkout")
    for name in Workspace(ROOT).run("git", "ls-files", "-z").split("\0")[:-1]:
        (checkout / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, checkout / name, follow_symlinks=False)
    if source == "wheel":
        # By way of a source archive, as build tools do.
        checkout.run("uv", "build", "--offline", "--no-build-isolation", "--python", sys.executable)
        requirement = str(next((checkout / "dist").glob("*.whl")))
    else:
        for command in ("init", "add --all", "commit --message copy"):
            checkout.run("git", *command.split())
        requirement = f"git+{checkout.folder.as_uri()}"
    install = "install", "--no-deps", "--no-build-isolation", "--no-index", "--target", "site"
    home.run(sys.executable, "-m", "pip", *install, requirement)
    shutil.rmtree(checkout.folder)
    home.environment = home.environment | {"PYTHONPATH": str(tmp_path / "site")}
    where = home.run(sys.executable, "-c", "import suppmapp; print(suppmapp.__file__)")
    assert where.startswith(str(tmp_path))

    home.run("site/bin/suppmapp", "init", "study")
    study = Workspace(tmp_path / "study")
    study.environment = home.environment
    if source == "wheel":
        assert "demo: 20 pieces, 20 of them in 10 groups" in study.snakemake()
    study.add_studies()
    study.configure(methods=["mapp"])
    assert "studies: 5 pieces" in study.snakemake()
