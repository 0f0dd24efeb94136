"""The report of a collection."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from suppmapp.arrays import Ints
from suppmapp.pipeline.engine.failures import failure_of
from suppmapp.pipeline.engine.files import listed_files
from suppmapp.pipeline.engine.reuse import each, running
from suppmapp.pipeline.engine.tables import read_csv
from suppmapp.pipeline.engine.task import Task
from suppmapp.pipeline.stages import Setting
from suppmapp.report.findings import Findings, ShownMethod
from suppmapp.report.page import report_files


def report(
    stages: Mapping[str, Task],
    pictures: list[Task],
    *,
    name: str,
    settings: dict[str, Any],
    setting: Setting,
    methods: list[tuple[Any, ...]],
    recordings: list[Path | None],
) -> dict[str, str]:
    refusals = {rule: why.message for rule, given in stages.items() if (why := failure_of(given))}
    tables = {
        Path(path).stem: Path(path)
        for rule, given in stages.items()
        if rule not in refusals
        for path in listed_files(given.path)
        if path.endswith(".csv") and Path(path).parent == Path(given.path).parents[1]
    }
    shown = [ShownMethod(*method) for method in methods]
    findings = Findings(partial(_select, tables), methods=shown, setting=setting)
    made = {
        "name": name,
        "settings": settings,
        "refusals": refusals,
        "tables": [path.name for path in tables.values()],
        "libraries": {
            library: version
            for task in (running.get(), *stages.values(), pictures[0])
            for library, version in task.recipe.provenance["versions"].items()
        },
    }
    for own, packed, file in zip(findings.details, each(_text, pictures), recordings, strict=True):
        own |= {"pictures": packed, "recording": file and Path(file).as_posix()}
    return report_files(made | findings.summary(), findings.details)


def _text(packed: Ints | None) -> str | None:
    return None if packed is None else packed.tobytes().decode()


def _select(tables: Mapping[str, Path], table: str, *columns: str) -> Iterator[Sequence[str]]:
    if table in tables:
        found = read_csv(tables[table], as_text=True, usecols=columns)
        yield from zip(*(found[column].tolist() for column in columns), strict=True)
