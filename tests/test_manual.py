"""The manual's examples run as printed."""

import re
import shutil
import sysconfig
from itertools import product

import matplotlib
import numpy as np
import pytest
import soundfile
from music21 import corpus
from pages import STEADY, UNEVEN, add_performance
from typer.main import get_command
from workspaces import ROOT, Workspace

from suppmapp.cli.app import app

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)

# test_sharing.py follows this page from top to bottom.
RUN_ELSEWHERE = "versioning.md"

# A line or a quotation is a command if it starts with one of these programs, or with a script.
COMMAND = re.compile(
    r"(suppmapp|snakemake|dvc|git|make|python3?|pip|uv|pytest|ruff|mypy|source|kill|cd|cp|rm)( |$)"
    r"|(\./|\.ci/|\.venv/bin/|tools/)\w"
)
# Every command is run, unless it starts with one of these.
NOT_RUN_HERE = {
    ".ci/run": "runs these tests",
    "make test": "the same",
    "make lint": ".ci/run runs it",
    "make lock": "needs the package index",
    "tools/vendor.sh": "the same",
    "source .venv": "the tests' environment is active",
    "pip install": "changes that environment; test_sharing.py installs a copy",
    "kill -9": "needs a run to stop; test_failures.py kills one",
    "snakemake paper": "downloads; test_paper.py runs it against a mirror",
    "snakemake --workflow-profile profiles/slurm": "needs SLURM",
    "make bench": "takes many minutes, on other people's collections",
    "python -m benchmarks.archive": "the same",
    "python -m benchmarks.hidden": "the same",
    "python -m benchmarks.form": "the same",
    "python -m benchmarks.signatures": "the same",
    "python -m benchmarks.qmax_peer": "needs Essentia",
}
# What a reader would put for each word in capitals. A command is run once for each of several.
STAND_INS = {
    "A": ["steady.mid"],
    "B": ["uneven.mid"],
    "COLLECTION...": ["data/mine"],
    "COLLECTIONS_DIR": ["../collections"],
    "COMMAND": [one.name or one.callback.__name__ for one in app.registered_commands],
    "DIR": ["../another"],
    "OUT.csv": ["out.csv"],
    "PATH": ["results/mine/neighbours.csv"],
    "WORKSPACE": ["../another"],
}
# The arguments of commands that a sentence names without them.
LEFT_OUT = {
    "suppmapp": "--help",
    "suppmapp show": "mazurka.krn",
    "python -m benchmarks.accuracy": "WORKSPACE COLLECTION...",
    "python -m benchmarks.readers.kern": "mazurka.krn",
}
# Every command must succeed. These must also pass a check in the shell; `said` is their output.
CHECKS = {
    "dvc checkout": "grep -q mine results/mine/report.html",
    "dvc push": "grep -q 'up to date' said",
    "dvc repro": "grep -q mine results/mine/report.html",
    "python -m benchmarks.readers.kern": "grep -q identical said",
    "python docs/draw.py": "grep -q hierarchies docs/images/rules.svg",
    "snakemake": "grep -q mine results/mine/report.html",
    "snakemake --rulegraph": "grep -q digraph said",
    "snakemake results/mine/mapp/s6-t0.01/a.krn.npz": "test -s results/mine/mapp/s6-t0.01/a.krn.*",
    "suppmapp COMMAND --help": "grep -q Usage said",
    "suppmapp clean": "test ! -e results/mine/mapp/s6-t0.02 -a -e results/mine/mapp/s12-t0.05",
    "suppmapp clean --all": "test ! -e results/mine/mapp -a -s data/mine/a.krn",
    "suppmapp compare A B --time-map OUT.csv": "test -s out.csv",
    "suppmapp init DIR": "test -s ../another/Snakefile",
    "suppmapp share": "grep -q mine results/mine/report.html && git diff --exit-code",
    "suppmapp status": "grep -q report said",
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
    "docs/own-methods.md": ("", "results/demo/distances/steps@lag=4.npz"),
    "docs/command.md": (
        r"not versions.*\n1 +chopin-op6-2-played .*? version\n",
        "mazurka.pdf",
        "pair.png",
    ),
}


def blocks(page, language):
    """`language` is a pattern."""
    found = FENCED.findall(page.read_text("utf-8"))
    return [code for name, code in found if re.fullmatch(language, name)]


def quoted_commands(text):
    """The commands in sentences and tables."""
    quoted = (" ".join(one.split()) for one in re.findall(r"`([^`]+)`", FENCED.sub("", text)))
    return [one.replace(r"\|", "|") for one in quoted if COMMAND.match(one)]


