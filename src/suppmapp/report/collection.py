"""The report of a collection."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from suppmapp.arrays import Ints
from suppmapp.batch import Batch, Files, Stored
from suppmapp.options.runs import Run, Setting
from suppmapp.report.findings import Findings, ShownMethod
from suppmapp.report.page import report_files
from suppmapp.report.tables import Tables


def report(
    stages: Mapping[str, Files],
    pictures: Batch,
    rankings: Mapping[Run, Stored],
    *,
    name: str,
    settings: dict[str, Any],
    setting: Setting,
    methods: list[tuple[Any, ...]],
    libraries: dict[str, str],
    recordings: list[Path | None],
) -> dict[str, str]:
    stages = dict(stages)
    refusals = {rule: files.problem for rule, files in stages.items() if files.problem}
    tables = {
        file.removesuffix(".csv"): path
        for files in stages.values()
        for file, path in files.items()
        if file.endswith(".csv") and "/" not in file
    }
    shown = [ShownMethod(*method) for method in methods]
    findings = Findings(
        Tables(tables), rankings, methods=shown, setting=setting, neighbours=settings["neighbours"]
    )
    made = {
        "name": name,
        "settings": settings,
        "refusals": refusals,
        "tables": [f"{table}.csv" for table in tables],
        "libraries": libraries,
    }
    for own, packed, file in zip(findings.details, pictures.each(_text), recordings, strict=True):
        own |= {"pictures": packed, "recording": file and Path(file).as_posix()}
    return report_files(made | findings.summary(), findings.details)


def _text(packed: Ints | None) -> str | None:
    return None if packed is None else packed.tobytes().decode()
