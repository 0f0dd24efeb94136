"""`suppmapp clean`"""

import posixpath
from collections import defaultdict

import typer

from suppmapp.cli.terminal import say
from suppmapp.pipeline.engine.files import remove
from suppmapp.pipeline.workspace.clean import unwanted
from suppmapp.pipeline.workspace.opening import lock, open_graph

_NAMED_IN_A_FOLDER = 3


def clean_results(*, everything: bool, ask: bool) -> None:
    graph = open_graph()
    with lock():
        files = unwanted(graph.ledger, () if everything else graph.everything(with_paper=True))
        if not files:
            say("There is nothing to remove.")
            return
        folders = defaultdict(list)
        for file in files:
            folders[posixpath.dirname(file)].append(file)
        for folder, held in folders.items():
            say(*(held if len(held) <= _NAMED_IN_A_FOLDER else [f"{folder}/: {len(held):,} files"]))
        if ask and not typer.confirm(f"Remove these {len(files):,} files?"):
            say("Nothing was removed.")
            return
        for file in files:
            remove(file)
        say(f"Removed {len(files):,} files.")
