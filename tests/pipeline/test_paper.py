"""`snakemake paper`, with downloads from a server on this machine."""

import functools
import http.server
import shutil
import threading
import zipfile

import pandas as pd
import pytest

from suppmapp import SuppmappError
from suppmapp.paper import downloads
from suppmapp.pipeline.engine.task import file_digest
from suppmapp.reading.collection.entries import list_entries


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A folder, and the address at which it is served."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (folder := tmp_path / "mirror").mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_without_the_files_it_says_where_to_put_them(workspace, mirror):
    workspace.configure(mirrors={"mazurkas": mirror[1], "irb": mirror[1]})
    said = workspace.snakemake("paper", fails=True)
    assert f"Put the 52 .krn files from {mirror[1]}/ in data/mazurkas/" in said
    assert not (workspace / "data").exists()


def test_lead_sheets_are_checked_and_unpacked(mirror, tmp_path, monkeypatch):
    archive = mirror[0] / "iRb_v1-0.zip"
    with zipfile.ZipFile(archive, "w") as members:
        for name in ("iRb_v1-0/a,b.jazz", "iRb_v1-0/run.sh", "__MACOSX/iRb_v1-0/._c.jazz"):
            members.writestr(name, "**jazz\n1C\n*-\n")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SuppmappError, match="hash is wrong"):
        downloads.fetch("irb", mirror[1])
    (tmp_path / "irb.txt").write_text(f"{archive.name} {file_digest(archive)}\n")
    monkeypatch.setattr(downloads, "_REGISTRIES", tmp_path)
    downloads.fetch("irb", mirror[1])
    assert [(one.id, one.genre) for one in list_entries(tmp_path / "data/irb")] == [("a,b", "jazz")]


def test_mazurkas_put_in_place_by_hand_get_their_sheet(shared, mirror, tmp_path, monkeypatch):
    source = shared / "data/mazurkas"
    (tmp_path / "data/mazurkas").mkdir(parents=True)
    for path in source.glob("*.krn"):
        shutil.copy(path, tmp_path / "data/mazurkas")
    monkeypatch.chdir(tmp_path)
    downloads.fetch("mazurkas", mirror[1])
    assert pd.read_csv("data/mazurkas/pieces.csv").equals(pd.read_csv(source / "pieces.csv"))


@pytest.mark.slow
def test_the_papers_experiments(shared, workspace, mirror):
    for path in (shared / "data/mazurkas").glob("*.krn"):
        shutil.copy(path, mirror[0])
    workspace.configure(mirrors={"mazurkas": mirror[1], "irb": mirror[1]})
    assert "The genre report is left out" in workspace.snakemake("paper")
    mean = pd.read_csv(workspace / "results/paper/table1.csv").iloc[-1]
    assert (mean.published_precision, mean.published_recall) == pytest.approx(
        (0.965, 0.776), abs=0.001
    )
    assert mean.precision >= 0.965
    assert mean.recall >= 0.776
    covers = pd.read_csv(workspace / "results/paper/covers.csv")
    assert set(covers.distinct_queries) == {50}
    assert (workspace / "results/paper/figure4.pdf").read_bytes().startswith(b"%PDF")

    (workspace / "data/irb").symlink_to(shared / "data/irb")
    rewritten = workspace.rewritten_by("snakemake", "paper")
    assert not any("distances" in name for name in rewritten)
    genre = pd.read_csv(workspace / "results/paper/genre.csv")
    majority = genre.query("classifier == 'majority'").groupby("lead_sheets").accuracy.mean()
    assert majority.to_dict() == pytest.approx({676: 676 / 780, 1186: 1186 / 1290})
    grouped = genre.query("split == 'grouped' & representation == 'structure'")
    assert grouped.balanced_accuracy.max() >= 0.95
