"""The commands and their options. Each imports what it needs as it runs, so help is quick."""

import atexit
import gc
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from suppmapp.cli.terminal import printable, say, working
from suppmapp.errors import SuppmappError

if TYPE_CHECKING:
    from suppmapp.piece import Piece

app = typer.Typer(
    help="Find how pieces of music repeat themselves. For whole collections, run `snakemake`.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


class Repeats(StrEnum):
    PLAY = "play"
    SKIP = "skip"


File = Annotated[
    Path, typer.Argument(help="A score, lead sheet, MIDI file, chord list, table or recording.")
]
RepeatsOption = Annotated[Repeats, typer.Option(help="What to do at the repeat signs of a score.")]
Beats = Annotated[Path | None, typer.Option(help="A file of beat times, in seconds.")]
Tune = Annotated[str | None, typer.Option(help="The X: number of a tune in an ABC file.")]
Shingle = Annotated[
    int | None, typer.Option(min=1, help="Steps compared at once, for the hierarchy.")
]
Threshold = Annotated[
    float | None, typer.Option(help="The largest cosine distance that is a match.")
]
Picture = Annotated[Path | None, typer.Option(help="Also draw it, to a .svg, .pdf or .png file.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]


def _read(file: Path, **options: Any) -> "Piece":
    from suppmapp.pipeline.workspace.config import settings_for
    from suppmapp.reading.read import read

    with working(f"Reading {file.name}"):
        return read(file, options=settings_for(file).reading, **options)


def _setting(file: Path, shingle: int | None, threshold: float | None) -> dict[str, Any]:
    """Inside a workspace, what is not given comes from its config."""
    from suppmapp.pipeline.workspace.config import settings_for

    usual = settings_for(file).main_setting
    return {
        "shingle": shingle or usual[0],
        "threshold": usual[1] if threshold is None else threshold,
    }


@app.command()
def show(
    file: File,
    repeats: RepeatsOption = Repeats.PLAY,
    beats: Beats = None,
    tune: Tune = None,
    figure: Picture = None,
    export: Annotated[
        list[Path] | None,
        typer.Option(help="Also write it, to a .jams or .lab file or a marked copy of the score."),
    ] = None,
    level: Annotated[str, typer.Option(help="For a .lab file: top, coarse or fine.")] = "coarse",
    shingle: Shingle = None,
    threshold: Threshold = None,
    as_json: Json = False,
) -> None:
    """Print the form of a piece, and draw its repeats."""
    from suppmapp.cli.show import show_piece

    piece = _read(file, repeats=repeats.value, beats=beats, tune=tune)
    setting = _setting(file, shingle, threshold)
    show_piece(piece, file, figure, as_json, exports=export or (), level=level, **setting)


@app.command()
def compare(
    first: File,
    second: File,
    repeats: RepeatsOption = Repeats.PLAY,
    second_repeats: Annotated[
        Repeats | None, typer.Option(help="The same for the second file, if it differs.")
    ] = None,
    figure: Picture = None,
    time_map: Annotated[
        Path | None,
        typer.Option(help="Write which moment is which, as a CSV layer for Sonic Visualiser."),
    ] = None,
    shingle: Shingle = None,
    threshold: Threshold = None,
    as_json: Json = False,
) -> None:
    """Say whether two pieces are versions, or one lies in the other, and what corresponds."""
    from suppmapp.cli.compare import compare_pieces
    from suppmapp.pipeline.workspace.config import settings_for

    pieces = (
        _read(first, repeats=repeats.value),
        _read(second, repeats=(second_repeats or repeats).value),
    )
    names = first.name, second.name
    options = settings_for(first).alignment
    setting = _setting(first, shingle, threshold)
    compare_pieces(pieces, names, figure, as_json, options, layer=time_map, **setting)


@app.command()
def query(
    files: Annotated[list[Path], typer.Argument(help="Files of music, or folders of them.")],
    collection: Annotated[
        str | None, typer.Option(help="Its name; needed only if the workspace has several.")
    ] = None,
    method: Annotated[
        str | None, typer.Option(help="[default: the first that is built, such as alignment]")
    ] = None,
    count: Annotated[int, typer.Option(min=1, help="How many neighbours to list.")] = 10,
    repeats: RepeatsOption = Repeats.PLAY,
    beats: Beats = None,
    tune: Tune = None,
    as_json: Json = False,
    csv: Annotated[Path | None, typer.Option(help="Also write all rows to this table.")] = None,
) -> None:
    """Say what each piece is, and where it lies, in a collection that is built here."""
    from suppmapp.cli.query import query_files
    from suppmapp.pipeline.workspace.opening import open_graph
    from suppmapp.pipeline.workspace.query import Built
    from suppmapp.reading.collection.entries import Entry

    if beats and (len(files) > 1 or files[0].is_dir()):
        raise typer.BadParameter(
            "is for one file; put NAME.beats beside each", param_hint="--beats"
        )
    asked = [Entry(str(one), one, repeats=repeats.value, beats=beats, tune=tune) for one in files]
    query_files(Built(open_graph(), collection, method), asked, count, as_json, csv)


@app.command()
def init(folder: Annotated[Path, typer.Argument(help="A new or an existing folder.")]) -> None:
    """Make a workspace, with the workflow, git and DVC set up."""
    from suppmapp.pipeline.workspace.init import init_workspace

    init_workspace(folder)
    say(
        f"The workspace is ready. Put a folder of music in {folder / 'data'}, "
        f"or none to see the demo, and run `snakemake` in {folder}."
    )


@app.command()
def status() -> None:
    """List the pieces and reports that are stale, and why."""
    from suppmapp.cli.status import stale_lines
    from suppmapp.pipeline.workspace.opening import open_graph

    say(*stale_lines(open_graph()) or ["Everything is up to date."])


@app.command()
def clean(
    everything: Annotated[bool, typer.Option("--all", help="The wanted results too.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Remove the results that config.yaml and data/ do not call for. It lists them, and asks."""
    from suppmapp.cli.clean import clean_results

    clean_results(everything=everything, ask=not yes)


@app.command()
def record() -> None:
    """Put the pieces and results under DVC as they are. `share` and `dvc repro` do this for you."""
    from suppmapp.pipeline.workspace.opening import open_graph
    from suppmapp.pipeline.workspace.record import record_workspace

    say(*record_workspace(open_graph()))


@app.command()
def share(
    message: Annotated[
        str, typer.Option("--message", "-m", help="The commit message.")
    ] = "Update the results",
    push: Annotated[bool, typer.Option(help="Push to the remotes, or only record.")] = True,
) -> None:
    """Bring the results up to date, commit them with their inputs, and push."""
    from suppmapp.pipeline.workspace import share as workspace

    say(*workspace.share(message, push=push))


def main() -> None:
    gc.set_threshold(200_000)  # at the default, collecting takes a fifth of the imports' time
    atexit.register(gc.freeze)  # and as much again on the way out
    try:
        app(prog_name="suppmapp")
    except SuppmappError as error:
        sys.exit("\n".join(map(printable, f"Error: {error}".split("\n"))))
    except OSError as error:
        sys.exit(printable(f"Error: {error.filename}: {error.strerror}"))
