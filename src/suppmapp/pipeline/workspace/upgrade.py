"""Keeping git and DVC away from what is not the workflow's, in workspaces of any age."""

import os
import re
from pathlib import Path

import yaml

from suppmapp.pipeline.engine.task import RESCUED, SCRATCH
from suppmapp.pipeline.template import TEMPLATE
from suppmapp.pipeline.workspace.programs import git

_IGNORED = {
    ".gitignore": (
        *(".snakemake/", f"{SCRATCH}/", "dvc_plots/", "/results", f"/{RESCUED}"),
        # DVC takes /data/* to match the folder itself, and then overlooks the .dvc files in it.
        *("/data/?*", "!/data/*.dvc", "!/data/.gitkeep", "/methods/*/*.csv", "/methods/*/*.npz"),
    ),
    ".dvcignore": ("__pycache__", ".DS_Store", "*.suppmapp-partial"),
}


def complete_ignore_files(folder: Path = Path()) -> None:
    for name, wanted in _IGNORED.items():
        with (folder / name).open("a+", encoding="utf-8", errors="surrogateescape") as file:
            file.seek(0)
            there = file.read().splitlines()
            if missing := [line for line in wanted if line not in there]:
                file.write("\n".join(["", *missing, ""]))


def upgrade(*, even_if_detached: bool = False) -> list[str]:
    """Mend a dvc.yaml of version 0.1, which gave DVC all of `data` and `results`."""
    path = Path("dvc.yaml")
    if not (path.is_file() and re.search(rb"(?m)^ *- results:\s*$", path.read_bytes())):
        return []
    # An old commit that is only being looked at must stay as it is, or git cannot leave it.
    is_visit = Path(".git").exists() and git("branch", "--show-current", check=False) == ""
    if is_visit and not (even_if_detached or "DVC_STAGE" in os.environ):
        return []
    from dvc.utils.serialize import modify_yaml  # it keeps users' comments, but is slow to import

    wanted = yaml.safe_load((TEMPLATE / path).read_bytes())["stages"]["snakemake"]
    with modify_yaml(path) as pipeline:
        stage = pipeline.get("stages", {}).get("snakemake", {"outs": []})
        others = [one for one in stage["outs"] if not isinstance(one, dict) or "results" not in one]
        if others == stage["outs"]:
            return []
        commands = stage["cmd"] if isinstance(stage["cmd"], list) else [stage["cmd"]]
        stage["cmd"], stage["outs"] = [*commands, *wanted["cmd"][1:]], wanted["outs"] + others
        stage["deps"] = [one for one in stage.get("deps", []) if one != "data"]
    complete_ignore_files()
    return ["dvc.yaml and .gitignore now keep DVC and git from your own files. Commit them."]
