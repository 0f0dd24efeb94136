"""`suppmapp query`"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from suppmapp.cli.terminal import check_output, say, say_json, say_table, working
from suppmapp.errors import InputError, LimitError, SuppmappError
from suppmapp.piece import Piece
from suppmapp.pipeline.workspace.query import Built
from suppmapp.reading.collection.entries import Entry, list_entries
from suppmapp.reading.read import read
from suppmapp.timeline import Span

# Searching this many pieces at once shares the cost of going through the index.
_BATCH = 16
_WORDS = {
    "version": "version",
    "excerpt": "excerpt, at",
    "contains": "lies in the query, at",
    "none": "",
}

Row = dict[str, Any]


class _Answer(NamedTuple):
    """A query's neighbours, or why it has none."""

    query: str
    rows: list[Row]
    error: str = ""


def query_files(
    built: Built, asked: list[Entry], count: int, as_json: bool, csv: Path | None
) -> None:
    """Answer for every file that can be read, and only then fail if any could not."""
    if csv:
        check_output(csv, b"query,rank,", "a table of queries")
    entries, answers = _entries(asked)
    entries = [one for one in entries if not csv or one.path.absolute() != csv.absolute()]
    is_single = entries == asked[:1] == asked
    search = _in_archive if built.method.name == "alignment" else _as_guests
    with working(f"Searching {built.name}", None if is_single else len(entries)) as advance:
        answers += search(built, entries, count, advance)
    errors = [answer.error for answer in answers if answer.error]
    if csv:
        _write_table(csv, answers)
    if is_single and errors:
        raise SuppmappError(errors[0])
    if as_json:
        queries = [_as_json(answer) for answer in answers]
        found = {"neighbours": queries[0]["neighbours"]} if is_single else {"queries": queries}
        say_json({"collection": built.name, "method": built.method.name} | found)
    elif is_single:
        _print_neighbours(built, answers[0].rows)
    else:
        _print_batch(built, answers)
    if errors:
        lead = f"{len(errors)} of {len(answers)} could not be searched for:"
        raise SuppmappError("\n  ".join([lead, *errors]))


def _entries(asked: list[Entry]) -> tuple[list[Entry], list[_Answer]]:
    """A folder is read as a collection is, with its sheet and its beats files."""
    entries, refused = [], []
    for given in asked:
        if not given.path.is_dir():
            entries.append(given)
            continue
        try:
            if not (listed := list_entries(given.path)):
                raise InputError("holds no supported file", given.path)
        except InputError as error:
            refused.append(_Answer(given.id, [], str(error)))
            continue
        for entry in listed:
            repeats = "skip" if "skip" in (given.repeats, entry.repeats) else "play"
            entries.append(replace(entry, id=f"{given.path / entry.id}", repeats=repeats))
    return entries, refused


def _in_archive(
    built: Built, entries: list[Entry], count: int, advance: Callable[[], None]
) -> Iterator[_Answer]:
    from suppmapp.versions.archive.rows import HIT_COLUMNS, hit_rows

    def described(row: Row, query: Piece, piece: int) -> Row:
        if row["start"] is None:
            return row
        if row["verdict"] == "contains":
            return row | {"where": query.words(row["query_start"], row["query_end"])}
        return row | {"where": times(piece).words(row["start"], row["end"])}

    with built.archive() as (archive, ids, piece_at):
        times = lru_cache(4096)(lambda place: piece_at(place).times())
        for first in range(0, len(entries), _BATCH):
            batch = entries[first : first + _BATCH]
            pieces = [_read(entry, built, advance) for entry in batch]
            found = iter(
                archive.search([one for one in pieces if isinstance(one, Piece)], count=count)
            )
            for entry, piece in zip(batch, pieces, strict=True):
                if isinstance(piece, str):
                    yield _Answer(entry.id, [], piece)
                    continue
                rows = hit_rows(entry.id, piece, hits := next(found), ids, times)
                named = (dict(zip(HIT_COLUMNS, row, strict=True)) for row in rows)
                listed = zip(named, hits, strict=False)
                yield _Answer(entry.id, [described(row, piece, hit.piece) for row, hit in listed])


