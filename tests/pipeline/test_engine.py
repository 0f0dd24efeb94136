"""The engine by itself, on tasks that have nothing to do with music."""

import ast
import io
import shutil
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from workspaces import ROOT

from suppmapp import InputError, spreadsheets
from suppmapp.pipeline.engine import arrays, keys, zips
from suppmapp.pipeline.engine import ledger as ledger_module
from suppmapp.pipeline.engine.ledger import Ledger
from suppmapp.pipeline.engine.schedule import Planner, why_stale
from suppmapp.pipeline.engine.store import store
from suppmapp.pipeline.engine.task import Function, Many, Recipe, Task, detached
from suppmapp.pipeline.engine.worker import compute


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def task(rule, item="", *inputs, key="k", files=(), call="numpy:negative", **parameters):
    about = {"format": 2, "stage": rule, "parameters": parameters, "code": "", "versions": {}}
    recipe = Recipe(rule, Function(call), parameters, files, about, key)
    path = f"out/provenance/{rule}.json" if files else f"out/{rule}/{item}.npz"
    return Task(recipe, path, key, dict(enumerate(inputs)), item=item)


def test_only_stale_tasks_are_planned_and_inputs_come_first():
    first = task("first", "x", call="numpy:eye", N=2)
    second = task("second", "x", first)
    assert Planner(Ledger()).stale([second]) == [first, second]
    for one in (first, second):
        store(one, compute(one))
    assert arrays.load(second.path).tolist() == [[-1, 0], [0, -1]]
    assert Planner(Ledger()).stale([second]) == []
    changed = task("first", "x", key="other", N=3)
    assert Planner(Ledger()).stale([changed]) == [changed]
    assert why_stale(changed) == "parameters changed"


@given(st.integers(1, 60), st.integers(1, 4), st.integers(1, 20))
def test_shards_hold_each_task_once_and_wait_for_no_other_shard(items, cores, per_job):
    seconds = [task("second", str(n), task("first", str(n))) for n in range(items)]
    planner = Planner(Ledger())
    stale = planner.stale([task("all", "", Many(seconds))])
    jobs = planner.schedule(stale, run="r", cores=cores, per_job=per_job)
    assert sorted(one.path for job in jobs for one in job.tasks) == sorted(t.path for t in stale)
    assert max(len(job.tasks) for job in jobs) <= per_job
    assert all(len(job.after) == 1 for job in jobs if job.rule == "second")
    assert [job.rule for job in planner.last_jobs()] == ["all"]


def test_files_are_replaced_dropped_or_rescued_but_never_taken():
    several = task("t", files=("a.txt", "more/*"))
    store(several, {"a.txt": "1", "more/b": "1", "more/c": "1"})
    Path("out/a.txt").write_text("edited")
    Path("out/more/d").write_text("mine")
    with pytest.raises(InputError, match="more/d: was not written by the workflow"):
        store(several, {"a.txt": "2", "more/d": "2"})
    store(several, {"a.txt": "2", "more/b": "2"})
    found = {str(path): path.read_text() for path in Path().rglob("*") if path.is_file()}
    del found[several.path]
    expected = {"out/a.txt": "2", "out/more/b": "2", "out/more/d": "mine"}
    assert found == expected | {"rescued/a.txt": "edited"}


def test_a_listed_array_file_is_not_taken_for_an_artifact():
    """Its hash is remembered too, and as a key it would have the file removed as out of date."""
    ledger = Ledger()
    store(made := task("t", files=("means.npz",)), b"arrays", ledger)
    assert ledger.is_fresh(made)
    assert ledger.stored_key("out/means.npz") == ""


def test_a_remembered_file_is_not_read_again_until_it_changes(monkeypatch):
    made, first = task("t", files=("a.txt", "b.txt")), Ledger()
    store(made, {"a.txt": "1", "b.txt": "1"}, first)
    Path("out/b.txt").write_text("mine")
    read = []
    monkeypatch.setattr(ledger_module, "file_digest", lambda path: read.append(path) or "other")
    store(made, {"a.txt": "2", "b.txt": "2"}, Ledger(first.about_files_of(made)))
    assert read == ["out/b.txt"]
    assert [path.read_text() for path in Path("rescued").iterdir()] == ["mine"]


@given(st.lists(st.text("=+-@'\"a1 ,\n", min_size=1) | st.sampled_from(["NA", "007"]), min_size=1))
def test_text_survives_a_table_and_is_no_formula(words):
    Path("t.csv").write_text(spreadsheets.to_csv(pd.DataFrame({"piece": words, "x": np.pi})))
    assert spreadsheets.read_csv("t.csv").piece.tolist() == words
    assert spreadsheets.text_columns("t.csv", ["x", "piece"]) == [["3.141593"] * len(words), words]
    raw = pd.read_csv("t.csv", dtype=str, keep_default_na=False).piece
    assert not raw.str.startswith(("=", "+", "-", "@")).any()


