"""Putting the pieces and results under DVC, and nothing else.

DVC publishes all that it sees in a folder, and deletes from it what a commit lacks. So it is given
only the workflow's own files and folders, and `.dvcignore` hides strays even in those.
"""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from suppmapp.errors import InputError, SuppmappError
from suppmapp.pipeline.graph import Graph
from suppmapp.pipeline.workspace.clean import our_results
from suppmapp.pipeline.workspace.collections import DATA
from suppmapp.pipeline.workspace.opening import lock
from suppmapp.pipeline.workspace.programs import git
from suppmapp.pipeline.workspace.upgrade import complete_ignore_files
from suppmapp.reading.formats import mfcc_source

_HEADING = "# `suppmapp record` writes the rest: what DVC may see in the workflow's folders."
_NAMED = 8


def record_workspace(graph: Graph) -> list[str]:
    """Update the `.dvc` files and add them to git. Return what was recorded, and what left out."""
    with lock():
        complete_ignore_files()
        said: list[str] = []
        outs: dict[str, list[str]] = {}  # by .dvc file
        kept: set[str] = set()
        for name in graph.present:
            folder, files = f"{DATA}/{name}", _files_of(graph, name)
            if how := _without_dvc(folder, files):
                said.append(f"{folder} is {how}.")
            else:
                outs[f"{folder}.dvc"] = [folder]
                said.append(f"{folder}: recorded {len(files):,} files of pieces and annotations.")
            kept |= files
        results = {
            file
            for path, key in our_results(graph.ledger)
            if key and not graph.is_absent(path)
            for file in graph.ledger.written_with(path)
        }
        said.append(f"results: recorded {len(results):,} files.")
        # The files of no collection, such as metrics.json, are outputs of the stage in dvc.yaml.
        outs["results.dvc"] = sorted({_out_of(one) for one in results if not _is_shared(one)})
        given = (str(one) for one in Path("methods").glob("*/*") if one.suffix in (".csv", ".npz"))
        outs["methods.dvc"] = sorted(set(given) - set(git("ls-files", "-z", "methods").split("\0")))
        kept |= results
        strays = sorted({*_files_under(DATA), *_files_under("results")} - kept)
        _hide(strays, kept, [one for paths in outs.values() for one in paths if os.path.isdir(one)])
        _commit(outs)
    own = re.compile(r"(data|results)/(\.dvcignore|\.git\w+|[^/]+\.dvc)")
    return said + left_out([one for one in strays if not own.fullmatch(one)])


def left_out(paths: list[str]) -> list[str]:
    in_git = set(git("ls-files", "-z").split("\0"))
    paths = [path for path in paths if path and path not in in_git]
    more = f" and {len(paths) - _NAMED:,} more" if len(paths) > _NAMED else ""
    return [f"Left out: {', '.join(paths[:_NAMED])}{more}."] if paths else []


def _files_of(graph: Graph, name: str) -> set[str]:
    sheets = [one for one in (DATA / name).iterdir() if one.name.lower() == "pieces.csv"]
    entries = graph.collection(name).entries
    used = (one for it in entries for one in (it.path, it.beats, it.segments, mfcc_source(it.path)))
    return {one.as_posix() for one in (*sheets, *used) if one}


def _without_dvc(folder: str, files: set[str]) -> str:
    """Have git record a collection that is a link, or that the user keeps there. Say which."""
    if link := next(filter(os.path.islink, (str(DATA), folder)), ""):
        if link == folder:
            Path(f"{folder}.dvc").unlink(missing_ok=True)
        git("rm", "-r", "--cached", "--force", "--ignore-unmatch", "--", link, f"{link}.dvc")
        git("add", "--force", "--", link)
        return "reached by a link, which is recorded without the files that it leads to"
    if (tracked := git("ls-files", "-z", "--", folder)) == f"{folder}\0":  # it was a link
        git("rm", "--cached", "--force", "--", folder)
    elif tracked:
        git("add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul", fed="\0".join(files))
        return "kept in git"
    for parent in {parent for file in files for parent in Path(file).parents}:
        if parent.is_symlink():
            raise InputError("DVC would leave out this linked folder; copy it in instead", parent)
    return ""


def _is_shared(result: str) -> bool:
    return result.count("/") == 1 or result.startswith("results/provenance/")


def _out_of(result: str) -> str:
    """Tables are outputs one by one, since users keep files beside them. The rest go by folder."""
    parts = result.split("/")
    return result if parts[2] == "provenance" else "/".join(parts[:3])


def _files_under(top: str | Path) -> Iterable[str]:
    walk = [] if os.path.islink(top) else os.walk(top)
    return (f"{parent}/{name}" for parent, _, names in walk for name in names)


def _hide(strays: list[str], kept: set[str], folders: list[str]) -> None:
    """Hide other kinds of file for good. Name the strays of our kinds only locally."""
    lines, named = [], dict[str, list[str]](data=[], results=[])
    for folder in folders:
        endings = {_ending(file) for file in kept if file.startswith(f"{folder}/")}
        at = f"/{_literal(folder)}/**"
        lines += [at, f"!{at}/", *(f"!{at}/*{_literal(ending)}" for ending in sorted(endings))]
        for stray in strays:
            if stray.startswith(f"{folder}/") and stray.endswith(tuple(endings)):
                top, _, below = stray.partition("/")
                named[top].append(f"/{_literal(below)}")
    own = Path(".dvcignore").read_text("utf-8").partition(_HEADING)[0].rstrip()
    Path(".dvcignore").write_text("\n".join([own, _HEADING, *lines, ""]), "utf-8")
    for top, patterns in named.items():
        local = Path(top, ".dvcignore")
        if local.exists() and not local.read_bytes().startswith(_HEADING.encode()):
            raise InputError("the workflow needs this name; move its lines to .dvcignore", local)
        local.unlink(missing_ok=True)
        if patterns:
            local.write_bytes(os.fsencode("\n".join([_HEADING, "/.dvcignore", *patterns, ""])))


def _ending(file: str) -> str:
    name = file.rpartition("/")[2]
    return name if name.lower() == "pieces.csv" or "." not in name else name[name.rindex(".") :]


def _literal(name: str) -> str:
    return re.sub(r"[][*?\\]| $", r"\\\g<0>", name).replace("\n", "?")


def _commit(outs: dict[str, list[str]]) -> None:
    from dvc.exceptions import DvcException  # DVC is slow to import
    from dvc.repo import Repo

    for file, paths in outs.items():
        stored: Any = yaml.safe_load(Path(file).read_bytes()) if os.path.exists(file) else {}
        known = {one["path"]: one for one in (stored or {}).get("outs", [])}
        names = [os.path.relpath(path, os.path.dirname(file) or ".") for path in paths]
        if not names:
            Path(file).unlink(missing_ok=True)
        elif names != [*known]:
            listed = [known.get(name, {"path": name, "hash": "md5"}) for name in names]
            Path(file).write_text(yaml.safe_dump({"outs": listed}, sort_keys=False))
    files = [file for file in outs if outs[file]]
    try:
        with Repo() as repo:
            if unseen := set(files) - {stage.relpath for stage in repo.index.stages}:
                raise InputError("is hidden by .gitignore, so DVC would not push it", min(unseen))
            for file in files:
                repo.commit(file, force=True, relink=False)
    except DvcException as error:
        raise SuppmappError(f"DVC could not record: {error}") from None
    git("add", "--force", "--", ".dvcignore", ".gitignore", *files)
