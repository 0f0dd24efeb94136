"""The results that a run shows at its end. It does without pandas, which is slow to load."""

import csv
from collections.abc import Container, Iterable, Sequence
from pathlib import Path

from tabulate import tabulate

_SCORES = ("precision", "recall", "map", "top1")


def of_collections(names: Iterable[str], wanted: Container[str]) -> list[str]:
    lines = []
    for name in names:
        folder = f"results/{name}"
        pieces = sum(bool(row["grid"]) for row in _rows(f"{folder}/inventory.csv"))
        lines.append(f"{name}: {counted(pieces, 'piece')}")
        if f"{folder}/provenance/versions.json" in wanted:
            groups = [row["group"] for row in _rows(f"{folder}/versions.csv")]
            lines[-1] += (
                f", {len(groups)} of them in {counted(len({*groups}), 'group')} of versions"
            )
        if f"{folder}/provenance/covers.json" in wanted:
            columns = "method", "shingle", "threshold", *_SCORES
            lines += _table(_rows(f"{folder}/covers.csv"), columns)
        lines += [f"  Open {folder}/report.html; the tables are beside it.", ""]
    return lines


def of_paper() -> list[str]:
    table1 = _rows("results/paper/table1.csv")
    genre = [row for row in _rows("results/paper/genre.csv") if row["representation"] == "mapp"]
    columns = "lead_sheets", "split", "classifier", "accuracy", "balanced_accuracy"
    return [
        "Table 1. `distinct` counts only the pieces whose two versions differ.",
        *_table(table1, list(table1[0])),
        *(["", "Genre from MaPPs", *_table(genre, columns)] if genre else []),
        "",
        "The tables and Figure 4 are in results/paper/.",
    ]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _rows(path: str) -> list[dict[str, str]]:
    text = Path(path).read_text(encoding="utf-8") if Path(path).exists() else ""
    return list(csv.DictReader(text.splitlines(keepends=True)))


def _table(rows: list[dict[str, str]], columns: Sequence[str]) -> list[str]:
    cells = [[_short(column, row[column]) for column in columns] for row in rows]
    headers = [column.replace("_", "\n") for column in columns]
    text = tabulate(cells, headers, disable_numparse=True) if rows else ""
    return [f"  {line}" for line in text.splitlines()]


def _short(column: str, cell: str) -> str:
    is_score = column.endswith((*_SCORES, "accuracy"))
    return f"{float(cell):.3f}" if cell and is_score else cell