@given(st.lists(st.tuples(st.floats(), st.integers(-9, 9), st.none() | st.text('a,"\n é'))))
def test_tables_are_written_as_pandas_would(rows):
    table = pd.DataFrame(rows, columns=["x", "n, m", "word"]).assign(x=lambda t: t.x + 0.0)
    expected = table.to_csv(index=False, lineterminator="\n", float_format="%.7g")
    assert spreadsheets.to_csv(table) == expected
    cells = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    groups = [(row[:1], [spreadsheets.line(row[1:])]) for row in cells]
    assert spreadsheets.from_lines(table.columns, groups) == expected


@pytest.mark.parametrize(
    ("file", "old", "new", "changes"),
    [
        ("reading/read.py", '"""Read any supported file."""', '"""Other."""\n# More.', False),
        ("reading/formats.py", '".jazz":', '".new": "suppmapp.reading.chords", ".jazz":', False),
        ("reading/notation/abc/tunes.py", "\nimport ", "\nX = 1\nimport ", False),
        ("reading/notation/__init__.py", '"""\n', '"""\nX = 1\n', True),
        ("reading/notation/musicxml/signs.py", "\nfrom ", "\nX = 1\nfrom ", True),
    ],
)
def test_the_key_of_musicxml_follows_behaviour(monkeypatch, file, old, new, changes):
    shutil.copytree(ROOT / "src", "src", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(keys, "_SOURCES", "src")

    def key():
        read, reader = "suppmapp.reading.read:read", "suppmapp.reading.notation.musicxml.score"
        return keys.Recipes(Ledger()).get("chroma", Function(read), {}, code=reader).key

    before, path = key(), Path("src/suppmapp", file)
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))
    assert (key() != before) == changes


def test_a_data_file_that_code_names_counts_in_its_key():
    Path("methods").mkdir()
    Path("methods/mine.py").write_text("open('methods/weights.txt')")
    found = set()
    for weights in "121":
        Path("methods/weights.txt").write_text(weights)
        recipes = keys.Recipes(Ledger())
        found.add(recipes.get("x", Function("numpy:eye"), {}, code="methods/mine.py").key)
    assert len(found) == 2


def test_the_engine_imports_no_music_and_one_file_imports_snakemake():
    plain = {"suppmapp.errors", "suppmapp.batch", "suppmapp.spreadsheets"}
    for path in (ROOT / "src/suppmapp").rglob("*.py"):
        nodes = ast.walk(ast.parse(path.read_text()))
        modules = {node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)}
        if path.name != "snakemake.py":
            assert not any(name.startswith("snakemake") for name in modules), path
        if path.parent.name == "engine":
            ours = {name for name in modules if name.startswith("suppmapp")}
            assert all(".engine" in name for name in ours - plain), path


@given(st.dictionaries(st.text("ab.", min_size=1), st.binary() | st.just(b"x" * 5000)), st.binary())
def test_zip_archives_are_those_of_the_standard_library(members, comment):
    comment = comment.hex().encode()
    packed = b"".join(zips.packed(members.items(), comment))
    with zipfile.ZipFile(io.BytesIO(packed)) as ours:
        assert {name: ours.read(name) for name in ours.namelist()} == members
        assert ours.comment == comment
    with zipfile.ZipFile(theirs := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    assert zips.unpacked(theirs.getvalue()) == (members, b"")
    assert zips.unpacked(packed) == (members, comment)


def test_any_damaged_byte_of_a_result_is_noticed_or_harmless():
    made = task("first", "x", call="numpy:eye", N=20)
    store(made, compute(made))
    whole = Path(made.path).read_bytes()
    for place in range(len(whole)):
        Path(made.path).write_bytes(whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :])
        with suppress(InputError):  # as from a newer release
            if Ledger().is_fresh(made):
                assert (np.load(made.path)["first"] == np.eye(20)).all(), place
                if place < whole.index(b'{"format"'):
                    assert (arrays.load(made.path) == np.eye(20)).all(), place


def test_a_function_over_all_items_gets_values_and_repeats_only_what_changed():
    def run(*sizes):
        firsts = [task("first", str(n), key=str(n), call="numpy:ones", shape=n) for n in sizes]
        whole = task("all", "all", Many([*firsts, None]), call=f"{__name__}:summed")
        whole.item = ""
        for one in (*firsts, whole):
            store(one, compute(*detached([one])))
        return {name: one.tolist() for name, one in arrays.load(whole.path).items()}

    assert run(1, 2) == {"sums": [1, 2, 0], "described": 3, "before": []}
    assert run(2, 3) == {"sums": [2, 3, 0], "described": 1, "before": [1, 2, 0]}


def summed(values, *, earlier):
    calls = []
    sums = values.each(lambda one: calls.append(1) or (0 if one is None else one.sum()))
    return {"sums": sums, "described": len(calls), "before": earlier["sums"] if earlier else []}
