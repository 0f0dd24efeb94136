"""The manual's examples run as printed."""

import re
import shutil
import sysconfig

import matplotlib
import numpy as np
import pytest
import soundfile
from music21 import corpus
from workspaces import ROOT, Workspace

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]

# Tests in tests/pipeline follow these pages from top to bottom.
RUN_ELSEWHERE = "versioning.md", "own-methods.md"
NOT_RUN_HERE = {
    "make test": "runs these tests",
    "source .venv": "the tests' environment is active",
    "pip install": "changes that environment",
    "snakemake paper": "downloads; test_paper.py runs it against a mirror",
    "snakemake --workflow-profile profiles/slurm": "needs SLURM",
    "python -m benchmarks": "takes hours, on other people's data",
    "make bench": "the same",
}
# Some of what each page's commands must print, and the files that they must write.
RESULTS = {
    "README.md": (
        r"mine: 3 pieces, 2 of them in 1 group.* version\n.*bars \d",
        "results/mine/report.html",
    ),
    "docs/README.md": (
        r"not versions.* version\n",
        "mazurka.pdf",
        "found.csv",
        "results/mine/distances/pitches.npz",
    ),
    "docs/archive.md": (r"new/a.krn +chopin-op6-2-played .*? version\n", "answers.csv"),
    "docs/command.md": (
        r"not versions.*\n1 +chopin-op6-2-played .*? version\n",
        "mazurka.pdf",
        "pair.png",
    ),
}


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    workspace = Workspace.bare(tmp_path_factory.mktemp("demo"))
    assert "demo: 20 pieces, 20 of them in 10 groups" in workspace.snakemake()
    shutil.copy(corpus.getWork("chopin/mazurka06-2"), workspace / "mazurka.krn")
    shutil.copy(corpus.getWork("joplin/maple_leaf_rag"), workspace / "rag.mxl")
    shutil.copy(ROOT / "Makefile", workspace.folder)
    for folder in ("data", "my-music", "new"):
        (workspace / folder).mkdir(exist_ok=True)
    for name in ("my-music/a.krn", "my-music/b.krn", "my-music/c.mxl", "new/a.krn"):
        shutil.copy(
            workspace / ("rag.mxl" if name.endswith("mxl") else "mazurka.krn"), workspace / name
        )
    workspace.write("reels.abc", "X:11\nK:C\nCDEF|\n\nX:12\nK:G\nGABc|\n")
    workspace.write("take1.beats.txt", "0.5\n1.0\n1.5\n2.0\n")
    soundfile.write(workspace / "take1.mp3", np.sin(np.arange(66_150) / 8) / 2, 22_050)
    return workspace


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [one for one in PAGES if blocks(one, "python")], ids=lambda p: p.name
)
def test_python_examples(page, demo, monkeypatch):
    monkeypatch.chdir(demo.folder)
    matplotlib.use("Agg")
    exec("\n".join(blocks(page, "python")), {})


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def runnable(lines):
    return [line for line in lines if not line.startswith(tuple(NOT_RUN_HERE))]


@pytest.fixture
def copy_of_demo(demo, tmp_path):
    workspace = Workspace(shutil.copytree(demo.folder, tmp_path / "workspace"))
    scripts = sysconfig.get_path("scripts")
    workspace.environment = workspace.environment | {"MAKEFLAGS": f"BIN={scripts} READY="}
    return workspace


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [one for one in PAGES if blocks(one, "sh") and one.name not in RUN_ELSEWHERE],
    ids=name_of,
)
def test_commands(page, copy_of_demo):
    text = page.read_text("utf-8")
    for name, code in re.findall(r"Save this as\s`(.*?)`:\n\n```py\n(.*?)```", text, re.DOTALL):
        copy_of_demo.write(name, code)
    script = "\n".join(runnable("".join(blocks(page, "sh")).splitlines()))
    said = copy_of_demo.run("bash", "-euc", script)
    printed, *files = RESULTS.get(name_of(page), ("",))
    assert re.search(printed, said, re.DOTALL), said
    assert all((copy_of_demo / name).stat().st_size for name in files)


@pytest.mark.slow
def test_snakemake_commands_in_sentences_and_tables(copy_of_demo):
    shutil.copytree(copy_of_demo / "my-music", copy_of_demo / "data/mine")
    text = " ".join(page.read_text("utf-8") for page in PAGES)
    commands = runnable(dict.fromkeys(re.findall(r"`(snakemake [^`]*)`", text)))
    wanted = "results/mine/mapp/s6-t0.01/a.krn.npz"
    copy_of_demo.run("bash", "-euc", "\n".join(commands).replace("PATH", wanted))
    assert (copy_of_demo / wanted).exists()


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_no_command_hides_in_a_block_that_is_not_run(page):
    lines = runnable("".join(blocks(page, "text")).splitlines())
    assert [line for line in lines if re.match(r"(suppmapp|snakemake|dvc|git|make) ", line)] == []


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings
            ]
