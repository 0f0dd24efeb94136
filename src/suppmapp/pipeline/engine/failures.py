"""Why a task made nothing. A failure is recorded and passed on, so that all other work finishes."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from suppmapp.pipeline.engine.files import write_atomically
from suppmapp.pipeline.engine.task import SCRATCH, Listed, Task, digest

_FOLDER = f"{SCRATCH}/failures"


@dataclass(frozen=True)
class Failure:
    """A tolerated failure is a refusal that the user has chosen to go on without."""

    message: str
    tolerated: bool
    item: str = ""


def _record(path: str, key: str) -> str:
    return f"{_FOLDER}/{digest(path + key)}.json"


def _read(record: str) -> Failure | None:
    return Failure(**json.loads(Path(record).read_bytes())) if os.path.exists(record) else None


def failure_of(task: Task) -> Failure | None:
    return _read(_record(task.path, task.key))


def any_failures() -> bool:
    return any(Path(_FOLDER).glob("*.json"))


def failures_in(listed: Listed) -> dict[int, Failure]:
    records = map(_record, *listed.paths_and_keys()) if any_failures() else ()
    return {place: failure for place, failure in enumerate(map(_read, records)) if failure}


def record_failure(task: Task, failure: Failure) -> None:
    write_atomically(_record(task.path, task.key), json.dumps(asdict(failure)).encode())


def forget_failure(task: Task) -> None:
    Path(_record(task.path, task.key)).unlink(missing_ok=True)


def forget_fatal_failures() -> None:
    """Let every run try again what stopped the last one."""
    for path in Path(_FOLDER).glob("*.json"):
        if not json.loads(path.read_bytes())["tolerated"]:
            path.unlink()