def _as_guests(
    built: Built, entries: list[Entry], count: int, advance: Callable[[], None]
) -> Iterator[_Answer]:
    for entry in entries:
        if isinstance(error := _read(entry, built, advance), str):
            yield _Answer(entry.id, [], error)
            continue
        try:
            nearest = built.nearest(entry)[:count]
        except LimitError as refusal:
            yield _Answer(entry.id, [], f"{entry.path}: {refusal}")
            continue
        rows = [
            {"query": entry.id, "rank": rank, "piece": name, "distance": distance}
            | ({} if built.limit is None else _by_limit(distance, built.limit))
            for rank, (distance, name) in enumerate(nearest, 1)
        ]
        yield _Answer(entry.id, rows)


def _by_limit(distance: float, limit: float) -> Row:
    return {"verdict": "version" if distance <= limit else "none"}


def _read(entry: Entry, built: Built, advance: Callable[[], None]) -> Piece | str:
    """Return the piece, or why it cannot be read."""
    given: dict[str, Any] = {"repeats": entry.repeats, "beats": entry.beats, "tune": entry.tune}
    try:
        return read(entry.path, options=built.settings.reading, **given)
    except SuppmappError as error:
        return str(error)
    except Exception as error:  # a reader's bug must not cost the rest of a batch
        return f"{entry.path}: {type(error).__name__}: {error}"
    finally:
        advance()


def _write_table(path: Path, answers: list[_Answer]) -> None:
    from suppmapp.spreadsheets import to_csv  # pandas is slow to import
    from suppmapp.versions.archive.rows import HIT_COLUMNS
    from suppmapp.versions.archive.tables import hit_table

    rows = [
        tuple(row.get(column) for column in HIT_COLUMNS)
        for answer in answers
        if not answer.error
        for row in answer.rows or [{"query": answer.query, "verdict": "none"}]
    ]
    path.write_text(to_csv(hit_table(rows)), encoding="utf-8", errors="replace")


def _as_json(answer: _Answer) -> Row:
    neighbours = []
    for row in answer.rows:
        one = {"rank": row["rank"], "neighbour": row["piece"], "distance": row["distance"]}
        if "verdict" in row:
            one |= {"version": row["verdict"] == "version", "verdict": row["verdict"]}
        if "where" in row:
            one["transposition"] = row["transposition"]
            one["span"] = {name: row[name] for name in Span._fields}
            one["query_span"] = {name: row[f"query_{name}"] for name in Span._fields}
        neighbours.append(one)
    return {"query": answer.query, "neighbours": neighbours, "error": answer.error or None}


def _finding(row: Row) -> str:
    said = row.get("verdict", "none")
    return f"{_WORDS[said]} {row['where']}" if said in ("excerpt", "contains") else _WORDS[said]


def _print_neighbours(built: Built, rows: list[Row]) -> None:
    method = built.method.name
    if not rows:
        say(f"Method {method} finds nothing to compare: the piece is too short, silent or static.")
        return
    if rows[0].get("verdict") == "none":
        say(f"There is no version of this piece in {built.name}. The nearest are:")
    say_table(
        ("rank", "neighbour", f"{method} distance", ""),
        ((row["rank"], row["piece"], f"{row['distance']:.3f}", _finding(row)) for row in rows),
    )


def _print_batch(built: Built, answers: list[_Answer]) -> None:
    """List all that is confirmed for each query, or else its nearest."""
    lines: list[tuple[str, ...]] = []
    for query, rows, error in answers:
        for row in [row for row in rows if _finding(row)] or rows[:1]:
            finding = _finding(row) or ("no match" if "verdict" in row else "")
            lines.append((query, row["piece"], f"{row['distance']:.3f}", finding))
        if not rows:
            lines.append((query, "", "", "unreadable" if error else "too short, silent or static"))
    say_table(("query", "neighbour", f"{built.method.name} distance", ""), lines)
