"""Snakemake's own options do what its users know, or name the command that does."""

import re
import subprocess

import pytest


@pytest.mark.parametrize("option", ["--dag", "--rulegraph"])
def test_the_graph_is_whole_and_alone_when_all_is_built(built_once, option):
    where = {"cwd": built_once.folder, "env": built_once.environment}
    graph = subprocess.run(["snakemake", option], capture_output=True, text=True, **where).stdout
    assert re.fullmatch(r"digraph snakemake_dag \{.*\}\s*", graph, re.DOTALL)
    nodes = {name: node for node, name in re.findall(r'(\d+)\[label = "(\w+)', graph)}
    for one, other in (("chroma", "sdm"), ("snl", "mapp"), ("covers", "report")):
        assert f"\t{nodes[one]} -> {nodes[other]}\n" in graph


@pytest.mark.parametrize("option", ["-f", "-R"])
def test_a_forced_path_is_made_again(built, option):
    path = "studies/snl/s12-t0.05/b1.npz"
    assert built.rewritten_by("snakemake", option, f"results/{path}") == {path}


def test_until_stops_there_and_still_reports_failures(workspace):
    workspace.add_studies()
    said = workspace.snakemake("--until", "chroma")
    assert {name.split("/")[1] for name in workspace.contents()} == {"chroma"}
    assert "report.html" not in said
    assert "To make: 5 results for 5 pieces" in said
    assert not re.search(r"(?i)job ?(id|stats)|steps \(", said)
    assert "chroma/a1.npz" in "".join(map(str, workspace.contents(".suppmapp/logs").values()))
    workspace.write("data/studies/c.krn", "**kern\n*>[A,Z]\n*>A\n4c\n*-\n")
    assert "c.krn:2" in workspace.snakemake("--until", "chroma", fails=True)


@pytest.mark.parametrize(
    ("option", "command"), [("--summary", "status"), ("--delete-all-output", "clean --all")]
)
def test_options_that_cannot_work_name_the_command(built, option, command):
    assert f"`suppmapp {command}`" in built.snakemake(option, fails=True)


def test_the_linter_has_no_remark(built_once):
    assert "in a good condition" in built_once.snakemake("--lint")
