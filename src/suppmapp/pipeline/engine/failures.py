"""Why a task made nothing. A failure is recorded and passed on, so that all other work finishes."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from suppmapp.pipeline.engine.files import write_atomically
from suppmapp.pipeline.engine.task import SCRATCH, Task, digest

_FOLDER = f"{SCRATCH}/failures"


@dataclass(frozen=True)
class Failure:
    """A tolerated failure is a refusal that the user has chosen to go on without."""

    message: str
    tolerated: bool
    item: str = ""


def _record(task: Task) -> str:
    return f"{_FOLDER}/{digest(task.path + task.key)}.json"


def failure_of(task: Task) -> Failure | None:
    path = _record(task)
    return Failure(**json.loads(Path(path).read_bytes())) if os.path.exists(path) else None


def record_failure(task: Task, failure: Failure) -> None:
    write_atomically(_record(task), json.dumps(asdict(failure)).encode())


def forget_failure(task: Task) -> None:
    Path(_record(task)).unlink(missing_ok=True)


def forget_fatal_failures() -> None:
    """Let every run try again what stopped the last one."""
    for path in Path(_FOLDER).glob("*.json"):
        if not json.loads(path.read_bytes())["tolerated"]:
            path.unlink()