def as_typed(command):
    """Each way to type a command, with files in place of the words in capitals."""
    words = f"{command} {LEFT_OUT.get(command, '')}".split()
    is_open = re.compile(r"(?!HEAD)[A-Z_]+(\.[a-z]+|\.\.\.)?").fullmatch
    choices = (STAND_INS[word] if is_open(word) else [word] for word in words)
    return [" ".join(chosen) for chosen in product(*choices)]


def runnable(lines):
    return [line for line in lines if not line.startswith(tuple(NOT_RUN_HERE))]


QUOTED = sorted({one for page in PAGES for one in quoted_commands(page.read_text("utf-8"))})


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


@pytest.fixture
def copy_of_demo(demo, tmp_path):
    workspace = Workspace(shutil.copytree(demo.folder, tmp_path / "workspace"))
    scripts = sysconfig.get_path("scripts")
    workspace.environment = workspace.environment | {"MAKEFLAGS": f"BIN={scripts} READY="}
    return workspace


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [one for one in PAGES if blocks(one, "sh") and one.name != RUN_ELSEWHERE],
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


@pytest.fixture(scope="module")
def in_use(demo, tmp_path_factory):
    """Holds a workspace that was shared with a spare setting, and has since lost its report."""
    home = Workspace(tmp_path_factory.mktemp("in-use"))
    home.add_studies()
    shutil.move(home / "data/studies", home / "collections/mazurkas")
    home.run("suppmapp", "init", "study")
    study = Workspace(home / "study")
    for name in ("my-music", "data/mine"):
        shutil.copytree(demo / "my-music", study / name)
    for name in ("mazurka.krn", "rag.mxl"):
        shutil.copy(demo / name, study.folder)
    add_performance(study.folder, "steady", STEADY)
    add_performance(study.folder, "uneven", UNEVEN)
    study.write("docs/draw.py", (ROOT / "docs/draw.py").read_text("utf-8"))
    (study / "docs/images").mkdir()
    (study / "benchmarks").symlink_to(ROOT / "benchmarks")
    study.run("dvc", "remote", "add", "-d", "storage", "../storage")
    study.snakemake("results/mine/mapp/s6-t0.02/a.krn.npz")
    study.run("suppmapp", "share")
    (study / "results/mine/report.html").unlink()
    return home


@pytest.mark.slow
@pytest.mark.parametrize("command", runnable(QUOTED))
def test_commands_in_sentences_and_tables(command, in_use, tmp_path):
    if "draw.py" in command and not shutil.which("dot"):
        pytest.skip("needs Graphviz")
    study = Workspace(shutil.copytree(in_use.folder, tmp_path / "home", symlinks=True) / "study")
    for line in as_typed(command):
        study.write("said", study.run("bash", "-euo", "pipefail", "-c", line, input="y\n"))
        study.run("bash", "-c", f"{CHECKS.get(command, 'true')} || ! cat said")


@pytest.mark.slow
@pytest.mark.parametrize("start", [one for one in NOT_RUN_HERE if re.match("make|python", one)])
def test_what_is_not_run_can_start(start):
    Workspace(ROOT).run(*start.split(), "--dry-run" if start.startswith("make") else "--help")


def test_commands_are_told_from_other_quotations():
    text = (
        "Run `dvc\npush` or `.ci/run`, but not `suppmapp.load`, `makes` or `git_log`.\n"
        "```py\n`make nothing`\n```\n| `suppmapp compare A B \\| head` |"
    )
    assert quoted_commands(text) == ["dvc push", ".ci/run", "suppmapp compare A B | head"]
    assert as_typed("suppmapp compare A B") == ["suppmapp compare steady.mid uneven.mid"]
    assert "suppmapp clean --help" in as_typed("suppmapp COMMAND --help")


def test_the_lists_of_commands_fit_the_manual():
    """A new word in capitals needs a stand-in, and a command that has left needs no entry."""
    assert all(map(as_typed, runnable(QUOTED)))
    lines = [line for page in PAGES for line in "".join(blocks(page, ".*")).splitlines()]
    assert {*LEFT_OUT, *CHECKS} - {*QUOTED} == set()
    for start in NOT_RUN_HERE:
        assert any(one.startswith(start) for one in [*QUOTED, *lines]), start


@pytest.mark.parametrize("command", [one for one in QUOTED if one.startswith("suppmapp ")])
def test_a_quoted_command_has_its_arguments(command):
    """The slow tests would say so too, ten minutes later."""
    for _, name, *words in map(str.split, as_typed(command)):
        if not name.startswith("-") and "--help" not in words:
            parameters = get_command(app).commands[name].params
            assert len(words) >= sum(one.required for one in parameters)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_no_command_hides_in_a_block_that_is_not_run(page):
    lines = "".join(blocks(page, "(?!sh$|python$).*")).splitlines()
    assert list(filter(COMMAND.match, runnable(line.lstrip("$ ") for line in lines))) == []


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
