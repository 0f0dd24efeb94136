"""Carrying out tasks. As a program, this is a worker that is sent one job per line."""

import gc
import inspect
import json
import marshal
import os
import pickle
import pkgutil
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from suppmapp.errors import InputError, MethodError, SuppmappError
from suppmapp.pipeline.engine.failures import (
    Failure,
    any_failures,
    failure_of,
    failures_in,
    record_failure,
)
from suppmapp.pipeline.engine.files import write_atomically
from suppmapp.pipeline.engine.inputs import argument, earlier
from suppmapp.pipeline.engine.ledger import KEY, Ledger
from suppmapp.pipeline.engine.store import store
from suppmapp.pipeline.engine.task import Function, Listed, Source, Task, leaves

_SECONDS_BETWEEN_REPORTS = 0.5
_resolve, _signature = cache(pkgutil.resolve_name), cache(inspect.signature)


def run_job(job_file: str, marker: str, advance: Callable[[int], None]) -> None:
    """Run a job's tasks. The marker tells the next run's ledger what they wrote."""
    job = pickle.loads(Path(job_file).read_bytes())
    ledger = Ledger(job.known)
    unreported, reported_at, may_inherit = 0, time.monotonic(), any_failures()
    for task in job.tasks:
        began = time.monotonic()
        if failure := (may_inherit and _inherited_failure(task)) or _attempt(task, ledger):
            record_failure(task, failure)
        else:
            ledger.note(KEY, task.path, task.key)
        now, unreported = time.monotonic(), unreported + 1
        print(f"{now - began:8.3f} s  {failure.message if failure else task.output}")
        if now - reported_at > _SECONDS_BETWEEN_REPORTS:
            advance(unreported)
            unreported, reported_at = 0, now
    advance(unreported)
    write_atomically(marker, marshal.dumps(ledger.entries))


def compute(task: Task) -> Any:
    """Call a detached task's function."""
    function = _resolve(task.recipe.function.name)
    keywords = {name: argument(task, one) for name, one in task.inputs.items()}
    positional = [keywords.pop(name) for name in task.inputs if isinstance(name, int)]
    for name, value in task.recipe.parameters.items():
        keywords[name] = _resolve(value.name) if isinstance(value, Function) else value
    if not task.item and "earlier" in _signature(function).parameters:
        keywords["earlier"] = earlier(task)
    return function(*positional, **keywords, **task.facts)


def _inherited_failure(task: Task) -> Failure | None:
    failures: list[Failure] = []
    for one in leaves(task.inputs.values()):
        if isinstance(one, Listed):
            failures += failures_in(one).values()
        elif isinstance(one, Task) and (failure := failure_of(one)):
            failures.append(failure)
    fatal = [failure for failure in failures if not failure.tolerated]
    return next(iter(fatal or (failures if task.item else [])), None)


def _attempt(task: Task, ledger: Ledger) -> Failure | None:
    sources = [given for given in task.inputs.values() if isinstance(given, Source)]
    tolerant, reading = task.tolerant, bool(sources)
    try:
        value = compute(task)
        if changed := _changed(sources):
            return changed
        tolerant = reading = False
        store(task, value, ledger)
    except Exception as error:
        if isinstance(error, OSError) and not reading:
            raise
        refused = isinstance(error, SuppmappError)
        message = str(error) if refused else f"{type(error).__name__}: {error}"
        if not refused or isinstance(error, MethodError):
            traceback.print_exc(file=sys.stdout)
            tolerant = False  # a bug, which no option may hide
        named = (task.output, *(source.path for source in sources))
        if not isinstance(error, MethodError) and not any(path in message for path in named):
            message = f"{task.output}: {message}"
        return _changed(sources) or Failure(message, tolerant, task.item)
    return None


def _changed(sources: list[Source]) -> Failure | None:
    """A file edited since planning would be stored under the key of its old content."""
    for source in sources:
        if source.key and Ledger().digest(source.path) != source.key:
            return Failure(str(InputError("changed during the run; run again", source.path)), False)
    return None


def _exit_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def main() -> None:
    gc.set_threshold(200_000)  # at the default, collecting takes a fifth of the imports' time
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, args=[os.getppid()], daemon=True).start()
    replies = os.fdopen(os.dup(1), "w")

    def reply(value: int | str) -> None:
        print(json.dumps(value), file=replies, flush=True)

    for job_file, marker, log in map(json.loads, sys.stdin):
        try:
            with open(log, "w", errors="replace") as sys.stdout:
                for stream in (1, 2):  # what libraries print, too
                    os.dup2(sys.stdout.fileno(), stream)
                run_job(job_file, marker, reply)
            reply("")
        except OSError as error:
            reply(f"{error.filename or log}: {error.strerror}")
    os._exit(0)  # taking the libraries down in order costs a tenth of a small rerun


if __name__ == "__main__":
    main()
