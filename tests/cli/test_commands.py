import json
import sys

import pytest
from workspaces import score

from suppmapp.cli.app import main


@pytest.fixture
def suppmapp(built_once, monkeypatch, capsys):
    monkeypatch.chdir(built_once.folder)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["suppmapp", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code or capsys.readouterr().out

    return run


def test_show_finds_the_sections(suppmapp):
    shown = json.loads(suppmapp("show", "data/studies/a.krn", "--repeats", "skip", "--json"))
    assert [(part["label"], part["start"]) for part in shown["coarse"]] == [
        ("A", 0),
        ("B", 32),
        ("A", 64),
    ]


def test_a_title_cannot_steer_the_terminal(suppmapp, tmp_path):
    (tmp_path / "x.krn").write_text(score(0, title="\x1b[2J$x^$"))
    said = suppmapp("show", tmp_path / "x.krn", "--figure", tmp_path / "x.svg")
    assert said.startswith(" [2J$x^$: 160 beats")
    assert b"\x1b" not in (tmp_path / "x.svg").read_bytes()


@pytest.mark.parametrize(("other", "versions"), [("a.krn", True), ("b.krn", False)])
def test_compare_gives_the_verdict(suppmapp, other, versions):
    files = "data/studies/a.krn", f"data/studies/{other}"
    said = suppmapp("compare", *files, "--second-repeats", "skip", "--json")
    assert json.loads(said)["versions"] is versions


@pytest.mark.parametrize("method", ["structure", "mapp"])
def test_a_query_gives_the_workflows_distances(suppmapp, built_once, method):
    said = suppmapp("query", "data/studies/b.krn", "--method", method, "--json")
    found = {row["neighbour"]: row["distance"] for row in json.loads(said)["neighbours"]}
    lines = (built_once / "results/studies/neighbours.csv").read_text().splitlines()
    rows = [line.split(",") for line in lines]
    expected = {row[5]: float(row[6]) for row in rows if (row[0], row[3]) == (method, "b1")}
    del found["b1"]
    assert found == pytest.approx(expected, rel=1e-5)


def test_a_query_gives_the_distance_that_compare_gives(suppmapp):
    file = "data/studies/b.krn"
    second = json.loads(suppmapp("query", file, "--json"))["neighbours"][1]
    pair = json.loads(suppmapp("compare", file, file, "--second-repeats", "skip", "--json"))
    assert (second["neighbour"], second["version"], second["verdict"]) == ("b2", True, "version")
    assert second["distance"] == pair["distances"]["alignment"]


def test_a_query_can_find_no_version(suppmapp, tmp_path):
    (tmp_path / "x.krn").write_text(score(77))
    assert "There is no version of this piece in studies" in suppmapp("query", tmp_path / "x.krn")


def test_a_query_refuses_results_made_differently(built):
    built.configure(mapp={"centre": "start"})
    said = built.run("suppmapp", "query", "data/studies/a.krn", "--method", "mapp", fails=True)
    assert "other parameters or code; run `snakemake`" in said


def test_errors_are_one_line(suppmapp):
    assert suppmapp("show", "none.krn") == "Error: none.krn: no such file"
    assert "must end in .svg" in suppmapp("show", "data/studies/a.krn", "--figure", "a.gif")
    assert "choose a --collection from studies" in suppmapp("query", "a.krn", "--collection", "x")
