"""Printing. Users' text is stripped of anything that a terminal would obey."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from suppmapp.errors import InputError


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def say(*lines: str) -> None:
    print("\n".join(map(printable, lines)))


def say_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def say_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    cells = [header, *([printable(str(cell)) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    say(*("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells))


def check_output(path: Path, start: bytes, what: str) -> None:
    """Refuse to write over a file, such as a table of features, unless it has this `start`."""
    if not path.parent.is_dir():
        raise InputError("no such folder", path.parent)
    if path.is_file() and path.stat().st_size and not re.match(start, path.read_bytes()):
        raise InputError(f"is there already, and is not {what}; choose another name", path)


@contextmanager
def working(doing: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """Show a bar and the time spent, in a terminal only. Yield what counts one of `total` done."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        *([progress.MofNCompleteColumn()] if total else []),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        yield partial(bar.advance, bar.add_task(printable(doing), total=total))
