"""Bad input, bad config and accidents get a clear message and lose nothing."""

import csv
import os
import resource
import signal
import subprocess
import time

import pytest
from filelock import FileLock
from workspaces import ROOT, score

from suppmapp import InputError
from suppmapp.pipeline.workspace.config import Config, read_config_file


@pytest.mark.slow
def test_unreadable_files_are_all_named_after_the_others_are_built(workspace):
    workspace.configure(methods=["mapp"])
    for seed in range(2):
        workspace.write(f"data/mine/good{seed}.krn", score(seed))
    workspace.write("data/mine/bad.krn", "**kern\n*>[A,Z]\n*>A\n4c\n*-\n")
    workspace.write("data/mine/worse.mid", "not MIDI")
    said = workspace.snakemake(fails=True)
    assert "data/mine/bad.krn:2" in said
    assert "data/mine/worse.mid" in said
    assert len(workspace.contents("results/mine/mapp")) == 2
    assert not (workspace / "results/mine/neighbours.csv").exists()

    workspace.configure(skip_unreadable=True)
    rewritten = workspace.rewritten_by("snakemake")
    assert not any("good" in name for name in rewritten)
    with (workspace / "results/mine/inventory.csv").open() as lines:
        assert [row["piece"] for row in csv.DictReader(lines) if row["problem"]] == [
            "bad.krn",
            "worse.mid",
        ]
    assert "worse.mid" in (workspace / "results/mine/report.html").read_text()
    assert "Nothing to be done" in workspace.snakemake()

    workspace.write("data/mine/good0.krn", "**kern\n*>[A,Z]\n*>A\n4c\n*-\n")
    workspace.write("data/mine/bad.krn", score(5))
    workspace.snakemake()
    workspace.assert_as_from_scratch()


@pytest.mark.slow
def test_a_killed_run_is_finished_by_the_next(workspace):
    for seed in range(60):
        workspace.write(f"data/many/{seed}.krn", score(seed))
    workspace.configure(methods=["mapp"], shingles=[6, 12])
    with subprocess.Popen(
        ["snakemake"],
        cwd=workspace.folder,
        env=workspace.environment,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as run:
        while not any(workspace.folder.glob("results/many/sdm/*/*.npz")):
            assert run.poll() is None
            time.sleep(0.01)
        os.killpg(run.pid, signal.SIGKILL)
    assert not (workspace / "results/many/neighbours.csv").exists()
    workspace.write("results/many/sdm/0123.suppmapp-partial", "half")
    finished = {name for name in workspace.contents() if "/chroma/" in name and ".npz" in name}
    assert finished
    assert not finished & workspace.rewritten_by("snakemake")
    workspace.assert_as_from_scratch()


def test_a_second_run_is_refused(built):
    built.write("data/studies/c.krn", score(7))
    before = built.stamps()
    with FileLock(built / ".suppmapp/lock"):
        assert "another run is using this workspace" in built.snakemake(fails=True)
    assert built.stamps() == before


def test_a_disk_that_takes_no_more_loses_nothing(built):
    built.configure(mapp={"resolution": 1000})
    before = built.contents()

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    said = built.snakemake(fails=True, preexec_fn=limit_file_size)
    assert ".npz: File too large" in said
    assert built.contents() == before


@pytest.mark.parametrize(
    ("prepare", "message"),
    [
        (lambda w: w.configure(shingle=[6]), "shingle: unknown key; did you mean `shingles`?"),
        (lambda w: w.configure(methods=["map"]), "methods: must be one of alignment, "),
        (lambda w: w.write("config.yaml", "methods: [mapp\n"), "config.yaml:2"),
        (lambda w: w.write("data/mine/pieces.csv", "file\nnone.krn\n"), "pieces.csv:2"),
        (lambda w: w.write("data/loose.krn", score(0)), "put this in a collection"),
        (lambda w: w.write("data/mine.dvc", "outs: []"), "run `dvc pull`"),
        (lambda w: w.configure(collections={"typo": {}}), "'typo', which is not in data/"),
    ],
)
def test_mistakes_stop_the_run_before_any_work(workspace, prepare, message):
    prepare(workspace)
    assert message in workspace.snakemake(fails=True)
    assert not (workspace / "results").exists()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"thresholds": [0.01, 5]}, "thresholds: Input should be less than 1"),
        ({"shingles": []}, "shingles"),
        ({"mapp": {"time_widht": 1}}, "mapp.time_widht: unknown key; did you mean `time_width`"),
        ({"mapp": {"resolution": 0}}, "mapp: resolution must be"),
        ({"collections": {"a": {"neighbours": 0}}}, "collections.a.neighbours"),
    ],
)
def test_config_errors_name_the_key(values, message):
    with pytest.raises(InputError, match=message):
        Config(values)


def test_a_key_given_twice_is_refused(tmp_path):
    (tmp_path / "config.yaml").write_text("shingles: [6]\nmethods: mapp\nshingles: [12]\n")
    with pytest.raises(InputError, match=r"config\.yaml:3: `shingles` is given twice"):
        read_config_file(str(tmp_path / "config.yaml"))


def test_the_shipped_config_lists_every_default():
    shipped, default = read_config_file(str(ROOT / "config.yaml")), Config({})
    common = default.common.model_dump(mode="json", exclude={"own"})
    assert shipped == common | default.run.model_dump(mode="json")


def test_the_command_line_beats_a_collection_which_beats_the_top_level():
    values = {"mapp": {"resolution": 50}, "collections": {"a": {"shingles": 6, "neighbours": 3}}}
    settings = Config(values, {"neighbours": "7", "mapp": {"centre": "start"}}).of("a")
    assert (settings.shingles, settings.neighbours) == ((6,), 7)
    assert (settings.mapp.resolution, settings.mapp.centre) == (50, "start")
